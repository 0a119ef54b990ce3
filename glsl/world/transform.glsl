// Takes a vertex of an instance to the world. The rasteriser and the material pass both go through this, so they agree
// on where a triangle is.
#ifndef TRANSFORM_GLSL
#define TRANSFORM_GLSL

#include "world/moss_footing.glsl"
#include "world/tables.glsl"

layout(constant_id = 10) const bool IS_DISPLACED = false;

struct Transform {
    mat3 linear;      // from the mesh's unit ball to the world
    vec3 origin;      // the centre of that ball, relative to the camera
    mat3 for_normals; // takes a normal to the world, up to its length
};

// Unlike `normalize`, this suits a vector of any magnitude, and gives zero for zero.
vec3 direction_of(vec3 v) {
    v /= max(max3(abs(v)), 1e-30);
    return v * inversesqrt(max(dot(v, v), 1e-30));
}

Transform transform_of(Object object, Instance instance) {
    Transform transform;
    transform.linear = object.linear * instance.linear;
    transform.origin = object.centre + object.linear * instance.offset;
    // The cofactors take normals where the inverse transpose does. The matrix is first brought to about unit size, so
    // that the products cannot underflow.
    mat3 m = transform.linear / length(transform.linear[0]);
    transform.for_normals = sign(determinant(m)) * mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return transform;
}

// The offset of a vertex from its mesh's surface, in the world.
vec3 displacement_of(Vertex vertex, Transform transform, Object object, Instance instance) {
    if (!IS_DISPLACED) return vec3(0.0);
    vec3 outward = direction_of(transform.for_normals * vertex.outward);
    // The material's relief grows with the object, and moss does not.
    float relief = vertex.uv_or_displacement.x * instance.scale * object.growth;
    float moss = vertex.uv_or_displacement.y * moss_footing(object.moss_upward, outward.y);
    return (relief + moss) * outward;
}

#endif
