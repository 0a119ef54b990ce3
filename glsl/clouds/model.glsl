// The clouds' specialization constants, and set 2: their uniforms and their noise textures.
//
// There are up to four layers. Each has one component of a vec4, so that all are evaluated at once and summed only at
// the end. Lengths are in metres, and positions are relative to the camera.
//
// To follow a ray, read `weather.glsl`, `density.glsl`, `light.glsl`, `empty_space.glsl` and `march.glsl` in turn.
#ifndef CLOUDS_MODEL_GLSL
#define CLOUDS_MODEL_GLSL

#include "clouds/noise_encoding.glsl"
#include "lib/frame.glsl"
#include "lib/lavapipe.glsl"

layout(constant_id = 0) const uint LAYER_COUNT = 3;
// Each layer has two bits here, which choose the channel of the weather map that it reads.
layout(constant_id = 1) const uint WEATHER_CHANNELS = 0;
// A lit sample takes this many steps towards the sun, before the shadow map takes over.
layout(constant_id = 2) const uint SUN_STEPS = 1;
// The detail noise erodes the edges, and the march takes shorter steps to show that.
layout(constant_id = 3) const bool HAS_DETAIL = false;
// Near the camera, the detail noise is read again at a finer scale.
layout(constant_id = 4) const bool HAS_CLOSE_DETAIL = false;
// Curl noise displaces the bases of the clouds.
layout(constant_id = 5) const bool HAS_TURBULENCE = false;
// The clouds cast shadows on the haze.
layout(constant_id = 6) const bool HAS_LIGHT_SHAFTS = false;
// The sun's colour is looked up at every lit sample, and not just once for a ray.
layout(constant_id = 7) const bool HAS_LOCAL_SUNLIGHT = false;
// The cloud above a sample hides the sky from it, and light from the ground fills in.
layout(constant_id = 8) const bool HAS_AMBIENT_OCCLUSION = false;
layout(constant_id = 9) const bool HAS_RAIN = false;
layout(constant_id = 10) const bool HAS_ANVILS = false;
// Some layer has a weather exponent, or an exponential term in its density profile.
layout(constant_id = 11) const bool HAS_EXPONENTS = false;
// The scene holds something besides the planet's ground that a cloud could be behind.
layout(constant_id = 12) const bool HAS_OCCLUDERS = false;
// Each layer has two bits here too, which choose the read of the weather map that it takes. No point lies in two bands,
// so layers of different bands can share one.
layout(constant_id = 13) const uint WEATHER_READS = 0;

struct CloudLayers {
    vec4 base;  // This is the altitude of the layer's underside.
    vec4 inverse_height;
    vec4 extinction;  // This is per metre, at full density.
    // These say how much each noise erodes the layer.
    vec4 shape_amount;
    vec4 detail_amount;
    // The density rises from 0 to 1 over this range of coverage.
    vec4 coverage_width;
    vec4 inverse_coverage_width;
    vec4 weather_exponent;
    vec4 bias;  // Below 1, a cloud is widest low down.
    // At the height fraction h, the density is scaled by exponential * exp(exponent * h) + linear * h + constant.
    vec4 profile_exponential;
    vec4 profile_exponent;
    vec4 profile_linear;
    vec4 profile_constant;
    vec4 casts_shadow;     // This is 1 or 0.
    vec4 rain_extinction;  // This is per metre, under the layer that the rain falls from.
    vec4 anvil;            // At most one layer has an anvil, and the others hold 0.
    // The layer has no cloud where its weather is below min_weather + narrowing * (1 - height scale).
    vec4 min_weather;
    vec4 narrowing;
    vec4 weather_floor;     // Weather that is lower than this counts as this.
    vec4 widest_fraction;   // The height scale has its peak at this height fraction.
    vec4 narrowing_per_metre;  // Above that peak, the least weather grows no faster than this with the altitude.
    // The layer's cloud and its rain lie between these altitudes.
    vec4 lowest;
    vec4 highest;
    // Layers that overlap form one band of altitude. A point above this is in the layer's band, or a higher one.
    vec4 band_start;
    // The layer's own wind has carried its weather this far, in texture coordinates.
    vec4 drift_u;
    vec4 drift_v;
    // This is the layer's whole velocity, in metres a second.
    vec4 wind_x;
    vec4 wind_z;
};

