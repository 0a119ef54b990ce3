// What the passes that work on the screen share. The screen is divided into square cells, and each frame marches one
// pixel of each. A texel of cloud holds premultiplied radiance in RGB, and transmittance in alpha.
#include "lib/frame.glsl"

layout(push_constant, scalar) uniform CloudPush {
    // These four describe the camera that the history was drawn from. Its eye is relative to this frame's.
    mat3 old_axes;
    vec3 old_eye;
    vec2 old_tan_half_fov;
    vec2 old_lens_shift;
    vec2 lens_shift;  // This is the share of `frame.jitter` that shears the projection for depth of field.
    float elapsed_seconds;
    int cell_size;              // This is in pixels.
    ivec2 marched_offset;       // This frame marches the pixel at this offset within each cell.
    ivec2 old_marched_offset;
    uint cycle;                 // This goes up by one each time that every pixel of a cell has had its turn.
    float max_history_samples;
    uint has_history;
    float disocclusion_threshold;
    uint has_sun_moved;
    uint diagnostic;  // This is one of the constants of `views.glsl`, or 0 for the picture.
} screen;

// This marks a ray that no surface cuts short. Distances are stored in km, so that half floats can hold them.
const float UNLIMITED_KM = 6e4;

// What the reconstruction needs to know of a marched ray, besides its light.
struct RayInfo {
    float cloud_km;  // This one distance stands for all of the ray's cloud.
    float limit_km;  // A surface cut the ray short here. If none did, it is UNLIMITED_KM.
    float reach_km;  // A surface that is nearer than this hides some of what the ray gathered.
    vec2 wind;
};

uvec4 pack_ray_info(RayInfo info) {
    return uvec4(floatBitsToUint(vec3(info.cloud_km, info.limit_km, info.reach_km)), packHalf2x16(info.wind));
}

RayInfo unpack_ray_info(uvec4 bits) {
    vec3 distances = uintBitsToFloat(bits.xyz);
    return RayInfo(distances.x, distances.y, distances.z, unpackHalf2x16(bits.w));
}

// The bounds pass keeps the limit apart, so the rest fits four half floats.
vec4 pack_dilated(RayInfo info) { return vec4(min(vec2(info.cloud_km, info.reach_km), UNLIMITED_KM), info.wind); }

RayInfo unpack_dilated(vec4 texel, float limit_km) { return RayInfo(texel.x, limit_km, texel.y, texel.zw); }

// The box in radiance and transmittance that the history is clipped to. One texel holds both corners as half floats.
struct ClipBox {
    vec4 low;
    vec4 high;
};

uvec4 pack_clip_box(ClipBox box) {
    return uvec4(
        packHalf2x16(box.low.xy), packHalf2x16(box.low.zw),
        packHalf2x16(box.high.xy), packHalf2x16(box.high.zw));
}

ClipBox unpack_clip_box(uvec4 bits) {
    vec4 low = vec4(unpackHalf2x16(bits.x), unpackHalf2x16(bits.y));
    vec4 high = vec4(unpackHalf2x16(bits.z), unpackHalf2x16(bits.w));
    return ClipBox(low, high);
}

// Returns the direction through the centre of a pixel. Clouds ignore the TAA jitter, as their own history smooths them.
vec3 unjittered_direction(vec2 pixel) {
    vec2 ndc = 2.0 * (pixel + 0.5 + screen.lens_shift) / frame.size - 1.0;
    return normalize(frame.axes * vec3(vec2(ndc.x, -ndc.y) * frame.tan_half_fov, 1.0));
}

// Converts a value of the depth image to a distance along a ray.
float distance_at_depth(vec3 direction, float reversed_depth) {
    return min(view_depth_at(reversed_depth) / dot(direction, frame.axes[2]), T_MAX);
}

// Returns the texture coordinates at which the history holds a ray's cloud. Both the wind and the camera have moved it.
vec2 reproject(vec3 direction, RayInfo info) {
    vec3 drift = vec3(info.wind.x, 0.0, info.wind.y) * screen.elapsed_seconds;
    vec3 old_position = 1e3 * info.cloud_km * direction - drift;
    vec3 in_old_view = (old_position - screen.old_eye) * screen.old_axes;
    vec2 ndc = vec2(in_old_view.x, -in_old_view.y) / (max(in_old_view.z, 1e-6) * screen.old_tan_half_fov);
    return 0.5 + 0.5 * ndc - screen.old_lens_shift / frame.size;
}
