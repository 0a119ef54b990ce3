// Set 2: where there is cloud. Each component of a vec4 belongs to one layer, and they are summed only at the end.
#ifndef DENSITY_GLSL
#define DENSITY_GLSL

#include "lib/altitude.glsl"
#include "lib/invocation.glsl"

layout(constant_id = 0) const uint LAYERS = 3;
// Two bits a layer: the channel of the weather that it reads.
layout(constant_id = 1) const uint CHANNELS = 0;
// What the quality tier keeps and the scene uses. The rest is not compiled.
layout(constant_id = 2) const uint FEATURES = 0;
const bool DETAIL = (FEATURES & 1) != 0;
const bool CLOSE_DETAIL = (FEATURES & 2) != 0;
const bool TURBULENCE = (FEATURES & 4) != 0;
const bool SHAFTS = (FEATURES & 8) != 0;
const bool LOCAL_SUN = (FEATURES & 16) != 0;
const bool BOUNCE = (FEATURES & 32) != 0;
const bool RAIN = (FEATURES & 64) != 0;
const bool ANVILS = (FEATURES & 128) != 0;
const bool CURVES = (FEATURES & 256) != 0;
const bool OCCLUDERS = (FEATURES & 512) != 0;

struct CloudLayers {
    vec4 base, inverse_height;
    vec4 density, shape, detail;
    vec4 coverage_width, inverse_width, exponent, bias;
    vec4 profile_exponential, profile_exponent, profile_linear, profile_constant;
    vec4 shadow;  // 1 for a layer that casts one
    vec4 rain;    // its extinction, under the layer that it falls from
    vec4 anvil;
    vec4 least_weather;        // below which there is no cloud at any height
    vec4 band_low, band_high;  // the run of occupied altitudes that it is part of
    vec4 drift_u, drift_v;     // of its own weather
    vec4 wind_x, wind_z;
};

struct CloudModel {
    CloudLayers layers;
    vec3 gap_low, gap_high;  // up to three empty runs of altitude between the layers
    vec2 altitudes, shadow_altitudes;
    float coverage;
    float weather_frequency, shape_frequency, detail_frequency;
    vec3 shape_offset, detail_offset;
    vec2 weather_offset, turbulence_offset;
    float turbulence;
    vec2 anvil_reach;
    vec4 anvil_channel;
    float albedo;
    float least_step, leap, farthest, least_transmittance;
    uint steps;
};

layout(set = 2, binding = 0) uniform ModelBlock { CloudModel model; };
layout(set = 2, binding = 1) uniform sampler2D weather;
layout(set = 2, binding = 2) uniform sampler3D shape;
layout(set = 2, binding = 3) uniform sampler3D detail;
layout(set = 2, binding = 4) uniform sampler2D turbulence;
layout(set = 2, binding = 5) uniform sampler2D blue_noise;

// A copy, which `main` makes first: CPU drivers load a uniform again at each use.
CloudModel clouds;

vec4 remap(vec4 x, vec4 from, vec4 to) { return clamp((x - from) / max(to - from, 1e-6), 0.0, 1.0); }
float max4(vec4 v) { return max(max(v.x, v.y), max(v.z, v.w)); }
float sum(vec4 v) { return dot(v, vec4(1.0)); }
vec4 in_use() { return vec4(lessThan(uvec4(0, 1, 2, 3), uvec4(LAYERS))); }

// What a full spread adds to the weather, and the most that the spread grows over the height of its layer.
const float ANVIL_LIFT = 0.3;
const float STEEPEST_SPREAD = 4.0;

// Near its top, a tower's weather is spread all round it, and most of all downwind.
vec4 with_anvils(vec4 found, vec2 uv, float altitude) {
    const int TAPS = 5;
    vec4 tallest = sign(clouds.layers.anvil);
    float spread = square(smoothstep(0.45, 0.95, dot(tallest, (altitude - clouds.layers.base) * clouds.layers.inverse_height)));
    vec2 downwind = spread * clouds.anvil_reach * clouds.weather_frequency, aside = vec2(-downwind.y, downwind.x);
    uv += vec2(dot(tallest, clouds.layers.drift_u), dot(tallest, clouds.layers.drift_v));
    float widest = -9.0;
    [[unroll]] for (int tap = 0; tap < TAPS; tap++) {
        vec2 offset = (0.35 + 0.65 * cos(TAU * tap / TAPS)) * downwind + 0.6 * sin(TAU * tap / TAPS) * aside;
        widest = max(widest, dot(textureLod(weather, uv - offset, 0.0), clouds.anvil_channel));
    }
    return mix(found, max(found, widest + ANVIL_LIFT * spread), tallest);
}

// Negative where it is far from cloudy.
vec4 weather_at(vec3 position) {
    vec2 uv = position.xz * clouds.weather_frequency + clouds.weather_offset;
    // Slow waves that never line up with the tile keep it from repeating.
    vec2 wave = 2.0 * fract(vec2(0.13, 0.19) * uv.yx) - 1.0;
    wave *= 1.0 - abs(wave);
    uv += 0.5 * wave;
    // From orbit they also show as fronts and clear spells, hundreds of km across.
    vec2 front = 2.0 * fract(mat2(0.11, -0.05, 0.07, 0.16) * uv + 1.5 * wave.yx) - 1.0;
    front *= 1.0 - abs(front);
    float spell = (front.x + 0.7 * front.y) * smoothstep(0.5, 2.5, length(uv));
    vec4 found = vec4(-9.0);
    [[unroll]] for (uint layer = 0; layer < 4; layer++) {
        vec2 drift = vec2(clouds.layers.drift_u[layer], clouds.layers.drift_v[layer]);
        if (layer < LAYERS) found[layer] = textureLod(weather, uv + drift, 0.0)[CHANNELS >> 2 * layer & 3];
    }
    if (ANVILS) found = with_anvils(found, uv, altitude_at(position));
    return found + spell;
}

