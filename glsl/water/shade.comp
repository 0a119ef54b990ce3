// Water round the level of its mesh. The same five waves give its height, its normal, what it reflects and refracts, the
// light on its bed and the foam on its crests.
#version 460
#include "transmissive/depth_layers.glsl"
#include "transmissive/screen_trace.glsl"
#include "lib/fresnel.glsl"
#include "water/waves.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 2, rgba32f) uniform writeonly image2D canvas;
layout(set = 3, binding = 0) uniform sampler2D distances;
layout(set = 3, binding = 1) uniform usampler2D normals;

layout(push_constant, scalar) uniform WaterPush {
    Wave waves[5];
    vec2 eye;  // over the ripples, which repeat far off
    float time;
    float level;
    vec3 absorption;
    float scattering;
    float ior;
    float ripples;
    float foam;
    uint view;
} water;

const uint VIEW_HEIGHT = 1, VIEW_NORMAL = 2, VIEW_REFLECTION = 3, VIEW_REFRACTION = 4, VIEW_ABSORPTION = 5, VIEW_FOAM = 6;

// Steps down from the highest crest that can be, and then closes in by false position. Each step also takes one turn of the
// search for the drop that is over the ray's point, and leaves that drop's rest in `rest`.
float find_surface(vec3 ray, float footprint, out vec2 rest) {
    const int STEPS = 11;
    float reach = 1e-4, sink = max(-ray.y, 1e-5);
    [[unroll]] for (int i = 0; i < 5; i++) reach += water.waves[i].amplitude * resolved(2.0 * footprint * length(water.waves[i].number) / TAU);
    float near = max((-water.level - reach) / sink, 0.0), far = (-water.level + reach) / sink, stride = (far - near) / 7.0;
    float clearance = reach, overshoot = 0.0, along = near;
    vec2 drift = vec2(0.0);
    for (int i = 0; i < STEPS; i++) {
        along = overshoot < 0.0 ? mix(near, far, clearance / (clearance - overshoot)) : min(near + stride, far);
        vec3 shift = swell_at(water.waves, along * ray.xz - drift, footprint).shift;
        drift = shift.xz;
        float gap = along * ray.y - water.level - shift.y;
        near = gap >= 0.0 ? along : near;
        clearance = gap >= 0.0 ? gap : clearance;
        far = gap < 0.0 ? along : far;
        overshoot = gap < 0.0 ? gap : overshoot;
    }
    rest = along * ray.xz - drift;
    return along;
}

// What stands out of the water, where the camera sees it too; and else the sky.
vec3 reflection(vec3 position, vec3 direction, float roughness) {
    const int STEPS = 9;
    float clear = 0.0, hit = T_MAX, next = 0.02 * length(position);
    for (int i = 0; i < STEPS; i++) {
        vec3 point = position + next * direction, surface = surface_over(point);
        float behind = dot(point - surface, frame.axes[2]);
        bool is_hit = behind > 0.0 && behind < 0.8 * next && surface.y > water.level;
        hit = is_hit ? next : hit;
        clear = is_hit ? clear : next;
        next = hit < T_MAX ? 0.5 * (clear + hit) : 1.9 * next;
    }
    vec3 found = position + min(hit, 1e9) * direction;
    vec3 seen = mix(environment(direction, lobe_level(0.6 * roughness)), drawn_at(found), hit < T_MAX ? on_screen(found) : 0.0);
    return under_spells(spells_along(position, direction, hit), seen);
}

// Ripples focus the sun into a net of bright lines, which is sharpest about a metre down.
float caustics(vec2 place, float under, float footprint) {
    vec3 p = vec3(place + water.eye, 0.5 * water.time);
    float net = 1.0 - min(abs(simplex(1.1 * p, 5).x), abs(simplex(1.7 * p.yxz, 6).x));
    return 1.0 + water.ripples * resolved(5.0 * footprint) * saturate(2.0 * under) * exp(-0.35 * under) * (1.1 * pow(saturate(net), 14.0) - 0.25);
}

