// Adds a sprite to the refraction source, which gems, glass and water sample.
#version 460
#include "particles/shade.glsl"

// The radiance is premultiplied and pre-exposed. The reader divides by the sum of the opacities where that passes 1.
layout(location = 0) out vec4 light;
// Blending sums a weight, and that times the view depth and its square. They give the mean depth and its variance.
layout(location = 1) out vec4 depth_moments;

void main() {
    Fragment fragment = shade();
    // Each sprite that is drawn stands for those that the stride skips.
    float coverage = visible_coverage(fragment) * unveiled_share() * float(style.stride);
    float opacity = style.blend == BLEND_ADDITIVE ? 0.0 : coverage;
    light = vec4(pre_expose(fragment.radiance * coverage), opacity);
    float weight = max3(fragment.radiance) * coverage + opacity;
    depth_moments = weight * vec4(1.0, fragment.view_depth, square(fragment.view_depth), 0.0);
}
