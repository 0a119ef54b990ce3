// A rocky planet. Its geology and its latitude make its climate, and the climate its ice, deserts, forests and clouds.
#version 460
#include "opaque/material.glsl"
#include "materials/planet.glsl"
#include "materials/worlds.glsl"

const uint VIEW_DIRECTION = 1, VIEW_HEIGHT = 2, VIEW_CLIMATE = 3, VIEW_BIOMES = 4, VIEW_DETAIL = 5;

// Cover, as a dual number. The eddies wind the fronts up, and the winds draw them out along the latitudes.
vec4 cloud_at(vec3 direction, float rain, float footprint) {
    vec3 p = rotation_about(vec3(0.0, 1.0, 0.0), 0.004 * frame.time) * direction;
    vec3 wound = p + 0.017 * cross(p, simplex(2.1 * p, stream(7)).yzw);
    wound += 0.0035 * cross(p, simplex(6.0 * wound, stream(8)).yzw);
    vec4 fronts = fbm(wound * vec3(1.0, 1.7, 1.0), 1.9, 5, footprint, stream(9));
    // The cells of convection are too brief to be drawn out, and their octaves fall off slowly.
    vec3 q = mix(p, wound, 0.4);
    vec4 cells = fbm(q, 26.0, 2, footprint, stream(10)) + 0.55 * fbm(q, 105.0, 3, footprint, stream(11));
    float bias = 1.1 * (material.clouds - 0.4) + 0.16 * (rain - 0.5) - float(material.clouds == 0.0);
    return eased(-0.02, 0.6, plus(fronts + 0.4 * cells, bias));
}

MaterialInputs evaluate_material(SurfacePoint point) {
    float radius = max(length(point.model), 1e-20), footprint = point.footprint / (point.instance.scale * radius);
    vec3 direction = point.model / radius;
    Geology ground = geology(direction, footprint);
    float height = ground.height.x, crust = ground.crust.x, weather = fbm(direction, 2.4, 5, footprint, stream(5)).x;

    // Air rises and rains at the equator and at sixty degrees, and sinks dry at thirty.
    float latitude = asin(min(abs(direction.y), 1.0)), cells = cos(6.0 * latitude);
    float heat = 2.0 * material.warmth + 0.02 - 1.22 * square(direction.y) - 0.75 * height + 0.22 * weather;
    float rain = saturate(material.moisture + 0.14 + 0.24 * cells + 0.8 * weather - 0.9 * max(crust, 0.0) + 0.25 * ground.ranges.x);
    float coast = 0.002 + footprint * length(ground.crust.yzw), land = smoothstep(-0.5 * coast, 0.5 * coast, crust);
    vec3 slope = material.relief * material.bump * ground.height.yzw;
    float bare = saturate(smoothstep(0.25, 0.6, ground.ranges.x) + 0.6 * smoothstep(0.25, 0.7, length(slope)));
    float green = smoothstep(0.3, 0.62, rain) * smoothstep(0.08, 0.35, heat) * (1.0 - bare);
    float ice = 1.0 - smoothstep(-0.02, 0.04, heat - mix(0.25 * crust - 0.05, 0.07 - 0.2 * length(slope), land));
    offer_view(VIEW_DIRECTION, direction);
    offer_view(VIEW_HEIGHT, material.relief * height);
    offer_view(VIEW_CLIMATE, vec3(heat, 0.0, rain));
    offer_view(VIEW_BIOMES, mix(mix(vec3(0.0, 0.0, 1.0), vec3(1.0 - green - 0.7 * bare, green, 0.0), land), vec3(1.0), ice));
    offer_view(VIEW_DETAIL, vec3(resolved(5.0 * footprint), resolved(60.0 * footprint), resolved(560.0 * footprint)));

    vec3 dry = mix(0.55 * material.desert * vec3(0.8, 0.85, 0.9), material.desert, smoothstep(0.25, 0.7, heat)) * (0.9 + 1.2 * vec3(0.6, 0.9, 1.1) * weather);
    vec3 wood = material.forest * mix(vec3(2.6, 1.7, 1.2), vec3(0.75), smoothstep(0.45, 0.85, rain));
    vec3 soil = mix(mix(dry, material.rock, bare), wood, green) * (1.0 - 0.25 * ground.ranges.x);
    vec3 sea = material.sea * mix(vec3(1.5, 5.0, 2.3), vec3(0.55, 0.7, 0.8), 1.0 - exp(min(45.0 * crust, 0.0)));
    vec3 albedo = mix(mix(sea, soil, land), vec3(0.78, 0.82, 0.86), ice);

    // The clouds' slope says how thick they are a little way towards the sun, which is what shades this point.
    vec4 cloud = cloud_at(direction, rain, footprint);
    vec3 sun = frame.sun.axes[2] * point.to_world;
    float shade = saturate(cloud.x + 0.006 * dot(cloud.yzw, sun - direction * dot(sun, direction)));
    albedo = mix(albedo * (1.0 - 0.6 * shade), vec3(0.92), cloud.x) * sun_through_air(point, direction, material.air_depth);
    vec3 normal = bumped(point.normal, slope * (1.0 - cloud.x) + 0.0022 * cloud.yzw);
    MaterialInputs inputs = matte(albedo, normal, mix(mix(0.45, 0.95, max(land, ice)), 1.0, cloud.x));
    inputs.wrap = 0.03 + 0.05 * cloud.x;
    return inputs;
}

#include "opaque/material_main.glsl"
