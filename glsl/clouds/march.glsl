// Marches one ray through the layers.
//
// Lighting a sample costs several times as much as finding it. So the march has two loops: the inner one searches for
// the next sample with cloud in it, and the outer one lights that. The rays of a subgroup then light theirs together.
#ifndef CLOUDS_MARCH_GLSL
#define CLOUDS_MARCH_GLSL

#include "clouds/empty_space.glsl"
#include "clouds/light.glsl"

struct SampleCounts {
    int total;
    int with_shape;
    int lit;
    int with_detail;
};

struct MarchResult {
    vec3 radiance;
    float transmittance;
    // These three are means over the samples, weighted by the opacity that each adds.
    float distance;
    vec2 wind;
    float sun_optical_depth;
    float cloud_end;  // The last step with cloud in it ends here. For a clear ray it is the interval's near end.
    SampleCounts samples;
};

// Where a march has got to.
struct Cursor {
    float distance;
    float band_end;
    float step_scale;  // The next step is the nominal one times this.
};

const float FIRST_STEP_SCALE = 0.5;
const float MAX_STEP_SCALE = 1.6;

// Steps start short, by the camera, and grow along the ray. A shell that is entered from afar still gets several.
float nominal_step_at(float distance, float near) {
    const float GROWTH = 0.01;
    float base_step = clouds.base_step * (HAS_DETAIL ? min(0.35 + distance / 8e3, 1.0) : 1.0);
    return base_step + GROWTH * (distance - near + 0.3 * min(near, 50e3));
}

// Goes on through a band to the next sample that is worth lighting. If there is none, the result's step size is 0.
// The steps tile the ray exactly, and each is sampled at the fraction `jitter` of its length.
CloudSample find_next_sample(
    vec3 direction, float near, float cone_angle, float jitter, inout Cursor cursor, inout MarchResult result
) {
    const float MIN_STEP_SCALE = HAS_DETAIL ? 1.0 / 8.0 : 1.0 / 4.0;
    const float MIN_EXTINCTION = 1e-5;
    const float MAX_STEP_OPACITY = 0.45;
    float mu = dot(direction, frame.sky.up);
    RaySlopes slopes = slopes_between(mu + cursor.distance / PLANET_RADIUS, mu + cursor.band_end / PLANET_RADIUS);

    CloudSample found = CloudSample(0.0, 0.0, 0.0, 0.0, vec2(0.0), vec3(0.0));
    while (found.step_size == 0.0 && cursor.distance < cursor.band_end && result.samples.total < clouds.max_steps) {
        float nominal_step = nominal_step_at(cursor.distance, near);
        float step_size = min(cursor.step_scale * nominal_step, cursor.band_end - cursor.distance);
        float distance = cursor.distance + jitter * step_size;
        vec3 position = distance * direction;

        // The coverage is cheap, and the noise is read only where that leaves room for cloud or rain.
        Coverage coverage = coverage_at(position);
        vec3 turbulence = vec3(0.0);
        Medium medium = Medium(0.0, vec4(0.0), vec4(0.0), 0.0, max_of_layers(coverage.signed_density), false);
        if (HAS_RAIN || sum_of_layers(coverage.density) > 0.0) {
            turbulence = turbulence_at(position, coverage);
            medium = medium_at(position, coverage, turbulence, cone_angle * distance, CAMERA_RAY);
            result.samples.with_shape++;
            result.samples.with_detail += int(medium.has_detail);
        }
        result.samples.total++;

        // A step that would hide too much is halved and tried again, which bisects the first dense crossing.
        float opacity_estimate = medium.extinction * step_size * result.transmittance;
        bool is_too_long = opacity_estimate > MAX_STEP_OPACITY && cursor.step_scale > MIN_STEP_SCALE;
        bool is_empty = medium.extinction < MIN_EXTINCTION;

        mat3x4 height_and_wind = mat3x4(coverage.height_fraction, clouds.layers.wind_x, clouds.layers.wind_z);
        vec3 mean_height_and_wind = medium.layer_extinction * height_and_wind / max(medium.extinction, 1e-9);
        found.distance = distance;
        found.step_size = is_empty || is_too_long ? 0.0 : step_size;
        found.extinction = medium.extinction;
        found.height_fraction = mean_height_and_wind.x;
        found.wind = mean_height_and_wind.yz;
        found.turbulence = turbulence;

        // From an empty sample, the ray leaps as far as the weather is sure to stay clear.
        float leap = 0.0;
        if (is_empty) {
            float clear_distance = distance_through_clear_air(coverage, slopes);
            leap = jitter * step_size + min(clear_distance, clouds.max_leap);
        }
        float step_end = min(cursor.distance + max(step_size, leap), cursor.band_end);
        cursor.distance = is_too_long ? cursor.distance : step_end;

        // Close to a cloud the steps stay short, or its smaller billows would be hit only by chance.
        float steps_to_cloud = -medium.signed_density * 0.25 / (clouds.shape_frequency * nominal_step);
        float max_empty_scale = clamp(steps_to_cloud, HAS_DETAIL ? 0.4 : 0.8, MAX_STEP_SCALE);
        float scale_after_empty = min(2.0 * cursor.step_scale, max_empty_scale);
        float scale_after_cloud = min(1.3 * cursor.step_scale, MAX_STEP_SCALE);
        float grown_scale = is_empty ? scale_after_empty : scale_after_cloud;
        cursor.step_scale = is_too_long ? 0.5 * cursor.step_scale : grown_scale;
    }
    return found;
}

