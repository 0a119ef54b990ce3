// Empty-space skipping, at three scales. A ray is clipped to the spherical shell that holds all the layers. Within the
// shell it jumps over the gaps between bands of layers. Within a band it leaps through clear weather.
#ifndef CLOUDS_EMPTY_SPACE_GLSL
#define CLOUDS_EMPTY_SPACE_GLSL

#include "clouds/density.glsl"

// The part of a ray that must be marched. It is empty if `near` is not less than `far`.
struct Interval {
    float near;
    float far;
    float miss_distance;  // This stands for the distance of a ray that meets no cloud.
    bool meets_ground;
    bool is_occluded;  // This says whether a surface cuts the interval short.
};

// Clips a ray from the camera to the shell, and to `limit`, which is the distance to a surface.
Interval clip_to_shell(vec3 direction, float limit) {
    float altitude = frame.sky.altitude;
    float mu = dot(direction, frame.sky.up);
    float ground_distance = distance_to_ground(altitude, mu);
    // Each of these holds the distances at which the ray enters and leaves a sphere.
    vec2 outer = intersect_shell(altitude, mu, clouds.shell.y);
    vec2 inner = intersect_shell(altitude, mu, clouds.shell.x);

    Interval interval;
    interval.meets_ground = ground_distance < T_MAX;
    interval.near = altitude < clouds.shell.x ? inner.y : max(outer.x, 0.0);
    float shell_exit = min(outer.y, interval.meets_ground ? inner.x : T_MAX);
    float far = min(shell_exit, interval.near + clouds.max_distance);
    interval.far = min(far, limit);
    interval.miss_distance = min(limit, interval.meets_ground ? ground_distance : max(far, clouds.max_distance));
    interval.is_occluded = limit < 0.98 * far;
    return interval;
}

// Returns how much farther a ray goes from `distance` until it leaves the band or the gap that it is in. The result is
// positive in a band, and negative in a gap.
float signed_distance_to_boundary(float mu, float distance) {
    // The nudge carries a ray that has stopped on a boundary across it.
    float nudge = 0.5 + 2e-6 * distance;
    float altitude = altitude_along(frame.sky.altitude, mu, distance + nudge);

    // From the ground up, the boundaries are the base and the top of each band in turn.
    vec4 band_bases = vec4(clouds.shell.x, clouds.gap_high);
    vec4 band_tops = vec4(clouds.gap_low, clouds.shell.y);
    float boundary_below = 0.0;
    float boundary_above = AIR_HEIGHT;
    float count_below = 0.0;
    [[unroll]] for (int index = 0; index < 8; index++) {
        float boundary = index % 2 == 0 ? band_bases[index / 2] : band_tops[index / 2];
        boundary_below = boundary <= altitude ? boundary : boundary_below;
        boundary_above = boundary > altitude ? min(boundary_above, boundary) : boundary_above;
        count_below += float(boundary <= altitude);
    }
    bool is_in_band = fract(0.5 * count_below) > 0.0;

    float exit_below = intersect_shell(frame.sky.altitude, mu, boundary_below).x;
    float exit_above = intersect_shell(frame.sky.altitude, mu, boundary_above).y;
    float next_exit = min(exit_below > distance + nudge ? exit_below : T_MAX, exit_above);
    float remaining = max(next_exit - distance, nudge);
    return is_in_band ? remaining : -remaining;
}

// Returns how far a ray can safely go before the weather could give cloud, as in sphere tracing. `horizontal` and
// `vertical` bound how far each metre of the ray takes it in those directions.
float distance_through_clear_weather(Coverage coverage, float horizontal, float vertical) {
    // The weather's gradient is at most about this, per tile of the map.
    const float MAX_WEATHER_GRADIENT = 190.0;
    float change_per_level_metre = MAX_WEATHER_GRADIENT * clouds.weather_frequency;
    float change_per_metre = horizontal * change_per_level_metre;
    if (HAS_ANVILS) {
        // An anvil's weather also changes with altitude, as its spread moves the taps and lifts what they find.
        float spread_per_metre = MAX_ANVIL_SPREAD_SLOPE * dot(anvil_mask(), clouds.layers.inverse_height);
        float change_per_spread = length(clouds.anvil_reach) * change_per_level_metre + ANVIL_LIFT;
        change_per_metre += vertical * spread_per_metre * change_per_spread;
    }
    // Only the layers of this band count, since a leap stops at the band's boundary.
    vec4 altitude = vec4(coverage.altitude);
    vec4 is_in_band = layer_mask() * step(clouds.layers.band_low, altitude) * step(altitude, clouds.layers.band_high);
    vec4 surplus = mix(vec4(LOWEST_WEATHER), coverage.weather - clouds.layers.min_weather, is_in_band);
    return -max_of_layers(surplus) / change_per_metre;
}

#endif
