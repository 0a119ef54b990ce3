// Temporal anti-aliasing (TAA) in motion: blends this frame's jittered sample into the history, which is reprojected
// and clamped to the colours of the new neighbourhood (Karis 2014, "High Quality Temporal Supersampling").
#version 460
#include "lib/catmull_rom.glsl"
#include "lib/frame.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const bool HAS_REACTIVE_MASK = false;

layout(set = 1, binding = 0) uniform sampler2D color;
layout(set = 1, binding = 1) uniform sampler2D depth;
layout(set = 1, binding = 2, rgba16f) uniform writeonly image2D new_history;
layout(set = 2, binding = 0) uniform sampler2D old_history;
layout(set = 3, binding = 0) uniform sampler2D reactive_mask;

// The first three fields are the camera of the frame before. Its position is relative to this frame's camera.
layout(push_constant, scalar) uniform TaaPush {
    mat3 old_axes;
    vec3 old_eye;
    vec2 old_tan_half_fov;
    float old_pre_exposure;
    float weight;  // the new sample's share of the result
} blend;

// Filtering happens in a compressed range, where one very bright sample cannot take over its neighbours.
const float KNEE = 1.5;
vec3 compress(vec3 radiance) { return radiance / (KNEE + max3(abs(radiance))); }
vec3 expand(vec3 compressed) { return KNEE * compressed / max(1.0 - max3(abs(compressed)), 1e-6); }

// What the 3 x 3 pixels round one pixel hold. The colours are compressed.
struct Neighbourhood {
    vec3 min_color;
    vec3 max_color;
    vec3 filtered;        // the colour at the centre of the pixel, with the jitter filtered out
    float nearest_depth;  // an edge moves with the nearer of its two sides
    float reactivity;     // the greatest value of the reactive mask
};

// Blending may have taken a texel past the greatest half float.
vec3 radiance_in(ivec2 pixel) { return undo_pre_exposure(min(texelFetch(color, pixel, 0).rgb, MAX_HALF_FLOAT)); }

Neighbourhood gather_neighbourhood(ivec2 pixel, vec3 current) {
    // A Gaussian with this falloff is close to a Blackman-Harris window.
    const float FILTER_FALLOFF = 2.29;
    Neighbourhood found;
    found.min_color = compress(current);
    found.max_color = found.min_color;
    found.nearest_depth = 0.0;
    found.reactivity = 0.0;

    // Alpha sums the weights.
    vec4 sum = vec4(0.0);
    [[unroll]] for (int i = 0; i < 9; i++) {
        ivec2 neighbour = clamp(pixel + ivec2(i % 3, i / 3) - 1, ivec2(0), ivec2(frame.size) - 1);
        vec3 compressed = compress(radiance_in(neighbour));
        found.min_color = min(found.min_color, compressed);
        found.max_color = max(found.max_color, compressed);
        found.nearest_depth = max(found.nearest_depth, texelFetch(depth, neighbour, 0).r);
        if (HAS_REACTIVE_MASK) found.reactivity = max(found.reactivity, texelFetch(reactive_mask, neighbour, 0).r);

        // Samples count by how near the pixel's centre they fell, so the jitter itself barely shows.
        vec2 offset = vec2(i % 3, i / 3) - 1.0 + frame.jitter;
        float weight = exp(-FILTER_FALLOFF * dot(offset, offset));
        sum += weight * vec4(compressed, 1.0);
    }
    found.filtered = sum.rgb / sum.a;
    return found;
}

// Finds where the old camera saw the point that this pixel sees at `point_depth`. It returns false if the point was
// behind that camera or off its screen.
bool reproject(ivec2 pixel, float point_depth, out vec2 old_uv) {
    // The position is multiplied through by the depth, so that the sky at depth 0 needs no case of its own.
    vec3 ray = camera_ray(pixel);
    vec3 old_view = (ray * depth_of(ray) - blend.old_eye * point_depth) * blend.old_axes;
    if (old_view.z <= 0.0) return false;

    old_uv = 0.5 + 0.5 * vec2(old_view.x, -old_view.y) / (old_view.z * blend.old_tan_half_fov);
    // The history has no jitter.
    old_uv -= frame.jitter / frame.size;
    return old_uv == clamp(old_uv, 0.0, 1.0);
}

vec3 blend_in_motion(ivec2 pixel, vec3 current) {
    Neighbourhood neighbourhood = gather_neighbourhood(pixel, current);
    vec2 old_uv;
    if (!reproject(pixel, neighbourhood.nearest_depth, old_uv)) return current;

    // A history that is unlike every neighbour is of something that has moved away, and would leave a ghost.
    vec3 history = compress(catmull_rom(old_history, old_uv, frame.size).rgb / blend.old_pre_exposure);
    history = clamp(history, neighbourhood.min_color, neighbourhood.max_color);

    // What moves on its own has no history to reproject, so it takes this frame's sample as it is.
    float motion = neighbourhood.reactivity;
    vec3 newest = mix(neighbourhood.filtered, compress(current), motion);
    return expand(mix(history, newest, max(blend.weight, motion)));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    vec3 blended = radiance_in(pixel);
    // A history that has just been reset may hold anything, NaNs included, so it must not be read even with no weight.
    if (blend.weight < 1.0) blended = blend_in_motion(pixel, blended);
    imageStore(new_history, pixel, vec4(pre_expose(blended), texelFetch(color, pixel, 0).a));
}
