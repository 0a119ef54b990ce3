// Lights every opaque surface: a diffuse base and a GGX lobe, under a clear coat.
#version 460
#include "lib/floor.glsl"
#include "lib/hash.glsl"
#include "surface/packing.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(constant_id = 2) const bool HAS_CLEARCOAT = false;
layout(constant_id = 3) const bool IS_VIEW = false;

layout(set = 1, binding = 0) uniform sampler2D places;
layout(set = 1, binding = 1) uniform usampler2D facts;
layout(set = 1, binding = 2) readonly buffer Tiles { uint tiles[]; };
layout(set = 1, binding = 3) uniform usampler2D finishes;
layout(set = 1, binding = 4) uniform sampler2D reflectance;
layout(set = 1, binding = 5, rgba32f) uniform image2D color;

layout(push_constant, scalar) uniform LightPush {
    TileLists lists;
    float specular_aa;
    vec3 eye;
    uint view;
} lighting;

#include "surface/tiles.glsl"

const uint VIEW_ALBEDO = 1, VIEW_NORMAL = 2, VIEW_ROUGHNESS = 3, VIEW_OCCLUSION = 4, VIEW_EMISSION = 5, VIEW_AMBIENT = 6;
const uint VIEW_POSITION = 7, VIEW_INSTANCE = 8, VIEW_SHADOW = 9, VIEW_CASCADE = 10, VIEW_TEXEL = 11, VIEW_CLOUD_SHADOW = 12;

// How much the finished normal and the smooth one differ, squared, from those of a neighbour on the same object.
vec2 change_to(ivec2 neighbour, uvec4 known, vec3 normal) {
    neighbour = min(neighbour, ivec2(frame.size) - 1);
    uvec4 theirs = texelFetch(facts, neighbour, 0);
    vec3 finished = unpack_direction(texelFetch(finishes, neighbour, 0).y) - normal;
    vec3 smoothed = HAS_CLEARCOAT ? unpack_direction(theirs.x) - unpack_direction(known.x) : vec3(0.0);
    return theirs.y == known.y ? vec2(dot(finished, finished), dot(smoothed, smoothed)) : vec2(0.0);
}

// The normals within a sample spread the lobe as roughness does (Kaplanyan et al. 2016, "Filtering Distributions of Normals
// for Shading Antialiasing"). The cap keeps a crease from going wholly matte.
vec2 filtered(vec2 roughness, vec2 variance) {
    vec2 widening = lighting.specular_aa * min(variance * square(frame.sample_angle / frame.pixel_angle), 0.18);
    return sqrt(sqrt(min(roughness * roughness * roughness * roughness + widening, 1.0)));
}

// What a lobe reflects of an even sky, in one bounce and in all
// (Fdez-Agüera 2019, "A Multiple-Scattering Microfacet Model for Real-Time Image-based Lighting").
struct Lobe {
    vec3 once;
    vec3 whole;
};

vec2 reflectance_at(float nv, float roughness) {
    float size = float(textureSize(reflectance, 0).x);
    return textureLod(reflectance, (vec2(nv, roughness) * (size - 1.0) + 0.5) / size, 0.0).xy;
}

Lobe lobe_of(vec3 f0, vec2 table) {
    vec3 once = f0 * table.x + table.y, mean = f0 + (1.0 - f0) / 21.0;
    return Lobe(once, once / (1.0 - (1.0 - table.x - table.y) * mean));
}

struct Layers {
    vec3 to_eye;
    vec3 coat_normal;
    vec3 f0;
    vec3 diffuse;
    Lobe base;
    Lobe coat;
};

Layers layers_of(Finish finish, vec3 to_eye, vec3 coat_normal) {
    vec2 table = reflectance_at(saturate(dot(finish.normal, to_eye)), finish.roughness);
    Lobe glaze = lobe_of(DIELECTRIC_F0, table), metal = lobe_of(finish.albedo, table), coat = Lobe(vec3(1.0), vec3(0.0));
    if (HAS_CLEARCOAT) {
        coat = lobe_of(DIELECTRIC_F0, reflectance_at(saturate(dot(coat_normal, to_eye)), finish.clearcoat_roughness));
        coat.whole *= finish.clearcoat;
    }
    // Each layer gets only the light that those above it let through.
    vec3 under = 1.0 - coat.whole, diffuse = under * (1.0 - finish.metalness) * finish.albedo * (1.0 - glaze.whole);
    Lobe base = Lobe(mix(glaze.once, metal.once, finish.metalness), under * mix(glaze.whole, metal.whole, finish.metalness));
    return Layers(to_eye, coat_normal, mix(DIELECTRIC_F0, finish.albedo, finish.metalness), diffuse, base, coat);
}

