// Places an opaque object before the sun.
#version 460
#include "surface/vertex.glsl"

layout(location = 0) out vec3 model;
layout(location = 1) flat out uint instance;

void main() {
    vec3 unused;
    gl_Position = vec4(shadow_place(world_position(unused), frame.sun.cascades[placing.cascade]), 1.0);
    model = place_in_material();
    instance = gl_InstanceIndex;
}
