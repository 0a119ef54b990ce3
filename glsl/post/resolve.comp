// Blends this frame's jittered sample into the history. While nothing moves that is a plain running mean.
// In motion the history is reprojected and clipped to the new neighbourhood
// (Karis 2014, "High Quality Temporal Supersampling").
#version 460
#include "lib/catmull_rom.glsl"
#include "lib/frame.glsl"
#include "lib/motion_mark.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const bool IN_MOTION = false;

layout(set = 1, binding = 0) uniform sampler2D color;
layout(set = 1, binding = 1) uniform sampler2D depth;
layout(set = 1, binding = 2) uniform sampler2D old_history;
layout(set = 1, binding = 3, rgba32f) uniform writeonly image2D new_history;

layout(push_constant, scalar) uniform ResolvePush {
    mat3 old_axes;
    vec3 old_eye;
    vec2 old_tan_half_fov;
    float weight;  // of the new sample
} blend;

// Filtering happens in a compressed range, where one very bright sample cannot take over its neighbours.
const float KNEE = 1.5;
vec3 compress(vec3 radiance) { return radiance / (KNEE + max3(abs(radiance))); }
vec3 expand(vec3 compressed) { return KNEE * compressed / max(1.0 - max3(abs(compressed)), 1e-6); }

vec3 blend_in_motion(ivec2 pixel, vec4 current) {
    vec3 low = compress(current.rgb), high = low;
    // An edge moves with the nearer of its two sides.
    float motion = current.a, nearest = 0.0;
    vec4 filtered = vec4(0.0);
    [[unroll]] for (int i = 0; i < 9; i++) {
        ivec2 at = clamp(pixel + ivec2(i % 3, i / 3) - 1, ivec2(0), ivec2(frame.size) - 1);
        vec4 neighbour = texelFetch(color, at, 0);
        nearest = max(nearest, texelFetch(depth, at, 0).r);
        low = min(low, compress(neighbour.rgb));
        high = max(high, compress(neighbour.rgb));
        motion = max(motion, neighbour.a);
        // Samples count by how near the pixel's centre they fell, so the jitter itself barely shows.
        vec2 offset = vec2(i % 3, i / 3) - 1.0 + frame.jitter;
        filtered += exp(-2.29 * dot(offset, offset)) * vec4(compress(neighbour.rgb), 1.0);
    }
    // Multiplied through by the depth, so that the sky at depth 0 needs no case of its own.
    vec3 ray = camera_ray(pixel);
    vec3 old_view = (ray * depth_of(ray) - blend.old_eye * nearest) * blend.old_axes;
    if (old_view.z <= 0.0) return current.rgb;
    vec2 uv = 0.5 + 0.5 * vec2(old_view.x, -old_view.y) / (old_view.z * blend.old_tan_half_fov) - frame.jitter / frame.size;
    if (uv != clamp(uv, 0.0, 1.0)) return current.rgb;

    vec3 history = clamp(compress(catmull_rom(old_history, uv, frame.size).rgb), low, high);
    vec3 newest = mix(filtered.rgb / filtered.a, compress(current.rgb), motion_of(motion));
    return expand(mix(history, newest, max(blend.weight, motion_of(motion))));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    vec4 current = texelFetch(color, pixel, 0);
    vec4 blended = current;
    // A history that has just been reset holds anything, not-a-numbers included.
    if (blend.weight < 1.0) {
        blended = IN_MOTION ? vec4(blend_in_motion(pixel, current), current.a) : mix(texelFetch(old_history, pixel, 0), blended, blend.weight);
    }
    imageStore(new_history, pixel, blended);
}
