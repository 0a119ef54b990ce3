// Erases the background and the floor. Each pixel's alpha says what it shows: 1 for an object, and less than 0 for the
// shadow on a shadow catcher, which becomes black with that much opacity.
#version 460
#include "lib/common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0, rgba16f) uniform image2D color;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(color)))) return;
    vec4 drawn = imageLoad(color, pixel);
    imageStore(color, pixel, drawn.a > 0.0 ? drawn : vec4(0.0, 0.0, 0.0, abs(drawn.a)));
}
