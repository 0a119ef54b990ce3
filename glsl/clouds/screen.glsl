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

// Clouds keep to the centres of pixels. Their own history smooths them.
vec3 steady_ray(ivec2 pixel) {
    vec2 ndc = 2.0 * (vec2(pixel) + 0.5) / frame.size - 1.0;
    return normalize(frame.axes * vec3(vec2(ndc.x, -ndc.y) * frame.tan_half_fov, 1.0));
}

float distance_along(vec3 ray, float depth) { return min(distance_at(depth) / dot(ray, frame.axes[2]), NEVER); }

// Where the history has the cloud of a pixel. `motion` is its distance in km, its limit and its wind.
vec2 history_uv(vec3 ray, vec4 motion) {
    vec3 old_view = (1e3 * motion.x * ray - vec3(motion.z, 0.0, motion.w) * screen.elapsed - screen.old_eye) * screen.old_axes;
    return 0.5 + 0.5 * vec2(old_view.x, -old_view.y) / (max(old_view.z, 1e-6) * screen.old_tan_half_fov);
}
