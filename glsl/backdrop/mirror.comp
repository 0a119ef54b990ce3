// Starts the frame on a mirror floor, with a planar reflection. The colour target holds the scene as the camera's
// mirror image under the floor saw it, so each pixel's reflection is already in that pixel.
#version 460
#include "backdrop/background.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0, rgba16f) uniform image2D color;
layout(set = 1, binding = 1, r32f) uniform writeonly image2D depth;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    vec3 ray = camera_ray(pixel);
    float distance = distance_to_floor(vec3(0.0), ray);
    bool hits_floor = distance < T_MAX;
    if (hits_floor) {
        vec3 reflection = imageLoad(color, pixel).rgb;
        imageStore(color, pixel, vec4(reflection * mirror_reflectance(ray), 0.0));
    } else {
        imageStore(color, pixel, vec4(pre_expose(background(ray).radiance), 0.0));
    }
    imageStore(depth, pixel, vec4(hits_floor ? depth_of(distance * ray) : 0.0));
}
