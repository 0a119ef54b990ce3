// The shapes that have a surface. Each returns radiance and coverage.
#include "lib/brdf.glsl"

vec3 facing_eye(vec3 normal) { return normalize(faceforward(normal, position, normal)); }

vec3 facet_normal() { return facing_eye(cross(dFdx(position), dFdy(position))); }

// 0 where a surface faces the eye, and 1 on its outline.
float slant(vec3 normal) { return saturate(1.0 + dot(normal, normalize(position))); }

vec3 reflected(vec3 normal, float roughness, float shade) {
    if (!IS_LIT) return vec3(0.0);
    vec3 to_eye = -normalize(position), albedo = shade * style.albedo;
    vec3 sheen = mix(schlick(DIELECTRIC_F0, dot(normal, to_eye)), DIELECTRIC_F0, roughness) * (1.0 - roughness);
    vec3 mirrored = surrounding(surroundings, reflect(-to_eye, normal), MIRRORED);
    vec3 radiance = mix(albedo * surrounding(surroundings, normal, DIFFUSE), mirrored, sheen);
    for (uint i = 0; i < frame.light_count; i++) {
        PointLight light = frame.lights[i];
        vec3 to = light.position - position;
        float falloff = 1.0 / (dot(to, to) + square(light.radius));
        radiance += light.intensity * falloff * dielectric_brdf(albedo, roughness, normal, to_eye, normalize(to));
    }
    return radiance;
}

// How far a ball stands out of its sprite, in radii.
float orb_height() { return sqrt(saturate(1.0 - dot(at, at))); }

vec4 orb() {
    float rim = square(square(1.0 - orb_height())), edge = saturate((1.0 - length(at)) / footprint());
    vec3 normal = frame.axes * vec3(at, -orb_height());
    return vec4(tint.rgb * rim + reflected(facing_eye(normal), 0.2, 1.0), edge);
}

// Where on the noise a point within a stone lies.
vec2 stone_uv(vec3 point) { return noise_offset + 0.07 * (point.xy + vec2(0.37, 0.21) * point.z + 0.4 * point.yx * vec2(1.0, -1.0)); }

// The crystal's own light: each facet shows the flaws within from a different place, and its edges catch more.
vec4 shard() {
    vec3 normal = facet_normal(), seen = refract(normalize(position), normal, 1.0 / 1.31);
    vec4 near = textureLod(billows, stone_uv(local), 0.0), far = textureLod(billows, stone_uv(0.6 * local + 2.5 * seen), 0.0);
    float flaws = square(saturate(1.0 - 9.0 * abs(near.w - 0.5))) * smoothstep(0.45, 0.8, near.x) + square(smoothstep(0.35, 0.8, far.w));
    vec3 corners = vec3(at, 1.0 - at.x - at.y);
    float edge = saturate(1.0 - min3(corners / max(1.6 * fwidth(corners), 0.012)));
    float tip = square(saturate(0.5 + 0.5 * local.z / style.elongation)), top = square(saturate(0.35 + 0.65 * normal.y));
    float brightness = 0.06 + 0.45 * flaws + 0.9 * square(slant(normal)) + 0.7 * tip * tip + 0.9 * top + 0.9 * edge * far.w;
    // It runs along the ramp where it is dim, as a puff does.
    vec3 light = curve(0, saturate(traits.x + 0.6 * saturate(1.0 - 1.4 * brightness))).rgb;
    return vec4(brightness * light + reflected(normal, 0.25, 1.0), 1.0);
}

vec4 rock() {
    vec4 noise = textureLod(billows, 1.6 * stone_uv(local), 0.0);
    vec3 normal = normalize(facet_normal() - 0.7 * mat2x3(frame.axes) * noise.yz);
    float crack = square(saturate((0.58 - noise.x) * 4.5));
    return vec4(tint.rgb * crack + reflected(normal, 0.8, 0.5 + noise.w), 1.0);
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
