// Timber, cut from a trunk that lies along x. The year rings, the streaks of heartwood and the pores set its colour,
// and the pores and the soft early wood its relief and its roughness.
#version 460
#include "materials/grained.glsl"

MaterialInputs evaluate_material(SurfacePoint point) {
    // Each rail of a frame is a board of its own, and the upright ones are turned.
    bool is_upright = point.vertex_color.w > 0.002;
    uint board = material.seed + point.instance.index + 97 * uint(3.0 * point.vertex_color.z + 0.5);
    vec3 p = (is_upright ? point.local.yxz : point.local) / material.grain;
    float footprint = point.footprint / material.grain;

    // The saw never runs quite with the trunk, which draws the rings out into arches.
    vec4 sway = noise_at(p, vec3(1.6, 7.0, 7.0), 0.0, board), curl = noise_at(p, vec3(9.0, 30.0, 30.0), footprint, board + 1);
    vec2 from_pith = vec2(0.09 * sin(17.0 * p.y + float(board)), 0.5 * p.z + 0.07 + 0.03 * sin(2.2 * p.x + float(board)));
    const float RINGS_A_METRE = 150.0;
    float year = RINGS_A_METRE * (length(from_pith) + 0.008 * sway.x + 0.0012 * curl.x);
    year += 0.9 * simplex(vec2(0.27 * year, 0.0), board).x;
    float late = mix(0.36, smoothstep(0.25, 0.85, fract(year)) * (1.0 - smoothstep(0.88, 1.0, fract(year))), resolved(RINGS_A_METRE * footprint));

    vec4 streaks = noise_at(p, vec3(1.3, 42.0, 42.0), 0.6 * footprint, board + 2), fibres = noise_at(p, vec3(7.0, 260.0, 260.0), 0.6 * footprint, board + 3);
    vec4 pores = eased(0.3, 0.75, noise_at(p, vec3(45.0, 800.0, 800.0), 0.6 * footprint, board + 4));
    float dark = saturate(0.12 + 0.5 * late + 0.36 * streaks.x + 0.2 * fibres.x - 0.2 * sway.x);
    offer_view(VIEW_GRAIN, vec3(dark, late, pores.x));

    vec3 albedo = material.color * mix(vec3(1.5, 1.55, 1.5), vec3(0.3, 0.27, 0.3), dark) * (1.0 - 0.55 * pores.x) * (1.0 - 0.3 * point.vertex_color.x);
    vec3 slope = 0.012 * fibres.yzw + 0.025 * curl.yzw - 0.006 * pores.yzw;
    MaterialInputs inputs = grained(point, albedo, is_upright ? slope.yxz : slope, material.roughness * (1.06 - 0.16 * late + 0.4 * pores.x));
    inputs.clearcoat_roughness *= 1.0 + 0.5 * pores.x;
    return inputs;
}

#include "opaque/material_main.glsl"
