// One mip level of a panorama from the level above. Texels count by the solid angle that they share with
// the new one, so a level of odd size loses no row, and a sun keeps its energy.
#version 460
#include "lib/common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D finer;
layout(set = 1, binding = 1, rgba16f) uniform writeonly image2D baked;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(baked), finer_size = textureSize(finer, 0);
    if (any(greaterThanEqual(texel, size))) return;
    vec2 ratio = vec2(finer_size) / vec2(size), from = vec2(texel) * ratio, to = from + ratio;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 9; i++) {
        ivec2 source = ivec2(from) + ivec2(i % 3, i / 3);
        vec2 shared_size = max(min(vec2(source + 1), to) - max(vec2(source), from), 0.0);
        source = min(source, finer_size - 1);
        float weight = shared_size.x * shared_size.y * sin(PI * (float(source.y) + 0.5) / float(finer_size.y));
        sum += weight * vec4(texelFetch(finer, source, 0).rgb, 1.0);
    }
    imageStore(baked, texel, sum / sum.w);
}
