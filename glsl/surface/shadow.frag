// What has dissolved casts no shadow.
#version 460
#include "surface/place.glsl"

layout(location = 0) in vec3 model;
layout(location = 1) flat in uint instance;

void main() {
    if (is_dissolved(model, instance)) discard;
}
