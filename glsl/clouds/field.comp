// Makes one of the four fields that clouds are modelled from, after Schneider and Vos 2015, "The Real-time
// Volumetric Cloudscapes of Horizon: Zero Dawn", and Hillaire 2016, "Physically Based Sky, Atmosphere and Cloud
// Rendering in Frostbite". These are the two flat ones.
#version 460
#include "clouds/tiling_noise.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const bool IS_WEATHER = false;

layout(set = 1, binding = 0, rgba16f) uniform writeonly image2D baked;

float cumulus(vec3 at, float cells, uint seed) {
    float sum = 0.0;
    for (uint octave = 0; octave < 4; octave++) sum += 0.4 * pow(0.95, octave) * worley(at, cells * exp2(octave), seed + octave);
    return sum;
}

// A smooth step that goes on falling below its foot, so that a ray can tell how far off the nearest cloud is.
float signed_step(float from, float to, float x) { return smoothstep(from, to, x) + min((x - from) / (to - from), 0.0); }

// Low, middle and high cloud, and a channel that is 1 everywhere.
vec4 weather(vec3 at) {
    float middle = signed_step(1.1, 1.45, cumulus(at + 0.5, 8.0, 10));
    float low = signed_step(0.92, 1.42, cumulus(at, 16.0, 20)) - max(middle, 0.0);
    vec3 bent = at + vec3(0.0, 0.03 * perlin_octaves(at, vec3(4.0, 3.0, 1.0), 2, 40), 0.0);
    float high = 0.45 + 0.75 * perlin_octaves(bent, vec3(6.0, 26.0, 1.0), 5, 30) + 0.6 * perlin(at, vec3(3.0, 4.0, 1.0), 50);
    return vec4(low, middle, min(high, 1.0), 1.0);
}

// The unit curl of three Perlin fields.
vec4 turbulence(vec3 at) {
    const float STEP = 1e-3;
    mat3 rates;
    for (int i = 0; i < 9; i++) {
        vec3 step = STEP * mat3(1.0)[i % 3];
        uint seed = 60 + i / 3 * 2;
        rates[i / 3][i % 3] = perlin_octaves(at + step, vec3(6.0), 2, seed) - perlin_octaves(at - step, vec3(6.0), 2, seed);
    }
    return vec4(normalize(vec3(rates[2].y - rates[1].z, rates[0].z - rates[2].x, rates[1].x - rates[0].y)), 0.0);
}

void main() {
    vec3 at = vec3((vec2(gl_GlobalInvocationID.xy) + 0.5) / vec2(imageSize(baked)), 0.37);
    imageStore(baked, ivec2(gl_GlobalInvocationID.xy), IS_WEATHER ? weather(at) : turbulence(at));
}
