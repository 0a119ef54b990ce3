// Set 0: the camera and the light of one frame. Positions are relative to the camera.
#ifndef FRAME_GLSL
#define FRAME_GLSL

#include "lib/change.glsl"

struct PointLight {
    vec3 position;
    float radius;  // within about this distance the light stops growing brighter
    vec3 intensity;
    float inverse_range;
    // A direction's dot product with this axis, plus the offset, is 0 at the edge of a spotlight and 1 at its core.
    vec3 cone_axis;
    float cone_offset;
};

// A grid of boxes round the lights. The outermost boxes reach on without end.
struct LightGrid {
    vec3 corner;
    vec3 cells_per_metre;
    uvec3 cell_counts;
};

// One cascade of the clouds' shadow map.
struct Cascade {
    vec2 offset;  // from the cascade's centre to the camera, across the light
    vec2 inverse_size;
    ivec2 corner;  // the index of its first texel, in a grid that moves with the wind
};

// The physical sky of a scene that has one. `lib/daylight.glsl` puts it to use.
struct Daylight {
    vec3 up;         // the direction away from the planet's centre, at the camera
    float altitude;  // the camera's, in metres
    vec2 eye;        // the camera's x and z in the world
    vec3 sun;        // the direction to the sun
    vec3 sunward;    // the horizontal direction under the sun
    float sun_irradiance;
    float horizon;      // the angle from straight up to the horizon
    float dome;         // the angle from the horizon to the top of the air
    vec3 reddening;     // the air's extinction in each colour, over that in green
    vec3 ground;        // the albedo of the planet
    float overcast;     // the share of the sky that clouds hide
    float cloud_glow;   // the share of sunlight that clouds spread about
    mat3 light_axes;    // the axes of the clouds' shadow map, of which the third points at the sun
    float light_depth;  // how far the camera is from the map's centre along that third axis, in metres
    vec3 eye_in_air;    // the camera's position in the air, which moves with the wind
    int cascade_count;
    Cascade cascades[3];
};

// One cascade of the sun's shadow map.
struct ShadowCascade {
    vec2 centre;          // its position across the light
    float inverse_reach;  // 1 over half its width
    float texel;          // the width of a texel, in metres
};

// The directional light, and its cascaded shadow map.
struct Sunlight {
    mat3 axes;            // the axes of light space, of which the third points at the sun
    vec3 irradiance;      // used only where there is no physical sky
    float farthest;       // where along the third axis the shadow map's depth is 0
    float inverse_depth;  // 1 over the distance from there to where it is 1
    int cascade_count;
    ShadowCascade cascades[4];
};

// What the rays of a frame are told. `glsl/world/trace.glsl` and `glsl/light` put it to use.
struct Rays {
    vec3 eye;  // the camera's position from the scene's anchor, which is where the BVH over the instances counts from
    uint sample_index;
    uint sample_run_bits;   // the samples are spread evenly within each run of 2 to the power of this
    float path_choice;      // from 0 to 1; it decides between two paths where only one can be followed
    int sharp_bounces;      // how many matte surfaces may reflect a path that is seen in glass or in a reflection
    float min_path_weight;  // a weaker ray from a clear body is worth no path, and guesses the light where it lands
    uint solids_shade_sun;  // whether opaque objects cast shadows in the sun
    int cell_size;          // the side of a cell of the traced light, in pixels
    ivec2 pixel_in_cell;    // the pixel of each cell that this sample is traced from
    float max_traced_roughness;
};

struct Frame {
    mat3 axes;  // the camera's right, up and forward directions
    vec2 size;  // the size of the render target, in pixels
    vec2 tan_half_fov;
    vec2 jitter;         // this sample's offset from the centre of its pixel, in pixels, with the shear of a lens
    float pixel_angle;   // the angle that a pixel covers
    float sample_angle;  // the angle that a sample covers, which is less where several are summed
    float near;          // the distance to the near plane
    float pullback;      // how far the eye of an orthographic view stands behind the scene's camera, or 0
    float time;          // in seconds
    mat3 to_panorama;    // the rotation from the world to the environment map
    float panorama_scale;
    float panorama_texel_angle;
    float floor_y;
    vec3 floor_color;
    float floor_fade;   // the distance over which the floor fades into the background
    float lowest_seen;  // the height of a mirror floor's clip plane, or -T_MAX in a view that is no reflection
    uint light_count;
    LightGrid light_grid;
    Sunlight sun;
    float stars;  // the brightness of the stars
    Daylight sky;
    vec3 background_color;  // the radiance of a solid background
    float background_blur;  // the radius of a blurred background's cone, in radians
    Rays rays;
    float pre_exposure;  // the power of two by which radiance is multiplied in the colour target
    float inverse_pre_exposure;
};

// A shader whose long loops read the frame defines FRAME_IS_HOT before it includes this.
#ifdef FRAME_IS_HOT
HOT_UNIFORM(0, 0, Frame, frame);
#else
layout(set = 0, binding = 0) uniform FrameBlock { Frame frame; };
#endif

