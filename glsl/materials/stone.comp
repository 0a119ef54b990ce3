// Weathered granite. Its low parts and pits are dark and stained, and lichen grows on the faces that stand out.
#version 460
#include "materials/grained.glsl"

const vec3 STAIN_TINT = vec3(1.05, 0.95, 0.85);
const vec3 LICHEN_ALBEDO = vec3(0.36, 0.38, 0.28);

MaterialInputs evaluate_material(SurfacePoint point) {
    vec3 position = point.local / material.grain;
    float footprint = point.footprint / material.grain;
    uint seed = material.seed + point.instance.index;
    vec4 lumps = fbm(position, 2.6, 4, footprint, seed);
    vec4 pits = fbm(position, 38.0, 2, footprint, seed + 1);
    float crystals = noise_at(position, 170.0, footprint, seed + 2).x;

    // A ledge is a step in the height, where the lumps cross zero.
    vec4 ledges = dual_smoothstep(-0.03, 0.06, lumps);
    vec4 height = lumps + 0.055 * ledges + 0.08 * pits;
    float lichen = smoothstep(0.26, 0.33, lumps.x + 0.25 * pits.x);
    offer_view(VIEW_GRAIN, vec3(0.5 + height.x, lichen, 0.5 + 0.5 * crystals));

    vec3 albedo = material.color * (0.85 + 0.55 * lumps.x + 0.4 * pits.x + 0.4 * crystals);
    albedo *= mix(STAIN_TINT, vec3(1.0), ledges.x);
    albedo = mix(albedo, LICHEN_ALBEDO, 0.55 * lichen);

    vec3 gradient = 2.2 * height.yzw;

    // Lichen is rougher than the rock, and the crystals are smoother.
    float roughness = material.roughness + 0.15 * (lichen - abs(crystals));

    MaterialInputs inputs = grained_inputs(point, albedo, gradient, roughness);
    inputs.occlusion *= saturate(0.85 + 0.8 * height.x);
    return inputs;
}

#include "opaque/material_main.glsl"
