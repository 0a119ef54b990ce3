// Starts the frame: writes the environment, or the paving, to every pixel of colour and depth.
#version 460
#include "backdrop/background.glsl"
#include "backdrop/flagstones.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0, rgba32f) uniform writeonly image2D color;
layout(set = 1, binding = 1, r32f) uniform writeonly image2D depth;

layout(push_constant, scalar) uniform BackdropPush {
    ivec2 rows;
    vec2 eye;  // where on the paving the camera stands, in stones
    float stone_size;
    float roughness;
    uint view;
} paving;

vec3 shade_paving(vec3 ray, float distance) {
    vec3 position = distance * ray;
    // A pixel's footprint is long at grazing angles. The geometric mean of its sides keeps some detail.
    float footprint = frame.sample_angle * distance * inversesqrt(abs(ray.y)) / paving.stone_size;
    Surface surface = flagstones(paving.eye + position.xz / paving.stone_size, footprint);
    float roughness = saturate(paving.roughness * surface.roughness_gain);
    vec3 mirrored = reflect(ray, surface.normal);
    mirrored = environment(vec3(mirrored.x, abs(mirrored.y), mirrored.z), lobe_level(roughness));
    return lit(position, surface.normal, min(frame.floor_color * surface.tone, 1.0), roughness, mirrored);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy) + ivec2(0, paving.rows.x);
    if (pixel.x >= int(frame.size.x) || pixel.y >= paving.rows.y) return;
    vec3 ray = camera_ray(pixel);
    vec4 behind = background(ray);
    vec3 radiance = behind.rgb;
    float nearness = behind.a, distance = distance_to_floor(vec3(0.0), ray);
    if (FLOOR == PAVED && !LOOKS_UP && distance > 0.0 && distance < T_MAX) {
        radiance = mix(radiance, shade_paving(ray, distance), paving_clarity(distance * ray));
        nearness = depth_of(distance * ray);
    }
    imageStore(color, pixel, vec4(paving.view == VIEW_PICTURE ? radiance : vec3(0.0), 0.0));
    imageStore(depth, pixel, vec4(nearness));
}
