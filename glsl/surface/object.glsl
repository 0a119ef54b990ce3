// Set 2: one opaque object's instances, and what may lie on any material.
#ifndef OBJECT_GLSL
#define OBJECT_GLSL

#include "lib/simplex.glsl"

struct SurfaceInstance {
    mat3 linear;  // from the mesh's unit ball to the object's axes
    vec3 offset;  // from the middle of the object's box
    float scale;
    vec3 tint;
    float accent;
    float removal;
};

struct MossCover {
    uint seed;
    float texture_scale;
    vec3 tint;
    float coverage;
    float patch_scale;
    float patch_edge;
    float thickness;
    float upward;
    float relief;
    float relief_scale;
    float roughness;
    float normal_strength;
    float occlusion;
};

struct Dissolution {
    float seconds;
    float scale;
    float period;  // or zero
};

struct SurfaceObject {
    // From the unit ball to the model: the mesh in metres at the size that the object starts with. All patterns
    // are laid out there, so they move with it.
    vec3 to_model;
    vec3 half_size;
    MossCover moss;
    Dissolution dissolution;
};

layout(set = 2, binding = 0) uniform ObjectBlock { SurfaceObject object; };
layout(set = 2, binding = 1) readonly buffer Instances { SurfaceInstance instances[]; };
layout(set = 2, binding = 2) uniform sampler2D moss_color;
layout(set = 2, binding = 3) uniform sampler2D moss_relief;

// How well a face holds moss, by the upward part of its normal in the world.
float moss_footing(float up) { return object.moss.upward == -1.0 ? 1.0 : smoothstep(object.moss.upward, object.moss.upward + 0.3, up); }

// How much of an instance has gone, from 0 to 1.
float dissolved(float removal, float time) {
    Dissolution how = object.dissolution;
    float since = time - removal;
    if (how.period == 0.0 || since < 0.0) return saturate(since / how.seconds);
    return saturate(min(mod(since, how.period), how.period - mod(since, how.period)) / how.seconds);
}

// A point goes when that share passes this, which is above 0 and below 1.
float dissolve_threshold(vec3 model, uint instance) {
    vec3 p = model * instances[instance].scale * object.dissolution.scale;
    return clamp(0.5 + 0.42 * simplex(p, instance).x + 0.14 * simplex(3.1 * p, instance).x, 0.01, 0.99);
}

#endif
