// Makes the first level of the blurred scene, at half the size of the picture. What stands in front of the frosted
// object is left out, or it would have a halo. Alpha is the share that is kept, and the colour is multiplied by that.
#version 460
#include "lib/frame.glsl"
#include "opaque/tile_lists.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D color;
layout(set = 1, binding = 1) uniform sampler2D depth;
layout(set = 1, binding = 2) uniform usampler2D visibility;
layout(set = 1, binding = 3, rgba16f) uniform writeonly image2D baked;

layout(push_constant, scalar) uniform BlurFirstPush {
    uvec2 pixel_start;  // the visibility buffer was drawn only within this rectangle
    uvec2 pixel_end;
    float min_view_depth;
    uint covers_glass;  // a skin blurs only the glass under it, whose tint the surroundings would wash out
} push;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, imageSize(baked)))) return;
    vec4 sum = vec4(0.0);
    [[unroll]] for (int quarter = 0; quarter < 4; quarter++) {
        ivec2 pixel = min(2 * texel + ivec2(quarter & 1, quarter >> 1), ivec2(frame.size) - 1);
        bool is_behind = view_depth_at(texelFetch(depth, pixel, 0).r) >= push.min_view_depth;
        bool is_drawn = all(greaterThanEqual(pixel, push.pixel_start)) && all(lessThan(pixel, push.pixel_end));
        bool is_covered = is_drawn && texelFetch(visibility, pixel, 0).x != NO_INSTANCE;
        bool is_kept = push.covers_glass != 0 ? is_covered : is_behind;
        sum += 0.25 * float(is_kept) * vec4(texelFetch(color, pixel, 0).rgb, 1.0);
    }
    imageStore(baked, texel, sum);
}
