// Lime plaster, which a trowel has dragged in sweeps; or mat board, which is felted fibre.
#version 460
#include "materials/grained.glsl"

layout(constant_id = 1) const bool IS_BOARD = false;

struct PlasterPattern {
    vec4 height;    // a dual number
    float burnish;  // how far pressure has made the surface paler and smoother, from about 0 to 1
};

// Two stretched noises cross each other as the fibres do, and a third adds the lumps of the pulp.
PlasterPattern mat_board_at(vec3 position, float footprint) {
    vec4 fibres_along_y = noise_at(position, vec3(500.0, 140.0, 300.0), footprint, material.seed);
    vec4 fibres_along_x = noise_at(position, vec3(140.0, 500.0, 300.0), footprint, material.seed + 1);
    vec4 pulp = noise_at(position, 110.0, footprint, material.seed + 2);
    PlasterPattern pattern;
    pattern.height = 0.014 * (fibres_along_y + fibres_along_x) + 0.012 * pulp;
    pattern.burnish = 0.5 + 9.0 * pattern.height.x;
    return pattern;
}

// The trowel leaves flat patches with a lip at their edge, and between them the sand shows.
PlasterPattern lime_plaster_at(vec3 position, float footprint) {
    vec4 sweeps = fbm(position, 3.2, 4, footprint, material.seed);
    vec4 trowelled = dual_smoothstep(-0.08, 0.1, sweeps);
    vec4 sand = noise_at(position, 75.0, footprint, material.seed + 1);
    sand += 0.45 * noise_at(position, 210.0, footprint, material.seed + 2);
    vec4 exposed_sand = times(sand, plus(-0.75 * trowelled, 1.0));
    PlasterPattern pattern;
    pattern.height = 0.22 * sweeps + 0.028 * trowelled + 0.013 * exposed_sand;
    pattern.burnish = 0.6 * trowelled.x + 0.2 + 0.5 * sweeps.x + 0.1 * sand.x;
    return pattern;
}

MaterialInputs evaluate_material(SurfacePoint point) {
    vec3 position = point.local / material.grain;
    float footprint = point.footprint / material.grain;
    PlasterPattern pattern = IS_BOARD ? mat_board_at(position, footprint) : lime_plaster_at(position, footprint);
    offer_view(VIEW_GRAIN, pattern.burnish);

    vec3 albedo = material.color * (0.95 + 0.1 * pattern.burnish);
    float roughness = material.roughness + 0.01 - 0.02 * saturate(pattern.burnish);
    return grained_inputs(point, albedo, pattern.height.yzw, roughness);
}

#include "opaque/material_main.glsl"
