// Follows a pencil of rays from each pixel through a body that is known only by its layers, splitting it by
// Fresnel's law at every surface.
#version 460
#define FRAME_IS_HOT
#include "transmissive/screen_trace.glsl"
#include "glass/pencil.glsl"
#include "lib/hash.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 2, rgba32f) uniform writeonly image2D canvas;

const uint VIEW_THICKNESS = 1, VIEW_BACK_NORMAL = 2, VIEW_FRESNEL = 3, VIEW_SEGMENTS = 4, VIEW_FALLBACK = 5;

const uint BANDS_PER_PENCIL = 8;
// A weaker pencil is left to the residual.
const float MIN_STRENGTH = 0.004;
// A weaker one is not worth a search for more of the body, or for things set in it.
const float MIN_SEARCHED = 0.03;

// The wavelengths that a pencil stands for.
struct Spectrum {
    uint count;
    vec2 iors;       // at its two ends
    mat2x3 weights;  // the colour that follows the power at each end
    vec4 bands[BANDS_PER_PENCIL];  // each one's weight, and its place from 0 at the violet end to 1 at the red
};

Spectrum spectrum;
vec3 radiance = vec3(0.0);
vec3 grain;  // where in the frost's cone this sample looks
uint segments = 0;

void choose_spectrum(uint first) {
    spectrum.count = min(BANDS_PER_PENCIL, body.band_count - first);
    spectrum.iors = vec2(band_at(first).ior, band_at(first + spectrum.count - 1).ior);
    spectrum.weights = mat2x3(0.0);
    [[unroll]] for (uint index = 0; index < BANDS_PER_PENCIL; index++) {
        SpectralBand band = band_at(first + index);
        float place = (spectrum.iors.x - band.ior) / max(spectrum.iors.x - spectrum.iors.y, 1e-9);
        spectrum.bands[index] = index < spectrum.count ? vec4(band.weight, place) : vec4(0.0);
        spectrum.weights += outerProduct(spectrum.bands[index].rgb, vec2(1.0 - spectrum.bands[index].w, spectrum.bands[index].w));
    }
}

vec3 throughput(Pencil pencil) { return spectrum.weights * pencil.power * pencil.transmittance; }

// Adds what the surroundings send down a pencil that has left for good.
void gather(Pencil pencil) {
    vec3 origin = frame.axes * pencil.point, direction = frame.axes * heading(pencil);
    vec3 violet = frame.axes * pencil.directions[VIOLET], fan = frame.axes * pencil.directions[RED] - violet;
    // The screen has no mip levels, so there frost is scattered from sample to sample.
    vec3 scattered = normalize(direction + glass.frost * grain);
    Sight sight = look(origin, scattered);
    if (sight.certainty > 0.0) violet += scattered - direction;

    // Wavelengths that fan out by less than the pixel takes in share one look, and a weak pencil allows them more.
    // Each look is blurred to meet the next, so that a small lamp gives a rainbow and not a row of dots.
    const float WEAK = 0.1;
    float spread = spread_of(pencil) + glass.frost, spacing = length(fan) / float(spectrum.count);
    float allowed = 1.4 * spread * WEAK / clamp(strength(pencil), 1e-9, WEAK);
    uint run = 1u << uint(min(log2(max(allowed / (spacing + 1e-9), 1.0)), 3.0));
    float level = level_for(max(spread, 0.7 * spacing * float(run)));
    for (uint first = 0; first < spectrum.count; first += run) {
        uint end = min(first + run, spectrum.count);
        vec4 sum = vec4(0.0);  // of the light, and of the places
        [[unroll]] for (uint index = 0; index < BANDS_PER_PENCIL; index++) {
            vec4 band = spectrum.bands[index];
            sum += float(index >= first && index < end) * vec4(band.rgb * mix(pencil.power.x, pencil.power.y, band.w), band.w);
        }
        radiance += sum.rgb * pencil.transmittance * see(sight, origin, violet + sum.w / float(end - first) * fan, level);
    }
}

// Takes a pencil to the next surface, unless an object that is set in the glass, or stands in its hollow, ends it first.
void travel(inout Pencil pencil, float distance) {
    if (HAS_NEIGHBOURS && strength(pencil) > MIN_SEARCHED) {
        // The last stretch is left out, or what the body stands on would seem to be inside it.
        vec3 origin = frame.axes * pencil.point, direction = frame.axes * heading(pencil);
        Sight sight = look_for_objects(origin, direction, distance - body.size / 32.0);
        if (sight.certainty > 0.0) {
            vec3 seen = drawn_at(origin + sight.distance * direction) * exp(-body.extinction * (pencil.inside ? sight.distance : 0.0));
            radiance += sight.certainty * throughput(pencil) * seen;
            pencil.power *= 1.0 - sight.certainty;
        }
    }
    if (HAS_SPELLS) {
        vec4 within = spells_along(frame.axes * pencil.point, frame.axes * heading(pencil), distance);
        radiance += throughput(pencil) * within.rgb;
        pencil.power *= 1.0 - within.a;
    }
    advance(pencil, distance);
}

