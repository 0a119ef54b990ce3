// Starts the frame: writes the background or the paving to every pixel of colour and depth, so neither needs a clear.
#version 460
#include "backdrop/background.glsl"
#include "backdrop/flagstones.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0, rgba32f) uniform writeonly image2D color;
layout(set = 1, binding = 1, r32f) uniform writeonly image2D depth;

layout(push_constant, scalar) uniform BackdropPush {
    ivec2 rows;  // the first row that this dispatch draws, and the row just past its last
    vec2 eye;    // where on the paving the camera stands, in stones
    float stone_size;
    float roughness;
    uint view;
} paving;

vec3 shade_paving(vec3 ray, float distance) {
    vec3 position = distance * ray;
    // A sample's footprint is long at grazing angles. The geometric mean of its sides keeps some detail.
    float footprint = frame.sample_angle * distance * inversesqrt(abs(ray.y)) / paving.stone_size;
    PavingSurface surface = flagstones(paving.eye + position.xz / paving.stone_size, footprint);
    vec3 albedo = min(frame.floor_color * surface.albedo_gain, 1.0);
    float roughness = saturate(paving.roughness * surface.roughness_gain);

    // A tilted normal can send the reflection into the floor, and then it is turned back up.
    vec3 reflection = reflect(ray, surface.normal);
    reflection.y = abs(reflection.y);
    vec3 reflected = environment(reflection, lobe_level(roughness));
    return lit(position, surface.normal, albedo, roughness, reflected);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy) + ivec2(0, paving.rows.x);
    if (pixel.x >= int(frame.size.x) || pixel.y >= paving.rows.y) return;
    vec3 ray = camera_ray(pixel);
    Background seen = background(ray);

    float distance = distance_to_floor(vec3(0.0), ray);
    if (FLOOR == PAVED && !LOOKS_UP && distance > 0.0 && distance < T_MAX) {
        vec3 position = distance * ray;
        seen.radiance = mix(seen.radiance, shade_paving(ray, distance), paving_opacity(position));
        seen.depth = depth_of(position);
    }

    // The backdrop is black in every diagnostic view.
    vec3 radiance = paving.view == VIEW_PICTURE ? seen.radiance : vec3(0.0);
    imageStore(color, pixel, vec4(radiance, 0.0));
    imageStore(depth, pixel, vec4(seen.depth));
}