// Turns the sums of a finished march into means, and gives its light the colours of the sun, the sky and the ground.
void finish_march(inout MarchResult result, InScattering gathered, vec3 direction, float miss_distance) {
    float opacity = 1.0 - result.transmittance;
    float inverse_opacity = 1.0 / max(opacity, 1e-6);
    result.distance = opacity > 1e-5 ? result.distance * inverse_opacity : miss_distance;
    result.wind *= inverse_opacity;
    result.sun_optical_depth = gathered.sun_optical_depth * inverse_opacity;
    // A ray that stopped early would have gone on to hide the rest. Fading to that leaves no contour.
    result.transmittance *= smoothstep(1.0, 3.0, result.transmittance / clouds.min_transmittance);

    vec3 mean_position = result.distance * direction;
    vec3 clear_sun = clear_sunlight(mean_position);
    vec3 clear_sky = clear_skylight(mean_position);
    vec3 radiance = result.radiance + gathered.sun * clear_sun;
    radiance += gathered.sky * ambient_radiance(clear_sun, clear_sky);
    radiance += gathered.ground * ground_radiance(clear_sun, clear_sky);
    radiance *= clouds.albedo;

    // Aerial perspective is applied once, as if all the cloud were an opaque surface at its mean distance.
    vec4 air = aerial_perspective(direction, result.distance);
    result.radiance = (1.0 - result.transmittance) * through_air(air, radiance * inverse_opacity);
}

// `cone_angle` is the ray's width in radians. The result's radiance is premultiplied by its opacity.
MarchResult march(vec3 direction, Interval interval, float cone_angle, float jitter) {
    MarchResult result = MarchResult(vec3(0.0), 1.0, 0.0, vec2(0.0), 0.0, interval.near, SampleCounts(0, 0, 0, 0));
    InScattering gathered = InScattering(0.0, 0.0, 0.0, 0.0);
    Cursor cursor = Cursor(interval.near, interval.near, FIRST_STEP_SCALE);
    set_octave_weights(direction);

    while (cursor.distance < interval.far && result.transmittance > clouds.min_transmittance
           && result.samples.total < clouds.max_steps) {
        // At the end of a band, the cursor jumps over any gap and enters the next band.
        while (cursor.distance >= cursor.band_end && cursor.distance < interval.far) {
            float to_boundary = signed_distance_to_boundary(dot(direction, frame.sky.up), cursor.distance);
            float gap_length = max(-to_boundary, 0.0);
            float boundary = min(cursor.distance + abs(to_boundary), interval.far);
            cursor = Cursor(cursor.distance + gap_length, boundary, FIRST_STEP_SCALE);
        }

        CloudSample cloud = find_next_sample(direction, interval.near, cone_angle, jitter, cursor, result);
        if (cloud.step_size > 0.0) {
            // The light is constant over a step, so its integral is exact (Hillaire 2016, section 5.6.3).
            float added_opacity = result.transmittance * (1.0 - exp(-cloud.extinction * cloud.step_size));
            InScattering light = light_sample(cloud, direction, cone_angle);
            if (HAS_LOCAL_SUNLIGHT) {
                result.radiance += added_opacity * light.sun * clear_sunlight(cloud.distance * direction);
            } else {
                gathered.sun += added_opacity * light.sun;
            }
            gathered.sky += added_opacity * light.sky;
            gathered.ground += added_opacity * light.ground;
            gathered.sun_optical_depth += added_opacity * light.sun_optical_depth;
            result.distance += added_opacity * cloud.distance;
            result.wind += added_opacity * cloud.wind;
            result.cloud_end = cursor.distance;
            result.transmittance -= added_opacity;
            result.samples.lit++;
        }
    }
    finish_march(result, gathered, direction, interval.miss_distance);
    return result;
}

// Returns two numbers from 0 to 1 that are blue noise over the screen, and well spread from one cycle to the next
// (Wolfe et al. 2022, "Spatiotemporal Blue Noise Masks", on golden-ratio offsets).
vec2 jitter_at(ivec2 pixel, uint cycle) {
    // The second number comes from the same tile of 64 x 64 texels, transposed and shifted.
    float first = texelFetch(blue_noise, pixel & 63, 0).r;
    float second = texelFetch(blue_noise, (pixel.yx + 29) & 63, 0).r;
    return fract(vec2(first, second) + vec2(0.618034, 0.754878) * float(cycle % 1024));
}

#endif
