// Starts the frame on a polished floor. The colour target holds the scene as a camera under the floor saw it,
// so each pixel's reflection is already in that pixel.
#version 460
#include "backdrop/background.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0, rgba32f) uniform image2D color;
layout(set = 1, binding = 1, r32f) uniform writeonly image2D depth;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    vec3 ray = camera_ray(pixel);
    float distance = distance_to_floor(vec3(0.0), ray);
    if (distance < T_MAX) {
        imageStore(color, pixel, imageLoad(color, pixel) * vec4(mirror_reflectance(ray), 1.0));
    } else {
        imageStore(color, pixel, vec4(background(ray).rgb, 0.0));
    }
    imageStore(depth, pixel, vec4(distance < T_MAX ? depth_of(distance * ray) : 0.0));
}
