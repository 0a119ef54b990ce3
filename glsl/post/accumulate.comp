// Temporal anti-aliasing while nothing moves: adds this frame's jittered sample to a running mean. The mean has 32-bit
// floats, since a half float would stop changing once a sample's weight is under a thousandth.
#version 460
#include "lib/common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// This is set for the first frame after the picture has come to rest, whose mean starts from the history of `taa.comp`.
layout(constant_id = 0) const bool STARTS_FROM_HISTORY = false;

layout(set = 0, binding = 0) uniform sampler2D old_history;
layout(set = 1, binding = 0) uniform sampler2D color;
layout(set = 1, binding = 1, rgba32f) uniform image2D mean;

layout(push_constant, scalar) uniform AccumulatePush {
    float weight;    // the new sample's share of the result
    float old_gain;  // the factor from the earlier samples' pre-exposure to this frame's
} blend;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(mean)))) return;
    vec4 blended = min(texelFetch(color, pixel, 0), MAX_HALF_FLOAT);

    // A mean that has just been reset may hold anything, NaNs included, so it must not be read even with no weight.
    if (blend.weight < 1.0) {
        vec4 old = STARTS_FROM_HISTORY ? texelFetch(old_history, pixel, 0) : imageLoad(mean, pixel);
        blended = mix(old * vec4(vec3(blend.old_gain), 1.0), blended, blend.weight);
    }
    imageStore(mean, pixel, blended);
}
