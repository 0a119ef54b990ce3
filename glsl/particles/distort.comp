// Finds what is seen through hot air. A thin lens deflects light by the slope of its thickness.
// Each pixel reads its neighbours, so the result goes to another image, and `distort_composite.comp` takes it back.
#version 460
#include "lib/common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// The red channel is the whole thickness, and the green is the part that nothing hides.
layout(set = 0, binding = 0) uniform sampler2D thickness;
layout(set = 0, binding = 1) uniform sampler2D color;
layout(set = 0, binding = 2, rgba16f) uniform writeonly image2D distorted;

float central_difference(vec2 uv, vec2 offset) {
    return textureLod(thickness, uv + offset, 0.0).r - textureLod(thickness, uv - offset, 0.0).r;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(distorted)))) return;
    vec2 size = vec2(imageSize(distorted));
    vec2 uv = (vec2(pixel) + 0.5) / size;
    vec2 whole_and_visible = textureLod(thickness, uv, 0.0).rg;
    if (whole_and_visible.y == 0.0) return;

    // The slope is taken over a fixed share of the picture, so that the shimmer has the same grain at any size.
    float step_pixels = max(size.y / 240.0, 2.0);
    float across = central_difference(uv, vec2(step_pixels / size.x, 0.0));
    float down = central_difference(uv, vec2(0.0, step_pixels / size.y));
    vec2 shift_pixels = vec2(across, down) / (2.0 * step_pixels);
    shift_pixels *= whole_and_visible.y / max(whole_and_visible.x, 1e-9);

    imageStore(distorted, pixel, textureLod(color, uv + shift_pixels / size, 0.0));
}
