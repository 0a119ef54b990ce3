// Weathered granite. Its ledges and pits hold the dark and the damp, and lichen takes the faces that stand proud.
#version 460
#include "materials/grained.glsl"

MaterialInputs evaluate_material(SurfacePoint point) {
    vec3 p = point.local / material.grain;
    float footprint = point.footprint / material.grain;
    uint seed = material.seed + point.instance.index;
    vec4 body = fbm(p, 2.6, 4, footprint, seed), pits = fbm(p, 38.0, 2, footprint, seed + 1);
    vec4 ledges = eased(-0.03, 0.06, body), height = body + 0.055 * ledges + 0.08 * pits;
    float crystals = noise_at(p, 170.0, footprint, seed + 2).x, lichen = smoothstep(0.26, 0.33, body.x + 0.25 * pits.x);
    offer_view(VIEW_GRAIN, vec3(0.5 + height.x, lichen, 0.5 + 0.5 * crystals));

    vec3 albedo = material.color * (0.85 + 0.55 * body.x + 0.4 * pits.x + 0.4 * crystals) * mix(vec3(1.05, 0.95, 0.85), vec3(1.0), ledges.x);
    MaterialInputs inputs = grained(point, mix(albedo, vec3(0.36, 0.38, 0.28), 0.55 * lichen), 2.2 * height.yzw, material.roughness + 0.15 * (lichen - abs(crystals)));
    inputs.occlusion *= saturate(0.85 + 0.8 * height.x);
    return inputs;
}

#include "opaque/material_main.glsl"
