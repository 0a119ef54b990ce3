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
// The distance to what a ray does not meet.
const float T_MAX = 1e30;

// Each effect numbers its own diagnostic views from 1.
const uint VIEW_PICTURE = 0;
const uint VIEW_OF_ANOTHER_EFFECT = 255;

float saturate(float x) { return clamp(x, 0.0, 1.0); }
float square(float x) { return x * x; }
float max3(vec3 v) { return max(v.x, max(v.y, v.z)); }
float min3(vec3 v) { return min(v.x, min(v.y, v.z)); }

// For slab tests: huge, and not infinite, along an axis that a ray does not move on.
vec3 reciprocal(vec3 v) { return 1.0 / mix(v, vec3(1e-20), lessThan(abs(v), vec3(1e-20))); }

// Vulkan does not say what min, max and clamp make of a NaN, so shaders must not let one arise.
// This gives zero for a vector of no length, where normalize gives NaN.
vec3 safe_normalize(vec3 v) { return v * inversesqrt(max(dot(v, v), 1e-36)); }

// ITU-R BT.709.
float luminance(vec3 color) { return dot(color, vec3(0.2126, 0.7152, 0.0722)); }

// Two axes that complete a unit vector to a right-handed basis, with it as z
// (Duff et al. 2017, "Building an Orthonormal Basis, Revisited").
mat3 basis_around(vec3 n) {
    float s = n.z < 0.0 ? -1.0 : 1.0;
    float a = -1.0 / (s + n.z), b = n.x * n.y * a;
    return mat3(vec3(1.0 + s * n.x * n.x * a, s * b, -s * n.x), vec3(b, s + n.y * n.y * a, -n.y), n);
}

// Rodrigues' formula, anticlockwise about a unit axis.
mat3 rotation_about(vec3 axis, float angle) {
    mat3 crossing = mat3(0.0, axis.z, -axis.y, -axis.z, 0.0, axis.x, axis.y, -axis.x, 0.0);
    return mat3(1.0) + sin(angle) * crossing + (1.0 - cos(angle)) * crossing * crossing;
}

#endif
