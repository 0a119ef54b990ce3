// Makes one mip level of an array of repeating textures from the level above. The layers are stacked along y.
#version 460
#include "lib/common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// Colours are stored as their square roots, and must be averaged as linear values.
layout(constant_id = 0) const bool IS_COLOR = false;

layout(set = 1, binding = 0) uniform sampler2DArray finer;
layout(set = 1, binding = 1, rgba8) uniform writeonly image2DArray baked;

void main() {
    ivec3 size = imageSize(baked);
    ivec2 invocation = ivec2(gl_GlobalInvocationID.xy);
    ivec3 texel = ivec3(invocation.x, invocation.y % size.y, invocation.y / size.y);
    if (any(greaterThanEqual(texel, size))) return;
    vec4 mean = vec4(0.0);
    [[unroll]] for (int quarter = 0; quarter < 4; quarter++) {
        vec2 uv = (vec2(texel.xy) + 0.25 + 0.5 * vec2(quarter & 1, quarter >> 1)) / vec2(size.xy);
        vec4 value = textureLod(finer, vec3(uv, texel.z), 0.0);
        mean += 0.25 * vec4(IS_COLOR ? value.rgb * value.rgb : value.rgb, value.a);
    }
    imageStore(baked, texel, vec4(IS_COLOR ? sqrt(mean.rgb) : mean.rgb, mean.a));
}
