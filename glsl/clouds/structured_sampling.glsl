// Structured volume sampling (Bowles and Zimmermann 2017, "Structured Volume Sampling"). Rays take their samples on
// planes that are fixed in the air, so the same points of a cloud are sampled however the camera and the wind move.
#include "lib/frame.glsl"
#include "lib/hash.glsl"

// Returns the normal of the planes for one texel of the shadow map. It is one of the three vertices of an icosahedron
// that lie nearest the sun. `texel` is counted in the air and not in the image, so that its choice stays the same.
vec3 sampling_plane_normal(ivec2 texel) {
    const float PHI = 1.618034;
    vec3 sun = frame.sky.light_axes[2];
    vec3 octant = mix(vec3(-1.0), vec3(1.0), greaterThanEqual(sun, vec3(0.0)));
    mat3 vertices = mat3(octant * vec3(0.0, 1.0, PHI), octant * vec3(1.0, PHI, 0.0), octant * vec3(PHI, 0.0, 1.0));
    vertices /= sqrt(1.0 + PHI * PHI);

    // The choice is random, and strongly favours the vertex that faces the sun the most.
    vec3 weights = pow(sun * vertices, vec3(16.0));
    float choice = random(uvec3(texel, 0)).x * (weights.x + weights.y + weights.z);
    if (choice < weights.x) return vertices[0];
    return choice < weights.x + weights.y ? vertices[1] : vertices[2];
}
