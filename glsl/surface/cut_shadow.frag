// What a texture cuts out casts no shadow.
#version 460
#include "surface/place.glsl"
#include "surface/textures.glsl"

layout(location = 0) in vec3 model;
layout(location = 1) flat in uint instance;

void main() {
    if (is_cut_out(alpha_at(model.xy, footprint_of(dFdx(model.xy), dFdy(model.xy)), model.z))) discard;
}
