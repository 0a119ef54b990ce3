// Soil. Texture maps give the detail that is finer than a clod, and procedural fields give all that is broader.
//
// A `vec3` field is a dual number: `.x` is the value, and `.yz` are its derivatives along x and z.
#version 460
#include "lib/noise.glsl"
#include "world/ground_maps.glsl"
#include "opaque/material.glsl"
#include "materials/soil.glsl"

layout(set = 3, binding = 4) uniform sampler2DArray color_map;
layout(set = 3, binding = 5) uniform sampler2DArray relief_map;

const uint VIEW_HEIGHT = 1;
const uint VIEW_MOISTURE = 2;
const uint VIEW_CRACKS = 3;
const uint VIEW_TONE = 4;

// A mask from 0 to 1. Water lies in patches, and prefers the low ground and the crevices of the maps.
float wetness_at(vec2 position, float height, float occlusion, float footprint) {
    const float PATCH_EDGE = 0.13;
    float lowness = 0.4 - height / max(material.mound_depth, 1e-3);
    vec3 noise = soil_noise(position, material.moisture_scale, 4, footprint, 3);
    vec3 dampness = plus(noise, 0.5 * lowness - 0.12 * (occlusion - 0.8));
    return patches(dampness, material.moisture, PATCH_EDGE).x;
}

// A field that is 1 on the borders of Worley cells, and falls to 0 over `width`, which is in cells.
vec3 cell_borders(vec2 position, float frequency, float width, float footprint, uint seed_offset) {
    WorleyCells cells = cellular_noise(frequency * position + 512.0, 4096, material.seed + seed_offset, 0.9);
    // F2 - F1, the difference of the distances to the two nearest feature points, is zero on a border.
    vec3 from_border;
    from_border.x = length(cells.second) - length(cells.nearest);
    from_border.yz = frequency * (normalize(cells.nearest + 1e-9) - normalize(cells.second));
    // A border that is thinner than a sample is drawn wider and fainter, so that it does not alias.
    float drawn_width = max(width, 2.0 * frequency * footprint);
    return width / drawn_width * plus(-dual_smoothstep(0.0, drawn_width, from_border), 1.0);
}

// A field that is 1 in the cracks, of which there are two scales.
vec3 cracks_at(vec2 position, float footprint) {
    float frequency = material.crack_scale;
    // The gradients of a broad and a fine noise warp the domain, so that no crack is straight.
    vec3 warp = 0.03 * noise_at(position, 1.7 * frequency, 0.0, material.seed + 4);
    warp += 0.0009 * noise_at(position, 9.0 * frequency, footprint, material.seed + 5);
    vec2 warped = position + 0.3 * warp.yz / square(frequency);
    vec3 primary = cell_borders(warped, frequency, material.crack_width, footprint, 6);
    vec3 secondary = 0.5 * cell_borders(warped, 2.7 * frequency, 1.6 * material.crack_width, footprint, 7);
    return primary.x > secondary.x ? primary : secondary;
}

MaterialInputs evaluate_material(SurfacePoint point) {
    vec2 position = point.model.xz;
    float footprint = point.footprint / point.instance.scale;

    // Moss follows the ground, so the taper and the slope go in the globals that it reads.
    moss_taper = rim_taper(position, point.half_size.xz);
    vec3 height = mound_height(position, moss_taper, footprint);
    ground_slope = material.macro_normal * vec3(height.y, 0.0, height.z);

    vec2 uv = material.texture_scale * position;
    GroundTexel texel = sample_ground(color_map, relief_map, uv, material.texture_scale * footprint);
    float tone = soil_noise(position, material.tone_scale, 2, footprint, 2).x;
    float wetness = wetness_at(position, height.x, texel.occlusion, footprint);
    // Only ground that has dried out cracks.
    vec3 cracks = material.cracks * (1.0 - wetness) * cracks_at(position, footprint);

    // The moss's height is costly, so it is found here only for the view that shows it.
    bool shows_moss_height = HAS_MOSS && shading.view == VIEW_HEIGHT;
    float moss_height = shows_moss_height ? moss_at(position, moss_taper, footprint).height.x : 0.0;
    offer_view(VIEW_HEIGHT, height.x + moss_height);
    offer_view(VIEW_MOISTURE, wetness);
    offer_view(VIEW_CRACKS, cracks.x);
    offer_view(VIEW_TONE, tone);

    vec3 albedo = material.tint * texel.albedo;
    albedo *= 1.0 + 2.0 * material.tone * (tone - 0.5);
    albedo *= 1.0 - material.wet_darkening * wetness;
    albedo *= square(1.0 - 0.9 * cracks.x);

    // Water fills in some of the maps' relief, and the cracks cut into the ground.
    vec2 detail_slope = material.normal_strength * (1.0 - 0.5 * wetness) * texel.slope;
    detail_slope -= 0.06 * material.crack_depth / material.crack_scale * cracks.yz;
    vec3 normal = bump_normal(point.normal, ground_slope + vec3(detail_slope.x, 0.0, detail_slope.y));

    float roughness = mix(texel.roughness, material.wet_roughness, wetness);
    roughness = mix(roughness, 1.0, cracks.x);

    MaterialInputs inputs = matte(albedo, normal, roughness);
    inputs.occlusion = texel.occlusion * (1.0 - cracks.x);
    return inputs;
}

#include "opaque/material_main.glsl"
