// The weather says how cloudy each layer is over each place on the ground.
#ifndef CLOUDS_WEATHER_GLSL
#define CLOUDS_WEATHER_GLSL

#include "clouds/model.glsl"
#include "lib/altitude.glsl"

// A fully spread anvil adds this much to the weather.
const float ANVIL_LIFT = 0.3;
// This bounds how fast an anvil's spread grows with the height fraction.
const float MAX_ANVIL_SPREAD_SLOPE = 4.0;

// Returns 1 for the layer that has an anvil, and 0 for the others.
vec4 anvil_mask() { return sign(clouds.layers.anvil); }

// Near the top of a tower, its weather is dilated all round it, and most of all downwind.
vec4 add_anvils(vec4 weather, vec2 uv, float altitude) {
    const int TAPS = 5;
    vec4 mask = anvil_mask();
    float height_fraction = dot(mask, (altitude - clouds.layers.base) * clouds.layers.inverse_height);
    float spread = square(smoothstep(0.45, 0.95, height_fraction));
    vec2 downwind = spread * clouds.anvil_reach * clouds.weather_frequency;
    vec2 crosswind = vec2(-downwind.y, downwind.x);
    uv += vec2(dot(mask, clouds.layers.drift_u), dot(mask, clouds.layers.drift_v));

    // The taps lie on an ellipse that is centred upwind.
    float dilated = LOWEST_WEATHER;
    [[unroll]] for (int tap = 0; tap < TAPS; tap++) {
        float angle = TAU * tap / TAPS;
        vec2 offset = (0.35 + 0.65 * cos(angle)) * downwind + 0.6 * sin(angle) * crosswind;
        dilated = max(dilated, sample_weather(uv - offset, clouds.anvil_channel));
    }
    return mix(weather, max(weather, dilated + ANVIL_LIFT * spread), mask);
}

// Two parabolas make this cheap stand-in for a sine. Its period is 1, and its amplitude is 1/4.
vec2 parabolic_wave(vec2 phase) {
    vec2 sawtooth = 2.0 * fract(phase) - 1.0;
    return sawtooth * (1.0 - abs(sawtooth));
}

uint channel_of(uint layer) { return (WEATHER_CHANNELS >> (2 * layer)) & 3; }

uint read_of(uint layer) { return (WEATHER_READS >> (2 * layer)) & 3; }

// Makes one read of the weather map. Of the layers that share it, it is for the one whose band holds this altitude.
float read_weather(uint read, vec2 uv, float altitude) {
    vec2 drift = vec2(0.0);
    uint channel = 0;
    bool is_first = true;
    float chosen_start = 0.0;
    [[unroll]] for (uint layer = 0; layer < 4; layer++) {
        bool takes_read = layer < LAYER_COUNT && read_of(layer) == read;
        // Of two layers, the higher one is chosen from the start of its band upwards.
        float start = clouds.layers.band_start[layer];
        bool is_nearer = start > chosen_start ? altitude >= start : altitude < chosen_start;
        bool is_chosen = takes_read && (is_first || is_nearer);
        drift = is_chosen ? vec2(clouds.layers.drift_u[layer], clouds.layers.drift_v[layer]) : drift;
        channel = is_chosen ? channel_of(layer) : channel;
        chosen_start = is_chosen ? start : chosen_start;
        is_first = is_first && !takes_read;
    }
    return sample_weather(uv + drift, channel);
}

// Returns the weather of each layer. It is about 1 in the heart of a cloud, and negative far from any. It holds only
// for the layers in the band of this altitude.
vec4 weather_at(vec3 position, float altitude) {
    vec2 uv = position.xz * clouds.weather_frequency + clouds.weather_offset;
    // Slow waves that never line up with the tile warp the map, and keep it from repeating.
    vec2 warp = parabolic_wave(vec2(0.13, 0.19) * uv.yx);
    uv += 0.5 * warp;
    // Other waves show from orbit as fronts and clear spells, hundreds of km across. They fade out near the origin.
    vec2 front_waves = parabolic_wave(mat2(0.11, -0.05, 0.07, 0.16) * uv + 1.5 * warp.yx);
    float fronts = (front_waves.x + 0.7 * front_waves.y) * smoothstep(0.5, 2.5, length(uv));

    // The compiler drops the reads that no layer takes.
    vec4 reads;
    [[unroll]] for (uint read = 0; read < 4; read++) reads[read] = read_weather(read, uv, altitude);
    vec4 weather = vec4(LOWEST_WEATHER);
    [[unroll]] for (uint layer = 0; layer < 4; layer++) {
        if (layer < LAYER_COUNT) weather[layer] = reads[read_of(layer)];
    }
    if (HAS_ANVILS) weather = add_anvils(weather, uv, altitude);
    return weather + fronts;
}

#endif
