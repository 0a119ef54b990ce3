// Makes one mip level of an environment map from the level above. Each finer texel is weighted by the solid angle that
// it shares with the new one, so a level of odd size loses no row, and a sun keeps its energy.
#version 460
#include "lib/common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D finer;
layout(set = 1, binding = 1, rgba16f) uniform writeonly image2D baked;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    ivec2 size = imageSize(baked);
    if (any(greaterThanEqual(texel, size))) return;

    // The new texel covers this box of the finer level, which touches at most 3 x 3 of its texels.
    ivec2 finer_size = textureSize(finer, 0);
    vec2 box_size = vec2(finer_size) / vec2(size);
    vec2 box_start = vec2(texel) * box_size;
    vec2 box_end = box_start + box_size;

    // Alpha sums the weights.
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 9; i++) {
        ivec2 source = ivec2(box_start) + ivec2(i % 3, i / 3);
        vec2 overlap = max(min(vec2(source + 1), box_end) - max(vec2(source), box_start), 0.0);
        source = min(source, finer_size - 1);
        // A texel's solid angle shrinks towards the poles, with the sine of its zenith angle.
        float zenith_angle = PI * (float(source.y) + 0.5) / float(finer_size.y);
        float weight = overlap.x * overlap.y * sin(zenith_angle);
        sum += weight * vec4(texelFetch(finer, source, 0).rgb, 1.0);
    }
    imageStore(baked, texel, sum / sum.a);
}
