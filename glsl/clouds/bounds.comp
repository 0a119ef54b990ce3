// Sums up the 3 x 3 samples round each cell: the range that the history is held to (Salvi 2016, "An Excursion in
// Temporal Supersampling"), and the nearest cloud, whose motion the cell follows.
#version 460
#include "clouds/screen.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D marched;
layout(set = 1, binding = 1) uniform sampler2D guide;
layout(set = 1, binding = 2, rgba16f) uniform writeonly image2D low;
layout(set = 1, binding = 3, rgba16f) uniform writeonly image2D high;
layout(set = 1, binding = 4, rgba16f) uniform writeonly image2D motion;
layout(set = 1, binding = 5) uniform sampler2D old_history;
layout(set = 1, binding = 6, rgba16f) uniform writeonly image2D lag;

void main() {
    // Wide, since a pixel may hold detail that falls between this frame's samples.
    const float DEVIATIONS = 4.0;
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy), size = textureSize(marched, 0);
    if (any(greaterThanEqual(cell, size))) return;
    vec4 mean = vec4(0.0), squares = vec4(0.0), own = texelFetch(guide, cell, 0), nearest = own;
    float least = NEVER;
    [[unroll]] for (int i = 0; i < 9; i++) {
        ivec2 at = clamp(cell + ivec2(i % 3, i / 3) - 1, ivec2(0), size - 1);
        vec4 found = texelFetch(marched, at, 0), its = texelFetch(guide, at, 0);
        mean += found / 9.0;
        squares += found * found / 9.0;
        // A faint wisp in front does not decide how a cloud behind it moves.
        float rank = its.x * (i == 4 ? 0.7 : 1.0) / square(1.0001 - found.a);
        nearest = rank < least ? its : nearest;
        least = min(least, rank);
    }
    vec4 reach = DEVIATIONS * sqrt(max(squares - mean * mean, 0.0)) + 0.01 * abs(mean);
    imageStore(low, cell, mean - reach);
    imageStore(high, cell, mean + reach);
    imageStore(motion, cell, vec4(nearest.x, own.y, nearest.zw));

    // One depth cannot carry a volume exactly, so under parallax the history falls behind, as it does when the light
    // changes. By how much is known at the marched pixel, and a part of that is made up in all round it, which
    // blurs none of their own detail.
    const float MOST_GAIN = 0.08;
    vec3 ray = steady_ray(cell * screen.cell + screen.offset);
    vec2 uv = history_uv(ray, nearest);
    float parallax = length(screen.old_eye) / (1e3 * nearest.x * frame.pixel_angle);
    bool is_known = screen.cell > 1 && screen.memory > 0.0 && uv == clamp(uv, 0.0, 1.0);
    vec4 behind = texelFetch(marched, cell, 0) - textureLod(old_history, uv, 0.0);
    imageStore(lag, cell, is_known ? MOST_GAIN * saturate(4.0 * parallax + screen.is_relit) * behind : vec4(0.0));
}
