// The density of cloud at a point. The weather and the height give a smooth coverage. The shape noise carves that into
// billows, and the detail noise erodes their edges.
#ifndef CLOUDS_DENSITY_GLSL
#define CLOUDS_DENSITY_GLSL

#include "clouds/weather.glsl"

// Maps the range from `low` to `high` on to that from 0 to 1, and clamps.
vec4 remap(vec4 value, vec4 low, vec4 high) { return clamp((value - low) / max(high - low, 1e-6), 0.0, 1.0); }

// The cloud that the weather asks for, before any noise has eroded it.
struct Coverage {
    float altitude;
    vec4 weather;
    vec4 height_fraction;  // This runs from 0 at a layer's base to 1 at its top.
    vec4 local_weather;    // This is the weather after its exponent.
    vec4 height_scale;     // This falls to 0 at the base and the top, which rounds them.
    vec4 signed_density;   // This is the density before it is clamped. It is negative outside a cloud.
    vec4 density;
};

Coverage coverage_at(vec3 position) {
    CloudLayers layers = clouds.layers;
    Coverage coverage;
    coverage.altitude = low_altitude_at(position);
    coverage.weather = weather_at(position, coverage.altitude);

    vec4 height = (coverage.altitude - layers.base) * layers.inverse_height;
    vec4 is_within = step(0.0, height) * step(height, vec4(1.0)) * layer_mask();
    vec4 fraction = clamp(height, 1e-6, 1.0);
    coverage.height_fraction = fraction;

    // The height scale is a parabola, whose peak the bias moves up or down.
    vec4 from_peak = 2.0 * pow(fraction, layers.bias) - 1.0;
    coverage.height_scale = 1.0 - from_peak * from_peak;
    if (HAS_ANVILS) {
        // A tower with an anvil keeps its width up to the top of its layer.
        vec4 column = smoothstep(0.0, 0.2, fraction) * (1.0 - smoothstep(0.88, 1.0, fraction));
        coverage.height_scale = max(coverage.height_scale, min(2.0 * layers.anvil, 1.0) * column);
    }

    coverage.local_weather = clamp(coverage.weather, 1e-6, 1.0);
    if (HAS_EXPONENTS) coverage.local_weather = pow(coverage.local_weather, layers.weather_exponent);

    // There is cloud where the weather passes a threshold, which falls as the scene's coverage rises.
    vec4 threshold = 1.0 - clouds.coverage * coverage.height_scale;
    vec4 lifted_weather = mix(coverage.local_weather, vec4(1.0), layers.coverage_width);
    vec4 signed_density = (lifted_weather - threshold) * layers.inverse_coverage_width;
    coverage.signed_density = mix(vec4(-1.0), signed_density, is_within);
    coverage.density = is_within * clamp(signed_density, 0.0, 1.0);
    return coverage;
}

// Returns how far turbulence displaces the noise. It tears only at the bases of the clouds.
vec3 turbulence_at(vec3 position, Coverage coverage) {
    // The curl noise repeats this many times across the weather map.
    const float TILES = 20.0;
    if (!HAS_TURBULENCE) return vec3(0.0);
    float strength = sum_of_layers(coverage.density * (1.0 - min(coverage.height_fraction / 0.3, 1.0)));
    vec2 uv = position.xz * TILES * clouds.weather_frequency + clouds.turbulence_offset;
    return clouds.turbulence_amplitude * strength * decode_curl(textureLod(turbulence_noise, uv, 0.0));
}

// Only the samples of a camera ray are worth the finest detail, and a sample that stands for a wide region needs none.
const uint CAMERA_RAY = 0;
const uint LIGHT_RAY = 1;
const uint WIDE_RAY = 2;

struct Detail {
    float value;
    bool was_sampled;
};

