// The first two bindings of set 3, for a shader that reads its object's depth layers.
#ifndef LAYER_IMAGES_GLSL
#define LAYER_IMAGES_GLSL

#include "transmissive/depth_layers.glsl"
#include "transmissive/object.glsl"

layout(set = 3, binding = 0) uniform sampler2D layer_depths;
layout(set = 3, binding = 1) uniform usampler2D layer_normals;

// The view depth of the object's nearest surface, or zero where the object does not cover the pixel.
float nearest_view_depth(ivec2 pixel) { return texelFetch(layer_depths, pixel, 0)[NEAREST]; }

// The normal of that surface, in the world's axes.
vec3 nearest_world_normal(ivec2 pixel) {
    return frame.axes * normal_from_tilt(unpack_tilt(texelFetch(layer_normals, pixel, 0)[NEAREST]));
}

#endif
