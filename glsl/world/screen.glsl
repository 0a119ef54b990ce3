// The picture so far, as the first two bindings of set 1. A ray that lands on something that the camera sees can take
// its light from here, where it is already denoised and has its caustics.
#ifndef SCREEN_GLSL
#define SCREEN_GLSL

#include "lib/frame.glsl"

layout(set = 1, binding = 0) uniform sampler2D color;
layout(set = 1, binding = 1) uniform sampler2D depth;

vec2 screen_uv(vec3 position) { return screen_position(position * frame.axes) / frame.size; }

// This is 1 for a point that is well within the screen, and fades to 0 at its edge.
float screen_fade(vec3 position) {
    const float FADE_WIDTH = 0.03;
    vec2 uv = screen_uv(position);
    vec2 margin = min(uv, 1.0 - uv);
    return dot(position, frame.axes[2]) > 0.0 ? saturate(min(margin.x, margin.y) / FADE_WIDTH) : 0.0;
}

ivec2 screen_pixel(vec3 position) {
    return ivec2(clamp(screen_position(position * frame.axes), vec2(0.0), frame.size - 1.0));
}

// These three give the depth, the position and the radiance of what is drawn where `position` projects to.
float scene_depth_at(vec3 position) { return texelFetch(depth, screen_pixel(position), 0).r; }

vec3 scene_point_at(vec3 position) {
    return camera_point(screen_pixel(position), view_depth_at(scene_depth_at(position)));
}

vec3 scene_color_at(vec3 position) { return undo_pre_exposure(textureLod(color, screen_uv(position), 0.0).rgb); }

// The radiance of what is drawn in a pixel.
vec3 scene_color_in(ivec2 pixel) { return undo_pre_exposure(texelFetch(color, pixel, 0).rgb); }

// The depth with the weights that `scene_color_at` has. Reversed depth is linear across the screen on a plane, so this
// is exact there. It is far off if any of the four pixels that counts shows something else.
float filtered_depth_at(vec3 position) {
    vec2 texel = clamp(screen_position(position * frame.axes) - 0.5, vec2(0.0), frame.size - 1.001);
    float sum = 0.0;
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1);
        vec2 weights = abs(1.0 - vec2(corner) - fract(texel));
        sum += weights.x * weights.y * texelFetch(depth, ivec2(texel) + corner, 0).r;
    }
    return sum;
}

// How sure it is that the picture shows this side of this point, from 0 to 1. What is drawn there may lie up to
// `relief` metres under the point.
float shown_share(vec3 position, vec3 face_normal, float relief) {
    const float MIN_FACING = 0.05;
    float pixel_width = frame.pixel_angle * length(position);
    float facing = -dot(safe_normalize(position), face_normal);
    float drawn_depth = min(view_depth_at(filtered_depth_at(position)), 1e15);
    vec3 to_drawn = position * (drawn_depth / max(dot(position, frame.axes[2]), frame.near) - 1.0);
    float under = -dot(to_drawn, face_normal);
    bool is_in_plane = under > -0.5 * pixel_width && under < 0.5 * pixel_width + relief;
    bool is_near = max3(abs(to_drawn)) * max(facing, MIN_FACING) < 2.0 * pixel_width + relief;
    return float(is_in_plane && is_near && facing > MIN_FACING) * screen_fade(position);
}

#endif
