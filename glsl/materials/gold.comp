// Water gilding: gold leaf over red bole (a clay) over gesso (a plaster). Handling wears the leaf off the ridges, and
// grime settles in the hollows. Neither the bole nor the grime is a metal, and both are rougher than the leaf.
#version 460
#include "materials/grained.glsl"

const vec3 BOLE_ALBEDO = vec3(0.22, 0.045, 0.02);
const vec3 GRIME_ALBEDO = vec3(0.07, 0.045, 0.02);
const float DULL_ROUGHNESS = 0.7;

struct GoldLeaf {
    float overlap;    // 1 where two leaves overlap, and the gold is twice as thick
    float variation;  // a random number of this leaf's own, from -0.5 to 0.5
};

// The leaves are squares in a grid, which `distortion` bends.
GoldLeaf leaf_at(vec2 position, float distortion, float footprint, uint seed) {
    const float LEAF_SIZE = 0.08;
    vec2 grid = position / LEAF_SIZE + 0.05 * distortion + 0.37;
    float from_edge = min(fract(grid.x), fract(grid.y));
    GoldLeaf leaf;
    leaf.overlap = resolved(8.0 * footprint / LEAF_SIZE) * (1.0 - smoothstep(0.03, 0.07, from_edge));
    leaf.variation = random(uvec3(ivec2(floor(grid)), seed)).x - 0.5;
    return leaf;
}

MaterialInputs evaluate_material(SurfacePoint point) {
    vec3 position = point.local / material.grain;
    float footprint = point.footprint / material.grain;
    uint seed = material.seed + point.instance.index;
    vec4 blotches = fbm(position, 14.0, 3, footprint, seed);
    vec4 flecks = fbm(position, 190.0, 2, footprint, seed + 1);
    vec4 gesso = noise_at(position, 60.0, footprint, seed + 2);
    GoldLeaf leaf = leaf_at(position.xy, blotches.x, footprint, seed);

    // Hollows and doubled leaf resist wear, and hollows gather grime.
    float cavity = cavity_at(point);
    float wear = smoothstep(0.3, 0.6, blotches.x + 0.6 * flecks.x - 0.9 * cavity - 0.3 * leaf.overlap);
    float dirt = saturate(cavity * (0.75 + blotches.x + 0.6 * flecks.x) + 0.15 * flecks.x);
    float grime = 0.85 * dirt * dirt;
    float dullness = max(wear, grime);
    offer_view(VIEW_GRAIN, vec3(wear, grime, leaf.overlap));

    vec3 albedo = material.color * (0.95 + 0.1 * leaf.variation + 0.05 * leaf.overlap);
    albedo = mix(albedo, BOLE_ALBEDO, 0.85 * wear);
    albedo = mix(albedo, GRIME_ALBEDO, grime);

    // The leaf is so thin that the relief is that of the gesso under it.
    vec3 gradient = 0.09 * gesso.yzw + 0.02 * flecks.yzw;

    float leaf_roughness = material.roughness * (1.0 + 0.3 * leaf.variation + 0.5 * flecks.x);
    float roughness = mix(leaf_roughness, DULL_ROUGHNESS, dullness);

    MaterialInputs inputs = grained_inputs(point, albedo, gradient, roughness);
    inputs.metalness *= 1.0 - dullness;
    return inputs;
}

#include "opaque/material_main.glsl"
