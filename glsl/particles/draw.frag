// Shades a sprite, as premultiplied colour.
#version 460
#define VARYING in
#include "particles/draw.glsl"
#include "post/motion_mark.glsl"

layout(set = 1, binding = 1) uniform sampler2D billows;
layout(set = 1, binding = 2) uniform sampler2D depth;

layout(location = 0) out vec4 color;

const uint VIEW_LAYER = 1, VIEW_AGE = 2, VIEW_OVERDRAW = 3;

vec4 capsule(float half_length) {
    float body = saturate(1.0 - square(max(abs(at.x) - half_length, 0.0)) - square(at.y));
    // A streak fades towards its tail.
    float tail = saturate((half_length - at.x) / (2.0 * half_length + 2.0));
    return vec4(tint.rgb, tint.a * body * body * (1.0 - tail * tail));
}

vec4 puff(float age, float turn) {
    mat2 rotation = mat2(cos(turn), sin(turn), -sin(turn), cos(turn));
    vec4 noise = textureLod(billows, noise_offset + rotation * at * mix(0.17, 0.14, age), 0.0);
    float dome = 1.0 - dot(at, at);
    // The rim is eaten first, and with age the rest.
    float body = dome * (0.25 + noise.x) - 0.2 - 0.55 * age * (1.0 - noise.w);
    float hollow = saturate(1.0 - 1.05 * body);
    vec3 radiance = curve(0, saturate(age * (1.0 + 0.5 * hollow) + 0.22 * hollow * hollow)).rgb;
    // Each billow is lighter on the side that faces up.
    float facing_up = 0.6 * at.y - (noise.yz * rotation).y;
    return vec4(radiance * (1.0 + 0.55 * clamp(facing_up, -1.0, 1.0)), tint.a * smoothstep(0.0, mix(0.3, 0.6, age), body));
}

vec4 glow() {
    float r2 = dot(at, at);
    return vec4(tint.rgb, tint.a * square(saturate(1.0 - r2)) / (1.0 + 24.0 * r2));
}

vec4 shockwave(float age) {
    float r = length(at);
    vec4 noise = textureLod(billows, noise_offset + at / max(r, 1e-3) * (0.42 + 0.1 * r), 0.0);
    // A sharp, ragged front with streaks trailing inwards.
    float behind = 0.98 - 0.1 * noise.w - r;
    float wake = exp(-behind * mix(26.0, 7.0, noise.x * noise.x));
    return vec4(tint.rgb, tint.a * smoothstep(0.0, 0.025, behind) * min(wake, 1.0) * smoothstep(0.15 + 0.4 * age, 0.75, noise.w + 0.15));
}

vec3 layer_color() {
    // Hues a golden angle apart stay distinct for any number of layers.
    return 0.5 + 0.5 * cos(2.39996 * float(style.layer) + vec3(0.0, 1.0, 2.0) * TAU / 3.0);
}

void main() {
    float age = traits.x, radius = traits.y;
    vec4 shaded = SHAPE == CAPSULE ? capsule(traits.z) : SHAPE == PUFF ? puff(age, traits.w) : SHAPE == GLOW ? glow() : shockwave(age);

    // A sprite stands for a volume, so it thins out towards a surface and is not cut by it.
    float clearance = distance_at(texelFetch(depth, ivec2(gl_FragCoord.xy), 0).r) - distance_ahead;
    float coverage = shaded.a * saturate(clearance / (radius * (SHAPE == SHOCKWAVE ? 1e-3 : 1.0)));
    color = vec4(shaded.rgb * coverage, style.occludes != 0 ? coverage : motion_mark(coverage));

    float is_seen = float(coverage > 0.02);
    if (style.view == VIEW_LAYER) color = is_seen * vec4(layer_color(), 1.0);
    if (style.view == VIEW_AGE) color = is_seen * vec4(vec3(age), 1.0);
    if (style.view == VIEW_OVERDRAW) color = vec4(1.0, 1.0, 1.0, 0.0);
}
