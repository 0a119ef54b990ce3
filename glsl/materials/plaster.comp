// Lime plaster, which a trowel has dragged in sweeps; or mat board, which is felted fibre.
#version 460
#include "materials/grained.glsl"

layout(constant_id = 1) const bool IS_BOARD = false;

MaterialInputs evaluate_material(SurfacePoint point) {
    vec3 p = point.local / material.grain;
    float footprint = point.footprint / material.grain;
    vec4 height;
    float burnish;
    if (IS_BOARD) {
        height = 0.014 * (noise_at(p, vec3(500.0, 140.0, 300.0), footprint, material.seed) + noise_at(p, vec3(140.0, 500.0, 300.0), footprint, material.seed + 1));
        height += 0.012 * noise_at(p, 110.0, footprint, material.seed + 2);
        burnish = 0.5 + 9.0 * height.x;
    } else {
        // The trowel leaves flat skins with a lip at their edge, and between them the sand shows.
        vec4 sweeps = fbm(p, 3.2, 4, footprint, material.seed), skin = eased(-0.08, 0.1, sweeps);
        vec4 sand = noise_at(p, 75.0, footprint, material.seed + 1) + 0.45 * noise_at(p, 210.0, footprint, material.seed + 2);
        height = 0.22 * sweeps + 0.028 * skin + 0.013 * times(sand, plus(-0.75 * skin, 1.0));
        burnish = 0.6 * skin.x + 0.2 + 0.5 * sweeps.x + 0.1 * sand.x;
    }
    offer_view(VIEW_GRAIN, burnish);
    return grained(point, material.color * (0.95 + 0.1 * burnish), height.yzw, material.roughness + 0.01 - 0.02 * saturate(burnish));
}

#include "opaque/material_main.glsl"
