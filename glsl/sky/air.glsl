// The Earth's air, and the integration of light along a ray through it. The coefficients are those of Hillaire 2020,
// "A Scalable and Production Ready Sky and Atmosphere Rendering Technique", table 1.
//
// Light is measured per unit of the sun's irradiance. As in the paper, "mu" is the cosine of an angle from the zenith.
#include "lib/air_tables.glsl"
#include "lib/phase.glsl"

layout(push_constant, scalar) uniform AirPush {
    vec3 ground_albedo;
    float haze;  // This multiplies the density of the aerosols.
} planet;

// The coefficients of the air at one altitude, per metre.
struct Medium {
    vec3 rayleigh_scattering;
    float mie_scattering;
    vec3 extinction;
};

Medium medium_at(float altitude) {
    vec3 rayleigh_scattering = vec3(5.802e-6, 13.558e-6, 33.1e-6) * exp(-altitude / 8000.0);
    float aerosol_density = planet.haze * exp(-altitude / 1200.0);
    vec3 ozone_absorption = vec3(0.650e-6, 1.881e-6, 0.085e-6) * max(1.0 - abs(altitude - 25e3) / 15e3, 0.0);
    vec3 extinction = rayleigh_scattering + 4.44e-6 * aerosol_density + ozone_absorption;
    return Medium(rayleigh_scattering, 3.996e-6 * aerosol_density, extinction);
}

// The planet is a sphere, so these two numbers say all that matters about a point.
struct AirPoint {
    float altitude;
    float sun_mu;
};

// The point that this invocation's texel stands for, in a LUT that is indexed by the sun and the altitude.
AirPoint point_of_texel() {
    vec2 altitude_and_sun_mu = by_sun_lut_parameters(gl_GlobalInvocationID.xy);
    return AirPoint(altitude_and_sun_mu.x, altitude_and_sun_mu.y);
}

// A ray, with what it has gathered so far.
struct Ray {
    AirPoint origin;
    float mu;
    float cos_to_sun;
    vec3 radiance;
    vec3 transmittance;
    vec3 transfer;  // This is the radiance that it would have gathered if light of 1 came from every side.
};

Ray new_ray(AirPoint origin, float mu, float cos_to_sun) {
    return Ray(origin, mu, cos_to_sun, vec3(0.0), vec3(1.0), vec3(0.0));
}

// Returns one of `count` rays that a Fibonacci spiral spreads evenly over the sphere, from the zenith down.
Ray fibonacci_ray(AirPoint origin, uint index, uint count) {
    const float GOLDEN_ANGLE = 2.39996;
    float mu = 1.0 - (2.0 * index + 1.0) / count;
    float product_of_sines = sqrt(max((1.0 - mu * mu) * (1.0 - origin.sun_mu * origin.sun_mu), 0.0));
    float cos_to_sun = mu * origin.sun_mu + product_of_sines * cos(GOLDEN_ANGLE * index);
    return new_ray(origin, mu, cos_to_sun);
}

AirPoint point_along(Ray ray, float distance) {
    float altitude = max(altitude_along(ray.origin.altitude, ray.mu, distance), 0.0);
    float height_towards_sun = (PLANET_RADIUS + ray.origin.altitude) * ray.origin.sun_mu + distance * ray.cos_to_sun;
    return AirPoint(altitude, height_towards_sun / (PLANET_RADIUS + altitude));
}

// One step along a ray, in metres.
struct Segment {
    float middle;
    float size;
};

// Returns one of the `count` steps that tile `span`. They are shortest at the start, where most rays have their
// densest air.
Segment segment_of(vec2 span, uint index, uint count) {
    vec2 fractions = vec2(index, index + 1) / count;
    vec2 ends = span.x + (span.y - span.x) * fractions * fractions;
    return Segment(0.5 * (ends.x + ends.y), ends.y - ends.x);
}

// The light that arrives at the middle of a step.
struct Illumination {
    vec3 sunlight;
    float rayleigh_phase;
    float mie_phase;
    vec3 multiple_scattering;  // This is taken to be the same from every side, so it needs no phase function.
};

// Adds a step to a ray. The medium and the light are constant over the step, so its integral is exact.
void integrate_step(inout Ray ray, float step_size, Medium medium, Illumination light) {
    vec3 step_transmittance = exp(-medium.extinction * step_size);
    vec3 weight = ray.transmittance * (1.0 - step_transmittance) / max(medium.extinction, 1e-20);
    vec3 scattering = medium.rayleigh_scattering + medium.mie_scattering;
    vec3 phased = medium.rayleigh_scattering * light.rayleigh_phase + medium.mie_scattering * light.mie_phase;
    ray.radiance += weight * (light.sunlight * phased + light.multiple_scattering * scattering);
    ray.transfer += weight * scattering;
    ray.transmittance *= step_transmittance;
}

// Adds a step to a ray, with both single and multiple scattering.
void integrate_all_orders(inout Ray ray, Segment segment, sampler2D transmittance_lut, sampler2D multiple_lut) {
    // This is less than Hillaire's 0.8, which leaves a hazy horizon too dark away from the sun.
    const float MIE_ASYMMETRY = 0.68;
    AirPoint point = point_along(ray, segment.middle);
    Illumination light;
    light.sunlight = sun_transmittance(transmittance_lut, point.altitude, point.sun_mu);
    light.rayleigh_phase = rayleigh_phase(ray.cos_to_sun);
    light.mie_phase = henyey_greenstein(ray.cos_to_sun, MIE_ASYMMETRY);
    light.multiple_scattering = sample_by_sun_lut(multiple_lut, point.altitude, point.sun_mu);
    integrate_step(ray, segment.size, medium_at(point.altitude), light);
}
