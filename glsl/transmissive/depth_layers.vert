// Places an object's triangles for its depth layers.
#version 460
#include "lib/frame.glsl"
#include "lib/octahedral.glsl"
#include "transmissive/layer_push.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in uint normal;

// Both are in view space. An offset keeps its precision however far away the object is.
layout(location = 0) out vec3 offset_from_centre;
layout(location = 1) out vec3 shading_normal;

// Both passes must cover the same pixels.
invariant gl_Position;

void main() {
    offset_from_centre = push.to_view * position;
    shading_normal = safe_normalize(push.normal_to_view * unpack_direction(normal));
    gl_Position = clip_position_in_view(push.centre + offset_from_centre);
}
