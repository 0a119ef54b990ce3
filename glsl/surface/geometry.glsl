// What the camera's fragment stages share. They store what is known of the nearest surface, and leave shading to compute.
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

// The triangle itself says which side faces the camera, so neither winding nor a file's normals need to.
vec3 facing_normal() {
    vec3 facing = cross(safe_normalize(dFdx(position)), safe_normalize(dFdy(position)));
    return faceforward(facing, position, facing);
}

// The allowance is for a face that lies in the floor.
bool is_hidden() {
    float ahead = dot(position, frame.axes[2]);
    return frame.near / ahead < texelFetch(depth, ivec2(gl_FragCoord.xy), 0).r || position.y + 1e-4 * ahead < frame.lowest_seen;
}

void store(vec3 place, vec3 facing) {
    float agreement = dot(smooth_normal, facing);
    uint smoothed = pack_direction(agreement == 0.0 ? facing : sign(agreement) * smooth_normal);
    places = vec4(place, dot(position, frame.axes[2]));
    facts = uvec4(smoothed, placing.object | instance << OBJECT_BITS, packUnorm4x8(paint), pack_direction(facing));
}