// `footprint` is the width of the sample. Detail that it cannot resolve fades to its mean, as a mip chain's would.
Detail detail_at(vec3 noise_position, float footprint, uint ray_kind) {
    const float MEAN_DETAIL = 0.55;
    vec3 uvw = noise_position * clouds.detail_frequency + clouds.detail_offset;
    float footprint_in_tiles = footprint * clouds.detail_frequency;
    float value = MEAN_DETAIL;

    float weight = 1.0 - smoothstep(0.1, 0.4, footprint_in_tiles);
    bool is_resolved = HAS_DETAIL && ray_kind != WIDE_RAY && weight > 0.0;
    if (is_resolved) value = mix(value, sample_detail(uvw), weight);

    // Close up, the same noise serves again at a finer scale.
    float close_weight = 1.0 - smoothstep(0.008, 0.04, footprint_in_tiles);
    if (HAS_CLOSE_DETAIL && ray_kind == CAMERA_RAY && close_weight > 0.0) {
        value *= 1.0 + 0.5 * close_weight * (sample_detail(3.0 * uvw.zyx) - 0.7);
    }
    return Detail(saturate(value), is_resolved);
}

// Returns the factor by which each layer's density varies with height.
vec4 density_profile(vec4 height_fraction) {
    CloudLayers layers = clouds.layers;
    vec4 profile = layers.profile_linear * height_fraction + layers.profile_constant;
    if (HAS_EXPONENTS) profile += layers.profile_exponential * exp(layers.profile_exponent * height_fraction);
    return profile;
}

// Rain falls under the base of its layer, where the weather is heavy. The shape noise breaks it into streaks.
vec4 rain_extinction(Coverage coverage, float shape) {
    if (!HAS_RAIN) return vec4(0.0);
    vec4 is_below = step(coverage.height_fraction, vec4(1e-6));
    vec4 heaviness = smoothstep(MIN_RAIN_WEATHER, 1.0, coverage.weather);
    return clouds.layers.rain_extinction * is_below * heaviness * smoothstep(0.5, 0.95, shape);
}

// The cloud at a point, after erosion.
struct Medium {
    float shape;  // This is the value of the shape noise.
    vec4 erosion;
    // Both extinctions are per metre. The second is the sum of the first.
    vec4 layer_extinction;
    float extinction;
    float signed_density;  // This is negative outside the billows, and the more so the farther off they are.
    bool has_detail;       // This says whether the detail noise was read.
};

Medium medium_at(vec3 position, Coverage coverage, vec3 turbulence, float footprint, uint ray_kind) {
    // Outside a cloud only rain can be found, and there the noise is stretched into vertical streaks.
    const float RAIN_VERTICAL_SCALE = 0.06;
    CloudLayers layers = clouds.layers;
    bool is_rain = HAS_RAIN && sum_of_layers(coverage.density) == 0.0;
    float noise_altitude = coverage.altitude * (is_rain ? RAIN_VERTICAL_SCALE : 1.0);
    vec3 noise_position = vec3(position.x, noise_altitude, position.z) + turbulence;

    // The shape noise carves the coverage into billows.
    float shape = sample_shape(noise_position * clouds.shape_frequency + clouds.shape_offset);
    vec4 carving = (1.0 - shape) * layers.shape_amount;
    vec4 density = remap(coverage.density, carving, vec4(1.0));

    // The detail noise erodes their edges, into wisps low down and into smaller billows above.
    Detail detail = detail_at(noise_position, footprint, ray_kind);
    float wisp = 0.45 + 0.6 * detail.value;
    vec4 billowiness = clamp(5.0 * coverage.height_fraction - 1.0, 0.0, 1.0);
    vec4 erosion = layers.detail_amount * mix(vec4(square(wisp * wisp * wisp)), vec4(1.05 - detail.value), billowiness);
    density = remap(2.0 * density, 0.5 * erosion, vec4(1.0));
    // Rising air has a sharp edge, which is what lets small billows shade each other.
    density = mix(density, density * inversesqrt(density + 0.03), layers.detail_amount * billowiness);

    vec4 cloud_extinction = clamp(density * layers.extinction * density_profile(coverage.height_fraction), 0.0, 1.0);
    Medium medium;
    medium.shape = shape;
    medium.erosion = erosion;
    medium.layer_extinction = layer_mask() * (cloud_extinction + rain_extinction(coverage, shape));
    medium.extinction = sum_of_layers(medium.layer_extinction);
    medium.signed_density = max_of_layers(coverage.signed_density - carving);
    medium.has_detail = detail.was_sampled;
    return medium;
}

#endif
