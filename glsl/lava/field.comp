// Bakes one level of the two repeating images that lava is made from.
#version 460
#include "lib/noise.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// The land holds its height, how molten it is, the glow of the melt round about, and the rock's grain. The skin holds how far
// within a plate it is, the same for the finer cracks, a broad noise, and the ropy folds.
layout(constant_id = 0) const bool IS_SKIN = false;

layout(set = 1, binding = 0, rgba16f) uniform writeonly image2D baked;

layout(push_constant, scalar) uniform LavaFieldPush {
    uint seed;
    float molten;
} lava;

float texel_size() { return 1.0 / float(imageSize(baked).x); }

// From -1 to 1, without the octaves that this level cannot hold.
float octaves(vec2 uv, uint period, int count, uint seed) {
    float sum = 0.0;
    for (int octave = 0; octave < count; octave++) {
        uint cells = period << octave;
        float kept = 1.0 - smoothstep(0.25, 0.6, float(cells) * texel_size());
        sum += kept * exp2(-float(octave)) * (value_noise(float(cells) * uv + 0.37 * float(octave), cells, 64 * lava.seed + 8 * seed + octave).x - 0.5);
    }
    return sum;
}

// The distance to the nearest border, in cells; and the cell's own number.
vec2 border(vec2 uv, uint period, uint seed) {
    Cells cells = cellular_noise(float(period) * uv, period, 64 * lava.seed + seed, 0.95);
    vec2 found = vec2(dot(0.5 * (cells.nearest + cells.second), normalize(cells.second - cells.nearest)), cells.key);
    return mix(found, vec2(0.16, 0.5), smoothstep(0.15, 0.6, float(period) * texel_size()));
}

vec4 land(vec2 uv) {
    vec2 warp = vec2(octaves(uv, 8, 3, 0), octaves(uv, 8, 3, 1));
    float course = abs(octaves(uv + 0.04 * warp, 4, 2, 2)), width = 0.38 * lava.molten * (1.0 + 2.0 * pow(max(lava.molten, 1e-3), 4.0));
    vec2 rough = uv + 0.006 * vec2(octaves(uv, 64, 3, 3), octaves(uv, 64, 3, 4));
    vec2 slabs = border(rough, 32, 5), rubble = border(rough, 128, 6);
    float inland = course - width + 0.05 * (slabs.y - 0.5) * smoothstep(0.0, 0.1, slabs.x) + 0.02 * octaves(uv, 32, 3, 7);
    float grain = octaves(uv, 128, 3, 0), bank = smoothstep(-0.005, 0.05, inland);
    float blocks = (0.1 + 0.22 * slabs.y) * smoothstep(0.0, 0.22, slabs.x) + 0.09 * rubble.y * smoothstep(0.0, 0.3, rubble.x);
    float height = bank * (0.14 + 0.42 * smoothstep(0.0, 0.3, inland) + blocks + 0.035 * grain);
    return vec4(saturate(height), 1.0 - smoothstep(-0.06, 0.008, inland), exp(-14.0 * max(course - width + 0.03, 0.0)), 0.5 + grain);
}

vec4 skin(vec2 uv) {
    vec2 torn = uv + 0.035 * vec2(octaves(uv, 8, 4, 0), octaves(uv, 8, 4, 1));
    float folds = sin(TAU * 48.0 * (uv.y + 0.12 * octaves(uv, 4, 3, 2))) * (1.0 - smoothstep(0.15, 0.4, 48.0 * texel_size()));
    return vec4(border(torn, 8, 3).x, border(torn, 32, 4).x, 0.5 + octaves(uv, 4, 5, 5), 0.5 + 0.2 * folds + 0.5 * octaves(uv, 64, 3, 6));
}

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, imageSize(baked)))) return;
    vec2 uv = (vec2(texel) + 0.5) * texel_size();
    imageStore(baked, texel, IS_SKIN ? skin(uv) : land(uv));
}
