// A card of embossed foil. The place on the card chooses only the grooves. The colour is the wavelength that they send from
// the lamp to the eye (Stam 1999, "Diffraction Shaders").
#version 460
#include "transmissive/object.glsl"
#include "transmissive/depth_layers.glsl"
#include "lib/wave_optics.glsl"
#include "foil/pattern.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(constant_id = 2) const bool HAS_ART = false;

struct FoilControls {
    float glow;
    vec3 backing;
    uint seed;
    float pitch;
    float relief;
    float groove_angle;
    float coherence;
    float disorder;
    float base;
    float stripes;
    float stars;
    float power;
    float temperature;
};

layout(set = 1, binding = 2, rgba32f) uniform writeonly image2D canvas;
layout(set = 3, binding = 0) uniform sampler2D distances;
layout(set = 3, binding = 1) uniform usampler2D normals;
layout(set = 3, binding = 2) uniform MaterialBlock { FoilControls foil; };
layout(set = 3, binding = 3) uniform sampler2D art;
// The CIE observer in linear sRGB, from 380 to 720 nm.
layout(set = 3, binding = 4) uniform sampler2D observer;

// All is in the card's own axes, so the grooves turn with it.
layout(push_constant, scalar) uniform FoilPush {
    mat3 rotation;
    vec3 eye;
    vec2 half_size;
    vec3 lamp;
    vec3 half_lamp;
    uint view;
} card;

const uint VIEW_MASK = 1, VIEW_ANGLE = 2, VIEW_WAVELENGTH = 3, VIEW_CALIBRATED = 4, VIEW_STRIPES = 5, VIEW_SHALLOW = 6, VIEW_BROAD = 7;
const int SEGMENTS = 21;

uint view = LOOP_BOUND(card.view);

vec3 lamp_point(float segment) { return card.lamp + (2.0 * segment / SEGMENTS - 1.0) * card.half_lamp; }

// What one segment of the lamp lays on a surface that faces it.
float irradiance_from(vec3 point) { return foil.power * 2.0 * length(card.half_lamp) / SEGMENTS / dot(point, point); }

// The radiance, and the wavelength of its strongest part. `blur` is the spread of the half vector within a sample.
vec4 diffracted(Grooves grooves, vec3 normal, vec3 to_eye, float blur) {
    const float GAIN = 0.165 * 5.1;
    float angle = radians(foil.groove_angle) + grooves.angle, pitch = foil.pitch * grooves.pitch;
    float relief = grooves.relief * (view == VIEW_SHALLOW ? 24.0 : foil.relief), disorder = view == VIEW_BROAD ? 0.08 : foil.disorder;
    vec3 across = safe_normalize(cross(normal, vec3(cos(angle), sin(angle), 1e-6)));
    vec3 along = cross(across, normal);
    vec4 sum = vec4(0.0);
    float strongest = 0.0, from = dot(normalize(lamp_point(0.0)) + to_eye, along);
    for (int segment = 0; segment < SEGMENTS; segment++) {
        // The lobe is narrower than a segment. So it is integrated over it, and the colour is taken where it peaks.
        float to = dot(normalize(lamp_point(float(segment + 1))) + to_eye, along);
        vec3 point = lamp_point(float(segment) + saturate(from / (from - to + 1e-9))), to_lamp = normalize(point);
        float cosine = saturate(dot(to_lamp, normal)), path = pitch * abs(dot(to_lamp + to_eye, across));
        float received = irradiance_from(point) * cosine * schlick(vec3(0.84), cosine).x;
        [[unroll]] for (int order = 1; order <= 3; order++) {
            float wavelength = clamp(path / float(order), 380.0, 720.0);
            float sigma = max(length(vec3(disorder, 0.376e-3 * wavelength / foil.coherence, blur)), 0.0025);
            float efficiency = square(bessel(order, TAU * relief * (cosine + dot(to_eye, normal)) / wavelength)) * exp(-0.95 * square(order - 1.0));
            vec3 hue = textureLod(observer, vec2((wavelength - 380.0) / 340.0, 0.5), 0.0).rgb * blackbody(wavelength, foil.temperature);
            float weight = float(wavelength > 380.0 && wavelength < 720.0) * received * efficiency * lobe_over(from, to, sigma);
            sum = vec4(sum.rgb + GAIN * weight * hue, weight > strongest ? wavelength : sum.a);
            strongest = max(strongest, weight);
        }
        from = to;
    }
    return sum;
}

// The laminate mirrors the lamp, from the point of it that is nearest the mirror direction.
vec3 lamp_sheen(vec3 normal, vec3 to_eye) {
    vec3 mirrored = reflect(-to_eye, normal), a = cross(mirrored, card.lamp), b = cross(mirrored, card.half_lamp);
    vec3 point = card.lamp - clamp(dot(a, b) / max(dot(b, b), 1e-20), -1.0, 1.0) * card.half_lamp;
    return irradiance_from(point) * ggx(DIELECTRIC_F0, 0.2, normal, to_eye, normalize(point));
}

vec4 shade(ivec2 pixel) {
    float ahead = texelFetch(distances, pixel, 0)[NEAREST];
    vec3 position = camera_point(pixel, ahead), world_normal = frame.axes * normal_of(unpack_tilt(texelFetch(normals, pixel, 0)[NEAREST]));
    if (ahead == 0.0 || !is_seen(pixel, position)) return NO_HIT;
    vec3 to_eye = -normalize(position) * card.rotation, normal = world_normal * card.rotation;
    vec2 uv = 0.5 + 0.5 * (card.eye + position * card.rotation).xy / card.half_size;
    float footprint = 0.5 * frame.sample_angle * ahead / card.half_size.x * inversesqrt(max(dot(to_eye, normal), 0.05));
    float aspect = card.half_size.y / card.half_size.x, is_face = step(0.5, normal.z);

    Grooves grooves = grooves_at(uv, aspect, footprint, foil.seed, vec3(foil.base, foil.stripes, view == VIEW_STRIPES ? 0.0 : foil.stars));
    vec3 laminate = bumped(normal, vec3(laminate_slope(uv * vec2(1.0, aspect), footprint), 0.0));
    vec4 light = is_face * diffracted(grooves, laminate, to_eye, 0.5 * frame.sample_angle);
    light.rgb *= grooves.strength;

    vec3 print = HAS_ART ? textureLod(art, vec2(uv.x, 1.0 - uv.y), log2(max(footprint * float(textureSize(art, 0).x), 1.0))).rgb
        : night_print((2.0 * uv - 1.0) * vec2(1.0, aspect), aspect, 2.0 * footprint);
    vec3 mirrored = shade_miss(position, reflect(normalize(position), world_normal), lobe_level(0.2));
    vec3 radiance = lit(position, world_normal, mix(foil.backing, print, is_face), 0.58, mirrored);
    radiance += is_face * (foil.glow * print + lamp_sheen(laminate, to_eye)) + light.rgb;

    vec3 shown = view == VIEW_MASK ? is_face * vec3(grooves.masks, 0.0) : view == VIEW_ANGLE ? is_face * vec3(cos(grooves.angle), sin(grooves.angle), 0.0)
        : view == VIEW_WAVELENGTH ? light.aaa : view == VIEW_OF_ANOTHER_EFFECT ? vec3(0.0) : light.rgb;
    return vec4(view == VIEW_PICTURE ? radiance : shown, depth_of(position));
}

void main() {
    ivec2 pixel = body_pixel();
    if (all(lessThan(pixel, body.end))) imageStore(canvas, pixel, shade(pixel));
}
