// Adds a sprite of smoke to the sums that `smoke_resolve.comp` makes the picture from.
#version 460
#include "particles/shade.glsl"

// This is the pre-exposed radiance times a weight, and that weight: the share of the pixel at which the sprite is seen.
layout(location = 0) out vec4 weighted_light;
layout(location = 1) out float depth_sum;

void main() {
    // Where the coarse prepass has more smoke than this pixel has, the weights must still add up to something.
    const float MIN_SHARE = 1e-5;
    // The resolve divides by the sum of the weights, so a factor cancels. This keeps the least within a half float.
    const float WEIGHT_SCALE = 16.0;
    Fragment fragment = shade();
    float coverage = visible_coverage(fragment);
    float weight = WEIGHT_SCALE * coverage * max(unveiled_share(), MIN_SHARE);
    weighted_light = weight * vec4(pre_expose(fragment.radiance), 1.0);
    depth_sum = optical_depth(coverage);
}
