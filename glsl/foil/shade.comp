// Shades a card of embossed foil. The place on the card chooses only the grooves. The colour is that of the wavelength
// which they diffract from the lamp to the eye (Stam 1999, "Diffraction Shaders").
#version 460
#include "transmissive/layer_images.glsl"
#include "lib/wave_optics.glsl"
#include "foil/pattern.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// Whether the print is an image. Otherwise `default_print` draws it.
layout(constant_id = 2) const bool HAS_ART = false;

// `Foil` and `Strip` in `src/scene` document these.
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

layout(set = 3, binding = 2) uniform MaterialBlock { FoilControls foil; };
layout(set = 3, binding = 3) uniform sampler2D art;
// This lookup table (LUT) has the CIE observer in linear sRGB, between the two wavelengths below.
layout(set = 3, binding = 4) uniform sampler2D observer;

const float MIN_WAVELENGTH_NM = 380.0;
const float MAX_WAVELENGTH_NM = 720.0;

// The vectors are in the card's own axes, so the grooves turn with it.
layout(push_constant, scalar) uniform FoilPush {
    mat3 rotation;  // takes the card's axes to the world's
    vec3 eye;
    vec2 half_size;
    vec3 lamp;       // the middle of the strip lamp
    vec3 half_lamp;  // from there to one of its ends
    uint view;
    uint object_row;
} card;

const uint VIEW_MASK = 1;
const uint VIEW_ANGLE = 2;
const uint VIEW_WAVELENGTH = 3;
const uint VIEW_CALIBRATED = 4;
const uint VIEW_STRIPES = 5;
const uint VIEW_SHALLOW = 6;
const uint VIEW_BROAD = 7;

const int LAMP_SEGMENTS = 21;

// The long loop below depends on the view, so lavapipe must not fold that into the shader.
uint view = LOOP_BOUND(card.view);

// The point that lies this many segments from the lamp's start.
vec3 lamp_point(float segments) { return card.lamp + (2.0 * segments / LAMP_SEGMENTS - 1.0) * card.half_lamp; }

// The irradiance from one segment of the lamp, at `point`, on a surface that faces it.
float segment_irradiance(vec3 point) {
    return foil.power * 2.0 * length(card.half_lamp) / LAMP_SEGMENTS / dot(point, point);
}

// Returns the diffracted radiance, and in alpha the wavelength of its strongest part.
// `blur` is the spread of the half vector within a sample.
vec4 diffract(Grooves grooves, vec3 normal, vec3 to_eye, float blur) {
    const float GAIN = 0.165 * 5.1;
    float angle = radians(foil.groove_angle) + grooves.angle;
    float pitch = foil.pitch * grooves.pitch;
    float relief = grooves.relief * (view == VIEW_SHALLOW ? 24.0 : foil.relief);
    float disorder = view == VIEW_BROAD ? 0.08 : foil.disorder;
    vec3 across_grooves = safe_normalize(cross(normal, vec3(cos(angle), sin(angle), 1e-6)));
    vec3 along_grooves = cross(across_grooves, normal);

    vec3 radiance = vec3(0.0);
    float peak_wavelength = 0.0;
    float peak_weight = 0.0;
    // Light reaches the eye where the half vector has no part along the grooves.
    // These are that part at the two ends of a segment.
    float lobe_start = dot(normalize(lamp_point(0.0)) + to_eye, along_grooves);
    for (int segment = 0; segment < LAMP_SEGMENTS; segment++) {
        // The lobe is narrower than a segment. So it is integrated over it, and the colour is taken where it peaks.
        float lobe_end = dot(normalize(lamp_point(float(segment + 1))) + to_eye, along_grooves);
        vec3 point = lamp_point(float(segment) + saturate(lobe_start / (lobe_start - lobe_end + 1e-9)));
        vec3 to_lamp = normalize(point);
        float cosine = saturate(dot(to_lamp, normal));
        float path_difference = pitch * abs(dot(to_lamp + to_eye, across_grooves));
        float reflected = segment_irradiance(point) * cosine * schlick(vec3(0.84), cosine).x;

        [[unroll]] for (int order = 1; order <= 3; order++) {
            // By the grating equation, the paths by neighbouring grooves differ by a whole number of wavelengths.
            float wavelength = clamp(path_difference / float(order), MIN_WAVELENGTH_NM, MAX_WAVELENGTH_NM);
            bool is_in_spectrum = wavelength > MIN_WAVELENGTH_NM && wavelength < MAX_WAVELENGTH_NM;
            float lobe_width = max(length(vec3(disorder, 0.376e-3 * wavelength / foil.coherence, blur)), 0.0025);
            float phase_depth = TAU * relief * (cosine + dot(to_eye, normal)) / wavelength;
            float efficiency = square(bessel(order, phase_depth)) * exp(-0.95 * square(order - 1.0));
            float lobe = gaussian_mean_over(lobe_start, lobe_end, lobe_width);
            float weight = float(is_in_spectrum) * reflected * efficiency * lobe;

            vec2 lut_uv = vec2((wavelength - MIN_WAVELENGTH_NM) / (MAX_WAVELENGTH_NM - MIN_WAVELENGTH_NM), 0.5);
            vec3 hue = textureLod(observer, lut_uv, 0.0).rgb * blackbody(wavelength, foil.temperature);
            radiance += GAIN * weight * hue;
            peak_wavelength = weight > peak_weight ? wavelength : peak_wavelength;
            peak_weight = max(peak_weight, weight);
        }
        lobe_start = lobe_end;
    }
    return vec4(radiance, peak_wavelength);
}

