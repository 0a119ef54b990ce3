// Places an object's triangles for one of its layers.
#version 460
#include "lib/frame.glsl"
#include "lib/octahedral.glsl"
#include "transmissive/layer_push.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in uint normal;

layout(location = 0) out vec3 offset;
layout(location = 1) out vec3 shading_normal;

void main() {
    offset = layer.to_view * position;
    shading_normal = safe_normalize(layer.normal_to_view * unpack_direction(normal));
    gl_Position = clip_position(frame.axes * (layer.centre + offset));
}
