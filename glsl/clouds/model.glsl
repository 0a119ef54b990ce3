// The clouds' specialization constants, and set 2: their uniforms and their noise textures.
//
// There are up to four layers. Each has one component of a vec4, so that all are evaluated at once and summed only at
// the end. Lengths are in metres, and positions are relative to the camera.
//
// To follow a ray, read `weather.glsl`, `density.glsl`, `light.glsl`, `empty_space.glsl` and `march.glsl` in turn.
#ifndef CLOUDS_MODEL_GLSL
#define CLOUDS_MODEL_GLSL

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
    vec4 min_weather;      // Where the weather is below this, the layer has no cloud at any height.
    // Layers that overlap form one band of altitude. These are the ends of the band that the layer is in.
    vec4 band_low;
    vec4 band_high;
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
    vec4 anvil_channel;  // This is 1 in the weather channel of the anvil's layer, and 0 in the others.
    float albedo;        // This is the single-scattering albedo.
    // The rest is the budget of the march.
    float base_step;
    float max_leap;  // No step through clear weather is longer than this.
    float max_distance;
    float min_transmittance;  // A ray stops when its transmittance falls to this.
    uint max_steps;
};

HOT_UNIFORM(2, 0, CloudModel, clouds);
layout(set = 2, binding = 1) uniform sampler2D weather_map;
layout(set = 2, binding = 2) uniform sampler3D shape_noise;
layout(set = 2, binding = 3) uniform sampler3D detail_noise;
layout(set = 2, binding = 4) uniform sampler2D turbulence_noise;
layout(set = 2, binding = 5) uniform sampler2D blue_noise;

// This lies below any value that the weather takes.
const float LOWEST_WEATHER = -9.0;
// Rain falls where its layer's weather is above this.
const float MIN_RAIN_WEATHER = 0.45;

float max_of_layers(vec4 values) { return max(max(values.x, values.y), max(values.z, values.w)); }

float sum_of_layers(vec4 values) { return dot(values, vec4(1.0)); }

// Returns 1 for each layer that is in use, and 0 for the others.
vec4 layer_mask() { return vec4(lessThan(uvec4(0, 1, 2, 3), uvec4(LAYER_COUNT))); }

#endif
