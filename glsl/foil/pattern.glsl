// What is embossed on a card, and what is printed under it. Footprints are in widths of the card.
#include "lib/simplex.glsl"

// The diffraction grating at one point of the card.
struct Grooves {
    float angle;   // added to the material's, in radians
    float pitch;   // a factor on the material's
    float relief;  // a factor on the material's
    float strength;
    vec2 masks;  // the coverage of stripes in x, and of stars in y
};

// The coverage of a shape, from the signed distance to its edge.
float edge_coverage(float signed_distance, float blur) { return saturate(0.5 - signed_distance / blur); }

// The grooves of the strongest of three families of diagonal stripes.
Grooves stripe_grooves(vec2 uv, float footprint) {
    // Each column has a family's frequency along u and v, its offset and its half-width.
    const mat3x4 FAMILIES = mat3x4(
        vec4(4.3, -6.4, 0.12, 0.032),
        vec4(3.588, -4.602, -0.06, 0.03),
        vec4(2.184, -3.976, 0.18, 0.027)
    );
    float blur = 0.019 + 3.0 * footprint;
    Grooves grooves = Grooves(0.0, 1.0, 1.0, 0.0, vec2(0.0));
    [[unroll]] for (int i = 0; i < 3; i++) {
        float from_middle = abs(fract(dot(uv, FAMILIES[i].xy) + FAMILIES[i].z) - 0.5);
        float half_width = FAMILIES[i].w + 0.009;
        float mask = 1.0 - smoothstep(half_width - blur, half_width + blur, from_middle);
        float variation = float(i) - 1.0;
        if (mask > grooves.masks.x) {
            grooves = Grooves(0.22 * variation, 1.0 + 0.13 * variation, 1.0, 0.0, vec2(mask, 0.0));
        }
    }
    return grooves;
}

// The grooves of the stripes, with stars over them. `strengths` are those of the base, the stripes and the stars.
Grooves grooves_at(vec2 uv, float aspect, float footprint, uint seed, vec3 strengths) {
    const vec2 STAR_CELLS = vec2(8.5, 11.5);
    Grooves stripes = stripe_grooves(uv, footprint);

    // Each cell of a grid may hold a star with four or five points.
    vec2 grid = uv * STAR_CELLS;
    vec3 place_chance = random(uvec3(ivec2(grid), 2 * seed));
    vec3 style_chance = random(uvec3(ivec2(grid), 2 * seed + 1));
    vec2 offset = (fract(grid) - 0.5 - 0.4 * (place_chance.xy - 0.5)) * vec2(1.0, aspect * STAR_CELLS.x / STAR_CELLS.y);
    float angle = atan(offset.x, offset.y + 1e-9);
    float has_five_points = step(0.6, style_chance.z);
    float points = pow(0.5 + 0.499 * cos((4.0 + has_five_points) * angle), mix(7.5, 5.2, has_five_points));
    float has_star = step(place_chance.z, 0.62) * sign(strengths.z);
    float star_mask = has_star * edge_coverage(length(offset) - 0.07 - 0.205 * points, 0.01 + 12.0 * footprint);

    // These two have the angle, the pitch and the relief.
    vec3 stripe_shape = vec3(stripes.angle, stripes.pitch, 1.0);
    vec3 star_shape = vec3(1.5 * (style_chance.x - 0.5), 0.75 + 0.6 * style_chance.y, 0.8 + 0.2 * place_chance.x);
    // The choice is a mix, since a branch on the seed would crash lavapipe 22.3.
    float is_star = float(star_mask > 0.5 * stripes.masks.x);
    vec3 shape = mix(stripe_shape, star_shape, is_star);
    vec2 masks = mix(stripes.masks, vec2(0.0, star_mask), is_star);
    return Grooves(shape.x, shape.y, shape.z, max(strengths.x, dot(masks, strengths.yz)), masks);
}

