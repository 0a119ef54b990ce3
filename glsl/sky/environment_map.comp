// Draws a sky without clouds into the environment map. The sun is left out, since shaders add it at its true size.
#version 460
#include "lib/outdoors.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0, rgba16f) uniform writeonly image2D environment_map;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    vec3 direction = panorama_direction((vec2(texel) + 0.5) / vec2(imageSize(environment_map)));
    float ground_distance;
    vec3 radiance = outdoors(direction, frame.panorama_texel_angle, 1.0, ground_distance);
    imageStore(environment_map, texel, vec4(radiance / frame.panorama_scale, 1.0));
}
