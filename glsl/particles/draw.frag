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

vec4 puff(float age, float half_length, float turn) {
    vec2 disc = at / vec2(1.0 + half_length, 1.0);
    mat2 rotation = mat2(cos(turn), sin(turn), -sin(turn), cos(turn));
    vec2 uv = noise_offset + rotation * disc * mix(0.19, 0.15, age);
    // A second, drifting look at the texture curls the first, more and more with age.
    vec4 swirl = textureLod(billows, 0.6 * uv.yx + 0.09 * age, 0.0);
    vec4 noise = textureLod(billows, uv + (0.012 + 0.03 * age) * vec2(swirl.z, -swirl.y), 0.0);

    // The rim is eaten first, and with age the rest.
    float r2 = dot(disc, disc), billow = 2.0 * noise.x - 1.2, wisp = 2.0 * noise.w - 1.0;
    float body = 0.55 + 0.55 * billow + (0.25 + 0.6 * age) * wisp - 0.2 * age - r2;
    float coverage = smoothstep(0.0, mix(0.28, 0.6, age), body) * saturate(5.0 * (1.0 - r2));
    // Creases and the rim are cooler: they run ahead on the ramp.
    float lead = saturate(0.35 - 0.85 * billow - 0.4 * wisp + 0.4 * r2);
    vec3 radiance = curve(0, saturate(age + lead * (0.3 + 0.7 * age))).rgb;
    // Each billow is lighter on the side that faces up.
    float facing_up = 0.5 * disc.y - 1.3 * (noise.yz * rotation).y;
    return vec4(radiance * (1.0 + 0.6 * clamp(facing_up, -1.0, 1.0)), tint.a * coverage);
}

vec4 glow() {
    float r = length(at);
    return vec4(tint.rgb, tint.a * exp(-7.0 * r) * saturate(1.0 - r * r));
}

vec4 shockwave(float age) {
    float r = length(at);
    vec4 noise = textureLod(billows, noise_offset + at / max(r, 1e-3) * (0.9 + 0.12 * r), 0.0);
    // A sharp, ragged front with streaks trailing inwards.
    float behind = 0.98 - 0.1 * noise.w - r;
    float wake = exp(-behind * mix(45.0, 6.0, smoothstep(0.45, 0.85, noise.x)));
    return vec4(tint.rgb, tint.a * smoothstep(0.0, 0.025, behind) * min(wake, 1.0) * smoothstep(0.15 + 0.4 * age, 0.75, noise.w + 0.15));
}

vec3 layer_color() {
    // Hues a golden angle apart stay distinct for any number of layers.
    return 0.5 + 0.5 * cos(2.39996 * float(style.layer) + vec3(0.0, 1.0, 2.0) * TAU / 3.0);
}

void main() {
    float age = traits.x, radius = traits.y;
    vec4 shaded = SHAPE == CAPSULE ? capsule(traits.z) : SHAPE == PUFF ? puff(age, traits.z, traits.w) : SHAPE == GLOW ? glow() : shockwave(age);

    // A sprite stands for a volume, so it thins out towards a surface and is not cut by it.
    float clearance = distance_at(texelFetch(depth, ivec2(gl_FragCoord.xy), 0).r) - distance_ahead;
    float coverage = shaded.a * saturate(clearance / (radius * (SHAPE == SHOCKWAVE ? 1e-3 : 1.0)));
    color = vec4(shaded.rgb * coverage, style.occludes != 0 ? coverage : motion_mark(coverage));

    float is_seen = float(coverage > 0.02);
    if (style.view == VIEW_LAYER) color = is_seen * vec4(layer_color(), 1.0);
    if (style.view == VIEW_AGE) color = is_seen * vec4(vec3(age), 1.0);
    if (style.view == VIEW_OVERDRAW) color = vec4(1.0, 1.0, 1.0, 0.0);
}
