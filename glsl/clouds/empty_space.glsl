// Empty-space skipping, at three scales. A ray is clipped to the spherical shell that holds all the layers. Within the
// shell it jumps over the gaps between bands of layers. Within a band it leaps through clear air.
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

// These bound how far each metre of a ray takes it along the ground, upwards and downwards.
struct RaySlopes {
    float level;
    float rise;
    float fall;
};

// `first_mu` and `last_mu` are the cosines of the ray's angle from straight up, at the two ends of a stretch. The
// planet curves away under a ray, so that cosine only grows, and even a level ray climbs.
RaySlopes slopes_between(float first_mu, float last_mu) {
    const float MIN_SLOPE = 1e-6;
    float flattest_mu = clamp(0.0, first_mu, last_mu);
    float level = sqrt(max(1.0 - square(flattest_mu), square(0.05)));
    return RaySlopes(level, max(last_mu, 0.0), max(-first_mu, MIN_SLOPE));
}

// Returns the slope that each layer's weather stays under in 99 places of 100, per tile of the map. In the others a
// leap may go a little way into the coverage, where that is still too thin to outlast the erosion.
vec4 max_weather_gradients() {
    const vec4 BY_CHANNEL = vec4(130.0, 85.0, 40.0, 40.0);
    vec4 by_layer;
    [[unroll]] for (uint layer = 0; layer < 4; layer++) by_layer[layer] = BY_CHANNEL[channel_of(layer)];
    return by_layer;
}

// Returns how far a ray can safely go within its band before any layer could have cloud, as in sphere tracing. It is
// zero if one may have some here.
float distance_through_clear_air(Coverage coverage, RaySlopes slopes) {
    CloudLayers layers = clouds.layers;

    // A layer needs more weather the farther a point is from the height at which its clouds are widest. A ray that
    // rises to that height may get there at once, and one that falls towards it gets there gradually.
    bvec4 is_under_widest = lessThan(coverage.height_fraction, layers.widest_fraction);
    vec4 scale_ahead = mix(coverage.height_scale, vec4(1.0), vec4(is_under_widest) * float(slopes.rise > 0.0));
    vec4 needed_weather = layers.min_weather + layers.narrowing * (1.0 - scale_ahead);
    vec4 shortfall = needed_weather - max(coverage.weather, layers.weather_floor);

    vec4 change_per_level_metre = max_weather_gradients() * clouds.weather_frequency;
    vec4 change_per_metre = slopes.level * change_per_level_metre + slopes.fall * layers.narrowing_per_metre;
    if (HAS_ANVILS) {
        // An anvil's weather also changes with altitude, as its spread moves the taps and lifts what they find.
        vec4 spread_per_metre = MAX_ANVIL_SPREAD_SLOPE * anvil_mask() * layers.inverse_height;
        vec4 change_per_spread = length(clouds.anvil_reach) * change_per_level_metre + ANVIL_LIFT;
        change_per_metre += max(slopes.rise, slopes.fall) * spread_per_metre * change_per_spread;
    }

    // Whatever its weather, a layer has no cloud before the ray has reached its altitudes.
    vec4 from_below = (layers.lowest - coverage.altitude) * (1.0 / max(slopes.rise, 1e-6));
    vec4 from_above = (coverage.altitude - layers.highest) * (1.0 / slopes.fall);
    vec4 clear = max(shortfall * (1.0 / change_per_metre), max(from_below, from_above));
    return max(min_of_layers(mix(vec4(T_MAX), clear, bvec4(layer_mask()))), 0.0);
}

#endif
