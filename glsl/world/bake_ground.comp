// Bakes one of the two texture maps of soil or of moss, for a scene that names no folder of photographed ones.
// Colour, occlusion, normal and roughness all come from layers of little domes, and the maps tile.
// `world/ground_maps.glsl` reads them.
#version 460
#include "lib/noise.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(constant_id = 0) const bool IS_MOSS = false;
// This chooses between the map of colour and occlusion, and the map of normal and roughness.
layout(constant_id = 1) const bool IS_COLOR = false;

layout(set = 1, binding = 0, rgba8) uniform writeonly image2DArray baked;

struct BakedTexel {
    vec3 albedo;
    float occlusion;
    vec2 slope;
    float roughness;
};

// Each has its value in x, and its gradient in yz.
struct GroundNoise {
    vec3 broad;
    vec3 lumps;
    vec3 grit;
};

struct Dome {
    float height;  // from 0 at its foot to 1 at its top
    vec2 slope;
    float key;  // a random number of this dome's own
};

// One layer of domes, in a grid of `cells` by `cells`. The radii are in cells, and `share` of the cells have a dome.
Dome dome_at(vec2 uv, uint cells, float min_radius, float max_radius, float share) {
    // This limits the slope at the foot, where that of a hemisphere is infinite.
    const float MIN_HEIGHT_FOR_SLOPE = 0.45;
    WorleyCells cell = cellular_noise(float(cells) * uv, cells, cells, 0.85);
    float radius = mix(min_radius, max_radius, square(fract(17.0 * cell.key)));
    vec2 to_top = cell.nearest / radius;
    float has_dome = step(cell.key, share);
    Dome dome;
    dome.height = has_dome * sqrt(saturate(1.0 - dot(to_top, to_top)));
    dome.slope = float(dome.height > 0.0) * to_top / max(dome.height, MIN_HEIGHT_FOR_SLOPE);
    dome.key = fract(91.0 * cell.key);
    return dome;
}

// Moss is shoots on tufts on cushions. It is dark in its depths, and bright at its tips.
BakedTexel bake_moss(vec2 uv, GroundNoise noise) {
    const vec3 DEEP_GREEN = vec3(0.014, 0.028, 0.006);
    const vec3 GREEN_TIP = vec3(0.075, 0.15, 0.014);
    const vec3 YELLOW_TIP = vec3(0.25, 0.27, 0.03);
    const vec3 DEAD_SHOOT = vec3(0.26, 0.15, 0.04);

    Dome cushion = dome_at(uv, 16, 0.7, 1.0, 1.0);
    Dome tuft = dome_at(uv, 128, 0.55, 0.9, 1.0);
    Dome shoot = dome_at(uv, 256, 0.4, 0.75, 1.0);
    float height = 0.14 * cushion.height + 0.14 * noise.lumps.x + 0.27 * tuft.height;
    height += 0.45 * shoot.height * (0.5 + 0.5 * shoot.key);

    float yellowness = saturate(0.5 * noise.broad.x + 0.4 * cushion.key + 0.3 * tuft.key - 0.15);
    float is_dead = step(0.975, shoot.key);
    vec3 tip = mix(GREEN_TIP, YELLOW_TIP, yellowness);
    vec3 living = mix(DEEP_GREEN, tip, smoothstep(0.2, 0.85, height));

    BakedTexel texel;
    texel.albedo = mix(living, DEAD_SHOOT, is_dead * shoot.height);
    texel.occlusion = saturate(0.25 + 1.05 * height);
    texel.slope = 0.2 * cushion.slope + 0.08 * noise.lumps.yz + 0.25 * tuft.slope + 0.3 * shoot.slope;
    texel.roughness = 1.0 - 0.22 * height;
    return texel;
}

// Soil is crumbs on clods of earth, with pebbles lying in it.
BakedTexel bake_soil(vec2 uv, GroundNoise noise) {
    const vec3 DARK_EARTH = vec3(0.115, 0.075, 0.046);
    const vec3 PALE_EARTH = vec3(0.3, 0.21, 0.135);
    const vec3 DARK_PEBBLE = vec3(0.14, 0.125, 0.11);
    const vec3 PALE_PEBBLE = vec3(0.42, 0.36, 0.28);
    const float EARTH_ROUGHNESS = 0.95;
    const float PEBBLE_ROUGHNESS = 0.65;

    Dome pebble = dome_at(uv, 32, 0.09, 0.34, 0.3);
    Dome clod = dome_at(uv, 64, 0.25, 0.6, 0.55 * noise.broad.x + 0.2);
    Dome crumb = dome_at(uv, 256, 0.3, 0.65, 0.7);
    float height = 0.2 * noise.lumps.x + 0.35 * clod.height + 0.3 * crumb.height + 0.15 * noise.grit.x;
    float pebble_mask = smoothstep(0.0, 0.3, pebble.height);

    float paleness = saturate(0.15 + 0.75 * height + 0.25 * (noise.broad.x - 0.5));
    vec3 earth_albedo = mix(DARK_EARTH, PALE_EARTH, paleness);
    earth_albedo *= 1.0 + 0.35 * crumb.height * (crumb.key - 0.5);
    vec3 pebble_albedo = mix(DARK_PEBBLE, PALE_PEBBLE, pebble.key) * (0.8 + 0.4 * noise.grit.x);
    vec2 earth_slope = 0.12 * noise.lumps.yz + 0.36 * clod.slope + 0.28 * crumb.slope + 0.12 * noise.grit.yz;

    BakedTexel texel;
    texel.albedo = mix(earth_albedo, pebble_albedo, pebble_mask);
    texel.occlusion = mix(saturate(0.55 + 0.8 * height), 0.6 + 0.4 * pebble.height, pebble_mask);
    texel.slope = mix(earth_slope, 0.7 * pebble.slope, pebble_mask);
    texel.roughness = mix(EARTH_ROUGHNESS, PEBBLE_ROUGHNESS, pebble_mask);
    return texel;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    vec2 uv = (vec2(pixel) + 0.5) / vec2(imageSize(baked).xy);

    // Each noise's period is its frequency, so it repeats with the image.
    GroundNoise noise;
    noise.broad = value_noise(8.0 * uv, 8, 1);
    noise.lumps = value_noise(64.0 * uv, 64, 2);
    noise.grit = value_noise(512.0 * uv, 512, 3);

    // Warping the domain keeps the domes from being round.
    vec2 warp = 0.0022 * noise.lumps.yz + 0.0009 * value_noise(256.0 * uv, 256, 4).yz;
    BakedTexel texel = IS_MOSS ? bake_moss(uv + warp, noise) : bake_soil(uv + warp, noise);

    // The square root gives dark colours more of the eight bits. The normal's green points up the image.
    vec3 normal = normalize(vec3(-texel.slope.x, texel.slope.y, 1.0));
    vec4 color_map = vec4(sqrt(texel.albedo), texel.occlusion);
    vec4 relief_map = vec4(0.5 + 0.5 * normal.xy, texel.roughness, 1.0);
    imageStore(baked, ivec3(pixel, 0), IS_COLOR ? color_map : relief_map);
}
