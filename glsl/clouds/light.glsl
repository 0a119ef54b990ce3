// The light that a point in a cloud sends towards the camera.
#include "clouds/density.glsl"
#include "lib/daylight.glsl"
#include "lib/phase.glsl"

layout(constant_id = 3) const uint SUN_STEPS = 1;

// A step of a ray that has cloud in it.
struct Sample {
    float distance, step;
    float extinction;
    float height;  // within its layers, from 0 to 1
    vec2 wind;
    vec3 displacement;
};

// How much of each source it passes on. Their colours change slowly, and are applied later.
struct Shares {
    float sun, sky, ground;
    float sun_depth;
};

// Scattering of higher orders, as octaves that each reach deeper, carry less and are less directed
// (Wrenninge, Kulla and Lundqvist 2013, "Oz: The Great and Volumetric").
const int OCTAVES = 8;
float octave_weights[OCTAVES];

void aim_at_sun(vec3 direction) {
    // The gain stands for the orders past the last, and gives a thick cloud an albedo of about 0.7.
    const float CARRIED = 0.5, SHARPNESS = 0.5, GAIN = 1.6;
    [[unroll]] for (int octave = 0; octave < OCTAVES; octave++) {
        float carried = (octave > 0 ? GAIN : 1.0) * pow(max(CARRIED * clouds.albedo, 1e-6), octave);
        octave_weights[octave] = carried * droplet_phase(dot(direction, frame.sky.sun), pow(SHARPNESS, octave));
    }
}

float extinction_near(vec3 position, vec3 displacement, float footprint) {
    return cloud_at(position, cover_at(position, weather_at(position)), displacement, footprint, false).extinction;
}

// A short march in steps that grow, and then the shadow map.
float optical_depth_to_sun(vec3 position, vec3 displacement, float footprint) {
    const float GROWTH = 2.5;
    float reach = 110.0 * SUN_STEPS + min(3.0 * footprint, 600.0), from = 0.0, depth = 0.0;
    float step = reach * (GROWTH - 1.0) / (pow(GROWTH, SUN_STEPS) - 1.0);
    for (uint index = 0; index < SUN_STEPS; index++) {
        vec3 at = position + (from + 0.4 * step) * frame.sky.sun;
        depth += step * extinction_near(at, displacement, footprint);
        from += step;
        step *= GROWTH;
    }
    return depth + depth_to_sun(position + reach * frame.sky.sun);
}

Shares shares_at(Sample found, vec3 direction, float spread) {
    vec3 position = found.distance * direction, displacement = found.displacement;
    float depth = optical_depth_to_sun(position, displacement, spread * found.distance), sun = 0.0;
    // Each octave sees half the depth of the one before, so its transmittance is that one's square root.
    float passed = exp(-depth / exp2(OCTAVES - 1));
    [[unroll]] for (int octave = OCTAVES - 1; octave >= 0; octave--) {
        sun += octave_weights[octave] * passed;
        passed *= passed;
    }
    // Past the last octave light diffuses, and falls off only as one over the depth
    // (Bohren 1987, "Multiple Scattering of Light and Some of Its Observable Consequences").
    // It flows away from the sun and from the top, so it is brighter towards them.
    sun += (0.33 + 0.15 * dot(direction, frame.sky.sun + frame.sky.up)) * ISOTROPIC * pow(max(clouds.albedo, 0.1), 20.0) / (1.0 + 0.04 * depth);
    // Thin edges have had little light scattered into them: the powder effect of Schneider and Vos 2015.
    sun *= 1.0 - 0.8 * exp(-150.0 * found.extinction);

    float height = found.height;
    float sky = mix(0.55, 0.9, height), ground = 0.0;
    if (BOUNCE) {
        // The cloud just above shades a point from the sky, and leaves it facing the ground.
        const float ABOVE = 110.0;
        float over = ABOVE * extinction_near(position + ABOVE * frame.sky.up, displacement, T_MAX);
        sky = mix(0.5 + 0.2 * height, 1.0, 1.0 / (1.0 + 0.2 * over));
        ground = 0.25 * (1.0 - sky) * (1.0 - 0.7 * height);
    }
    return Shares(sun, sky * (1.0 + 0.3 * dot(direction, frame.sky.up)), ground, depth);
}

// What a white, level surface reflects of this sunlight.
vec3 on_level(vec3 sun) { return sun / PI * max(dot(frame.sky.up, frame.sky.sun), 0.0); }

vec3 ground_radiance(vec3 sun, vec3 sky) {
    // Haze on the way up takes away much of its colour.
    vec3 albedo = mix(frame.sky.ground, vec3(luminance(frame.sky.ground)), 0.6);
    return albedo * (1.0 - frame.sky.overcast) * (on_level(sun) + sky);
}
