// Shades egui's triangles. Both the texture and the tint are premultiplied and encoded as sRGB, as egui blends them.
#version 460

layout(set = 1, binding = 0) uniform sampler2D image;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 tint;

layout(location = 0) out vec4 color;

void main() {
    color = tint * textureLod(image, uv, 0.0);
}
