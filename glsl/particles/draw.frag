// Blends a sprite, as premultiplied colour.
#version 460
#include "particles/shade.glsl"
#include "lib/motion_mark.glsl"

layout(location = 0) out vec4 color;

const uint VIEW_LAYER = 1, VIEW_AGE = 2, VIEW_OVERDRAW = 3;

vec3 layer_color() {
    // Hues a golden angle apart stay distinct for any number of layers.
    return 0.5 + 0.5 * cos(2.39996 * float(style.layer) + vec3(0.0, 1.0, 2.0) * TAU / 3.0);
}

void main() {
    Fragment fragment = shade();
    float coverage = seen_coverage(fragment);
    color = vec4(fragment.radiance * coverage, style.blend == ADDITIVE ? motion_mark(coverage) : coverage);

    // Hot air is a lens. This is its thickness, in square pixels, whose slope is how far it shifts the picture.
    // What stands in front must not cut into the slope, so the part that is seen is kept beside the whole.
    float lens = 0.01 * max3(fragment.radiance) * square(fragment.radius / (frame.pixel_angle * fragment.ahead));
    if (style.blend == DISTORT) color = lens * vec4(fragment.coverage * fragment.alpha, coverage, 0.0, 0.0);

    float is_seen = float(coverage > 0.02);
    if (style.view == VIEW_LAYER) color = is_seen * vec4(layer_color(), 1.0);
    if (style.view == VIEW_AGE) color = is_seen * vec4(vec3(fragment.age), 1.0);
    if (style.view == VIEW_OVERDRAW) color = vec4(1.0, 1.0, 1.0, 0.0);
}
