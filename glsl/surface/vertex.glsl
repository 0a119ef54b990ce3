// A vertex of an instance, in the world.
#include "surface/place.glsl"

layout(location = 0) in vec3 rest;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 outward;
layout(location = 3) in vec2 lift;  // in metres: by the material, and by moss on a face that holds it
layout(location = 4) in vec4 paint;
layout(location = 5) in vec2 uv;

// Takes normals to the world, up to their length.
mat3 cofactors(mat3 m) { return sign(determinant(m)) * mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])); }

vec3 unit(vec3 v) {
    return safe_normalize(v / max(max3(abs(v)), 1e-30));
}

vec3 world_position(out vec3 world_normal) {
    SurfaceInstance instance = instances[gl_InstanceIndex];
    mat3 linear = placing.to_world * instance.linear, turning = cofactors(linear / length(linear[0]));
    world_normal = unit(turning * normal);
    vec3 away = unit(turning * outward);
    // The material's relief grows with the object, and moss does not.
    float rise = lift.x * instance.scale * placing.growth + lift.y * moss_footing(away.y);
    return placing.middle + placing.to_world * instance.offset + linear * rest + rise * away;
}

// What the fragment stage finds its material by.
vec3 place_in_material() { return IS_MAPPED ? vec3(uv, paint.a) : rest * object.to_model; }
