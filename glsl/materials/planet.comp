// A rocky planet. Its geology and its latitude make its climate, and the climate makes its biomes and its clouds.
#version 460
#include "materials/globe.glsl"
#include "materials/planet.glsl"

const uint VIEW_DIRECTION = 1;
const uint VIEW_HEIGHT = 2;
const uint VIEW_CLIMATE = 3;
const uint VIEW_BIOMES = 4;
const uint VIEW_DETAIL = 5;

struct Climate {
    float heat;       // water freezes at about 0, and deserts are hot at about 0.7
    float rain;       // from 0 to 1
    float variation;  // a noise about zero, which keeps the climate from following the latitudes exactly
};

Climate climate_at(GlobePoint globe, Geology geology) {
    Climate climate;
    climate.variation = fbm(globe.direction, 2.4, 5, globe.footprint, noise_seed(5)).x;

    // It is colder towards the poles, and on high ground.
    float equator_heat = 2.0 * material.warmth + 0.02;
    climate.heat = equator_heat - 1.22 * square(globe.direction.y) - 0.75 * geology.height.x + 0.22 * climate.variation;

    // Air rises and rains at the equator and at sixty degrees, and sinks dry at thirty.
    float latitude = asin(min(abs(globe.direction.y), 1.0));
    float rising_air = cos(6.0 * latitude);
    float rain = material.moisture + 0.14 + 0.24 * rising_air + 0.8 * climate.variation;
    // The middle of a continent is dry, and mountains catch rain.
    climate.rain = saturate(rain - 0.9 * max(geology.crust.x, 0.0) + 0.25 * geology.mountains.x);
    return climate;
}

// Each is a mask from 0 to 1. Land that is neither rock nor forest is desert.
struct Biomes {
    float land;
    float rock;
    float forest;
    float ice;
};

Biomes biomes_at(Geology geology, Climate climate, float steepness, float footprint) {
    float crust = geology.crust.x;
    Biomes biomes;
    // The coast is at least a sample wide, so that it does not alias.
    float coast_width = 0.002 + footprint * length(geology.crust.yzw);
    biomes.land = smoothstep(-0.5 * coast_width, 0.5 * coast_width, crust);
    biomes.rock = saturate(smoothstep(0.25, 0.6, geology.mountains.x) + 0.6 * smoothstep(0.25, 0.7, steepness));
    biomes.forest = smoothstep(0.3, 0.62, climate.rain) * smoothstep(0.08, 0.35, climate.heat) * (1.0 - biomes.rock);

    // Deep water and steep land must be colder to hold ice.
    float freezing_heat = mix(0.25 * crust - 0.05, 0.07 - 0.2 * steepness, biomes.land);
    biomes.ice = 1.0 - smoothstep(-0.02, 0.04, climate.heat - freezing_heat);
    return biomes;
}

// Sea is blue, desert red, rock dark red, forest green and ice white.
vec3 biome_false_color(Biomes biomes) {
    vec3 land = vec3(1.0 - biomes.forest - 0.7 * biomes.rock, biomes.forest, 0.0);
    vec3 ground = mix(vec3(0.0, 0.0, 1.0), land, biomes.land);
    return mix(ground, vec3(1.0), biomes.ice);
}

vec3 ground_albedo(Geology geology, Climate climate, Biomes biomes) {
    const vec3 TUNDRA_TINT = vec3(0.8, 0.85, 0.9);
    const vec3 GRASSLAND_TINT = vec3(2.6, 1.7, 1.2);
    const vec3 RAINFOREST_TINT = vec3(0.75);
    const vec3 SHALLOW_TINT = vec3(1.5, 5.0, 2.3);
    const vec3 DEEP_TINT = vec3(0.55, 0.7, 0.8);
    const vec3 ICE_ALBEDO = vec3(0.78, 0.82, 0.86);

    vec3 tundra = 0.55 * material.desert * TUNDRA_TINT;
    vec3 desert = mix(tundra, material.desert, smoothstep(0.25, 0.7, climate.heat));
    desert *= 0.9 + 1.2 * vec3(0.6, 0.9, 1.1) * climate.variation;
    vec3 forest = material.forest * mix(GRASSLAND_TINT, RAINFOREST_TINT, smoothstep(0.45, 0.85, climate.rain));

    vec3 land = mix(desert, material.rock, biomes.rock);
    land = mix(land, forest, biomes.forest);
    land *= 1.0 - 0.25 * geology.mountains.x;

    float deepness = 1.0 - exp(min(45.0 * geology.crust.x, 0.0));
    vec3 sea = material.sea * mix(SHALLOW_TINT, DEEP_TINT, deepness);

    vec3 albedo = mix(sea, land, biomes.land);
    return mix(albedo, ICE_ALBEDO, biomes.ice);
}

