// Structured volume sampling (Bowles and Zimmermann 2017, "Structured Volume Sampling"): rays take their samples on
// planes that are fixed in the air, so the same points of a cloud are sampled however the camera and the wind move.
#include "lib/frame.glsl"
#include "lib/hash.glsl"

// One of the three vertices of an icosahedron that lie nearest the sun. A texel of the air always picks the same.
vec3 structure_normal(ivec2 texel) {
    const float PHI = 1.618034;
    vec3 sun = frame.sky.light_axes[2], side = mix(vec3(-1.0), vec3(1.0), greaterThanEqual(sun, vec3(0.0)));
    mat3 vertices = mat3(side * vec3(0.0, 1.0, PHI), side * vec3(1.0, PHI, 0.0), side * vec3(PHI, 0.0, 1.0)) / sqrt(1.0 + PHI * PHI);
    vec3 weights = pow(sun * vertices, vec3(16.0));
    float pick = random(uvec3(texel, 0)).x * (weights.x + weights.y + weights.z);
    return pick < weights.x ? vertices[0] : pick < weights.x + weights.y ? vertices[1] : vertices[2];
}
