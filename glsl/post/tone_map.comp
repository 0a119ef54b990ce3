// Makes the displayed picture, by exposure, bloom, a tone curve, the sRGB encoding and dither.
// For a diagnostic view, it maps the view's values to colours instead.
#version 460
#include "lib/common.glsl"
#include "lib/hash.glsl"
#include "post/tone_curves.glsl"

layout(STREAMING_WORKGROUP) in;

// The first three mappings are tone curves, and the rest are the palettes of diagnostic views.
const uint ACES = 0;
const uint AGX = 1;
const uint NEUTRAL = 2;
const uint COLORS = 3;
const uint DIRECTIONS = 4;
const uint HEAT = 5;
const uint MAGNITUDES = 6;
layout(constant_id = 0) const uint MAPPING = ACES;
// A cutout has a transparent background. The source's alpha is then the share of the background that is hidden.
layout(constant_id = 1) const bool IS_CUTOUT = false;

layout(set = 0, binding = 0) uniform sampler2D source;
layout(set = 1, binding = 0) uniform sampler2D bloom;
layout(set = 1, binding = 1, rgba8) uniform writeonly image2D display;

layout(push_constant, scalar) uniform ToneMapPush {
    float exposure;  // with the pre-exposure divided out
    float bloom;     // the share of the light that is spread as bloom
} tone;

// A colour ramp from black through violet and orange to pale yellow, which rises steadily in lightness.
vec3 heat_ramp(float x) {
    const vec3 VIOLET = vec3(0.34, 0.06, 0.43);
    const vec3 ORANGE = vec3(0.9, 0.33, 0.2);
    const vec3 PALE_YELLOW = vec3(0.99, 0.98, 0.6);
    vec3 ramp = mix(vec3(0.0), VIOLET, saturate(4.0 * x));
    ramp = mix(ramp, ORANGE, saturate((x - 0.25) / 0.35));
    return mix(ramp, PALE_YELLOW, saturate((x - 0.6) / 0.4));
}

vec3 diagnostic_color(vec3 value) {
    if (MAPPING == COLORS) return encode_srgb(value);
    // A pixel that has no direction stays black.
    if (MAPPING == DIRECTIONS) return value == vec3(0.0) ? value : 0.5 + 0.5 * value;
    if (MAPPING == MAGNITUDES) return encode_srgb(abs(value));
    return heat_ramp(value.r);
}

// Takes exposed radiance to an sRGB colour.
vec3 tone_map(vec3 radiance) {
    // The curves are flat long before this cap, which keeps their squares finite.
    const float MAX_RADIANCE = 1e6;
    radiance = clamp(radiance, 0.0, MAX_RADIANCE);
    if (MAPPING == NEUTRAL) return encode_srgb(pbr_neutral(radiance));
    return encode_srgb(MAPPING == ACES ? aces(radiance) : agx(radiance));
}

// Gives a colour with straight alpha, for a picture that will be laid over another.
vec4 cut_out(vec3 with_bloom, vec3 without_bloom, float coverage) {
    // Smoke is tone mapped as if it were opaque, so that it keeps its own colour however thin it is.
    vec3 smoke = coverage * tone_map(without_bloom / max(coverage, 1e-3));
    vec3 premultiplied = max(tone_map(with_bloom), smoke);
    // Light hides nothing, so it takes the least alpha that lets it show over black. Over white it then cannot darken
    // its brightest channel.
    float alpha = max(coverage, max3(premultiplied));
    return vec4(premultiplied / max(alpha, 1e-6), alpha);
}

vec4 picture_color(ivec2 pixel, vec3 exposed, float coverage) {
    vec2 uv = (vec2(pixel) + 0.5) / vec2(imageSize(display));
    vec3 with_bloom = mix(exposed, textureLod(bloom, uv, 0.0).rgb, tone.bloom);
    if (IS_CUTOUT) return cut_out(with_bloom, exposed, saturate(coverage));

    // Triangular noise of one level either way hides banding, with an error that does not follow the signal.
    vec3 noise = random(uvec3(pixel, 0));
    float dither = (noise.x - noise.y) / 255.0;
    return vec4(tone_map(with_bloom) + dither, 1.0);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(display)))) return;
    vec4 texel = texelFetch(source, pixel, 0);
    vec3 exposed = tone.exposure * texel.rgb;
    if (MAPPING <= NEUTRAL) {
        imageStore(display, pixel, picture_color(pixel, exposed, texel.a));
    } else {
        imageStore(display, pixel, vec4(diagnostic_color(exposed), 1.0));
    }
}
