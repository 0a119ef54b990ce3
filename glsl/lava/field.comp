// Bakes one mip level of one of the two tiling images that lava is made from.
#version 460
#include "lib/noise.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(constant_id = 0) const bool IS_CRUST = false;

layout(set = 1, binding = 0, rgba16f) uniform writeonly image2D baked;

layout(push_constant, scalar) uniform LavaFieldPush {
    uint seed;
    float molten;  // about the share of the land that is molten
} lava;

float texel_size() { return 1.0 / float(imageSize(baked).x); }

// Tiling fractal noise from -1 to 1, without the octaves that this level cannot hold.
float fractal_noise(vec2 uv, uint period, int octaves, uint seed) {
    float sum = 0.0;
    for (int octave = 0; octave < octaves; octave++) {
        uint cells = period << octave;
        float band_limit = 1.0 - smoothstep(0.25, 0.6, float(cells) * texel_size());
        vec2 point = float(cells) * uv + 0.37 * float(octave);
        float value = value_noise(point, cells, 64 * lava.seed + 8 * seed + octave).x - 0.5;
        sum += band_limit * exp2(-float(octave)) * value;
    }
    return sum;
}

// Two such noises, with this seed and the next, by which to warp a coordinate.
vec2 warp(vec2 uv, uint period, int octaves, uint seed) {
    return vec2(fractal_noise(uv, period, octaves, seed), fractal_noise(uv, period, octaves, seed + 1));
}

// Returns the distance to the nearest edge of a Voronoi cell, in cells, and the cell's random number.
// Both fade to their means at a level that cannot hold the cells.
vec2 voronoi(vec2 uv, uint period, uint seed) {
    const vec2 MEANS = vec2(0.16, 0.5);
    WorleyCells cells = cellular_noise(float(period) * uv, period, 64 * lava.seed + seed, 0.95);
    float to_edge = dot(0.5 * (cells.nearest + cells.second), normalize(cells.second - cells.nearest));
    return mix(vec2(to_edge, cells.key), MEANS, smoothstep(0.15, 0.6, float(period) * texel_size()));
}

// The land holds its height, how molten it is, the glow of the melt nearby, and the grain of the rock.
vec4 land_texel(vec2 uv) {
    // Rivers follow the zeros of a warped noise.
    float from_midstream = abs(fractal_noise(uv + 0.04 * warp(uv, 8, 3, 0), 4, 2, 2));
    float river_width = 0.38 * lava.molten * (1.0 + 2.0 * pow(max(lava.molten, 1e-3), 4.0));

    vec2 rough_uv = uv + 0.006 * warp(uv, 64, 3, 3);
    vec2 slabs = voronoi(rough_uv, 32, 5);
    vec2 rubble = voronoi(rough_uv, 128, 6);
    float slab_shift = 0.05 * (slabs.y - 0.5) * smoothstep(0.0, 0.1, slabs.x);
    float inland = from_midstream - river_width + slab_shift + 0.02 * fractal_noise(uv, 32, 3, 7);

    float grain = fractal_noise(uv, 128, 3, 0);
    float bank = smoothstep(-0.005, 0.05, inland);
    float slab_height = (0.1 + 0.22 * slabs.y) * smoothstep(0.0, 0.22, slabs.x);
    float rubble_height = 0.09 * rubble.y * smoothstep(0.0, 0.3, rubble.x);
    float height = bank * (0.14 + 0.42 * smoothstep(0.0, 0.3, inland) + (slab_height + rubble_height) + 0.035 * grain);
    float molten = 1.0 - smoothstep(-0.06, 0.008, inland);
    float glow = exp(-14.0 * max(from_midstream - river_width + 0.03, 0.0));
    return vec4(saturate(height), molten, glow, 0.5 + grain);
}

// The crust holds the distance to a plate's edge, the distance to a finer crack, a broad noise, and the ropy folds.
vec4 crust_texel(vec2 uv) {
    const float FOLDS = 48.0;
    vec2 torn_uv = uv + 0.035 * warp(uv, 8, 4, 0);
    float to_plate_edge = voronoi(torn_uv, 8, 3).x;
    float to_crack = voronoi(torn_uv, 32, 4).x;
    float broad = 0.5 + fractal_noise(uv, 4, 5, 5);

    float band_limit = 1.0 - smoothstep(0.15, 0.4, FOLDS * texel_size());
    float ropes = sin(TAU * FOLDS * (uv.y + 0.12 * fractal_noise(uv, 4, 3, 2))) * band_limit;
    float folds = 0.5 + 0.2 * ropes + 0.5 * fractal_noise(uv, 64, 3, 6);
    return vec4(to_plate_edge, to_crack, broad, folds);
}

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, imageSize(baked)))) return;
    vec2 uv = (vec2(texel) + 0.5) * texel_size();
    imageStore(baked, texel, IS_CRUST ? crust_texel(uv) : land_texel(uv));
}
