// Starts the frame: writes the environment, or the floor, to every pixel of colour and depth.
#version 460
#include "lib/brdf.glsl"
#include "lib/frame.glsl"
#include "backdrop/flagstones.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const bool HAS_FLOOR = false;

layout(set = 1, binding = 0, rgba32f) uniform writeonly image2D color;
layout(set = 1, binding = 1, r32f) uniform writeonly image2D depth;

layout(push_constant, scalar) uniform BackdropPush {
    vec3 albedo;
    float roughness;
    vec2 eye;     // where on the paving the camera stands, in stones
    float below;  // how far the floor is below the camera
    float stone_size;
    float fade;
    uint view;
} floor_;

vec3 shade_floor(vec3 ray, float distance) {
    vec3 position = distance * ray;
    // A pixel's footprint is long at grazing angles. The geometric mean of its sides keeps some detail.
    float footprint = frame.sample_angle * distance * inversesqrt(abs(ray.y)) / floor_.stone_size;
    Surface surface = flagstones(floor_.eye + position.xz / floor_.stone_size, footprint);
    vec3 albedo = min(floor_.albedo * surface.tone, 1.0), normal = surface.normal;
    float roughness = saturate(floor_.roughness * surface.roughness_gain);

    // A cone of the panorama stands in for the specular lobe. Roughness blunts the grazing sheen.
    float sheen = mix(schlick(abs(dot(normal, ray))), DIELECTRIC_F0, roughness);
    vec3 mirrored = reflect(ray, normal);
    vec3 radiance = (1.0 - sheen) * albedo * ambient(normal);
    radiance += sheen * environment(vec3(mirrored.x, abs(mirrored.y), mirrored.z), frame.sample_angle + 2.0 * square(roughness));
    for (uint i = 0; i < frame.light_count; i++) {
        PointLight light = frame.lights[i];
        vec3 to_light = light.position - position;
        float falloff = 1.0 / (dot(to_light, to_light) + square(light.radius));
        radiance += light.intensity * falloff * dielectric_brdf(albedo, roughness, normal, -ray, normalize(to_light));
    }
    return radiance;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    vec3 ray = camera_ray(pixel);
    vec3 radiance = environment(ray, frame.sample_angle);
    float nearness = 0.0;
    // Within a millionth of a radian of the horizon the floor has long faded.
    if (HAS_FLOOR && floor_.below > 0.0 && ray.y < -1e-6) {
        float distance = -floor_.below / ray.y;
        radiance = mix(radiance, shade_floor(ray, distance), exp(-square(length(distance * ray.xz) / floor_.fade)));
        nearness = depth_of(distance * ray);
    }
    imageStore(color, pixel, vec4(floor_.view == VIEW_PICTURE ? radiance : vec3(0.0), 0.0));
    imageStore(depth, pixel, vec4(nearness));
}
