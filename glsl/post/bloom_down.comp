// Halves the picture with five bilinear taps (Bjørge 2015, "Bandwidth-Efficient Rendering").
#version 460
#include "lib/common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform sampler2D source;
layout(set = 1, binding = 0, rgba16f) uniform writeonly image2D halved;

layout(push_constant, scalar) uniform BloomDownPush {
    float exposure;
} bloom;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(halved);
    if (any(greaterThanEqual(texel, size))) return;
    vec2 uv = (vec2(texel) + 0.5) / vec2(size), reach = 0.5 / vec2(size);
    vec3 sum = 4.0 * textureLod(source, uv, 0.0).rgb;
    [[unroll]] for (int i = 0; i < 4; i++) sum += textureLod(source, uv + reach * vec2(2 * (i & 1) - 1, (i & 2) - 1), 0.0).rgb;
    const float LARGEST_HALF = 65504.0;
    imageStore(halved, texel, vec4(clamp(bloom.exposure * sum / 8.0, 0.0, LARGEST_HALF), 1.0));
}
