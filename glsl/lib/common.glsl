// The extensions, constants and small functions that nearly every shader needs.
#ifndef COMMON_GLSL
#define COMMON_GLSL

// Scalar layout packs a block as Rust packs a struct of floats, so build.rs can generate the host's twin.
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_control_flow_attributes : require
layout(scalar) uniform;
layout(scalar) buffer;

#include "lib/lavapipe.glsl"

const float PI = 3.14159265;
const float TAU = 6.28318531;
// The distance that stands for a ray that hits nothing.
const float T_MAX = 1e30;
// A half float that is given anything greater may become infinite.
const float MAX_HALF_FLOAT = 65504.0;
// The most that a shader stores to the colour target. It leaves room for the sprites that blending adds.
const float MAX_PRE_EXPOSED = 60000.0;

// Each effect numbers its own diagnostic views from 1. These two numbers mean the same to every effect.
const uint VIEW_PICTURE = 0;
const uint VIEW_OF_ANOTHER_EFFECT = 255;

float saturate(float x) { return clamp(x, 0.0, 1.0); }
float square(float x) { return x * x; }
float max3(vec3 v) { return max(v.x, max(v.y, v.z)); }
float min3(vec3 v) { return min(v.x, min(v.y, v.z)); }

// The inverse of a direction, for slab tests. It is huge, but not infinite, on an axis that the ray does not move on.
vec3 reciprocal(vec3 v) { return 1.0 / mix(v, vec3(1e-20), lessThan(abs(v), vec3(1e-20))); }

// Vulkan does not say what min, max and clamp make of a NaN, so shaders must not let one arise.
// This gives zero for a vector of no length, where normalize gives NaN.
vec3 safe_normalize(vec3 v) { return v * inversesqrt(max(dot(v, v), 1e-36)); }

// The luminance of a linear colour with the primaries of ITU-R BT.709, which sRGB shares.
float luminance(vec3 color) { return dot(color, vec3(0.2126, 0.7152, 0.0722)); }

// A right-handed orthonormal basis whose z axis is the unit vector `n`
// (Duff et al. 2017, "Building an Orthonormal Basis, Revisited").
mat3 basis_around(vec3 n) {
    float z_sign = n.z < 0.0 ? -1.0 : 1.0;
    float a = -1.0 / (z_sign + n.z);
    float b = n.x * n.y * a;
    vec3 tangent = vec3(1.0 + z_sign * n.x * n.x * a, z_sign * b, -z_sign * n.x);
    vec3 bitangent = vec3(b, z_sign + n.y * n.y * a, -n.y);
    return mat3(tangent, bitangent, n);
}

// The rotation by `angle` radians anticlockwise about a unit axis, by Rodrigues' formula.
mat3 rotation_about(vec3 axis, float angle) {
    // Multiplying a vector by this matrix takes the cross product of the axis and the vector.
    mat3 skew = mat3(0.0, axis.z, -axis.y, -axis.z, 0.0, axis.x, axis.y, -axis.x, 0.0);
    return mat3(1.0) + sin(angle) * skew + (1.0 - cos(angle)) * skew * skew;
}

#endif
