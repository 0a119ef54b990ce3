// Sums up the 3 x 3 samples round each cell: the range that the history is held to (Salvi 2016, "An Excursion in
// Temporal Supersampling"), the nearest cloud, whose motion the cell follows, and how far any of them reaches.
#version 460
#include "clouds/screen.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D marched;
layout(set = 1, binding = 1) uniform usampler2D guide;
layout(set = 1, binding = 2, rgba32ui) uniform writeonly uimage2D range;
layout(set = 1, binding = 3, rgba32ui) uniform writeonly uimage2D motion;
layout(set = 1, binding = 4) uniform sampler2D old_history;
layout(set = 1, binding = 5, rgba16f) uniform writeonly image2D lag;

void main() {
    // Wide, since a pixel may hold detail that falls between this frame's samples.
    const float DEVIATIONS = 4.0;
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy), size = textureSize(marched, 0);
    if (any(greaterThanEqual(cell, size))) return;
    vec4 mean = vec4(0.0), squares = vec4(0.0);
    Guide own = unpack_guide(texelFetch(guide, cell, 0));
    Guide nearest = own;
    float reach = 0.0;
    float min_transmittance = 1.0;
    float least = T_MAX;
    [[unroll]] for (int i = 0; i < 9; i++) {
        ivec2 at = clamp(cell + ivec2(i % 3, i / 3) - 1, ivec2(0), size - 1);
        vec4 found = texelFetch(marched, at, 0);
        Guide its = unpack_guide(texelFetch(guide, at, 0));
        reach = max(reach, its.reach);
        min_transmittance = min(min_transmittance, found.a);
        mean += found / 9.0;
        squares += found * found / 9.0;
        // A faint wisp in front does not decide how a cloud behind it moves.
        float rank = its.distance * (i == 4 ? 0.7 : 1.0) / square(1.0001 - found.a);
        if (rank < least) nearest = its;
        least = min(least, rank);
    }
    vec4 spread = DEVIATIONS * sqrt(max(squares - mean * mean, 0.0)) + 0.01 * abs(mean);
    Range allowed = Range(mean - spread, mean + spread);
    // Where no sample finds cloud before an object, the history may keep none of what was once seen past it.
    if (own.limit < UNLIMITED && min_transmittance == 1.0) allowed.low.a = 1.0;
    imageStore(range, cell, pack_range(allowed));
    imageStore(motion, cell, pack_guide(Guide(nearest.distance, own.limit, reach, nearest.wind)));

    // One depth cannot carry a volume exactly, so under parallax the history falls behind, as it does when the light
    // changes. By how much is known at the marched pixel, and a part of that is made up in all round it, which
    // blurs none of their own detail.
    const float MAX_GAIN = 0.08;
    vec3 ray = steady_ray(cell * screen.cell + screen.offset);
    vec2 uv = history_uv(ray, nearest);
    float parallax = length(screen.old_eye) / max(1e3 * nearest.distance * frame.pixel_angle, 1e-20);
    bool is_known = screen.cell > 1 && screen.memory > 0.0 && uv == clamp(uv, 0.0, 1.0);
    vec4 behind = texelFetch(marched, cell, 0) - textureLod(old_history, uv, 0.0);
    imageStore(lag, cell, is_known ? MAX_GAIN * saturate(4.0 * parallax + screen.is_relit) * behind : vec4(0.0));
}
