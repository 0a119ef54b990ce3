// What the passes that work on the screen share. The march takes one pixel in each cell.
#include "lib/frame.glsl"

layout(push_constant, scalar) uniform CloudPush {
    mat3 old_axes;  // of the history's camera
    vec3 old_eye;
    vec2 old_tan_half_fov;
    float elapsed;
    int cell;      // its side, in pixels
    ivec2 offset;  // of this frame's pixel within it
    uint round;
    float memory;  // the most samples that the history is worth; 0 resets it
    float disocclusion;
    uint is_relit;  // by a sun that moves
    uint view;
} screen;

// Half floats hold distances in km.
const float UNLIMITED = 6e4;

// What a sample knows of its ray. Distances are in km.
struct Guide {
    float distance;  // that stands for all of its cloud
    float limit;     // where a surface cut it short, or UNLIMITED
    float reach;     // a surface that is nearer than this hides some of what the sample holds
    vec2 wind;
};

uvec4 pack_guide(Guide guide) {
    return uvec4(floatBitsToUint(vec3(guide.distance, guide.limit, guide.reach)), packHalf2x16(guide.wind));
}

Guide unpack_guide(uvec4 bits) {
    vec3 distances = uintBitsToFloat(bits.xyz);
    return Guide(distances.x, distances.y, distances.z, unpackHalf2x16(bits.w));
}

// The range that the history is held to. One texel holds both ends, as half floats.
struct Range {
    vec4 low;
    vec4 high;
};

uvec4 pack_range(Range range) {
    return uvec4(
        packHalf2x16(range.low.xy), packHalf2x16(range.low.zw),
        packHalf2x16(range.high.xy), packHalf2x16(range.high.zw));
}

Range unpack_range(uvec4 bits) {
    vec4 low = vec4(unpackHalf2x16(bits.x), unpackHalf2x16(bits.y));
    vec4 high = vec4(unpackHalf2x16(bits.z), unpackHalf2x16(bits.w));
    return Range(low, high);
}

// Clouds keep to the centres of pixels. Their own history smooths them.
vec3 steady_ray(ivec2 pixel) {
    vec2 ndc = 2.0 * (vec2(pixel) + 0.5) / frame.size - 1.0;
    return normalize(frame.axes * vec3(vec2(ndc.x, -ndc.y) * frame.tan_half_fov, 1.0));
}

float distance_along(vec3 ray, float depth) { return min(view_depth_at(depth) / dot(ray, frame.axes[2]), T_MAX); }

// Where the history has the cloud of a pixel.
vec2 history_uv(vec3 ray, Guide guide) {
    vec3 old_position = 1e3 * guide.distance * ray - vec3(guide.wind.x, 0.0, guide.wind.y) * screen.elapsed;
    vec3 old_view = (old_position - screen.old_eye) * screen.old_axes;
    return 0.5 + 0.5 * vec2(old_view.x, -old_view.y) / (max(old_view.z, 1e-6) * screen.old_tan_half_fov);
}
