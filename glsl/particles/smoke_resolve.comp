// Blends the smoke over the picture. How much it hides is exact, and its colour is the weighted mean of its sprites.
#version 460
#include "lib/common.glsl"
#include "particles/bilateral.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// These say at which of the two resolutions any smoke was drawn.
layout(constant_id = 0) const bool HAS_FULL = true;
layout(constant_id = 1) const bool HAS_HALF = false;

layout(set = 0, binding = 0) uniform sampler2D full_light;
layout(set = 0, binding = 1) uniform sampler2D full_depth_sum;
layout(set = 0, binding = 2) uniform sampler2D half_light;
layout(set = 0, binding = 3) uniform sampler2D half_depth_sum;
layout(set = 0, binding = 4) uniform sampler2D depth;
layout(set = 0, binding = 5, rgba16f) uniform image2D color;

// The rectangle of the picture to resolve. The sums at full resolution hold just that.
layout(push_constant, scalar) uniform SmokeResolvePush {
    uvec2 corner;
    uvec2 size;
} push;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    ivec2 pixel = ivec2(push.corner) + texel;
    if (any(greaterThanEqual(pixel, min(ivec2(push.corner + push.size), imageSize(color))))) return;
    vec4 light = vec4(0.0);
    float transmittance = 1.0;
    if (HAS_FULL) {
        light += texelFetch(full_light, texel, 0);
        transmittance = exp(-texelFetch(full_depth_sum, texel, 0).r);
    }
    if (HAS_HALF) {
        BilateralTaps taps = bilateral_taps(depth, pixel);
        light += upsample(half_light, taps);
        // An optical depth has no bound, so even the least weight would carry it over an outline. Its effect has one.
        vec4 depth_sums;
        [[unroll]] for (int i = 0; i < 4; i++) depth_sums[i] = texelFetch(half_depth_sum, taps.texels[i], 0).r;
        transmittance *= dot(taps.weights, exp(-depth_sums));
    }
    if (light.a == 0.0) return;
    // A sum of half floats may have run over to infinity.
    vec4 mean = min(light / light.a, MAX_PRE_EXPOSED);
    imageStore(color, pixel, mix(mean, imageLoad(color, pixel), transmittance));
}