vec4 shade(ivec2 pixel) {
    vec3 ray = camera_ray(pixel);
    if (texelFetch(distances, pixel, 0)[NEAREST] == 0.0 || ray.y >= 0.0 || water.level >= 0.0) return NO_HIT;
    float footprint = frame.sample_angle * water.level / ray.y * inversesqrt(-ray.y);
    float longest = TAU / length(water.waves[0].number);
    wander = 0.16 * longest * simplex((water.eye + water.level / ray.y * ray.xz) / (22.0 * longest), 11).yz;
    vec2 rest;
    vec3 position = find_surface(ray, footprint, rest) * ray;
    if (!is_seen(pixel, position)) return NO_HIT;

    // The wind's ripples come in gusts. Those too fine to see are left to the roughness.
    Swell swell = swell_at(water.waves, rest, footprint);
    vec2 place = rest + water.eye, wind = water.time * normalize(water.waves[0].number);
    float gust = water.ripples * (1.0 + 0.6 * noise_at(place, 0.035, footprint, 0).x), variance = swell.variance + 3e-4;
    vec2 slope = vec2(0.0);
    for (int octave = 0; octave < 4; octave++) {
        float frequency = 0.22 * pow(2.6, float(octave)), strength = 0.03 * gust;
        vec2 carried = place - 0.5 * inversesqrt(frequency) * (octave % 2 == 0 ? wind : vec2(wind.y, -wind.x));
        slope += strength / frequency * noise_at(carried, frequency, footprint, 1 + octave).yz;
        variance += 3.0 * square(strength) * (1.0 - square(resolved(frequency * footprint)));
    }
    vec3 normal = bumped(swell.normal, vec3(slope.x, 0.0, slope.y));
    // A facet that faces away is hidden, so what is seen leans towards the eye.
    normal = normalize(normal - ray * max(dot(normal, ray) + 0.02 + 0.7 * sqrt(variance), 0.0));
    float roughness = sqrt(sqrt(2.0 * variance)), eta = 1.0 / water.ior, along = dot(ray, normal);
    vec4 cos_in = vec4(max(-along, MIN_COSINE)), cos_out = refracted_cosine(cos_in, vec4(eta));
    float reflectance = fresnel(cos_in, cos_out, vec4(eta)).x;

    vec3 sun = frame.sun.axes[2], sunlight_here = HAS_SUN ? sun_at(position) * sun_visibility(position, vec3(0.0, 1.0, 0.0)) : vec3(0.0);
    vec3 mirrored = reflect(ray, normal), reflected = reflectance * reflection(position, vec3(mirrored.x, abs(mirrored.y), mirrored.z), roughness);
    vec3 f0 = vec3(square((water.ior - 1.0) / (water.ior + 1.0)));
    reflected += sunlight_here * ggx(f0, roughness, normal, -ray, sun);
    for (uint i = 0; i < light_count(); i++) {
        vec3 to_light, received = light_at(lights[i], position, to_light);
        reflected += received * ggx(f0, roughness, normal, -ray, to_light);
    }

    // The bed is known only where the camera sees it. So the bend of a flat sea is left out, and the waves' is kept.
    const float DEEPEST = 200.0;
    vec3 bent = bend(ray, normal, eta, along, cos_out.x), straight = surface_over(position);
    float shallow = clamp(position.y - straight.y, 0.0, DEEPEST);
    vec3 aside = (bent - refract(ray, vec3(0.0, 1.0, 0.0), eta)) * min(shallow / max(-bent.y, 1e-6), 3.0);
    vec3 bed = surface_over(straight + aside);
    bool is_under = bed.y < position.y && on_screen(straight + aside) > 0.0 && shallow < DEEPEST;
    bed = is_under ? bed : straight;
    float under = clamp(position.y - bed.y, 0.0, DEEPEST);
    vec3 seen = is_under ? drawn_at(straight + aside) : texelFetch(color, pixel, 0).rgb;
    seen *= mix(1.0, caustics(mix(position.xz, bed.xz, float(under < DEEPEST)), under, footprint), saturate(luminance(sunlight_here)));

    // Light goes down to the bed and comes up again, and on the way some is scattered back (Beer's law, for both).
    const float BACKSCATTER = 0.05;
    vec3 extinction = water.absorption + water.scattering, kept = exp(-extinction * under * (1.0 / max(-bent.y, 0.1) + 1.2));
    vec3 daylight = ambient(vec3(0.0, 1.0, 0.0)) + sunlight_here * saturate(dot(sun, swell.normal)) / PI;
    vec3 deep = BACKSCATTER * water.scattering / max(water.absorption + BACKSCATTER * water.scattering + 0.03, 1e-6) * daylight;
    vec4 sunken = spells_along(position, ray, DEEPEST / -ray.y);
    vec3 clarity = exp(-extinction * min(distance_to_spells(position, ray), DEEPEST));
    vec3 below = mix(deep, seen, kept), refracted = (1.0 - reflectance) * mix(below, under_spells(sunken, below), clarity);

    // Foam is where the surface is squeezed, and where it runs up the shore.
    float lace = 1.0 - 2.2 * abs(noise_at(place, 1.1, footprint, 7).x + 0.5 * noise_at(place, 3.7, footprint, 8).x) * resolved(1.1 * footprint) - 0.7 * (1.0 - resolved(1.1 * footprint));
    float bubbles = noise_at(place, 14.0, footprint, 9).x, surf = exp(-5.0 * shallow) + 0.55 * exp(-1.3 * shallow) * saturate(0.5 - 4.0 * (swell.squeeze - 1.0));
    float froth = water.foam * (surf + 1.1 * saturate((0.76 - swell.squeeze) / 0.25));
    float foam = smoothstep(0.0, 0.5, 1.25 * froth - 0.95 + 0.6 * lace + 0.15 * bubbles) * saturate(4.0 * froth) * saturate(50.0 * shallow);
    vec3 radiance = mix(mix(texelFetch(color, pixel, 0).rgb, reflected + refracted, saturate(25.0 * shallow)), 0.85 * daylight, 0.9 * foam);

    uint view = water.view;
    vec3 shown = view == VIEW_HEIGHT ? vec3(swell.shift.y, position.y - water.level, -swell.shift.y) : view == VIEW_NORMAL ? swell.normal
        : view == VIEW_REFLECTION ? reflected : view == VIEW_REFRACTION ? refracted : view == VIEW_ABSORPTION ? kept
        : view == VIEW_FOAM ? vec3(foam) : vec3(0.0);
    return vec4(view == VIEW_PICTURE ? radiance : shown, depth_of(position));
}

void main() {
    ivec2 pixel = body_pixel();
    if (all(lessThan(pixel, body.end))) imageStore(canvas, pixel, shade(pixel));
}
