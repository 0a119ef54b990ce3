// Bakes the tiling noise that shapes sprites. It holds rounded billows of Worley noise in x, their slope in y and z,
// and wisps of value noise in w.
#version 460
#include "lib/noise.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0, rgba16f) uniform writeonly image2D billows;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    vec2 uv = (vec2(texel) + 0.5) / vec2(imageSize(billows));
    // Warping the domain bends the straight borders of the cells.
    uv += 0.012 * value_noise(8.0 * uv, 8, 9).yz + 0.004 * value_noise(32.0 * uv, 32, 10).yz;
    vec4 sum = vec4(0.0);
    float amplitude = 0.45;
    for (uint period = 8; period <= 64; period *= 2) {
        vec2 to_top = cellular_noise(float(period) * uv, period, period, 1.0).nearest;
        float wisp = value_noise(float(period) * uv, period, period + 1).x;
        sum += amplitude * vec4(saturate(1.0 - 1.5 * dot(to_top, to_top)), 2.0 * to_top, wisp);
        amplitude *= 0.6;
    }
    imageStore(billows, texel, sum);
}