// The cloud that the weather asks for, before any noise has worn it away.
struct Cover {
    float altitude;
    vec4 weather;
    vec4 fraction;      // of each layer's height
    vec4 local;         // the weather after its exponent
    vec4 height_scale;  // rounds the base and the top
    vec4 margin;        // the density before it is clamped
    vec4 density;
};

Cover cover_at(vec3 position, vec4 found) {
    CloudLayers layers = clouds.layers;
    float altitude = altitude_at(position);
    vec4 height = (altitude - layers.base) * layers.inverse_height, fraction = clamp(height, 1e-6, 1.0);
    vec4 rise = 2.0 * pow(fraction, layers.bias) - 1.0, height_scale = 1.0 - rise * rise;
    // A tower with an anvil keeps its width up to the top of its layer.
    if (ANVILS) {
        vec4 column = smoothstep(0.0, 0.2, fraction) * (1.0 - smoothstep(0.88, 1.0, fraction));
        height_scale = max(height_scale, min(2.0 * layers.anvil, 1.0) * column);
    }
    vec4 local = clamp(found, 1e-6, 1.0);
    if (CURVES) local = pow(local, layers.exponent);
    vec4 factor = 1.0 - clouds.coverage * height_scale, within = step(0.0, height) * step(height, vec4(1.0)) * in_use();
    vec4 margin = (mix(local, vec4(1.0), layers.coverage_width) - factor) * layers.inverse_width;
    return Cover(altitude, found, fraction, local, height_scale, mix(vec4(-1.0), margin, within), within * clamp(margin, 0.0, 1.0));
}

// How far the bases of the clouds are torn aside.
vec3 displacement_at(vec3 position, Cover cover) {
    const float TILES = 20.0;
    if (!TURBULENCE) return vec3(0.0);
    float low = sum(cover.density * (1.0 - min(cover.fraction / 0.3, 1.0)));
    vec2 uv = position.xz * TILES * clouds.weather_frequency + clouds.turbulence_offset;
    return clouds.turbulence * low * textureLod(turbulence, uv, 0.0).xyz;
}

struct Cloud {
    float shape;
    vec4 erosion;
    vec4 density;  // extinction per metre
    float extinction;
    float margin;  // negative outside the shaped mass, and the more so the farther off it is
    bool has_detail;  // the detail field was read
};

// Detail that a sample's `footprint` cannot resolve gives way to its mean. Only a sample that `is_seen` gets the finest.
Cloud cloud_at(vec3 position, Cover cover, vec3 displacement, float footprint, bool is_seen) {
    const float MEAN_DETAIL = 0.55, STREAK = 0.06;
    CloudLayers layers = clouds.layers;
    vec4 falling = RAIN ? layers.rain * step(cover.fraction, vec4(1e-6)) * smoothstep(0.45, 1.0, cover.weather) : vec4(0.0);
    bool is_rain = RAIN && sum(cover.density) == 0.0;
    vec3 at = vec3(position.x, cover.altitude * (is_rain ? STREAK : 1.0), position.z) + displacement;
    float billows = textureLod(shape, at * clouds.shape_frequency + clouds.shape_offset, 0.0).r;
    vec4 density = remap(cover.density, (1.0 - billows) * layers.shape, vec4(1.0));

    vec3 in_detail = at * clouds.detail_frequency + clouds.detail_offset;
    float fine = MEAN_DETAIL, resolved = 1.0 - smoothstep(0.1, 0.4, footprint * clouds.detail_frequency);
    bool has_detail = DETAIL && resolved > 0.0;
    if (has_detail) fine = mix(fine, textureLod(detail, in_detail, 0.0).r, resolved);
    // Close up, the same field serves again at a finer scale.
    float close = 1.0 - smoothstep(0.008, 0.04, footprint * clouds.detail_frequency);
    if (CLOSE_DETAIL && is_seen && close > 0.0) {
        fine *= 1.0 + 0.5 * close * (textureLod(detail, 3.0 * in_detail.zyx, 0.0).r - 0.7);
    }
    fine = saturate(fine);
    // Wisps low down, and billows above.
    float wisp = 0.45 + 0.6 * fine;
    vec4 above = clamp(5.0 * cover.fraction - 1.0, 0.0, 1.0);
    vec4 erosion = layers.detail * mix(vec4(square(wisp * wisp * wisp)), vec4(1.05 - fine), above);
    density = remap(2.0 * density, 0.5 * erosion, vec4(1.0));
    // Rising air has a sharp edge, which is what lets small billows shade each other.
    density = mix(density, density * inversesqrt(density + 0.03), layers.detail * above);

    vec4 profile = layers.profile_linear * cover.fraction + layers.profile_constant;
    if (CURVES) profile += layers.profile_exponential * exp(layers.profile_exponent * cover.fraction);
    density = in_use() * (clamp(density * layers.density * profile, 0.0, 1.0) + falling * smoothstep(0.5, 0.95, billows));
    float margin = max4(cover.margin - (1.0 - billows) * layers.shape);
    return Cloud(billows, erosion, density, sum(density), margin, has_detail);
}

#endif