// The light table, which `src/world/lights.rs` writes.
layout(set = 0, binding = 1) uniform LightTable { PointLight lights[256]; };
// Each cell of the grid has a bin, with one bit for each light. `lib/light_bins.glsl` reads them.
layout(set = 0, binding = 17) readonly buffer LightBins { uint light_bins[2048]; };
// The changes that are spreading over objects, which `src/world/changes.rs` writes.
layout(set = 0, binding = 18) readonly buffer ChangeTable { Change changes[128]; };

// The colour target has half floats, which cannot hold the sun's radiance as it is. So it holds radiance times a factor
// that `src/passes/pre_exposure.rs` chooses. Its alpha is the opacity of what is drawn, and is 0 for the backdrop.
vec3 pre_expose(vec3 radiance) {
    vec3 scaled = clamp(radiance * frame.pre_exposure, -MAX_PRE_EXPOSED, MAX_PRE_EXPOSED);
    // A device may store a half float by cutting off the 13 bits that it lacks, which would dim the picture with every
    // pass. So this rounds them away first.
    return uintBitsToFloat((floatBitsToUint(scaled) + 0x1000u) & ~0x1fffu);
}

vec3 undo_pre_exposure(vec3 stored) { return stored * frame.inverse_pre_exposure; }

uint light_count() { return LOOP_BOUND(frame.light_count); }

// A point's coordinates in a cascade of the sun's shadow map: x and y from -1 to 1, and the depth from 0 to 1.
vec3 shadow_map_position(vec3 position, ShadowCascade cascade) {
    vec3 in_light_space = position * frame.sun.axes;
    vec2 across = (in_light_space.xy - cascade.centre) * cascade.inverse_reach;
    float depth = (in_light_space.z - frame.sun.farthest) * frame.sun.inverse_depth;
    return vec3(across, depth);
}

// The share of a light that its cone and its range leave, by the formulas of glTF's `KHR_lights_punctual`.
float light_reach(PointLight light, vec3 to_light, float distance_squared) {
    float in_cone = square(saturate(light.cone_offset - dot(light.cone_axis, to_light)));
    return in_cone * saturate(1.0 - square(distance_squared * square(light.inverse_range)));
}

// Returns the irradiance on a surface that faces a point light, and sets `to_light` to the direction of the light.
vec3 light_at(PointLight light, vec3 position, out vec3 to_light) {
    vec3 offset = light.position - position;
    float distance_squared = dot(offset, offset);
    to_light = offset * inversesqrt(max(distance_squared, 1e-30));
    return light_reach(light, to_light, distance_squared) * light.intensity / (distance_squared + square(light.radius));
}

// The point in view space that this sample of a pixel sees at a view depth.
vec3 view_point(ivec2 pixel, float view_depth) {
    vec2 ndc = 2.0 * (vec2(pixel) + 0.5 + frame.jitter) / frame.size - 1.0;
    // Vulkan's normalised device coordinates have y down, and view space has y up.
    return view_depth * vec3(vec2(ndc.x, -ndc.y) * frame.tan_half_fov, 1.0);
}

// Projects a point in view space to the screen, which is the inverse of `view_point`. The result is in pixels, whose
// centres are at the halves. A point behind the camera lands far off the screen.
vec2 screen_position(vec3 view) {
    vec2 from_centre = vec2(view.x, -view.y) / (frame.pixel_angle * max(view.z, frame.near));
    return 0.5 * frame.size + from_centre - frame.jitter;
}

// The same point as `view_point`, in the world's axes.
vec3 camera_point(ivec2 pixel, float view_depth) { return frame.axes * view_point(pixel, view_depth); }

// A position, relative to where the scene's camera stands. The eye of an orthographic view is far behind that, since
// such a view is drawn through a very long lens.
vec3 from_scene_camera(vec3 position) { return position - frame.pullback * frame.axes[2]; }

// The unit direction of this sample's primary ray.
vec3 camera_ray(ivec2 pixel) { return normalize(camera_point(pixel, 1.0)); }

// The depth buffer's value for a point. It uses reversed Z with no far plane: 1 at the near plane, and 0 at infinity.
// Floats grow denser towards zero just as this quotient needs, so the relative precision is the same at every distance.
float depth_of(vec3 position) { return frame.near / dot(position, frame.axes[2]); }

// The view depth for a value of the depth buffer: how far ahead of the camera the point is, along its axis.
float view_depth_at(float depth) { return frame.near / max(depth, 1e-30); }

// Projects a point in view space to clip space, with this sample's jitter.
vec4 clip_position_in_view(vec3 view) {
    vec2 jitter = 2.0 * frame.jitter / frame.size * view.z;
    return vec4(vec2(view.x, -view.y) / frame.tan_half_fov - jitter, frame.near, view.z);
}

// The same for a point in the world's axes.
vec4 clip_position(vec3 position) { return clip_position_in_view(position * frame.axes); }

#endif