// The cloud cover, from 0 to 1, as a dual number.
vec4 cloud_cover_at(GlobePoint globe, float rain) {
    const float RADIANS_PER_SECOND = 0.004;
    vec3 drifted = rotation_about(NORTH, RADIANS_PER_SECOND * frame.time) * globe.direction;

    // Two octaves of curl noise wind the fronts up, and the winds draw them out along the latitudes.
    vec3 swirled = drifted + 0.017 * cross(drifted, simplex(2.1 * drifted, noise_seed(7)).yzw);
    swirled += 0.0035 * cross(drifted, simplex(6.0 * swirled, noise_seed(8)).yzw);
    vec4 fronts = fbm(swirled * vec3(1.0, 1.7, 1.0), 1.9, 5, globe.footprint, noise_seed(9));

    // The cells of convection are too brief to be drawn out, and their octaves fall off slowly.
    vec3 less_swirled = mix(drifted, swirled, 0.4);
    vec4 cells = fbm(less_swirled, 26.0, 2, globe.footprint, noise_seed(10));
    cells += 0.55 * fbm(less_swirled, 105.0, 3, globe.footprint, noise_seed(11));

    // The last term makes sure that a planet that asks for no clouds gets none.
    float bias = 1.1 * (material.clouds - 0.4) + 0.16 * (rain - 0.5) - float(material.clouds == 0.0);
    return dual_smoothstep(-0.02, 0.6, plus(fronts + 0.4 * cells, bias));
}

// The ground is shaded by the cloud a little way towards the sun, whose cover follows from the gradient here.
float cloud_shadow_at(SurfacePoint point, vec3 direction, vec4 cloud) {
    const float SHADOW_LENGTH = 0.006;
    vec3 to_sun = frame.sun.axes[2] * point.to_world;
    vec3 along_ground = to_sun - direction * dot(to_sun, direction);
    return saturate(cloud.x + SHADOW_LENGTH * dot(cloud.yzw, along_ground));
}

MaterialInputs evaluate_material(SurfacePoint point) {
    const vec3 CLOUD_ALBEDO = vec3(0.92);
    const float SEA_ROUGHNESS = 0.45;
    const float LAND_ROUGHNESS = 0.95;

    GlobePoint globe = globe_point(point);
    Geology geology = geology_at(globe.direction, globe.footprint);
    vec3 ground_gradient = material.relief * material.bump * geology.height.yzw;
    Climate climate = climate_at(globe, geology);
    Biomes biomes = biomes_at(geology, climate, length(ground_gradient), globe.footprint);
    vec4 cloud = cloud_cover_at(globe, climate.rain);

    vec3 ridge_cycles = vec3(5.0, 60.0, 560.0) * globe.footprint;
    offer_view(VIEW_DIRECTION, globe.direction);
    offer_view(VIEW_HEIGHT, material.relief * geology.height.x);
    offer_view(VIEW_CLIMATE, vec3(climate.heat, 0.0, climate.rain));
    offer_view(VIEW_BIOMES, biome_false_color(biomes));
    offer_view(VIEW_DETAIL, vec3(resolved(ridge_cycles.x), resolved(ridge_cycles.y), resolved(ridge_cycles.z)));

    vec3 albedo = ground_albedo(geology, climate, biomes);
    albedo *= 1.0 - 0.6 * cloud_shadow_at(point, globe.direction, cloud);
    albedo = mix(albedo, CLOUD_ALBEDO, cloud.x);
    albedo *= sun_through_air(point, globe.direction, material.air_depth);

    // Clouds hide the relief of the ground, and have a little of their own.
    vec3 normal = bump_normal(point.normal, ground_gradient * (1.0 - cloud.x) + 0.0022 * cloud.yzw);

    float ground_roughness = mix(SEA_ROUGHNESS, LAND_ROUGHNESS, max(biomes.land, biomes.ice));
    float roughness = mix(ground_roughness, 1.0, cloud.x);

    MaterialInputs inputs = matte(albedo, normal, roughness);
    inputs.wrap = 0.03 + 0.05 * cloud.x;
    return inputs;
}

#include "opaque/material_main.glsl"
