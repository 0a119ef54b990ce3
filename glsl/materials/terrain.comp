// Grass and soil by slope, sand by height, and a wet band by the water. One noise breaks up all their edges.
#version 460
#include "opaque/material.glsl"

struct TerrainControls {
    uint seed;
    vec3 grass;
    vec3 soil;
    vec3 sand;
    float grass_roughness;
    float soil_roughness;
    float metalness;
    float bump;
    float grain;
    float water_level;
    float beach;
    float wet_height;
    float wet_darkening;
    float wet_smoothing;
};

layout(set = 3, binding = 0) readonly buffer MaterialTable { TerrainControls materials[]; };
TerrainControls material;

const uint VIEW_GRASSNESS = 1, VIEW_WETNESS = 2, VIEW_SAND = 3;

MaterialInputs evaluate_material(SurfacePoint point) {
    vec3 p = point.local / material.grain;
    float footprint = point.footprint / material.grain, above = point.world_height - material.water_level;
    vec4 broad = fbm(p, 0.22, 3, footprint, material.seed), fine = fbm(p, 2.6, 3, footprint, material.seed + 1);
    vec4 beds = noise_at(p + broad.x, vec3(0.25, 2.4, 0.25), footprint, material.seed + 2);
    // The beds of the rock weather into ledges.
    vec4 ledges = eased(-0.15, 0.25, beds + 0.5 * fine), chips = noise_at(p, vec3(9.0, 22.0, 9.0), footprint, material.seed + 4);
    vec3 blades = noise_at(p.xz, 24.0, 0.6 * footprint, material.seed + 3);

    float level = saturate(dot(bumped(point.normal, material.bump * (0.4 * broad.yzw + 0.03 * fine.yzw)), point.up));
    float grassness = smoothstep(0.01, 1.0, pow(max(level, 1e-6), 1.6));
    float sand = (1.0 - smoothstep(0.85, 1.15, (above + material.beach * (0.9 * broad.x + 0.5 * fine.x)) / max(material.beach, 1e-6))) * smoothstep(0.6, 0.85, level);
    sand = material.beach > 0.0 ? sand : 0.0;
    float wet = 1.0 - smoothstep(0.45, 1.0, above / material.wet_height + 0.7 * broad.x + 0.1 * fine.x);
    // Grass grows in tufts, so its share is a coverage and not a tint.
    float grass = smoothstep(0.62, 0.8, grassness + 0.3 * fine.x) * (1.0 - sand) * (1.0 - wet);
    offer_view(VIEW_GRASSNESS, grassness);
    offer_view(VIEW_WETNESS, wet);
    offer_view(VIEW_SAND, sand);

    float phase = 17.0 * (p.x + 0.4 * p.z) + 30.0 * broad.x + 4.0 * fine.x, ripples = resolved(3.0 * footprint);
    vec3 turf = material.grass * mix(vec3(0.62, 0.75, 0.7), vec3(1.45, 1.2, 0.95), saturate(0.45 + 1.1 * broad.x + 0.5 * fine.x)) * (1.0 + 0.35 * blades.x + 0.5 * fine.x);
    vec3 earth = material.soil * (0.78 + 0.25 * beds.x + 0.25 * ledges.x + 0.4 * fine.x + 0.2 * chips.x + 0.3 * broad.x);
    vec3 shore = material.sand * (1.0 + 0.15 * broad.x + 0.1 * fine.x + 0.07 * blades.x + 0.05 * chips.x);
    vec3 albedo = mix(mix(earth, shore, sand), turf, grass) * (1.0 - material.wet_darkening * wet);
    vec3 sandy = 0.006 * fine.yzw + 0.09 * ripples * cos(phase) * vec3(1.0, 0.0, 0.4), rocky = 0.035 * fine.yzw + 0.04 * ledges.yzw + 0.006 * chips.yzw + 0.35 * broad.yzw;
    vec3 slope = mix(mix(rocky, sandy * (1.0 - 0.8 * wet), sand), 0.03 * fine.yzw + 0.25 * broad.yzw + 0.005 * vec3(blades.y, 0.0, blades.z), grass);
    float roughness = mix(material.soil_roughness, material.grass_roughness, grass) - material.wet_smoothing * wet;
    MaterialInputs inputs = matte(albedo, bumped(point.normal, material.bump * slope), saturate(roughness));
    inputs.metalness = material.metalness;
    inputs.occlusion = saturate(1.0 + (1.0 - sand) * (fine.x - 0.15));
    inputs.wrap = 0.25 * grass;
    return inputs;
}

#include "opaque/material_main.glsl"
