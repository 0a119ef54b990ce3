// Soil: photographed or stand-in maps for what is finer than a clod, and fields for all that is broader.
#version 460
#include "lib/noise.glsl"
#include "world/ground_maps.glsl"
#include "opaque/material.glsl"
#include "materials/soil.glsl"

layout(set = 3, binding = 4) uniform sampler2DArray color_map;
layout(set = 3, binding = 5) uniform sampler2DArray relief_map;

const uint VIEW_HEIGHT = 1, VIEW_MOISTURE = 2, VIEW_CRACKS = 3, VIEW_TONE = 4;

// The borders of Worley cells, as a dual number. One that is thinner than a sample is widened, and made fainter.
vec3 fissures(vec2 place, float scale, float width, float footprint, uint which) {
    Cells cells = cellular_noise(scale * place + 512.0, 4096, material.seed + which, 0.9);
    vec3 gap = vec3(length(cells.second) - length(cells.nearest), scale * (normalize(cells.nearest + 1e-9) - normalize(cells.second)));
    float drawn = max(width, 2.0 * scale * footprint);
    return width / drawn * plus(-eased(0.0, drawn, gap), 1.0);
}

MaterialInputs evaluate_material(SurfacePoint point) {
    vec2 place = point.model.xz;
    float footprint = point.footprint / point.instance.scale;
    moss_taper = rim_taper(place, point.half_size.xz);
    vec3 height = mound_height(place, moss_taper, footprint);
    ground_slope = material.macro_normal * vec3(height.y, 0.0, height.z);
    GroundTexel texel = sample_ground(color_map, relief_map, material.texture_scale * place, material.texture_scale * footprint);

    // Water lies in the hollows, and only what has dried out cracks.
    float tone = field(place, material.tone_scale, 2, footprint, 2).x, lowness = 0.4 - height.x / max(material.mound_depth, 1e-3);
    vec3 damp = plus(field(place, material.moisture_scale, 4, footprint, 3), 0.5 * lowness - 0.12 * (texel.occlusion - 0.8));
    float wet = patches(damp, material.moisture, 0.13).x;
    vec3 warp = 0.03 * noise_at(place, 1.7 * material.crack_scale, 0.0, material.seed + 4) + 0.0009 * noise_at(place, 9.0 * material.crack_scale, footprint, material.seed + 5);
    vec2 warped = place + 0.3 * warp.yz / square(material.crack_scale);
    vec3 primary = fissures(warped, material.crack_scale, material.crack_width, footprint, 6);
    vec3 secondary = 0.5 * fissures(warped, 2.7 * material.crack_scale, 1.6 * material.crack_width, footprint, 7);
    vec3 crack = material.cracks * (1.0 - wet) * (primary.x > secondary.x ? primary : secondary);
    offer_view(VIEW_HEIGHT, height.x + (HAS_MOSS && shading.view == VIEW_HEIGHT ? moss_at(place, moss_taper, footprint).height.x : 0.0));
    offer_view(VIEW_MOISTURE, wet);
    offer_view(VIEW_CRACKS, crack.x);
    offer_view(VIEW_TONE, tone);

    vec3 albedo = material.tint * texel.albedo * (1.0 + 2.0 * material.tone * (tone - 0.5)) * (1.0 - material.wet_darkening * wet);
    vec2 slope = material.normal_strength * (1.0 - 0.5 * wet) * texel.slope - 0.06 * material.crack_depth / material.crack_scale * crack.yz;
    float roughness = mix(mix(texel.roughness, material.wet_roughness, wet), 1.0, crack.x);
    MaterialInputs inputs = matte(albedo * square(1.0 - 0.9 * crack.x), bumped(point.normal, ground_slope + vec3(slope.x, 0.0, slope.y)), roughness);
    inputs.occlusion = texel.occlusion * (1.0 - crack.x);
    return inputs;
}

#include "opaque/material_main.glsl"
