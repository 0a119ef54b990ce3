// Timber, cut from a trunk that lies along x. The growth rings, the streaks of heartwood and the pores set its colour.
// The fibres and the pores set its relief, and the pores and the soft early wood make it rougher.
#version 460
#include "materials/grained.glsl"

// The share of dark late wood at a point. `sway` and `curl` are a broad and a fine noise that bend the rings.
float late_wood_at(vec3 position, float sway, float curl, float footprint, uint seed) {
    const float RINGS_PER_METRE = 150.0;
    const float MEAN_LATE_WOOD = 0.36;

    // The saw never runs quite with the trunk, which draws the rings out into arches.
    vec2 from_pith;
    from_pith.x = 0.09 * sin(17.0 * position.y + float(seed));
    from_pith.y = 0.5 * position.z + 0.07 + 0.03 * sin(2.2 * position.x + float(seed));
    float year = RINGS_PER_METRE * (length(from_pith) + 0.008 * sway + 0.0012 * curl);
    // The tree grows more in some years than in others.
    year += 0.9 * simplex(vec2(0.27 * year, 0.0), seed).x;

    // The wood darkens slowly through each year, and turns pale again at once in spring.
    float season = fract(year);
    float late_wood = smoothstep(0.25, 0.85, season) * (1.0 - smoothstep(0.88, 1.0, season));
    // Rings that are too fine for the sample fade to their mean, so that they do not alias.
    return mix(MEAN_LATE_WOOD, late_wood, resolved(RINGS_PER_METRE * footprint));
}

MaterialInputs evaluate_material(SurfacePoint point) {
    const vec3 PALE_TINT = vec3(1.5, 1.55, 1.5);
    const vec3 DARK_TINT = vec3(0.3, 0.27, 0.3);

    // Each rail of a picture frame is a board of its own, and the upright ones are turned. The vertex colour says
    // which of the four rails this is, and whether it is upright.
    uint rail = uint(3.0 * point.vertex_color.z + 0.5);
    bool is_upright = point.vertex_color.w > 0.002;
    uint seed = material.seed + point.instance.index + 97 * rail;
    vec3 position = (is_upright ? point.local.yxz : point.local) / material.grain;
    float footprint = point.footprint / material.grain;

    // Every noise has its lowest frequency along x, which stretches it along the grain.
    vec4 sway = noise_at(position, vec3(1.6, 7.0, 7.0), 0.0, seed);
    vec4 curl = noise_at(position, vec3(9.0, 30.0, 30.0), footprint, seed + 1);
    float sharp_footprint = 0.6 * footprint;
    vec4 streaks = noise_at(position, vec3(1.3, 42.0, 42.0), sharp_footprint, seed + 2);
    vec4 fibres = noise_at(position, vec3(7.0, 260.0, 260.0), sharp_footprint, seed + 3);
    vec4 pore_noise = noise_at(position, vec3(45.0, 800.0, 800.0), sharp_footprint, seed + 4);

    vec4 pores = dual_smoothstep(0.3, 0.75, pore_noise);
    float late_wood = late_wood_at(position, sway.x, curl.x, footprint, seed);
    float darkness = saturate(0.12 + 0.5 * late_wood + 0.36 * streaks.x + 0.2 * fibres.x - 0.2 * sway.x);
    offer_view(VIEW_GRAIN, vec3(darkness, late_wood, pores.x));

    vec3 albedo = material.color * mix(PALE_TINT, DARK_TINT, darkness);
    albedo *= 1.0 - 0.55 * pores.x;
    albedo *= 1.0 - 0.3 * cavity_at(point);

    vec3 board_gradient = 0.012 * fibres.yzw + 0.025 * curl.yzw - 0.006 * pores.yzw;
    vec3 gradient = is_upright ? board_gradient.yxz : board_gradient;

    float roughness = material.roughness * (1.06 - 0.16 * late_wood + 0.4 * pores.x);
    MaterialInputs inputs = grained_inputs(point, albedo, gradient, roughness);
    inputs.clearcoat_roughness *= 1.0 + 0.5 * pores.x;
    return inputs;
}

#include "opaque/material_main.glsl"