// The single bounce is scaled up to the whole (Turquin 2019, "Practical Multiple Scattering Compensation for Microfacet Models").
vec3 from_light(Finish finish, Layers layers, vec3 to_light) {
    float wrapped = saturate(dot(finish.normal, to_light) + finish.wrap) / square(1.0 + finish.wrap);
    vec3 reflected = layers.diffuse / PI * wrapped;
    reflected += layers.base.whole / max(layers.base.once, 1e-5) * ggx(layers.f0, finish.roughness, finish.normal, layers.to_eye, to_light);
    if (HAS_CLEARCOAT) {
        reflected += layers.coat.whole / layers.coat.once * ggx(DIELECTRIC_F0, finish.clearcoat_roughness, layers.coat_normal, layers.to_eye, to_light);
    }
    return reflected;
}

// A cone of the panorama stands in for a narrow lobe, and the irradiance for a wide one.
vec3 mirrored(vec3 position, vec3 normal, vec3 to_eye, float roughness, vec3 diffused) {
    vec3 direction = normalize(mix(reflect(-to_eye, normal), normal, square(roughness)));
    return mix(shade_miss(position, direction, lobe_level(roughness)), diffused, smoothstep(0.35, 0.85, roughness));
}

vec3 from_surroundings(Finish finish, Layers layers, vec3 position) {
    vec3 diffused = ambient(finish.normal);
    vec3 radiance = layers.diffuse * diffused + layers.base.whole * mirrored(position, finish.normal, layers.to_eye, finish.roughness, diffused);
    if (HAS_CLEARCOAT) radiance += layers.coat.whole * mirrored(position, layers.coat_normal, layers.to_eye, finish.clearcoat_roughness, diffused);
    return finish.occlusion * radiance;
}

vec3 view_of(Finish finish, float roughness, uvec4 known, vec3 position, vec3 surrounding, float shadow) {
    ShadowCascade cascade;
    int index = shadow_cascade(position, 0, cascade);
    float is_mapped = float(index < frame.sun.cascade_count);
    switch (lighting.view) {
        case VIEW_ALBEDO: return finish.albedo;
        case VIEW_NORMAL: return finish.normal;
        case VIEW_ROUGHNESS: return vec3(finish.roughness, roughness, roughness);
        case VIEW_OCCLUSION: return vec3(finish.occlusion);
        case VIEW_EMISSION: return finish.emission;
        case VIEW_AMBIENT: return surrounding;
        case VIEW_POSITION: return lighting.eye + position;
        case VIEW_INSTANCE: return 0.1 + 0.9 * random(uvec3(known.y));
        case VIEW_SHADOW: return vec3(shadow);
        case VIEW_CASCADE: return is_mapped * (0.3 + 0.7 * shadow) * vec3(index == 0 || index == 3, index % 2 == 1, index == 2);
        case VIEW_TEXEL: return vec3(is_mapped * cascade.texel);
        default: return vec3(HAS_SKY ? cloud_transmittance(position) : 1.0);
    }
}

void main() {
    ivec2 pixel = listed_pixel(lighting.lists, 0);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    uvec4 known = texelFetch(facts, pixel, 0);
    if (object_of(known) == 0) return;
    vec3 position = camera_point(pixel, texelFetch(places, pixel, 0).w), to_eye = -normalize(position);
    Finish finish = unpack_finish(texelFetch(finishes, pixel, 0), imageLoad(color, pixel).rgb);

    // The other pixels of its 2 x 2 block, as a fragment shader's derivatives would take.
    vec2 variance = max(change_to(pixel ^ ivec2(1, 0), known, finish.normal), change_to(pixel ^ ivec2(0, 1), known, finish.normal));
    float own_roughness = finish.roughness;
    vec2 roughness = filtered(vec2(finish.roughness, finish.clearcoat_roughness), variance);
    finish.roughness = roughness.x;
    finish.clearcoat_roughness = roughness.y;

    Layers layers = layers_of(finish, to_eye, unpack_direction(known.x));
    float shadow = sun_visibility(position, unpack_direction(known.w));
    vec3 surrounding = from_surroundings(finish, layers, position), radiance = surrounding;
    if (HAS_SUN) radiance += shadow * sun_at(position) * from_light(finish, layers, frame.sun.axes[2]);
    for (uint i = 0; i < LOOP_BOUND(frame.light_count); i++) {
        vec3 to_light, received = light_at(frame.lights[i], position, to_light);
        radiance += received * from_light(finish, layers, to_light);
    }
    radiance = finish.emission + (1.0 - finish.absence) * radiance;
    if (HAS_SKY) radiance = through_air(aerial_perspective(-to_eye, length(position)), radiance);
    imageStore(color, pixel, vec4(IS_VIEW ? view_of(finish, own_roughness, known, position, surrounding, shadow) : radiance, 0.0));
}
