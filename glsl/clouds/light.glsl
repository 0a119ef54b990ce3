// The light that a point in a cloud scatters towards the camera.
#ifndef CLOUDS_LIGHT_GLSL
#define CLOUDS_LIGHT_GLSL

#include "clouds/density.glsl"
#include "lib/daylight.glsl"
#include "lib/phase.glsl"

// A step of a ray that has cloud in it.
struct CloudSample {
    float distance;
    float step_size;
    float extinction;
    // These two are means over the layers, weighted by each layer's extinction.
    float height_fraction;
    vec2 wind;
    vec3 turbulence;
};

// The share of each source's light that a sample scatters towards the camera. The sources' colours change slowly
// along a ray, so they are applied later.
struct InScattering {
    float sun;
    float sky;
    float ground;
    float sun_optical_depth;  // This is kept for a diagnostic view.
};

// Multiple scattering is approximated by octaves. Each reaches deeper than the last, carries less light and is less
// directed (Wrenninge, Kulla and Lundqvist 2013, "Oz: The Great and Volumetric").
const int OCTAVES = 8;
// Each weight includes its octave's phase function, which is the same all along a ray.
float octave_weights[OCTAVES];
// This is the same for the light that diffuses past the last octave.
float diffusion_weight;

// Call this once for a ray, before any of its samples is lit.
void set_octave_weights(vec3 direction) {
    const float CONTRIBUTION_FALLOFF = 0.5;
    const float ANISOTROPY_FALLOFF = 0.5;
    // The gain stands for the orders past the last octave, and gives a thick cloud an albedo of about 0.7.
    const float GAIN = 1.6;
    float cos_to_sun = dot(direction, frame.sky.sun);
    [[unroll]] for (int octave = 0; octave < OCTAVES; octave++) {
        float contribution = (octave > 0 ? GAIN : 1.0) * pow(max(CONTRIBUTION_FALLOFF * clouds.albedo, 1e-6), octave);
        octave_weights[octave] = contribution * droplet_phase(cos_to_sun, pow(ANISOTROPY_FALLOFF, octave));
    }
    // Diffusing light flows away from the sun and from the top, so it is brighter towards them.
    float diffuse_phase = (0.33 + 0.15 * dot(direction, frame.sky.sun + frame.sky.up)) * ISOTROPIC;
    float unabsorbed = pow(max(clouds.albedo, 0.1), 20.0);
    diffusion_weight = diffuse_phase * unabsorbed;
}

// Returns the extinction at a point near a sample. It reuses the sample's turbulence, which saves a texture read.
float extinction_near(vec3 position, vec3 turbulence, float footprint, uint ray_kind) {
    return medium_at(position, coverage_at(position), turbulence, footprint, ray_kind).extinction;
}

// A short march finds the shadows of nearby billows, and the shadow map supplies the rest of the way to the sun.
float optical_depth_to_sun(vec3 position, vec3 turbulence, float footprint) {
    const float STEP_GROWTH = 2.5;
    float march_length = 110.0 * SUN_STEPS + min(3.0 * footprint, 600.0);
    // The steps are a geometric series whose sum is that length.
    float step_size = march_length * (STEP_GROWTH - 1.0) / (pow(STEP_GROWTH, SUN_STEPS) - 1.0);
    float step_start = 0.0;
    float optical_depth = 0.0;
    for (uint index = 0; index < SUN_STEPS; index++) {
        vec3 sample_position = position + (step_start + 0.4 * step_size) * frame.sky.sun;
        optical_depth += step_size * extinction_near(sample_position, turbulence, footprint, LIGHT_RAY);
        step_start += step_size;
        step_size *= STEP_GROWTH;
    }
    return optical_depth + cloud_optical_depth_to_sun(position + march_length * frame.sky.sun);
}

// Returns the share of sunlight that is scattered towards the camera from this optical depth, by all orders together.
float scattered_sunlight(float optical_depth) {
    float scattered = 0.0;
    // Each octave sees twice the optical depth of the next, so its transmittance is the square of that one's.
    float octave_transmittance = exp(-optical_depth / exp2(OCTAVES - 1));
    [[unroll]] for (int octave = OCTAVES - 1; octave >= 0; octave--) {
        scattered += octave_weights[octave] * octave_transmittance;
        octave_transmittance *= octave_transmittance;
    }
    // Past the last octave light diffuses, and falls off only as one over the optical depth
    // (Bohren 1987, "Multiple Scattering of Light and Some of Its Observable Consequences").
    return scattered + diffusion_weight / (1.0 + 0.04 * optical_depth);
}

// `cone_angle` is the ray's width in radians.
InScattering light_sample(CloudSample cloud, vec3 direction, float cone_angle) {
    vec3 position = cloud.distance * direction;
    InScattering light;
    light.sun_optical_depth = optical_depth_to_sun(position, cloud.turbulence, cone_angle * cloud.distance);
    light.sun = scattered_sunlight(light.sun_optical_depth);
    // Thin edges have had little light scattered into them. This is the powder effect of Schneider and Vos 2015.
    light.sun *= 1.0 - 0.8 * exp(-150.0 * cloud.extinction);

    light.sky = mix(0.55, 0.9, cloud.height_fraction);
    light.ground = 0.0;
    if (HAS_AMBIENT_OCCLUSION) {
        // The cloud just above a point shades it from the sky, and leaves it facing the ground.
        const float OCCLUSION_DISTANCE = 110.0;
        vec3 above = position + OCCLUSION_DISTANCE * frame.sky.up;
        float optical_depth_above = OCCLUSION_DISTANCE * extinction_near(above, cloud.turbulence, T_MAX, WIDE_RAY);
        light.sky = mix(0.5 + 0.2 * cloud.height_fraction, 1.0, 1.0 / (1.0 + 0.2 * optical_depth_above));
        light.ground = 0.25 * (1.0 - light.sky) * (1.0 - 0.7 * cloud.height_fraction);
    }
    // Skylight flows downwards, so it is brighter to a camera that looks up.
    light.sky *= 1.0 + 0.3 * dot(direction, frame.sky.up);
    return light;
}

// Returns the radiance of a white, level, matte surface in this sunlight.
vec3 sunlit_white(vec3 sunlight) { return sunlight / PI * max(dot(frame.sky.up, frame.sky.sun), 0.0); }

// Returns the radiance that reaches a cloud from above, given the light of a clear day.
vec3 ambient_radiance(vec3 clear_sun, vec3 clear_sky) {
    // Other clouds stand in front of part of the blue, and add some sunlight of their own.
    vec3 greyed_sky = mix(clear_sky, vec3(luminance(clear_sky)), frame.sky.overcast);
    return greyed_sky + 0.15 * frame.sky.cloud_glow * sunlit_white(clear_sun);
}

// Returns the radiance that reaches a cloud from below, given the light of a clear day.
vec3 ground_radiance(vec3 clear_sun, vec3 clear_sky) {
    // The haze on the way up takes away much of the ground's colour.
    vec3 albedo = mix(frame.sky.ground, vec3(luminance(frame.sky.ground)), 0.6);
    return albedo * (1.0 - frame.sky.overcast) * (sunlit_white(clear_sun) + clear_sky);
}

#endif
