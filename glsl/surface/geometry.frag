// Stores what is known of the nearest surface. All shading is left to compute.
#version 460
#include "surface/packing.glsl"
#include "surface/place.glsl"

layout(set = 1, binding = 0) uniform sampler2D depth;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 smooth_normal;
layout(location = 2) in vec3 model;
layout(location = 3) in vec4 paint;
layout(location = 4) flat in uint instance;

layout(location = 0) out vec4 places;
layout(location = 1) out uvec4 facts;

void main() {
    // The triangle itself says which side faces the camera, so neither winding nor a file's normals need to.
    vec3 facing = cross(normalize(dFdx(position)), normalize(dFdy(position)));
    facing = faceforward(facing, position, facing);
    float agreement = dot(smooth_normal, facing), ahead = dot(position, frame.axes[2]);
    // The allowance is for a face that lies in the floor.
    bool is_hidden = frame.near / ahead < texelFetch(depth, ivec2(gl_FragCoord.xy), 0).r;
    if (is_hidden || position.y + 1e-4 * ahead < frame.lowest_seen || is_dissolved(model, instance)) discard;
    places = vec4(model, ahead);
    uint smoothed = pack_direction(agreement == 0.0 ? facing : sign(agreement) * smooth_normal);
    facts = uvec4(smoothed, placing.object | instance << OBJECT_BITS, packUnorm4x8(paint), pack_direction(facing));
}
