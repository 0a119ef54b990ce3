// Lists the tiles that a batch of glass bodies covers, from their depth layers.
#version 460
#include "transmissive/list_tiles.glsl"
#include "glass/slabs.glsl"

float visible_depth(ivec2 pixel) {
    vec4 slabs = slabs_at(pixel);
    vec3 position = frame.axes * first_surface_of(pixel, slabs);
    return slabs.w > 0.0 && is_visible(pixel, position) ? depth_of(position) : 0.0;
}
