// One ray through the layers.
#include "clouds/light.glsl"

struct Interval {
    float near, far;
    float end;  // of a ray that meets no cloud
    bool meets_ground, is_occluded;
};

// The part of a ray that lies within the shell of all the layers, and before `limit`.
Interval interval_of(vec3 direction, float limit) {
    float altitude = frame.sky.altitude, mu = dot(direction, frame.sky.up), ground = distance_to_ground(altitude, mu);
    vec2 outer = under_shell(altitude, mu, clouds.altitudes.y), inner = under_shell(altitude, mu, clouds.altitudes.x);
    float near = altitude < clouds.altitudes.x ? inner.y : max(outer.x, 0.0);
    float far = min(outer.y, ground < T_MAX ? inner.x : T_MAX);
    far = min(far, near + clouds.farthest);
    float end = min(limit, ground < T_MAX ? ground : max(far, clouds.farthest));
    return Interval(near, min(far, limit), end, ground < T_MAX, limit < 0.98 * far);
}

// How far a ray goes until it leaves the run of altitudes, empty or occupied, that it is in. Negative in an empty one.
float run_length(float mu, float distance) {
    // The nudge carries a ray that has stopped on a boundary across it.
    float nudge = 0.5 + 2e-6 * distance, altitude = altitude_along(frame.sky.altitude, mu, distance + nudge);
    float below = 0.0, above = AIR_HEIGHT, crossed = 0.0;
    vec4 lows = vec4(clouds.gap_low, clouds.altitudes.y), highs = vec4(clouds.altitudes.x, clouds.gap_high);
    [[unroll]] for (int i = 0; i < 8; i++) {
        float edge = i % 2 == 0 ? highs[i / 2] : lows[i / 2];
        below = edge <= altitude ? edge : below;
        above = edge > altitude ? min(above, edge) : above;
        crossed += float(edge <= altitude);
    }
    float down = under_shell(frame.sky.altitude, mu, below).x, up = under_shell(frame.sky.altitude, mu, above).y;
    float length = max(min(down > distance + nudge ? down : T_MAX, up) - distance, nudge);
    return fract(0.5 * crossed) > 0.0 ? length : -length;
}

// How far a ray can go from here without meeting the weather of a cloud. `level` and `climb` bound how much of each
// metre of it is horizontal and vertical.
float clearance(Cover cover, float level, float climb) {
    // The weather changes by at most about this much over its tile.
    const float STEEPEST = 190.0;
    float per_level_metre = STEEPEST * clouds.weather_frequency;
    float per_metre = level * per_level_metre;
    if (ANVILS) {
        // An anvil's weather also changes with altitude, as its spread moves the taps and lifts what they find.
        float spread_per_metre = STEEPEST_SPREAD * dot(sign(clouds.layers.anvil), clouds.layers.inverse_height);
        per_metre += climb * spread_per_metre * (length(clouds.anvil_reach) * per_level_metre + ANVIL_LIFT);
    }
    vec4 altitude = vec4(cover.altitude);
    vec4 in_band = in_use() * step(clouds.layers.band_low, altitude) * step(altitude, clouds.layers.band_high);
    return -max4(mix(vec4(-9.0), cover.weather - clouds.layers.least_weather, in_band)) / per_metre;
}

struct Marched {
    vec3 radiance;
    float transmittance;
    float distance;  // weighted by what each sample hides; the far end for a clear ray
    float last_cloud;  // where the last step with cloud in it ends; the near end for a clear ray
    vec2 wind;
    float sun_depth;
    ivec4 samples;  // in all, those with shape, those that were lit, and those with detail
};

// Where a march has got to.
struct Progress {
    float from, run_end;
    float fineness;  // the next step, as a share of the usual one at that distance
};

// Goes on through a run of occupied altitudes to the next sample that is worth lighting. Steps tile the ray exactly,
// and each is sampled at its share `jitter`. The step of the sample is 0 if there is none.
Sample seek(vec3 direction, float near, float spread, float jitter, inout Progress at, inout Marched ray) {
    const float GROWTH = 0.01, FINEST = DETAIL ? 1.0 / 8.0 : 1.0 / 4.0, MIN_EXTINCTION = 1e-5, MAX_HIDDEN = 0.45;
    float level = max(length(cross(direction, frame.sky.up)), 0.05);
    // The planet curves away under a ray, so even a level one climbs.
    float climb = abs(dot(direction, frame.sky.up)) + at.run_end / PLANET_RADIUS;
    Sample found = Sample(0.0, 0.0, 0.0, 0.0, vec2(0.0), vec3(0.0));
    while (found.step == 0.0 && at.from < at.run_end && ray.samples.x < clouds.steps) {
        // Steps start short, by the camera, and grow along the ray. A shell that is entered from afar still gets several.
        float usual = clouds.least_step * (DETAIL ? min(0.35 + at.from / 8e3, 1.0) : 1.0);
        usual += GROWTH * (at.from - near + 0.3 * min(near, 50e3));
        float step = min(at.fineness * usual, at.run_end - at.from);
        float distance = at.from + jitter * step;
        vec3 position = distance * direction, displacement = vec3(0.0);
        Cover cover = cover_at(position, weather_at(position));
        Cloud cloud = Cloud(0.0, vec4(0.0), vec4(0.0), 0.0, max4(cover.margin), false);
        if (RAIN || sum(cover.density) > 0.0) {
            displacement = displacement_at(position, cover);
            cloud = cloud_at(position, cover, displacement, spread * distance, true);
            ray.samples.y++;
            ray.samples.w += int(cloud.has_detail);
        }
        ray.samples.x++;

        // A step that would hide too much is halved and tried again, which bisects the first dense crossing.
        bool is_too_long = cloud.extinction * step * ray.transmittance > MAX_HIDDEN && at.fineness > FINEST;
        bool is_empty = cloud.extinction < MIN_EXTINCTION;
        vec3 means = cloud.density * mat3x4(cover.fraction, clouds.layers.wind_x, clouds.layers.wind_z) / max(cloud.extinction, 1e-9);
        found = Sample(distance, is_empty || is_too_long ? 0.0 : step, cloud.extinction, means.x, means.yz, displacement);

        float leap = is_empty ? jitter * step + min(clearance(cover, level, climb), clouds.leap) : 0.0;
        at.from = is_too_long ? at.from : min(at.from + max(step, leap), at.run_end);
        // Close to a mass, steps are short, or its smaller billows would be hit only by chance.
        float closeness = clamp(-cloud.margin * 0.25 / (clouds.shape_frequency * usual), DETAIL ? 0.4 : 0.8, 1.6);
        at.fineness = is_too_long ? 0.5 * at.fineness : is_empty ? min(2.0 * at.fineness, closeness) : min(1.3 * at.fineness, 1.6);
    }
    return found;
}

