// Adds a sprite of hot air to the lens that `distort.comp` shows the picture through.
#version 460
#include "particles/shade.glsl"

// The thickness is in square pixels, so that its slope is how far it shifts the picture. What stands in front must not
// cut into the slope, so the visible part is kept beside the whole.
layout(location = 0) out vec2 whole_and_visible;

void main() {
    Fragment fragment = shade();
    float radius_pixels = fragment.radius / (frame.pixel_angle * fragment.view_depth);
    float thickness = 0.01 * max3(fragment.radiance) * square(radius_pixels);
    whole_and_visible = thickness * vec2(fragment.coverage * fragment.alpha, visible_coverage(fragment));
}
