// Bakes one image of a set of maps for soil or for moss, for a scene that names no folder of photographed ones.
// Colour, occlusion, normal and roughness all come from one heap of little domes.
#version 460
#include "lib/noise.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(constant_id = 0) const bool IS_MOSS = false;
layout(constant_id = 1) const bool IS_COLOR = false;

layout(set = 1, binding = 0, rgba8) uniform writeonly image2DArray baked;

struct Dome {
    float height;  // from 0 at its foot to 1 at its top
    vec2 slope;
    float key;
};

Dome dome(vec2 uv, uint period, float least_radius, float most_radius, float share) {
    Cells cell = cellular_noise(float(period) * uv, period, period, 0.85);
    vec2 to_top = cell.nearest / mix(least_radius, most_radius, square(fract(17.0 * cell.key)));
    float height = step(cell.key, share) * sqrt(saturate(1.0 - dot(to_top, to_top)));
    return Dome(height, float(height > 0.0) * to_top / max(height, 0.45), fract(91.0 * cell.key));
}

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    vec2 uv = (vec2(texel) + 0.5) / vec2(imageSize(baked).xy);
    vec3 broad = value_noise(8.0 * uv, 8, 1), lumps = value_noise(64.0 * uv, 64, 2), grit = value_noise(512.0 * uv, 512, 3);
    uv += 0.0022 * lumps.yz + 0.0009 * value_noise(256.0 * uv, 256, 4).yz;
    vec3 albedo;
    vec2 slope;
    float occlusion, roughness;
    if (IS_MOSS) {
        Dome cushion = dome(uv, 16, 0.7, 1.0, 1.0), tuft = dome(uv, 128, 0.55, 0.9, 1.0), shoot = dome(uv, 256, 0.4, 0.75, 1.0);
        float height = 0.14 * cushion.height + 0.14 * lumps.x + 0.27 * tuft.height + 0.45 * shoot.height * (0.5 + 0.5 * shoot.key);
        vec3 tip = mix(vec3(0.075, 0.15, 0.014), vec3(0.25, 0.27, 0.03), saturate(0.5 * broad.x + 0.4 * cushion.key + 0.3 * tuft.key - 0.15));
        albedo = mix(vec3(0.014, 0.028, 0.006), tip, smoothstep(0.2, 0.85, height));
        albedo = mix(albedo, vec3(0.26, 0.15, 0.04), step(0.975, shoot.key) * shoot.height);
        slope = 0.2 * cushion.slope + 0.08 * lumps.yz + 0.25 * tuft.slope + 0.3 * shoot.slope;
        occlusion = saturate(0.25 + 1.05 * height);
        roughness = 1.0 - 0.22 * height;
    } else {
        Dome pebble = dome(uv, 32, 0.09, 0.34, 0.3), clod = dome(uv, 64, 0.25, 0.6, 0.55 * broad.x + 0.2), crumb = dome(uv, 256, 0.3, 0.65, 0.7);
        float height = 0.2 * lumps.x + 0.35 * clod.height + 0.3 * crumb.height + 0.15 * grit.x, is_stone = smoothstep(0.0, 0.3, pebble.height);
        vec3 earth = mix(vec3(0.115, 0.075, 0.046), vec3(0.3, 0.21, 0.135), saturate(0.15 + 0.75 * height + 0.25 * (broad.x - 0.5)));
        vec3 stone = mix(vec3(0.14, 0.125, 0.11), vec3(0.42, 0.36, 0.28), pebble.key) * (0.8 + 0.4 * grit.x);
        albedo = mix(earth * (1.0 + 0.35 * crumb.height * (crumb.key - 0.5)), stone, is_stone);
        slope = mix(0.12 * lumps.yz + 0.36 * clod.slope + 0.28 * crumb.slope + 0.12 * grit.yz, 0.7 * pebble.slope, is_stone);
        occlusion = mix(saturate(0.55 + 0.8 * height), 0.6 + 0.4 * pebble.height, is_stone);
        roughness = mix(0.95, 0.65, is_stone);
    }
    vec3 normal = normalize(vec3(-slope.x, slope.y, 1.0));
    imageStore(baked, ivec3(texel, 0), IS_COLOR ? vec4(sqrt(albedo), occlusion) : vec4(0.5 + 0.5 * normal.xy, roughness, 1.0));
}
