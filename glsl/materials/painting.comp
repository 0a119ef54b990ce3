// A landscape in dabs of oil paint. Each dab has one colour, and the ridges that the bristles left.
#version 460
#include "lib/noise.glsl"
#include "opaque/material.glsl"

struct PaintingControls {
    uint seed;
    vec3 sky;
    vec3 glow;
    vec3 land;
    float stroke;
};

layout(set = 3, binding = 0) readonly buffer MaterialTable { PaintingControls materials[]; };
PaintingControls material;

// Hills behind a lake, under a low sun. `at` is in half-heights of the canvas, from its middle.
vec3 landscape(vec2 at) {
    const float SHORE = -0.28;
    vec3 chance = random(uvec3(material.seed));
    bool is_water = at.y < SHORE;
    vec2 seen = is_water ? vec2(at.x + 0.03 * simplex(at * vec2(2.0, 30.0), 1).x, 2.0 * SHORE - at.y) : at;
    float from_sun = distance(seen, vec2(chance.x - 0.5, 0.2 + 0.15 * chance.y));
    float cloud = fbm(seen * vec2(1.0, 3.2), 1.1, 3, 0.0, material.seed).x;
    vec3 color = mix(material.glow, material.sky, smoothstep(0.0, 0.95, 0.6 * from_sun + 0.6 * seen.y));
    color = mix(color, mix(material.glow, 0.5 * material.sky + 0.1, saturate(2.5 * cloud)), 0.8 * smoothstep(0.0, 0.2, cloud));
    color = mix(color, vec3(0.95, 0.88, 0.68), 1.0 - smoothstep(0.06, 0.16, from_sun));
    for (int ridge = 0; ridge < 3; ridge++) {
        float near = float(ridge) / 2.0;
        float crest = 0.1 - 0.34 * near + (0.3 - 0.1 * near) * fbm(vec2(seen.x, 0.0), 0.7 + near, 3, 0.0, material.seed + ridge).x + 0.16 * near * abs(seen.x);
        vec3 hill = mix(mix(0.6 * material.sky, material.glow, 0.3 * exp(-2.0 * from_sun)), 0.7 * material.land, 0.2 + 0.8 * near);
        color = seen.y < crest ? hill * (1.0 + 0.5 * cloud) : color;
    }
    if (is_water) color = mix(0.8 * color, 0.5 * material.sky, 0.25);
    float bank = -0.88 + 0.3 * at.x * sign(chance.z - 0.5) + 0.2 * cloud;
    return at.y < bank ? material.land * (0.9 + 2.0 * cloud) + 0.1 * material.glow * saturate(4.0 * cloud) : color;
}

MaterialInputs evaluate_material(SurfacePoint point) {
    const vec2 STROKE = vec2(2.6, 1.0);
    vec2 scale = 1.0 / (material.stroke * STROKE), swirl = 0.5 * simplex(0.25 * scale.x * point.model.xy, material.seed).yz;
    Cells dab = cellular_noise(point.model.xy * scale + vec2(0.15, 0.5) * swirl + 512.0, 4096, material.seed, 1.0);
    float seen = resolved(0.5 * point.footprint / material.stroke);
    vec3 color = landscape((point.model.xy + seen * dab.nearest / scale) / point.half_size.y);
    color *= 1.0 + seen * (0.3 * (dab.key - 0.5) + 0.18 * (fract(dab.key * vec3(31.0, 57.0, 83.0)) - 0.5));
    float bristles = resolved(3.0 * point.footprint / material.stroke) * sin(19.0 * dab.nearest.y + 40.0 * dab.key);
    vec2 slope = seen * 0.1 * dab.nearest + vec2(0.0, 0.06 * bristles);
    return matte(min(0.8 * color, 0.9), bumped(point.normal, vec3(slope, 0.0)), 0.5 + 0.1 * dab.key);
}

#include "opaque/material_main.glsl"
