// Makes one level of the bloom's mip chain. It halves the picture with five bilinear taps: one in the centre, and one
// at each corner (Bjørge 2015, "Bandwidth-Efficient Rendering").
#version 460
#include "lib/common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform sampler2D source;
layout(set = 1, binding = 0, rgba16f) uniform writeonly image2D halved;

layout(push_constant, scalar) uniform BloomDownPush {
    float exposure;
} bloom;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    ivec2 size = imageSize(halved);
    if (any(greaterThanEqual(texel, size))) return;
    vec2 uv = (vec2(texel) + 0.5) / vec2(size);
    vec2 half_texel = 0.5 / vec2(size);

    // The centre weighs as much as the four corners together.
    vec3 sum = 4.0 * textureLod(source, uv, 0.0).rgb;
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec2 corner = vec2(2 * (i & 1) - 1, (i & 2) - 1);
        sum += textureLod(source, uv + half_texel * corner, 0.0).rgb;
    }
    vec3 exposed = bloom.exposure * sum / 8.0;
    imageStore(halved, texel, vec4(clamp(exposed, 0.0, MAX_HALF_FLOAT), 1.0));
}
