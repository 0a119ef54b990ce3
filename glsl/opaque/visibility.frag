// Stores which triangle of which instance a pixel sees. With no `discard`, the depth test can run before it.
#version 460

layout(location = 0) flat in uvec2 visibility;
layout(location = 0) out uvec2 stored;

void main() {
    stored = visibility;
}
