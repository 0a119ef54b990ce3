// The first two bindings of set 3, for a shader that reads its object's depth layers.
#ifndef LAYER_IMAGES_GLSL
#define LAYER_IMAGES_GLSL

#include "transmissive/depth_layers.glsl"
#include "transmissive/object.glsl"

// A layer is never filtered, so it is bound as a storage image, which needs no sampler and has no mip levels.
layout(set = 3, binding = 0, rgba32f) uniform readonly image2D layer_depths;
layout(set = 3, binding = 1, rgba32f) uniform readonly image2D layer_normals;

// The packed tilts of the four layers. As for all that follows, the pixel must lie in the object's rectangle.
vec4 packed_normals_at(ivec2 pixel) { return imageLoad(layer_normals, pixel + object.layer_offset); }

// The four layers, with the two near ones as inverse depths. Where the nearest surface is an exit, it is seen from
// within, and the object starts at the eye. That inverse is then T_MAX, as it is where no surface was found.
vec4 layers_at(ivec2 pixel) {
    vec4 layers = imageLoad(layer_depths, pixel + object.layer_offset);
    bool starts_at_eye = object.may_enclose_eye != 0 && layers[NEAREST] == layers[NEAREST_EXIT];
    layers[NEAREST] = starts_at_eye || layers[NEAREST] == 0.0 ? T_MAX : layers[NEAREST];
    return layers;
}

// The view depths of the four layers, or zero where a layer has no surface.
vec4 view_depths_of(vec4 layers) {
    vec2 has_surface = vec2(layers[NEAREST] < T_MAX, layers[NEAREST_EXIT] > 0.0);
    return vec4(has_surface / max(layers.xy, 1e-30), layers.zw);
}

// The view depth of the object's nearest surface, or zero where the object does not cover the pixel.
float nearest_view_depth(ivec2 pixel) { return view_depths_of(layers_at(pixel))[NEAREST]; }

// The normal of that surface, in the world's axes.
vec3 nearest_world_normal(ivec2 pixel) {
    return frame.axes * normal_from_tilt(unpack_tilt(packed_normals_at(pixel)[NEAREST]));
}

#endif