// `spread` is the ray's width in radians.
Marched march(vec3 direction, Interval interval, float spread, float jitter) {
    Marched ray = Marched(vec3(0.0), 1.0, 0.0, interval.near, vec2(0.0), 0.0, ivec4(0));
    Progress at = Progress(interval.near, interval.near, 0.5);
    vec3 shares = vec3(0.0);
    aim_at_sun(direction);

    // Rays search until each has a sample, and then light them together.
    while (at.from < interval.far && ray.transmittance > clouds.least_transmittance && ray.samples.x < clouds.steps) {
        while (at.from >= at.run_end && at.from < interval.far) {
            float run = run_length(dot(direction, frame.sky.up), at.from);
            at = Progress(at.from + max(-run, 0.0), min(at.from + abs(run), interval.far), 0.5);
        }
        Sample found = seek(direction, interval.near, spread, jitter, at, ray);
        if (found.step > 0.0) {
            // The light is constant over a step, so its integral is exact (Hillaire 2016, section 5.6.3).
            float hidden = ray.transmittance * (1.0 - exp(-found.extinction * found.step));
            Shares here = shares_at(found, direction, spread);
            if (LOCAL_SUN) ray.radiance += hidden * here.sun * clear_sunlight(found.distance * direction);
            shares += hidden * vec3(LOCAL_SUN ? 0.0 : here.sun, here.sky, here.ground);
            ray.distance += hidden * found.distance;
            ray.last_cloud = at.from;
            ray.wind += hidden * found.wind;
            ray.sun_depth += hidden * here.sun_depth;
            ray.transmittance -= hidden;
            ray.samples.z++;
        }
    }

    float opacity = 1.0 - ray.transmittance, inverse = 1.0 / max(opacity, 1e-6);
    ray.distance = opacity > 1e-5 ? ray.distance * inverse : interval.end;
    ray.wind *= inverse;
    ray.sun_depth *= inverse;
    // A ray that stopped early would have gone on to hide the rest. Fading to that leaves no contour.
    ray.transmittance *= smoothstep(1.0, 3.0, ray.transmittance / clouds.least_transmittance);

    vec3 middle = ray.distance * direction, sun = clear_sunlight(middle), sky = clear_skylight(middle);
    // Other clouds stand in front of part of the blue.
    vec3 ambient = mix(sky, vec3(luminance(sky)), frame.sky.overcast) + 0.15 * frame.sky.cloud_glow * on_level(sun);
    ray.radiance = clouds.albedo * (ray.radiance + shares.x * sun + shares.y * ambient + shares.z * ground_radiance(sun, sky));
    vec4 air = aerial_perspective(direction, ray.distance);
    ray.radiance = (1.0 - ray.transmittance) * through_air(air, ray.radiance * inverse);
    return ray;
}

// The haze that clouds keep the sun from. The sky's tables hold all of it, so this is to be taken away.
vec3 shaded_haze(vec3 direction, Marched ray, float limit, float jitter) {
    const uint STEPS = 20;
    const float REACH = 60e3, SUN_SHARE = 0.5;
    float altitude = frame.sky.altitude, mu = dot(direction, frame.sky.up);
    vec2 span = under_shell(altitude, mu, clouds.shadow_altitudes.y);
    float near = max(span.x, 0.0), far = min(min(span.y, near + REACH), min(limit, distance_to_ground(altitude, mu)));
    if (near >= far) return vec3(0.0);
    far = mix(min(far, max(ray.distance, near)), far, step(1e-3, ray.transmittance));

    vec2 shaded = vec2(0.0);  // and in all
    for (uint index = 0; index < STEPS; index++) {
        float share = (index + jitter) / STEPS, distance = mix(near, far, share * share);
        float weight = share * exp(-altitude_along(altitude, mu, distance) / 3000.0 - (distance - near) / REACH);
        shaded += weight * vec2((1.0 - cloud_transmittance(distance * direction)) * (distance < ray.distance ? 1.0 : ray.transmittance), 1.0);
    }
    return SUN_SHARE * shaded.x / max(shaded.y, 1e-9) * max(aerial_perspective(direction, far).rgb - aerial_perspective(direction, near).rgb, 0.0);
}

// Two numbers that are blue over the screen, and well spread from one `round` to the next
// (Wolfe et al. 2022, "Spatiotemporal Blue Noise Masks", on golden-ratio offsets).
vec2 jitter_at(ivec2 pixel, uint round) {
    vec2 blue = vec2(texelFetch(blue_noise, pixel & 63, 0).r, texelFetch(blue_noise, pixel.yx + 29 & 63, 0).r);
    return fract(blue + vec2(0.618034, 0.754878) * float(round % 1024));
}
