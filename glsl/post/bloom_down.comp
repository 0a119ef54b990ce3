// Makes one level of the bloom's mip chain. It halves the picture with the binomial filter 1, 3, 3, 1 on each axis, so
// that a small light does not flicker as it crosses the texels. Each of four bilinear taps takes a quarter of that.
#version 460
#include "lib/common.glsl"

layout(STREAMING_WORKGROUP) in;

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
    // A tap that is three quarters of a source texel from the middle weighs its two texels as 3 to 1.
    vec2 offset = 0.375 / vec2(size);

    vec3 sum = vec3(0.0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec2 corner = vec2(2 * (i & 1) - 1, (i & 2) - 1);
        sum += textureLod(source, uv + offset * corner, 0.0).rgb;
    }
    vec3 exposed = bloom.exposure * sum / 4.0;
    imageStore(halved, texel, vec4(clamp(exposed, 0.0, MAX_HALF_FLOAT), 1.0));
}
