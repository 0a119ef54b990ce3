// One mip level of a repeating image from the level above.
#version 460
#include "lib/common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// Colours are stored as their square roots, and must be averaged as themselves.
layout(constant_id = 0) const bool IS_COLOR = false;

layout(set = 1, binding = 0) uniform sampler2D finer;
layout(set = 1, binding = 1, rgba8) uniform writeonly image2D baked;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(baked);
    if (any(greaterThanEqual(texel, size))) return;
    vec4 sum = vec4(0.0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec4 value = textureLod(finer, (vec2(texel) + 0.25 + 0.5 * vec2(i & 1, i >> 1)) / vec2(size), 0.0);
        sum += 0.25 * vec4(IS_COLOR ? value.rgb * value.rgb : value.rgb, value.a);
    }
    imageStore(baked, texel, vec4(IS_COLOR ? sqrt(sum.rgb) : sum.rgb, sum.a));
}
