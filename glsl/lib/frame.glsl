// Set 0: the camera and the light of one frame. Positions are relative to the camera.
#ifndef FRAME_GLSL
#define FRAME_GLSL

#include "lib/common.glsl"

struct PointLight {
    vec3 position;
    float radius;
    vec3 intensity;
};

// One square of the clouds' shadow map.
struct Cascade {
    vec2 offset;  // of the camera from its centre
    vec2 inverse_size;
    ivec2 corner;  // its first texel, counted in the moving air
};

// For a scene under a physical sky. `lib/daylight.glsl` puts it to use.
struct Daylight {
    vec3 up;
    float altitude;
    vec2 eye;  // over the ground
    vec3 sun;
    vec3 sunward;  // level, under the sun
    float sun_irradiance;
    float horizon;      // its angle from straight up
    float dome;         // the angle from there to the top of the air
    vec3 reddening;     // the air's extinction in each colour, over its mean
    vec3 ground;
    float overcast;    // the share of the sky that clouds hide
    float cloud_glow;  // the share of sunlight that they spread about
    mat3 light_axes;   // of the shadow map; the third points at the sun
    float light_depth;
    vec3 eye_in_air;
    int cascade_count;
    Cascade cascades[3];
};

// One square of the sun's shadow map.
struct ShadowCascade {
    vec2 centre;  // across the light
    float inverse_reach;
    float texel;  // in metres
};

struct Sunlight {
    mat3 axes;        // the third points at the sun
    vec3 irradiance;  // of a sun that is not the sky's
    float farthest;   // of the objects, along the third axis
    float inverse_depth;
    int cascade_count;
    ShadowCascade cascades[4];
};

struct Frame {
    mat3 axes;  // right, up, forward
    vec2 size;
    vec2 tan_half_fov;
    vec2 jitter;         // of this sample, in pixels
    float pixel_angle;
    float sample_angle;  // less than a pixel's, where several samples are summed
    float near;
    float time;  // in seconds
    mat3 to_panorama;
    float panorama_scale;
    float panorama_texel_angle;
    float floor_y;
    vec3 floor_color;
    float floor_fade;
    float lowest_seen;  // a reflection in the floor shows nothing that is under it
    uint light_count;
    Sunlight sun;
    float stars;
    Daylight sky;
};

// A shader whose long loops read the frame defines FRAME_IS_HOT before it includes this.
#ifdef FRAME_IS_HOT
HOT_UNIFORM(0, 0, Frame, frame);
#else
layout(set = 0, binding = 0) uniform FrameBlock { Frame frame; };
#endif

// The light table, which `src/world/lights.rs` writes.
layout(set = 0, binding = 1) uniform LightTable { PointLight lights[16]; };

uint light_count() { return LOOP_BOUND(frame.light_count); }

// Across the cascade from -1 to 1, and in depth from 0 to 1.
vec3 shadow_place(vec3 position, ShadowCascade cascade) {
    vec3 lit = position * frame.sun.axes;
    return vec3((lit.xy - cascade.centre) * cascade.inverse_reach, (lit.z - frame.sun.farthest) * frame.sun.inverse_depth);
}

// Irradiance on a surface that faces a light, and the direction to it.
vec3 light_at(PointLight light, vec3 position, out vec3 to_light) {
    vec3 to = light.position - position;
    to_light = to * inversesqrt(max(dot(to, to), 1e-30));
    return light.intensity / (dot(to, to) + square(light.radius));
}

// The point that this sample of a pixel sees at a distance `ahead`, in the camera's axes.
vec3 view_point(ivec2 pixel, float ahead) {
    vec2 ndc = 2.0 * (vec2(pixel) + 0.5 + frame.jitter) / frame.size - 1.0;
    return ahead * vec3(vec2(ndc.x, -ndc.y) * frame.tan_half_fov, 1.0);
}

// Its inverse, in pixels, whose centres are at the halves. What is behind the camera lands far off the screen.
vec2 screen_position(vec3 view) {
    return 0.5 * frame.size + vec2(view.x, -view.y) / (frame.pixel_angle * max(view.z, frame.near)) - frame.jitter;
}

vec3 camera_point(ivec2 pixel, float ahead) { return frame.axes * view_point(pixel, ahead); }
vec3 camera_ray(ivec2 pixel) { return normalize(camera_point(pixel, 1.0)); }

// Depth is reversed and has no far plane: 1 at the near plane, 0 at infinity. A float is as dense near
// zero as the quotient needs, so relative precision is the same at every distance.
float depth_of(vec3 position) { return frame.near / dot(position, frame.axes[2]); }

// How far ahead of the camera, along its axis.
float view_depth_at(float depth) { return frame.near / max(depth, 1e-30); }

vec4 clip_position(vec3 position) {
    vec3 view = position * frame.axes;
    vec2 shift = 2.0 * frame.jitter / frame.size * view.z;
    return vec4(vec2(view.x, -view.y) / frame.tan_half_fov - shift, frame.near, view.z);
}

#endif
