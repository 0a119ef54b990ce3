// Makes the displayed picture: exposure, bloom, tone curve, sRGB and dither; or a diagnostic view's colours.
#version 460
#include "lib/common.glsl"
#include "lib/hash.glsl"
#include "post/tone_curves.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

const uint ACES = 0, AGX = 1, COLORS = 2, DIRECTIONS = 3, HEAT = 4, MAGNITUDES = 5;
layout(constant_id = 0) const uint MAPPING = ACES;
layout(constant_id = 1) const bool IS_CUTOUT = false;

layout(set = 0, binding = 0) uniform sampler2D source;
layout(set = 1, binding = 0) uniform sampler2D bloom;
layout(set = 1, binding = 1, rgba8) uniform writeonly image2D display;

layout(push_constant, scalar) uniform ToneMapPush {
    float exposure;
    float bloom;
} tone;

// Black through violet and orange to pale yellow, rising steadily in lightness.
vec3 heat(float x) {
    vec3 low = mix(vec3(0.0), vec3(0.34, 0.06, 0.43), saturate(4.0 * x));
    vec3 middle = mix(low, vec3(0.9, 0.33, 0.2), saturate((x - 0.25) / 0.35));
    return mix(middle, vec3(0.99, 0.98, 0.6), saturate((x - 0.6) / 0.4));
}

vec3 developed(vec3 radiance) {
    // The curves are flat long before this cap, which keeps their squares finite.
    radiance = clamp(radiance, 0.0, 1e6);
    return encode_srgb(MAPPING == ACES ? aces(radiance) : agx(radiance));
}

// A colour with straight alpha. Smoke keeps its own colour however thin it is. Light hides nothing, so it takes the
// least alpha that lets it show over black, and then over white it cannot darken its brightest channel.
vec4 cut_out(vec3 radiance, vec3 unscattered, float hidden) {
    vec3 premultiplied = max(developed(radiance), hidden * developed(unscattered / max(hidden, 1e-3)));
    float alpha = max(hidden, max3(premultiplied));
    return vec4(premultiplied / max(alpha, 1e-6), alpha);
}

vec4 picture(ivec2 pixel, vec3 exposed, float hidden) {
    vec3 scattered = textureLod(bloom, (vec2(pixel) + 0.5) / vec2(imageSize(display)), 0.0).rgb;
    vec3 radiance = mix(exposed, scattered, tone.bloom);
    if (IS_CUTOUT) return cut_out(radiance, exposed, saturate(hidden));
    // Triangular noise of one level either way hides banding with an error that does not follow the signal.
    vec3 noise = random(uvec3(pixel, 0));
    return vec4(developed(radiance) + (noise.x - noise.y) / 255.0, 1.0);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(display)))) return;
    vec4 texel = texelFetch(source, pixel, 0);
    vec3 value = tone.exposure * texel.rgb;
    vec3 view = MAPPING == COLORS ? encode_srgb(value)
        : MAPPING == DIRECTIONS ? (value == vec3(0.0) ? value : 0.5 + 0.5 * value)
        : MAPPING == MAGNITUDES ? encode_srgb(abs(value))
        : heat(value.r);
    imageStore(display, pixel, MAPPING <= AGX ? picture(pixel, value, texel.a) : vec4(view, 1.0));
}
