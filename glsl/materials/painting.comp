// A landscape in dabs of oil paint. Each dab is a Voronoi cell with one colour, and the ridges that the bristles left.
#version 460
#include "lib/noise.glsl"
#include "opaque/material.glsl"

struct PaintingControls {
    uint seed;
    vec3 sky;
    vec3 glow;  // the colour of the sky near the sun
    vec3 land;
    float stroke;  // the width of a dab, in metres
};

layout(set = 3, binding = 0) readonly buffer MaterialTable { PaintingControls materials[]; };
PaintingControls material;

// The landscape's positions are in half-heights of the canvas, from its middle.

// `cloud` is a noise that is positive where there is cloud.
vec3 paint_sky(vec2 position, float from_sun, float cloud) {
    const vec3 SUN_COLOR = vec3(0.95, 0.88, 0.68);
    vec3 clear_sky = mix(material.glow, material.sky, smoothstep(0.0, 0.95, 0.6 * from_sun + 0.6 * position.y));
    // A cloud's thin edge glows, and its thick middle is grey.
    vec3 cloud_color = mix(material.glow, 0.5 * material.sky + 0.1, saturate(2.5 * cloud));
    vec3 sky = mix(clear_sky, cloud_color, 0.8 * smoothstep(0.0, 0.2, cloud));
    float sun_mask = 1.0 - smoothstep(0.06, 0.16, from_sun);
    return mix(sky, SUN_COLOR, sun_mask);
}

// Paints three ridges over `paint`, from the farthest to the nearest. The farther ones take the colour of the haze.
vec3 paint_hills(vec3 paint, vec2 position, float from_sun, float cloud) {
    for (int ridge = 0; ridge < 3; ridge++) {
        float nearness = float(ridge) / 2.0;
        float outline = fbm(vec2(position.x, 0.0), 0.7 + nearness, 3, 0.0, material.seed + ridge).x;
        float crest = 0.1 - 0.34 * nearness + (0.3 - 0.1 * nearness) * outline;
        // The nearer ridges rise towards the sides of the canvas, and so form a valley.
        crest += 0.16 * nearness * abs(position.x);
        vec3 haze = mix(0.6 * material.sky, material.glow, 0.3 * exp(-2.0 * from_sun));
        vec3 hill = mix(haze, 0.7 * material.land, 0.2 + 0.8 * nearness);
        paint = position.y < crest ? hill * (1.0 + 0.5 * cloud) : paint;
    }
    return paint;
}

// Hills behind a lake, under a low sun.
vec3 paint_landscape(vec2 position) {
    const float SHORE_HEIGHT = -0.28;
    vec3 composition = random(uvec3(material.seed));
    vec2 sun = vec2(composition.x - 0.5, 0.2 + 0.15 * composition.y);
    float bank_side = sign(composition.z - 0.5);

    // The lake mirrors what is above the shore, and its ripples shift the reflection sideways.
    bool is_water = position.y < SHORE_HEIGHT;
    vec2 source = position;
    if (is_water) {
        float ripple = simplex(position * vec2(2.0, 30.0), 1).x;
        source = vec2(position.x + 0.03 * ripple, 2.0 * SHORE_HEIGHT - position.y);
    }

    float from_sun = distance(source, sun);
    float cloud = fbm(source * vec2(1.0, 3.2), 1.1, 3, 0.0, material.seed).x;
    vec3 paint = paint_sky(source, from_sun, cloud);
    paint = paint_hills(paint, source, from_sun, cloud);
    if (is_water) paint = mix(0.8 * paint, 0.5 * material.sky, 0.25);

    // A bank slopes across the foreground. The clouds' noise serves to mottle it.
    float bank_height = -0.88 + 0.3 * position.x * bank_side + 0.2 * cloud;
    if (position.y < bank_height) {
        paint = material.land * (0.9 + 2.0 * cloud) + 0.1 * material.glow * saturate(4.0 * cloud);
    }
    return paint;
}

MaterialInputs evaluate_material(SurfacePoint point) {
    const vec2 DAB_SHAPE = vec2(2.6, 1.0);

    // The dabs are longer than they are wide, and a noise bends their rows.
    vec2 dabs_per_metre = 1.0 / (material.stroke * DAB_SHAPE);
    vec2 swirl = 0.5 * simplex(0.25 * dabs_per_metre.x * point.model.xy, material.seed).yz;
    vec2 dab_grid = point.model.xy * dabs_per_metre + vec2(0.15, 0.5) * swirl + 512.0;
    WorleyCells dab = cellular_noise(dab_grid, 4096, material.seed, 1.0);
    float dab_fade = resolved(0.5 * point.footprint / material.stroke);

    // A dab takes the landscape's colour at its centre, and varies it a little in brightness and in hue.
    vec2 dab_centre = point.model.xy + dab_fade * dab.nearest / dabs_per_metre;
    vec3 paint = paint_landscape(dab_centre / point.half_size.y);
    float brightness_shift = 0.3 * (dab.key - 0.5);
    vec3 hue_shift = 0.18 * (fract(dab.key * vec3(31.0, 57.0, 83.0)) - 0.5);
    paint *= 1.0 + dab_fade * (brightness_shift + hue_shift);
    vec3 albedo = min(0.8 * paint, 0.9);

    // A dab is a low dome, with grooves along its length.
    float bristle_fade = resolved(3.0 * point.footprint / material.stroke);
    float grooves = bristle_fade * sin(19.0 * dab.nearest.y + 40.0 * dab.key);
    vec2 gradient = dab_fade * 0.1 * dab.nearest + vec2(0.0, 0.06 * grooves);
    vec3 normal = bump_normal(point.normal, vec3(gradient, 0.0));

    float roughness = 0.5 + 0.1 * dab.key;
    return matte(albedo, normal, roughness);
}

#include "opaque/material_main.glsl"