void cross_glass(inout Pencil pencil) {
    float distance = find_surface(pencil.point, heading(pencil), true, pencil.site);
    travel(pencil, distance);
    segments++;
}

// The strongest pencil that has arrived at a surface and has not been followed further.
Pencil waiting;
// The throughput of those that it has displaced.
vec3 abandoned;

// Gathers a pencil in the air, unless it meets the body again.
void cross_air(Pencil pencil) {
    if (!CONVEX && strength(pencil) > max(MIN_SEARCHED, strength(waiting))) {
        float distance = find_surface(pencil.point, heading(pencil), false, pencil.site);
        if (distance < T_MAX) {
            abandoned += throughput(waiting);
            waiting = pencil;
            travel(waiting, distance);
            pencil.power = vec2(0.0);
        }
    }
    if (strength(pencil) > 0.0) gather(pencil);
}

void follow(Pencil pencil) {
    waiting = pencil;
    waiting.power = vec2(0.0);
    abandoned = vec3(0.0);
    // Each round splits at a surface, and crosses the glass once more if the budget allows.
    for (uint left = LOOP_BOUND(glass.segments) + 1; left > 0 && strength(pencil) > MIN_STRENGTH; left--) {
        Pencil refracted = split(pencil, spectrum.iors), outside = refracted;
        if (refracted.inside) {
            outside = pencil;
            pencil = refracted;
        }
        cross_air(outside);
        if (left > 1 && strength(pencil) > MIN_STRENGTH) cross_glass(pencil);
        if (!CONVEX && strength(waiting) > strength(pencil)) {
            Pencil weaker = pencil;
            pencil = waiting;
            waiting = weaker;
        }
    }
    vec3 unfollowed = throughput(pencil) + throughput(waiting) + abandoned;
    radiance += unfollowed * residual(frame.axes * pencil.point, frame.axes * heading(pencil));
}

vec3 view(ivec2 pixel, vec4 slabs) {
    float thickness = slabs.y - slabs.x + slabs.w - slabs.z;
    vec4 eta = vec4(1.0 / glass.ior);
    vec4 cos_in = vec4(clamp(-dot(normalize(view_point(pixel, 1.0)), normal_of(tilt_at(pixel, NEAREST))), MIN_COSINE, 1.0));
    thickness *= length(view_point(pixel, 1.0));
    switch (glass.view) {
        case VIEW_THICKNESS: return vec3(thickness / (2.0 * body.size), thickness, 0.0);
        case VIEW_BACK_NORMAL: return frame.axes * outwards(tilt_at(pixel, FARTHEST), FARTHEST);
        case VIEW_FRESNEL: return fresnel(cos_in, refracted_cosine(cos_in, eta), eta).xxx;
        case VIEW_SEGMENTS: return vec3(segments);
        case VIEW_FALLBACK: return has_guessed ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 0.0, 0.1);
    }
    return vec3(0.0);
}

vec4 shade(ivec2 pixel) {
    vec4 slabs = slabs_at(pixel);
    bool starts_inside = slabs.x == 0.0;
    vec3 surface = view_point(pixel, starts_inside ? slabs.y : slabs.x);
    if (slabs.w == 0.0 || !is_seen(pixel, frame.axes * surface)) return NO_HIT;

    if (HAS_SKY) sun_in_view = sunlight(frame.axes * surface);
    grain = random(uvec3(pixel, floatBitsToUint(frame.jitter.x + 2.0 * frame.jitter.y))) - 0.5;
    uint band_count = glass.view == VIEW_PICTURE ? body.band_count : 1;
    for (uint first = 0; first < band_count; first += BANDS_PER_PENCIL) {
        choose_spectrum(first);
        Pencil pencil = pencil_from_eye(pixel);
        pencil.inside = starts_inside;
        pencil.site.layer = !starts_inside ? NEAREST : slabs.y < slabs.w ? NEAREST_EXIT : FARTHEST;
        advance(pencil, length(surface));
        follow(pencil);
    }
    // A pure colour lies outside sRGB. Only the sum over all bands may be clipped, or white would not stay white.
    return vec4(glass.view == VIEW_PICTURE ? max(radiance, 0.0) : view(pixel, slabs), depth_of(frame.axes * surface));
}

void main() {
    ivec2 pixel = body_pixel();
    if (all(lessThan(pixel, body.end))) imageStore(canvas, pixel, shade(pixel));
}
