// Heat haze. A thin lens deflects light by the slope of its thickness.
#version 460
#include "lib/common.glsl"
#include "lib/motion_mark.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform sampler2D thickness;
layout(set = 0, binding = 1) uniform sampler2D behind;
layout(set = 0, binding = 2, rgba32f) uniform writeonly image2D color;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(color)))) return;
    vec2 size = vec2(imageSize(color)), uv = (vec2(pixel) + 0.5) / size;
    // Over a set share of the picture, so that the grain of the shimmer is the same at any size.
    float reach = max(size.y / 240.0, 2.0);
    vec2 across = vec2(reach / size.x, 0.0), down = vec2(0.0, reach / size.y);
    vec2 slope = vec2(textureLod(thickness, uv + across, 0.0).r - textureLod(thickness, uv - across, 0.0).r,
                      textureLod(thickness, uv + down, 0.0).r - textureLod(thickness, uv - down, 0.0).r) / (2.0 * reach);
    vec2 whole_and_seen = textureLod(thickness, uv, 0.0).rg;
    slope *= whole_and_seen.y / max(whole_and_seen.x, 1e-9);
    if (slope == vec2(0.0)) return;
    vec4 seen = textureLod(behind, uv + slope / size, 0.0);
    imageStore(color, pixel, vec4(seen.rgb, seen.a + motion_mark(saturate(length(slope)))));
}
