// The shapes that have a surface. Each returns radiance and coverage.
#include "lib/brdf.glsl"

vec3 facing_eye(vec3 normal) { return safe_normalize(faceforward(normal, position, normal)); }

vec3 facet_normal() { return facing_eye(cross(dFdx(position), dFdy(position))); }

// 0 where a surface faces the eye, and 1 on its outline.
float slant(vec3 normal) { return saturate(1.0 + dot(normal, normalize(position))); }

vec3 reflected(vec3 normal, float roughness, float shade) {
    if (!IS_LIT) return vec3(0.0);
    vec3 to_eye = -normalize(position), albedo = shade * style.albedo;
    vec3 sheen = mix(schlick(DIELECTRIC_F0, dot(normal, to_eye)), DIELECTRIC_F0, roughness) * (1.0 - roughness);
    vec3 mirrored = surrounding(surroundings, reflect(-to_eye, normal), MIRRORED);
    vec3 radiance = mix(albedo * surrounding(surroundings, normal, DIFFUSE), mirrored, sheen);
    for (uint i = 0; i < light_count(); i++) {
        vec3 to, received = light_at(lights[i], position, to);
        radiance += received * dielectric_brdf(albedo, roughness, normal, to_eye, to);
    }
    return radiance;
}

// How far a ball stands out of its sprite, in radii.
float orb_height() { return sqrt(saturate(1.0 - dot(at, at))); }

// Its own light is at its rim. If it has an albedo, that light also wells up through it in veins.
vec4 orb() {
    float rim = square(square(1.0 - orb_height())), edge = saturate((1.0 - length(at)) / footprint());
    vec3 normal = frame.axes * vec3(at, -orb_height());
    float churn = textureLod(billows, noise_offset + 0.14 * at / (1.0 + orb_height()) + 0.25 * traits.x, 0.0).w;
    vec3 veins = style.albedo * (0.12 + square(saturate(1.0 - 6.0 * abs(churn - 0.5))));
    return vec4(tint.rgb * (rim + veins) + reflected(facing_eye(normal), 0.2, 1.0), edge);
}

// Where on the noise a point within a stone lies.
vec2 stone_uv(vec3 point) { return noise_offset + 0.07 * (point.xy + vec2(0.37, 0.21) * point.z + 0.4 * point.yx * vec2(1.0, -1.0)); }

// The crystal's own light. Each facet bends the view to a different part of the flaws within, and is bright or dark by it.
vec4 shard() {
    vec3 normal = facet_normal(), seen = refract(normalize(position), normal, 1.0 / 1.31);
    vec4 near = textureLod(billows, stone_uv(local), 0.0), far = textureLod(billows, stone_uv(0.35 * local + 5.0 * seen), 0.0);
    vec4 fine = textureLod(billows, 2.3 * stone_uv(local + 1.5 * seen), 0.0);
    float cracks = square(saturate(1.0 - 16.0 * abs(near.w - 0.5))) * smoothstep(0.5, 0.8, far.x);
    float inner = square(smoothstep(0.33, 0.8, far.w + 0.35 * (fine.w - 0.5))), frost = smoothstep(0.55, 0.75, near.w) * near.x;
    vec3 corners = vec3(at, 1.0 - at.x - at.y);
    vec3 drawn = max(fwidth(corners), 0.02);
    float edge = max3(max(1.0 - corners / drawn, 0.0) * 0.02 / drawn) * smoothstep(0.4, 0.7, near.w);
    float tip = pow(saturate(0.5 + 0.5 * local.z / style.elongation), 7.0), top = square(square(saturate(0.25 + 0.8 * normal.y)));
    float brightness = 0.03 + 0.4 * inner + 0.4 * cracks + 0.15 * frost + 0.45 * pow(slant(normal), 6.0) + 0.5 * tip + 1.2 * edge;
    brightness += top * (0.15 + 1.6 * square(fine.x) * near.w * near.w);
    // Dim light has come a long way through, and Beer's law deepens its hue.
    vec3 hue = pow(max(tint.rgb / max(max3(tint.rgb), 1e-9), 1e-6), vec3(1.6 * saturate(1.0 - 1.6 * brightness)));
    return vec4(brightness * hue * tint.rgb + reflected(normal, 0.25, 1.0), 1.0);
}

vec4 rock() {
    vec4 noise = textureLod(billows, 2.4 * stone_uv(local), 0.0);
    vec3 normal = safe_normalize(facet_normal() - 0.7 * mat2x3(frame.axes) * noise.yz);
    float crack = square(saturate((0.55 - noise.x) * 4.5));
    // What light it has is strongest in its cracks, but some creeps round its outline.
    return vec4(tint.rgb * (crack + 0.012 + 0.25 * pow(slant(normal), 5.0)) + reflected(normal, 0.8, 0.5 + noise.w), 1.0);
}

// It glows from its base and along its veins and its outline, and runs along the ramp towards its tip.
vec4 petal() {
    vec3 normal = facing_eye(local);
    float veins = textureLod(billows, noise_offset + vec2(0.02 * at.x, 0.22 * at.y), 0.0).w;
    float outline = pow(max(abs(at.y), 1e-6), 10.0), base = square(square(1.0 - at.x));
    float brightness = 0.1 + 0.45 * veins * veins + 0.9 * outline + 0.5 * square(slant(normal)) + 0.9 * base + 0.4 * square(square(at.x));
    vec3 light = curve(0, mix(traits.x, 1.0, 0.85 * at.x * (1.0 - outline))).rgb;
    return vec4(brightness * light + reflected(normal, 0.5, 1.0), saturate((1.0 - abs(at.y)) / max(fwidth(at.y), 1e-4) + 0.5));
}
