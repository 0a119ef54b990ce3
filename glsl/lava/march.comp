// Ray marches lava as a height field under its mesh, and shades it. The heat of the surface gives its own light, the
// glow on the banks and in the fumes, and the embers.
#version 460
#include "transmissive/layer_images.glsl"
#include "lava/fumes.glsl"
#include "lava/surface.glsl"
#include "lib/simplex.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

const uint VIEW_HEIGHT = 1;
const uint VIEW_NORMAL = 2;
const uint VIEW_CRUST = 3;
const uint VIEW_TEMPERATURE = 4;
const uint VIEW_EMISSION = 5;
const uint VIEW_GLOW = 6;
const uint VIEW_EMBERS = 7;

// What the surface is like at a hit, for lighting it.
struct LavaMaterial {
    vec3 world_normal;
    vec3 albedo;
    float roughness;
    float kelvins;
    vec3 emission;
    vec3 glow;  // the light of the melt that a bank reflects
};

// `up` is the mesh's normal, in the object's axes.
LavaMaterial lava_material(LavaSurface surface, vec3 point, vec3 up, float footprint) {
    // The slope of the height field comes from forward differences.
    mat3 tangents = basis_around(up);
    float spacing = max(footprint, 0.008);
    float height_along_x = lava_surface(point + spacing * tangents[0], footprint).height;
    float height_along_y = lava_surface(point + spacing * tangents[1], footprint).height;
    vec2 slope = relief_depth() / spacing * (vec2(height_along_x, height_along_y) - surface.height);
    // The grit has a value in x, and its gradient in yzw.
    vec4 grit = lava.grain * (noise_at(point, 16.0, footprint, 1) + 0.4 * noise_at(point, 55.0, footprint, 2));
    float solid = 1.0 - surface.molten + surface.crust;

    LavaMaterial material;
    material.world_normal = push.rotation * bump_normal(up, mat2x3(tangents) * slope + 0.006 * solid * grit.yzw);
    material.albedo = lava.rock * (0.55 + 0.8 * surface.grain + 0.25 * grit.x) * (1.0 - 0.45 * surface.molten);
    material.roughness = saturate(mix(0.9, lava.roughness * (1.0 - 0.2 * surface.molten), solid) + 0.15 * grit.x);
    material.kelvins = mix(700.0, lava.temperature, sqrt(saturate(surface.heat + 0.05 * surface.heat * grit.x)));
    material.emission = thermal_radiance(material.kelvins) * surface.molten;

    // A bank is lit by the melt that it faces, so the steeper and the lower it is, the more it glows.
    float steepness = length(slope) * inversesqrt(1.0 + dot(slope, slope));
    float facing = 0.05 + 1.3 * saturate(steepness - 0.2) * square(1.0 - surface.height);
    vec3 reflectance = lava.glow * material.albedo * surface.glow * (facing + 0.03 * surface.molten) * 0.8;
    material.glow = reflectance * thermal_radiance(0.95 * lava.temperature);
    return material;
}

vec3 light_surface(LavaSurface surface, LavaMaterial material, vec3 position, vec3 world_ray) {
    vec3 reflected = shade_miss(position, reflect(world_ray, material.world_normal), lobe_level(material.roughness));
    vec3 radiance = lit(position, material.world_normal, material.albedo, material.roughness, reflected);
    float occlusion = 0.45 + 0.55 * max(surface.height, surface.molten);
    return radiance * occlusion + material.emission + material.glow;
}

vec4 shade(ivec2 pixel) {
    vec3 world_ray = camera_ray(pixel);
    vec3 ray = world_ray * push.rotation;
    float mesh_depth = nearest_view_depth(pixel);
    bool meets_mesh = mesh_depth > 0.0;
    float depth_to_distance = 1.0 / (lava.size * dot(world_ray, frame.axes[2]));
    float scene_distance = view_depth_at(texelFetch(depth, pixel, 0).r) * depth_to_distance;
    float mesh_distance = mesh_depth * depth_to_distance;
    vec3 up = nearest_world_normal(pixel) * push.rotation;
    if (!IS_LEVEL) triplanar_weights = up * up * up * up / dot(up * up, up * up);

    float cosine = max(-dot(ray, up), IS_LEVEL ? 0.01 : 0.3);
    float footprint = frame.sample_angle * (mesh_distance + relief_depth() / cosine) * inversesqrt(cosine);
    vec3 entry = push.eye + mesh_distance * ray;
    float distance = mesh_distance + march_height_field(entry, ray, cosine / relief_depth(), footprint);
    vec3 point = push.eye + distance * ray;
    vec3 position = distance * lava.size * world_ray;
    bool is_hit = meets_mesh && distance <= scene_distance && position.y >= frame.lowest_seen;

    LavaSurface surface = lava_surface(point, footprint);
    LavaMaterial material = lava_material(surface, point, up, footprint);
    vec3 surface_radiance = light_surface(surface, material, position, world_ray);

    vec2 span = min(intersect_fumes(ray, meets_mesh), is_hit ? distance : scene_distance);
    span.y = max(span.x, span.y);
    bool crosses_fumes = IS_LEVEL && span.x < span.y;
    vec4 fumes = IS_LEVEL ? march_fumes(ray, span) : vec4(0.0, 0.0, 0.0, 1.0);
    vec3 embers = IS_LEVEL ? march_embers(ray, span) : vec3(0.0);
    vec3 background = is_hit ? surface_radiance : scene_color_in(pixel);
    vec3 radiance = fumes.rgb + embers + fumes.a * background;

    uint view = push.view;
    vec3 diagnostic = view == VIEW_HEIGHT ? vec3(surface.height)
        : view == VIEW_NORMAL ? material.world_normal
        : view == VIEW_TEMPERATURE ? vec3(material.kelvins)
        : view == VIEW_CRUST ? vec3(surface.molten - surface.crust, surface.crust, 1.0 - surface.molten)
        : view == VIEW_EMISSION ? material.emission
        : view == VIEW_GLOW ? material.glow + fumes.rgb
        : view == VIEW_EMBERS ? embers
        : vec3(0.0);
    if (view != VIEW_PICTURE) return is_hit ? vec4(diagnostic, depth_of(position)) : NO_HIT;
    if (is_hit) return vec4(radiance, depth_of(position));
    return crosses_fumes ? vec4(radiance, ONLY_COLOR) : NO_HIT;
}

void main() {
    choose_object(push.object_row);
    ivec2 pixel = invocation_pixel();
    if (is_in_rectangle(pixel)) store_shaded(pixel, shade(pixel));
}
