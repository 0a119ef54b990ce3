// What is embossed on a card, and what is printed under it. Footprints are in widths of the card.
#include "lib/simplex.glsl"

struct Grooves {
    float angle;
    float pitch;  // this and the next are shares of the material's
    float relief;
    float strength;
    vec2 masks;  // of stripes and of stars
};

float inside(float distance, float blur) { return saturate(0.5 - distance / blur); }

// `strengths` are those of the base, the stripes and the stars.
Grooves grooves_at(vec2 uv, float aspect, float footprint, uint seed, vec3 strengths) {
    // Each family's slope across the card, its offset and its half-width.
    const mat3x4 FAMILIES = mat3x4(vec4(4.3, -6.4, 0.12, 0.032), vec4(3.588, -4.602, -0.06, 0.03), vec4(2.184, -3.976, 0.18, 0.027));
    Grooves grooves = Grooves(0.0, 1.0, 1.0, 0.0, vec2(0.0));
    [[unroll]] for (int i = 0; i < 3; i++) {
        float off = abs(fract(dot(uv, FAMILIES[i].xy) + FAMILIES[i].z) - 0.5), soft = 0.019 + 3.0 * footprint;
        float mask = 1.0 - smoothstep(FAMILIES[i].w + 0.009 - soft, FAMILIES[i].w + 0.009 + soft, off);
        if (mask > grooves.masks.x) grooves = Grooves(0.22 * (float(i) - 1.0), 1.0 + 0.13 * (float(i) - 1.0), 1.0, 0.0, vec2(mask, 0.0));
    }

    vec2 grid = uv * vec2(8.5, 11.5);
    vec3 place = random(uvec3(ivec2(grid), 2 * seed)), make = random(uvec3(ivec2(grid), 2 * seed + 1));
    vec2 to = (fract(grid) - 0.5 - 0.4 * (place.xy - 0.5)) * vec2(1.0, aspect * 8.5 / 11.5);
    float turn = atan(to.x, to.y + 1e-9), has_five = step(0.6, make.z);
    float rays = pow(0.5 + 0.499 * cos((4.0 + has_five) * turn), mix(7.5, 5.2, has_five));
    float star = step(place.z, 0.62) * sign(strengths.z) * inside(length(to) - 0.07 - 0.205 * rays, 0.01 + 12.0 * footprint);
    // A branch on the seed would crash lavapipe 22.3.
    float is_star = float(star > 0.5 * grooves.masks.x);
    vec3 cut = mix(vec3(grooves.angle, grooves.pitch, 1.0), vec3(1.5 * (make.x - 0.5), 0.75 + 0.6 * make.y, 0.8 + 0.2 * place.x), is_star);
    vec2 masks = mix(grooves.masks, vec2(0.0, star), is_star);
    return Grooves(cut.x, cut.y, cut.z, max(strengths.x, dot(masks, strengths.yz)), masks);
}

// The orange peel of the laminate.
vec2 laminate_slope(vec2 place, float footprint) {
    return 1.4e-4 / 4.3 * (0.48 * noise_at(place, 310.0, footprint, 1).yz + 0.22 * noise_at(place, 760.0, footprint, 2).yz + 0.3 * noise_at(place, 92.0, footprint, 3).yz);
}

// A crescent in a ring of rays, over mountains, within a gilt border. `p` runs from -1 to 1 across.
vec3 night_print(vec2 p, float aspect, float blur) {
    const vec3 GILT = vec3(0.62, 0.4, 0.12), INK = vec3(0.004, 0.005, 0.016);
    float height = 0.5 + 0.5 * p.y / aspect;
    vec3 color = mix(vec3(0.11, 0.025, 0.085), vec3(0.006, 0.011, 0.05), smoothstep(0.2, 0.65, height));
    vec2 to = p - vec2(0.0, 0.3 * aspect);
    float radius = length(to), spokes = 24.0 * atan(to.x, to.y + 1e-9) / TAU;
    float reach = (int(round(spokes)) & 1) == 0 ? 0.76 : 0.66;
    color += vec3(0.02, 0.03, 0.09) * exp(-5.0 * radius * radius);
    float ray = max(abs(spokes - round(spokes)) * radius * TAU / 24.0 - 0.09 * (reach - radius), 0.55 - radius);
    float rings = min(abs(radius - 0.47) - 0.007, abs(radius - 0.505) - 0.003);
    color = mix(color, GILT, inside(min(ray, rings), blur));
    float crescent = max(radius - 0.38, 0.33 - distance(to, vec2(0.14, 0.08)));
    color = mix(color, vec3(0.8, 0.7, 0.48) * (1.0 + 0.2 * noise_at(p, 6.0, blur, 4).x), inside(crescent, blur));
    for (int range = 0; range < 4; range++) {
        float along = 0.9 * p.x + 3.7 * float(range), peaks = 0.5 * abs(fract(along) - 0.5) + 0.06 * simplex(vec2(3.0 * along, range), 5).x;
        float over = p.y + aspect * (0.38 + 0.14 * float(range)) - peaks;
        color = mix(color, mix(vec3(0.035, 0.022, 0.085), INK, float(range) / 3.0) * (0.6 + exp(6.0 * min(over, 0.0))), inside(over, blur));
        color = mix(color, GILT, 0.7 * inside(abs(over) - 0.002, blur));
    }
    vec2 corner = abs(p) - vec2(1.0, aspect) + 0.16;
    float border = length(max(corner, 0.0)) + min(max(corner.x, corner.y), 0.0) - 0.16;
    color = mix(INK, color, inside(border + 0.11, blur));
    return mix(color, GILT, inside(min(abs(border + 0.075) - 0.011, abs(border + 0.11) - 0.003), blur));
}
