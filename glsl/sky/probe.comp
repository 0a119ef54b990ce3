// Paints a sky without clouds into the panorama. Shaders add the sun themselves, at its true size.
#version 460
#include "lib/outdoors.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0, rgba16f) uniform writeonly image2D baked;

void main() {
    vec3 direction = panorama_direction((vec2(gl_GlobalInvocationID.xy) + 0.5) / vec2(imageSize(baked)));
    float distance;
    vec3 radiance = outdoors(direction, frame.panorama_texel_angle, 1.0, distance);
    imageStore(baked, ivec2(gl_GlobalInvocationID.xy), vec4(radiance / frame.panorama_scale, 1.0));
}