struct CloudModel {
    CloudLayers layers;
    // Up to three empty gaps of altitude lie between the bands.
    vec3 gap_low;
    vec3 gap_high;
    // These are the lowest and the highest altitude of all layers, and of those that cast shadows.
    vec2 shell;
    vec2 shadow_shell;
    float coverage;
    // A texture coordinate is a position times a frequency, plus an offset.
    float weather_frequency;
    float shape_frequency;
    float detail_frequency;
    vec3 shape_offset;
    vec3 detail_offset;
    vec2 weather_offset;
    vec2 turbulence_offset;
    float turbulence_amplitude;
    vec2 anvil_reach;    // The anvil spreads this far downwind.
    uint anvil_channel;  // The anvil's layer reads this channel of the weather map.
    float albedo;        // This is the single-scattering albedo.
    // The rest is the budget of the march.
    float base_step;
    float max_leap;  // No step through clear weather is longer than this.
    float max_distance;
    float min_transmittance;  // A ray stops when its transmittance falls to this.
    uint max_steps;
};

HOT_UNIFORM(2, 0, CloudModel, clouds);
layout(set = 2, binding = 1) uniform sampler2DArray weather_quads;
layout(set = 2, binding = 2) uniform sampler2DArray shape_noise;
layout(set = 2, binding = 3) uniform sampler2DArray detail_noise;
layout(set = 2, binding = 4) uniform sampler2D turbulence_noise;
layout(set = 2, binding = 5) uniform sampler2D blue_noise;

// This lies below any value that the weather takes.
const float LOWEST_WEATHER = -9.0;
// Rain falls where its layer's weather is above this.
const float MIN_RAIN_WEATHER = 0.45;

// Samples one channel of the weather map, which tiles. `weather_quads.comp` describes its texels.
float sample_weather(vec2 uv, uint channel) {
    const int SIZE = 512;
    vec2 position = uv * SIZE - 0.5;
    vec2 first = floor(position);
    vec2 between = position - first;
    vec4 corners = texelFetch(weather_quads, ivec3(ivec2(first) & (SIZE - 1), channel), 0);
    vec2 columns = mix(corners.xy, corners.zw, between.y);
    return decode_weather(mix(columns.x, columns.y, between.x));
}

// Samples a volume of noise that tiles. A texel of the array holds its own slice and the next, so one bilinear read and
// a blend do the work of a trilinear read, with half as many texels.
float sample_volume(sampler2DArray volume, float slice_count, vec3 uvw) {
    float slice = fract(uvw.z - 0.5 / slice_count) * slice_count;
    vec2 pair = textureLod(volume, vec3(uvw.xy, floor(slice)), 0.0).rg;
    return mix(pair.x, pair.y, fract(slice));
}

float sample_shape(vec3 uvw) { return sample_volume(shape_noise, 128.0, uvw); }

float sample_detail(vec3 uvw) { return sample_volume(detail_noise, 32.0, uvw); }

float min_of_layers(vec4 values) { return min(min(values.x, values.y), min(values.z, values.w)); }

float max_of_layers(vec4 values) { return max(max(values.x, values.y), max(values.z, values.w)); }

float sum_of_layers(vec4 values) { return dot(values, vec4(1.0)); }

// Returns 1 for each layer that is in use, and 0 for the others.
vec4 layer_mask() { return vec4(lessThan(uvec4(0, 1, 2, 3), uvec4(LAYER_COUNT))); }

#endif
