// What lies behind the objects and the floor: the environment map, or the physical sky with its sun, and the stars.
// A scene may ask for one colour or a blur in their place.
#include "lib/disc.glsl"
#include "lib/floor.glsl"
#include "lib/outdoors.glsl"
#include "lib/stars.glsl"

// The host sets this for rows in which no ray meets the ground. A CPU driver would otherwise run the ground's shading
// for every pixel.
layout(constant_id = 2) const bool LOOKS_UP = false;
// The host clears this while the sun is out of view. In a scene with no stars, nothing then shines through the air.
layout(constant_id = 5) const bool SHOWS_SUN = true;

// The values of `BACKGROUND`.
const uint BACKGROUND_ENVIRONMENT = 0;
const uint BACKGROUND_SOLID = 1;
const uint BACKGROUND_BLURRED = 2;
layout(constant_id = 4) const uint BACKGROUND = BACKGROUND_ENVIRONMENT;

struct Background {
    vec3 radiance;
    float depth;  // the value for the depth buffer
};

// What is seen of the stars and the airglow over a sky of this radiance. They are drawn as an eye that is used to the
// dark sees them, and under a bright sky it is not.
vec3 night_sky(vec3 starlight, vec3 sky_radiance) {
    const vec3 AIRGLOW = vec3(0.005, 0.009, 0.022);
    const float AIRGLOW_ALTITUDE = 9e4;
    // A sky of this luminance hides half of the starlight.
    const float TWILIGHT_LUMINANCE = 0.006;
    vec3 airglow = HAS_STARS ? frame.stars * AIRGLOW * float(frame.sky.altitude < AIRGLOW_ALTITUDE) : vec3(0.0);
    return (starlight + airglow) / (1.0 + square(luminance(sky_radiance) / TWILIGHT_LUMINANCE));
}

// The transmittance of all the air along a ray. For a camera in space, that starts where the ray enters the air.
vec3 transmittance_to_space(vec3 ray) {
    vec3 entry = span_in_air(frame.sky.altitude, dot(ray, frame.sky.up)).x * ray;
    return sun_transmittance(transmittance, altitude_at(entry), dot(up_at(entry), ray));
}

// The physical sky and the planet's ground, with no clouds. A later pass lays those over it.
Background sky_background(vec3 ray, vec3 starlight) {
    float ground_distance = T_MAX;
    vec3 radiance;
    if (LOOKS_UP) {
        radiance = sample_sky_view(ray).rgb;
    } else {
        ground_distance = primary_distance_to_ground(ray);
        float sun_share = sun_visibility(min(ground_distance, 1e9) * ray, frame.sky.up);
        radiance = outdoors(ray, frame.sample_angle, sun_share, ground_distance);
    }

    vec3 sun = vec3(SHOWS_SUN ? frame.sky.sun_irradiance * sun_disc(ray, frame.sample_angle) : 0.0);
    vec3 from_space = vec3(ground_distance == T_MAX) * (night_sky(starlight, radiance) + sun);
    if (SHOWS_SUN || HAS_STARS) from_space *= transmittance_to_space(ray);

    // No pass lays clouds over a reflection in the floor, so it takes the environment map, which has them in it.
    if (FLOOR == MIRROR && frame.lowest_seen > -T_MAX) {
        return Background(environment(ray, 0.0) + from_space * cloud_transmittance(vec3(0.0)), 0.0);
    }
    float depth = ground_distance < T_MAX ? depth_of(ground_distance * ray) : 0.0;
    return Background(radiance + from_space, depth);
}

// The environment map in a direction, blurred if the scene asks for that. A coarse mip level alone would show its
// texels as squares, so this averages a cone of samples from a level that is just coarse enough to leave no gaps.
vec3 filtered_environment(vec3 ray) {
    const uint BLUR_TAPS = 48;
    const float TEXEL_OVER_RADIUS = 0.5;
    float level = environment_level_for(max(frame.sample_angle, TEXEL_OVER_RADIUS * frame.background_blur));
    if (BACKGROUND != BACKGROUND_BLURRED) return environment(ray, level);

    // These axes turn smoothly over the whole picture, so the pattern of taps leaves no seam.
    vec3 right = normalize(cross(ray, frame.axes[1]));
    mat2x3 across = frame.background_blur * mat2x3(right, cross(right, ray));

    // Alpha sums the weights, which fall to zero at the rim.
    vec4 sum = vec4(0.0);
    vec2 direction = vec2(1.0, 0.0);
    for (uint tap = 0; tap < BLUR_TAPS; tap++) {
        float radius = spiral_radius(tap, BLUR_TAPS);
        sum += (1.0 - square(radius)) * vec4(environment(ray + across * (radius * direction), level), 1.0);
        direction = next_spiral_direction(direction);
    }
    return sum.rgb / sum.a;
}

Background background(vec3 ray) {
    vec3 starlight = HAS_STARS ? frame.stars * stars(ray, frame.sample_angle) : vec3(0.0);
    if (HAS_SKY && BACKGROUND == BACKGROUND_ENVIRONMENT) return sky_background(ray, starlight);
    vec3 radiance = BACKGROUND == BACKGROUND_SOLID ? frame.background_color : filtered_environment(ray);
    return Background(starlight + radiance, 0.0);
}
