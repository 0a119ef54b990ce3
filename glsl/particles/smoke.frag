// Adds a sprite of smoke to the sums that `smoke_resolve.comp` makes the picture from.
#version 460
#include "particles/shade.glsl"

// This is the pre-exposed radiance times a weight, and that weight: the share of the pixel at which the sprite is seen.
layout(location = 0) out vec4 weighted_light;
layout(location = 1) out float depth_sum;

void main() {
    // Where the coarse prepass has more smoke than this pixel has, the weights must still add up to something.
    const float MIN_SHARE = 1e-6;
    Fragment fragment = shade();
    float coverage = visible_coverage(fragment);
    weighted_light = coverage * max(unveiled_share(), MIN_SHARE) * vec4(pre_expose(fragment.radiance), 1.0);
    depth_sum = optical_depth(coverage);
}
