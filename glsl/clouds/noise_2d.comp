// Bakes the weather map or the curl noise. With the two volumes of `noise_3d.comp`, these are the textures that clouds
// are modelled from. The model follows Schneider and Vos 2015, "The Real-time Volumetric Cloudscapes of Horizon: Zero
// Dawn", and Hillaire 2016, "Physically Based Sky, Atmosphere and Cloud Rendering in Frostbite".
#version 460
#include "clouds/noise_encoding.glsl"
#include "clouds/tiling_noise.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const bool IS_WEATHER = false;

layout(set = 1, binding = 0, rgba8) uniform writeonly image2D baked;

// Four octaves of nearly equal weight give the ragged cells of a field of cumulus.
float worley_fbm(vec3 position, float cells, uint seed) {
    float total = 0.0;
    for (uint octave = 0; octave < 4; octave++) {
        total += 0.4 * pow(0.95, octave) * worley(position, cells * exp2(octave), seed + octave);
    }
    return total;
}

// This smoothstep goes on falling below its lower edge, so that a ray can tell how far off the nearest cloud is.
float signed_smoothstep(float low, float high, float value) {
    return smoothstep(low, high, value) + min((value - low) / (high - low), 0.0);
}

// The four channels are small cells, large cells, streaks and an unbroken sheet. Each layer reads one of them.
vec4 weather(vec3 position) {
    float large_cells = signed_smoothstep(1.1, 1.45, worley_fbm(position + 0.5, 8.0, 10));
    float small_cells = signed_smoothstep(0.92, 1.42, worley_fbm(position, 16.0, 20)) - max(large_cells, 0.0);
    vec3 warped = position + vec3(0.0, 0.03 * perlin_fbm(position, vec3(4.0, 3.0, 1.0), 2, 40), 0.0);
    float streaks = 0.45 + 0.75 * perlin_fbm(warped, vec3(6.0, 26.0, 1.0), 5, 30);
    streaks += 0.6 * perlin(position, vec3(3.0, 4.0, 1.0), 50);
    return vec4(small_cells, large_cells, min(streaks, 1.0), 1.0);
}

// Returns the direction of the curl of a vector field whose components are three Perlin noises.
vec3 curl(vec3 position) {
    const float EPSILON = 1e-3;
    // Each column is the gradient of one component, by central differences.
    mat3 gradients;
    for (int index = 0; index < 9; index++) {
        int component = index / 3;
        int axis = index % 3;
        vec3 offset = EPSILON * mat3(1.0)[axis];
        uint seed = 60 + component * 2;
        float ahead = perlin_fbm(position + offset, vec3(6.0), 2, seed);
        float behind = perlin_fbm(position - offset, vec3(6.0), 2, seed);
        gradients[component][axis] = ahead - behind;
    }
    vec3 rotation = vec3(
        gradients[2].y - gradients[1].z,
        gradients[0].z - gradients[2].x,
        gradients[1].x - gradients[0].y);
    return normalize(rotation);
}

void main() {
    // The texture is one slice through 3D noise.
    const float SLICE = 0.37;
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    vec3 position = vec3((vec2(texel) + 0.5) / vec2(imageSize(baked)), SLICE);
    imageStore(baked, texel, IS_WEATHER ? encode_weather(weather(position)) : encode_curl(curl(position)));
}
