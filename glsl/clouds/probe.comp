// Paints the sky with its clouds into the panorama. Shaders add the sun themselves, at its true size.
#version 460
#include "clouds/march.glsl"
#include "lib/outdoors.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0, rgba16f) uniform writeonly image2D baked;

void main() {
    ivec2 texel = blocked_invocation();
    clouds = model;
    vec3 direction = panorama_direction((vec2(texel) + 0.5) / vec2(imageSize(baked)));
    Marched ray = march(direction, interval_of(direction, T_MAX), 0.25 * frame.panorama_texel_angle, 0.5);
    float distance;
    vec3 radiance = ray.radiance + ray.transmittance * outdoors(direction, frame.panorama_texel_angle, 1.0, distance);
    imageStore(baked, texel, vec4(radiance / frame.panorama_scale, 1.0));
}
