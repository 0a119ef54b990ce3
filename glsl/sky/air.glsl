// The Earth's air, with the coefficients of Hillaire 2020, "A Scalable and Production Ready Sky and Atmosphere
// Rendering Technique", table 1. Light is per unit of the sun's irradiance.
#include "lib/air_tables.glsl"
#include "lib/phase.glsl"

layout(push_constant, scalar) uniform AirPush {
    vec3 ground;
    float haze;  // multiplies the aerosols
} planet;

// Per metre.
struct Air {
    vec3 rayleigh;
    float mie;
    vec3 extinction;
};

Air air_at(float altitude) {
    vec3 rayleigh = vec3(5.802e-6, 13.558e-6, 33.1e-6) * exp(-altitude / 8000.0);
    float aerosols = planet.haze * exp(-altitude / 1200.0);
    vec3 ozone = vec3(0.650e-6, 1.881e-6, 0.085e-6) * max(1.0 - abs(altitude - 25e3) / 15e3, 0.0);
    return Air(rayleigh, 3.996e-6 * aerosols, rayleigh + 4.44e-6 * aerosols + ozone);
}

struct Ray {
    float altitude, mu;
    float sun_mu, to_sun;  // the sun's cosines with the vertical and with the ray
    vec3 light, transmittance;
    vec3 rescattered;  // what it would have gathered of an even glow of 1
};

Ray ray_from(float altitude, float mu, float sun_mu, float to_sun) {
    return Ray(altitude, mu, sun_mu, to_sun, vec3(0.0), vec3(1.0), vec3(0.0));
}

// One of `count` directions spread evenly over the sphere, from the top down, with the sun over +x.
Ray spread_ray(vec2 altitude_and_sun, uint index, uint count) {
    const float GOLDEN_ANGLE = 2.39996;
    float mu = 1.0 - (2.0 * index + 1.0) / count, sun_mu = altitude_and_sun.y;
    float sines = sqrt(max((1.0 - mu * mu) * (1.0 - sun_mu * sun_mu), 0.0));
    float to_sun = mu * sun_mu + sines * cos(GOLDEN_ANGLE * index);
    return ray_from(altitude_and_sun.x, mu, sun_mu, to_sun);
}

// The altitude and the sun's mu at a distance along a ray.
vec2 place_along(Ray ray, float distance) {
    float altitude = max(altitude_along(ray.altitude, ray.mu, distance), 0.0);
    return vec2(altitude, ((PLANET_RADIUS + ray.altitude) * ray.sun_mu + distance * ray.to_sun) / (PLANET_RADIUS + altitude));
}

// Step `index` of `count`. Steps are shortest at the start, where most rays have their densest air.
vec2 step_of(vec2 span, uint index, uint count) {
    vec2 shares = vec2(index, index + 1) / count;
    return span.x + (span.y - span.x) * shares * shares;
}

// Adds a step to a ray, given the sunlight and the glow of higher orders at its middle.
void scatter(inout Ray ray, float length, float altitude, vec3 sunlight, vec3 glow, vec2 phases) {
    Air air = air_at(altitude);
    vec3 passed = exp(-air.extinction * length), weight = ray.transmittance * (1.0 - passed) / max(air.extinction, 1e-20);
    ray.light += weight * (sunlight * (air.rayleigh * phases.x + air.mie * phases.y) + glow * (air.rayleigh + air.mie));
    ray.rescattered += weight * (air.rayleigh + air.mie);
    ray.transmittance *= passed;
}

void scatter_all_orders(inout Ray ray, vec2 step, sampler2D transmittance, sampler2D multiple) {
    // Less than Hillaire's 0.8, which leaves a hazy horizon too dark away from the sun.
    const float MIE_ASYMMETRY = 0.68;
    vec2 at = place_along(ray, 0.5 * (step.x + step.y));
    vec2 phases = vec2(rayleigh_phase(ray.to_sun), henyey_greenstein(ray.to_sun, MIE_ASYMMETRY));
    scatter(ray, step.y - step.x, at.x, sun_transmittance(transmittance, at.x, at.y), by_sun(multiple, at.x, at.y), phases);
}
