// Finds the view depths that divide some sprites into layers, from a sample of them. One workgroup does it all.
//
// The layers have equal shares of the square root of the sprites' density. So they are thinnest where sprites are
// thick, a lone puff still gets one of its own, and none is spent on a gap. Weights fade in and out, so the depths
// never jump.
#version 460
#include "lib/common.glsl"
#include "lib/depth_quantiles.glsl"
#include "particles/sprite_buffer.glsl"

const uint BIN_COUNT = 128;
const uint MAX_SAMPLES = 512;
layout(local_size_x = BIN_COUNT) in;

struct SpriteSample {
    uint slot;           // in the buffer of all the ranges
    float origin_depth;  // of the point that its position counts from
    float radius;
    float weight;
};

layout(set = 0, binding = 0) uniform SpriteSamples { SpriteSample samples[MAX_SAMPLES]; };
layout(set = 1, binding = 0) writeonly buffer Quantiles { DepthQuantiles quantiles; };

layout(push_constant, scalar) uniform DepthQuantilesPush {
    vec3 forward;
    uint sample_count;
    uint row_count;
    // Each depth has this share of the whole in front of it for each row and for each column before its own.
    float share_per_row;
    float share_per_column;
} push;

// Each has the front and the back of a sprite, and its weight.
shared vec3 spans[MAX_SAMPLES];
shared float densities[BIN_COUNT];

void main() {
    uint index = gl_LocalInvocationIndex;
    uint sample_count = LOOP_BOUND(push.sample_count);
    for (uint at = index; at < sample_count; at += BIN_COUNT) {
        Sprite sprite = sprite_at(samples[at].slot);
        float depth = samples[at].origin_depth + dot(sprite.position, push.forward);
        vec2 span = depth + vec2(-1.0, 1.0) * samples[at].radius;
        float fade = square(4.0 * sprite.age * (1.0 - sprite.age)) + 1e-3;
        spans[at] = is_alive(sprite) && span.y > 0.0 ? vec3(span, fade * samples[at].weight) : vec3(T_MAX, -T_MAX, 0.0);
    }
    barrier();

    // Each invocation sums what lies in one bin between the nearest sprite and the farthest.
    vec2 whole = vec2(T_MAX, -T_MAX);
    for (uint at = 0; at < sample_count; at++) whole = vec2(min(whole.x, spans[at].x), max(whole.y, spans[at].y));
    if (whole.x >= whole.y) whole = vec2(0.0, 1.0);
    float bin_width = (whole.y - whole.x) / float(BIN_COUNT);
    vec2 bin = whole.x + bin_width * vec2(index, index + 1);
    float sum = 0.0;
    for (uint at = 0; at < sample_count; at++) {
        vec3 span = spans[at];
        sum += span.z * saturate((min(bin.y, span.y) - max(bin.x, span.x)) / max(span.y - span.x, 1e-9));
    }
    densities[index] = sqrt(sum);
    barrier();

    // The first few each find one depth. The ends are drawn in a little, since there a single sprite would move them.
    if (index >= 12) return;
    float share = clamp(float(index / 4) * push.share_per_row + float(index % 4) * push.share_per_column, 0.005, 0.995);
    float total = 0.0;
    for (uint at = 0; at < BIN_COUNT; at++) total += densities[at];
    float left = share * total;
    float bins_in_front = 0.0;
    for (uint at = 0; at < BIN_COUNT; at++) {
        bins_in_front += saturate(left / max(densities[at], 1e-30));
        left -= densities[at];
    }
    quantiles.depths[index / 4][index % 4] = whole.x + bin_width * bins_in_front;
    if (index == 0) quantiles.row_count = push.row_count;
}