// The laminate's highlight, which is lit by the point of the lamp that is nearest the mirror direction.
vec3 lamp_highlight(vec3 normal, vec3 to_eye) {
    vec3 mirror_direction = reflect(-to_eye, normal);
    vec3 middle_off_ray = cross(mirror_direction, card.lamp);
    vec3 axis_off_ray = cross(mirror_direction, card.half_lamp);
    float along_lamp = dot(middle_off_ray, axis_off_ray) / max(dot(axis_off_ray, axis_off_ray), 1e-20);
    vec3 point = card.lamp - clamp(along_lamp, -1.0, 1.0) * card.half_lamp;
    return segment_irradiance(point) * ggx(DIELECTRIC_F0, 0.2, normal, to_eye, normalize(point));
}

vec3 print_color(vec2 uv, float aspect, float footprint) {
    if (!HAS_ART) return default_print((2.0 * uv - 1.0) * vec2(1.0, aspect), aspect, 2.0 * footprint);
    float level = log2(max(footprint * float(textureSize(art, 0).x), 1.0));
    return textureLod(art, vec2(uv.x, 1.0 - uv.y), level).rgb;
}

vec4 shade(ivec2 pixel) {
    float view_depth = nearest_view_depth(pixel);
    vec3 position = camera_point(pixel, view_depth);
    vec3 world_normal = nearest_world_normal(pixel);
    if (view_depth == 0.0 || !is_visible(pixel, position)) return NO_HIT;

    vec3 to_eye = -normalize(position) * card.rotation;
    vec3 normal = world_normal * card.rotation;
    vec2 uv = 0.5 + 0.5 * (card.eye + position * card.rotation).xy / card.half_size;
    float slant = inversesqrt(max(dot(to_eye, normal), 0.05));
    float footprint = 0.5 * frame.sample_angle * view_depth / card.half_size.x * slant;
    float aspect = card.half_size.y / card.half_size.x;
    // Only the side that faces +Z has the print and the foil.
    float is_front = step(0.5, normal.z);

    vec3 strengths = vec3(foil.base, foil.stripes, view == VIEW_STRIPES ? 0.0 : foil.stars);
    Grooves grooves = grooves_at(uv, aspect, footprint, foil.seed, strengths);
    vec3 laminate_normal = bump_normal(normal, vec3(laminate_slope(uv * vec2(1.0, aspect), footprint), 0.0));
    vec4 diffracted = is_front * diffract(grooves, laminate_normal, to_eye, 0.5 * frame.sample_angle);
    diffracted.rgb *= grooves.strength;

    vec3 print = print_color(uv, aspect, footprint);
    vec3 reflected = shade_miss(position, reflect(normalize(position), world_normal), lobe_level(0.2));
    vec3 radiance = lit(position, world_normal, mix(foil.backing, print, is_front), 0.58, reflected);
    radiance += is_front * (foil.glow * print + lamp_highlight(laminate_normal, to_eye)) + diffracted.rgb;

    vec3 diagnostic = view == VIEW_MASK ? is_front * vec3(grooves.masks, 0.0)
        : view == VIEW_ANGLE ? is_front * vec3(cos(grooves.angle), sin(grooves.angle), 0.0)
        : view == VIEW_WAVELENGTH ? diffracted.aaa
        : view == VIEW_OF_ANOTHER_EFFECT ? vec3(0.0)
        : diffracted.rgb;
    return vec4(view == VIEW_PICTURE ? radiance : diagnostic, depth_of(position));
}

void main() {
    choose_object(card.object_row);
    ivec2 pixel = invocation_pixel();
    if (is_in_rectangle(pixel)) store_shaded(pixel, shade(pixel));
}
