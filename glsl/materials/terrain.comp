// Terrain in layers: grass or soil by slope, sand by height, and a wet band by the water. The same few noises break up
// the edges of all the layers, and give each its colour and its relief.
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
    float grain;          // the magnification of the pattern
    float water_level;    // a height in the world, in metres
    float beach;          // how far above the water the sand reaches
    float wet_height;     // how far above the water the ground is wet
    float wet_darkening;  // the share of the albedo that wet ground loses
    float wet_smoothing;  // the roughness that wet ground loses
};

layout(set = 3, binding = 0) readonly buffer MaterialTable { TerrainControls materials[]; };
TerrainControls material;

const uint VIEW_GRASSNESS = 1;
const uint VIEW_WETNESS = 2;
const uint VIEW_SAND = 3;

// All are dual numbers: `.x` is the value, and the rest is its gradient.
struct TerrainNoise {
    vec4 broad;
    vec4 fine;
    vec4 strata;  // the level beds of the rock
    vec4 ledges;  // the steps that the beds weather into
    vec4 chips;
    vec3 blades;  // a noise of x and z alone
};

TerrainNoise terrain_noise(vec3 position, float footprint) {
    TerrainNoise noise;
    noise.broad = fbm(position, 0.22, 3, footprint, material.seed);
    noise.fine = fbm(position, 2.6, 3, footprint, material.seed + 1);
    noise.strata = noise_at(position + noise.broad.x, vec3(0.25, 2.4, 0.25), footprint, material.seed + 2);
    noise.ledges = dual_smoothstep(-0.15, 0.25, noise.strata + 0.5 * noise.fine);
    noise.chips = noise_at(position, vec3(9.0, 22.0, 9.0), footprint, material.seed + 4);
    noise.blades = noise_at(position.xz, 24.0, 0.6 * footprint, material.seed + 3);
    return noise;
}

// Each runs from 0 to 1. Sand lies over the soil, and grass over both.
struct TerrainMasks {
    float sand;
    float grass;
    float wet;
};

TerrainMasks terrain_masks(SurfacePoint point, TerrainNoise noise) {
    float above_water = point.world_height - material.water_level;
    vec3 rough_normal = bump_normal(point.normal, material.bump * (0.4 * noise.broad.yzw + 0.03 * noise.fine.yzw));
    float flatness = saturate(dot(rough_normal, point.up));
    TerrainMasks masks;

    // Sand lies where the ground is both low and flat.
    float beach_offset = material.beach * (0.9 * noise.broad.x + 0.5 * noise.fine.x);
    float up_the_beach = (above_water + beach_offset) / max(material.beach, 1e-6);
    float sand = (1.0 - smoothstep(0.85, 1.15, up_the_beach)) * smoothstep(0.6, 0.85, flatness);
    masks.sand = material.beach > 0.0 ? sand : 0.0;

    float up_the_wet_band = above_water / material.wet_height + 0.7 * noise.broad.x + 0.1 * noise.fine.x;
    masks.wet = 1.0 - smoothstep(0.45, 1.0, up_the_wet_band);

    // Grass grows in tufts, so on a slope it covers less of the ground, and does not fade.
    float grassness = smoothstep(0.01, 1.0, pow(max(flatness, 1e-6), 1.6));
    float tufts = smoothstep(0.62, 0.8, grassness + 0.3 * noise.fine.x);
    masks.grass = tufts * (1.0 - masks.sand) * (1.0 - masks.wet);

    offer_view(VIEW_GRASSNESS, grassness);
    offer_view(VIEW_WETNESS, masks.wet);
    offer_view(VIEW_SAND, masks.sand);
    return masks;
}

vec3 terrain_albedo(TerrainNoise noise, TerrainMasks masks) {
    const vec3 LUSH_TINT = vec3(0.62, 0.75, 0.7);
    const vec3 DRY_TINT = vec3(1.45, 1.2, 0.95);
    float broad = noise.broad.x;
    float fine = noise.fine.x;

    vec3 soil = material.soil;
    soil *= 0.78 + 0.25 * noise.strata.x + 0.25 * noise.ledges.x + 0.4 * fine + 0.2 * noise.chips.x + 0.3 * broad;

    vec3 sand = material.sand;
    sand *= 1.0 + 0.15 * broad + 0.1 * fine + 0.07 * noise.blades.x + 0.05 * noise.chips.x;

    float dryness = saturate(0.45 + 1.1 * broad + 0.5 * fine);
    vec3 grass = material.grass * mix(LUSH_TINT, DRY_TINT, dryness);
    grass *= 1.0 + 0.35 * noise.blades.x + 0.5 * fine;

    vec3 albedo = mix(soil, sand, masks.sand);
    albedo = mix(albedo, grass, masks.grass);
    return albedo * (1.0 - material.wet_darkening * masks.wet);
}

// The gradient of the bump map's height.
vec3 terrain_gradient(vec3 position, float footprint, TerrainNoise noise, TerrainMasks masks) {
    const vec3 WIND = vec3(1.0, 0.0, 0.4);
    vec3 broad = noise.broad.yzw;
    vec3 fine = noise.fine.yzw;

    vec3 soil = 0.035 * fine + 0.04 * noise.ledges.yzw + 0.006 * noise.chips.yzw + 0.35 * broad;

    // The wind leaves ripples in the sand, and the water washes them flat.
    float ripple_phase = 17.0 * (position.x + WIND.z * position.z) + 30.0 * noise.broad.x + 4.0 * noise.fine.x;
    float ripple_slope = 0.09 * resolved(3.0 * footprint) * cos(ripple_phase);
    vec3 sand = 0.006 * fine + ripple_slope * WIND;
    sand *= 1.0 - 0.8 * masks.wet;

    vec3 grass = 0.03 * fine + 0.25 * broad + 0.005 * vec3(noise.blades.y, 0.0, noise.blades.z);

    vec3 gradient = mix(soil, sand, masks.sand);
    return mix(gradient, grass, masks.grass);
}

MaterialInputs evaluate_material(SurfacePoint point) {
    vec3 position = point.local / material.grain;
    float footprint = point.footprint / material.grain;
    TerrainNoise noise = terrain_noise(position, footprint);
    TerrainMasks masks = terrain_masks(point, noise);

    vec3 albedo = terrain_albedo(noise, masks);
    vec3 gradient = terrain_gradient(position, footprint, noise, masks);
    vec3 normal = bump_normal(point.normal, material.bump * gradient);
    float dry_roughness = mix(material.soil_roughness, material.grass_roughness, masks.grass);
    float roughness = saturate(dry_roughness - material.wet_smoothing * masks.wet);

    MaterialInputs inputs = matte(albedo, normal, roughness);
    inputs.metalness = material.metalness;
    inputs.occlusion = saturate(1.0 + (1.0 - masks.sand) * (noise.fine.x - 0.15));
    inputs.wrap = 0.25 * masks.grass;
    return inputs;
}

#include "opaque/material_main.glsl"
