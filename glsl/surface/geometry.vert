// Places an opaque object before the camera.
#version 460
#include "surface/vertex.glsl"

layout(location = 0) out vec3 position;
layout(location = 1) out vec3 smooth_normal;
layout(location = 2) out vec3 model;
layout(location = 3) out vec4 smooth_paint;
layout(location = 4) flat out uint instance;

void main() {
    position = world_position(smooth_normal);
    model = place_in_material();
    smooth_paint = paint;
    instance = gl_InstanceIndex;
    gl_Position = clip_position(position);
}
