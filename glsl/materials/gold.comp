// Water gilding. Handling wears the leaf off the ridges, down to the red bole, and grime settles in the hollows.
// Both are no longer metal, and both are rougher.
#version 460
#include "materials/grained.glsl"

MaterialInputs evaluate_material(SurfacePoint point) {
    const vec3 BOLE = vec3(0.22, 0.045, 0.02), GRIME = vec3(0.07, 0.045, 0.02);
    const float LEAF = 0.08;
    vec3 p = point.local / material.grain;
    float footprint = point.footprint / material.grain, hollow = point.vertex_color.x;
    uint seed = material.seed + point.instance.index;
    vec4 blotches = fbm(p, 14.0, 3, footprint, seed), flecks = fbm(p, 190.0, 2, footprint, seed + 1), gesso = noise_at(p, 60.0, footprint, seed + 2);

    // Each leaf is a little unlike the next, and where two overlap the gold is twice as thick.
    vec2 leaf = p.xy / LEAF + 0.05 * blotches.x + 0.37;
    float lap = resolved(8.0 * footprint / LEAF) * (1.0 - smoothstep(0.03, 0.07, min(fract(leaf.x), fract(leaf.y))));
    float own = random(uvec3(ivec2(floor(leaf)), seed)).x - 0.5;
    float wear = smoothstep(0.3, 0.6, blotches.x + 0.6 * flecks.x - 0.9 * hollow - 0.3 * lap);
    float grime = saturate(hollow * (0.75 + blotches.x + 0.6 * flecks.x) + 0.15 * flecks.x);
    grime *= 0.85 * grime;
    offer_view(VIEW_GRAIN, vec3(wear, grime, lap));

    vec3 albedo = mix(mix(material.color * (0.95 + 0.1 * own + 0.05 * lap), BOLE, 0.85 * wear), GRIME, grime);
    float dull = max(wear, grime);
    MaterialInputs inputs = grained(point, albedo, 0.09 * gesso.yzw + 0.02 * flecks.yzw, mix(material.roughness * (1.0 + 0.3 * own + 0.5 * flecks.x), 0.7, dull));
    inputs.metalness *= 1.0 - dull;
    return inputs;
}

#include "opaque/material_main.glsl"
