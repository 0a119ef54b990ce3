// Stores the point of the model that a procedural material is laid out on.
#version 460
#include "surface/geometry.glsl"

void main() {
    vec3 facing = facing_normal();
    if (is_hidden() || is_dissolved(model, instance)) discard;
    store(model, facing);
}
