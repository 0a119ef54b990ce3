// The first two bindings of set 3, for a shader that reads its object's depth layers.
#ifndef LAYER_IMAGES_GLSL
#define LAYER_IMAGES_GLSL

#include "transmissive/depth_layers.glsl"
#include "transmissive/object.glsl"

// A layer is never filtered, so it is bound as a storage image, which needs no sampler and has no mip levels.
layout(set = 3, binding = 0, rgba32f) uniform readonly image2D layer_depths;
layout(set = 3, binding = 1, rgba32f) uniform readonly image2D layer_normals;

// The view depths of the four layers, or zero where a layer has no surface.
vec4 view_depths_at(ivec2 pixel) {
    vec4 stored = imageLoad(layer_depths, pixel);
    vec2 near_depths = vec2(greaterThan(stored.xy, vec2(0.0))) / max(stored.xy, 1e-30);
    // Where the nearest surface is an exit, it is seen from within, and the object starts at the eye.
    bool starts_at_eye = object.may_enclose_eye != 0 && stored[NEAREST] == stored[NEAREST_EXIT];
    return vec4(starts_at_eye ? 0.0 : near_depths.x, near_depths.y, stored.zw);
}

// The view depth of the object's nearest surface, or zero where the object does not cover the pixel.
float nearest_view_depth(ivec2 pixel) { return view_depths_at(pixel)[NEAREST]; }

// The normal of that surface, in the world's axes.
vec3 nearest_world_normal(ivec2 pixel) {
    return frame.axes * normal_from_tilt(unpack_tilt(imageLoad(layer_normals, pixel)[NEAREST]));
}

#endif