// The slope of the laminate, which is slightly uneven, like orange peel.
vec2 laminate_slope(vec2 point, float footprint) {
    vec2 gradient = 0.48 * noise_at(point, 310.0, footprint, 1).yz
        + 0.22 * noise_at(point, 760.0, footprint, 2).yz
        + 0.3 * noise_at(point, 92.0, footprint, 3).yz;
    return 1.4e-4 / 4.3 * gradient;
}

// The rest of this file draws the default print. Its points run from -1 to 1 across, and from -aspect to aspect up.
const vec3 GILT = vec3(0.62, 0.4, 0.12);
const vec3 INK = vec3(0.004, 0.005, 0.016);

// Paints a crescent moon in a ring of long and short rays.
vec3 paint_moon(vec3 background, vec2 point, float aspect, float blur) {
    const float RAYS = 24.0;
    vec2 offset = point - vec2(0.0, 0.3 * aspect);
    float radius = length(offset);
    vec3 paint = background + vec3(0.02, 0.03, 0.09) * exp(-5.0 * radius * radius);

    float ray_index = RAYS * atan(offset.x, offset.y + 1e-9) / TAU;
    float ray_end = (int(round(ray_index)) & 1) == 0 ? 0.76 : 0.66;
    float off_ray_axis = abs(ray_index - round(ray_index)) * radius * TAU / RAYS;
    float to_ray = max(off_ray_axis - 0.09 * (ray_end - radius), 0.55 - radius);
    float to_rings = min(abs(radius - 0.47) - 0.007, abs(radius - 0.505) - 0.003);
    paint = mix(paint, GILT, edge_coverage(min(to_ray, to_rings), blur));

    float to_crescent = max(radius - 0.38, 0.33 - distance(offset, vec2(0.14, 0.08)));
    vec3 moon = vec3(0.8, 0.7, 0.48) * (1.0 + 0.2 * noise_at(point, 6.0, blur, 4).x);
    return mix(paint, moon, edge_coverage(to_crescent, blur));
}

// Paints four ranges of mountains from the farthest, each with a gilt ridge.
vec3 paint_mountains(vec3 background, vec2 point, float aspect, float blur) {
    vec3 paint = background;
    for (int range = 0; range < 4; range++) {
        float along = 0.9 * point.x + 3.7 * float(range);
        float peaks = 0.5 * abs(fract(along) - 0.5) + 0.06 * simplex(vec2(3.0 * along, range), 5).x;
        float over_ridge = point.y + aspect * (0.38 + 0.14 * float(range)) - peaks;
        vec3 slope = mix(vec3(0.035, 0.022, 0.085), INK, float(range) / 3.0) * (0.6 + exp(6.0 * min(over_ridge, 0.0)));
        paint = mix(paint, slope, edge_coverage(over_ridge, blur));
        paint = mix(paint, GILT, 0.7 * edge_coverage(abs(over_ridge) - 0.002, blur));
    }
    return paint;
}

// Paints a dark margin with two gilt lines.
vec3 paint_border(vec3 background, vec2 point, float aspect, float blur) {
    const float CORNER_RADIUS = 0.16;
    vec2 corner = abs(point) - vec2(1.0, aspect) + CORNER_RADIUS;
    float to_edge = length(max(corner, 0.0)) + min(max(corner.x, corner.y), 0.0) - CORNER_RADIUS;
    vec3 paint = mix(INK, background, edge_coverage(to_edge + 0.11, blur));
    float to_lines = min(abs(to_edge + 0.075) - 0.011, abs(to_edge + 0.11) - 0.003);
    return mix(paint, GILT, edge_coverage(to_lines, blur));
}

vec3 default_print(vec2 point, float aspect, float blur) {
    float height = 0.5 + 0.5 * point.y / aspect;
    vec3 paint = mix(vec3(0.11, 0.025, 0.085), vec3(0.006, 0.011, 0.05), smoothstep(0.2, 0.65, height));
    paint = paint_moon(paint, point, aspect, blur);
    paint = paint_mountains(paint, point, aspect, blur);
    return paint_border(paint, point, aspect, blur);
}
