// What every material is given. It defines `Finish finish_of(Point point)` and then includes `surface/finish.glsl`.
// Its own constants and maps are set 3.
#include "lib/frame.glsl"
#include "surface/moss.glsl"
#include "surface/packing.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D places;
layout(set = 1, binding = 1) uniform usampler2D facts;
layout(set = 1, binding = 2) readonly buffer Tiles { uint tiles[]; };
layout(set = 1, binding = 3, rgba32ui) uniform writeonly uimage2D finishes;
#ifndef COLOR_ACCESS
#define COLOR_ACCESS writeonly
#endif
layout(set = 1, binding = 4, rgba32f) uniform COLOR_ACCESS image2D color;

layout(push_constant, scalar) uniform MaterialPush {
    TileLists lists;
    uint object;
    mat3 rotation;  // of the object
    float growth;
    float eye_height;
    float time;
    uint view;
} shading;

// Directions are in the model's axes, and so is the normal that the material gives back.
struct Point {
    ivec2 pixel;
    vec3 model;
    vec3 local;  // in metres, at the size of the instance
    vec3 normal;
    vec3 up;
    vec3 to_eye;
    float world_height;
    vec3 across;  // from this sample to the next, in those metres
    vec3 down;
    float footprint;
    vec4 paint;
    uint index;
    SurfaceInstance instance;
    mat3 to_world;
};

// A material offers each of its diagnostic views, and the one that is up is kept.
vec3 shown = vec3(0.0);
void show(uint view, vec3 value) { shown = shading.view == view ? value : shown; }
void show(uint view, float value) { show(view, vec3(value)); }

// A material that lifts its mesh says here what moss has to follow: its slope, and its fall at the rim.
vec3 ground_slope = vec3(0.0), moss_taper = vec3(1.0, 0.0, 0.0);

Finish matte(vec3 albedo, vec3 normal, float roughness) { return Finish(albedo, 0.0, normal, roughness, 1.0, 0.0, 0.0, 0.0, vec3(0.0), 0.0); }
