// Takes egui's vertices to clip space. Their positions are in points from the top left of the window.
#version 460
#include "lib/common.glsl"

layout(location = 0) in vec2 position;
layout(location = 1) in vec2 vertex_uv;
layout(location = 2) in vec4 vertex_color;

layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 tint;

layout(push_constant, scalar) uniform OverlayPush {
    vec2 size;  // the size of the window, in points
} window;

void main() {
    uv = vertex_uv;
    tint = vertex_color;
    gl_Position = vec4(2.0 * position / window.size - 1.0, 0.0, 1.0);
}
