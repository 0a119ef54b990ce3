// Deferred lighting for every opaque surface: a diffuse base and a GGX lobe, under a clear coat.
// The includer defines `illuminate` and `leave_lobe`, which say what the rest of the scene does to that light.
#include "lib/floor.glsl"
#include "lib/hash.glsl"
#include "opaque/gbuffer.glsl"
#include "opaque/tile_lists.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(constant_id = 0) const bool HAS_CLEARCOAT = false;
layout(constant_id = 1) const bool IS_DIAGNOSTIC = false;
layout(constant_id = 2) const bool HAS_EXTRA_LOBES = false;
layout(constant_id = 3) const bool HAS_SHEEN = false;
layout(constant_id = 4) const bool HAS_ANISOTROPY = false;

layout(set = 1, binding = 0) uniform usampler2D visibility;
layout(set = 1, binding = 1) uniform sampler2D z_buffer;
layout(set = 1, binding = 2) readonly buffer Tiles { uint tiles[]; };
layout(set = 1, binding = 3) uniform usampler2DArray gbuffer_material;
layout(set = 1, binding = 4) uniform usampler2D gbuffer_normals;
layout(set = 1, binding = 5) uniform sampler2D brdf_lut;
layout(set = 1, binding = 6, rgba16f) uniform image2D color;

layout(push_constant, scalar) uniform LightingPush {
    TileLists lists;
    float specular_aa;
    vec3 eye;
    uint view;
} lighting;

#include "opaque/layered_brdf.glsl"

// These are in the order of `LIGHTING` in `src/passes/opaque/views.rs`.
const uint VIEW_ALBEDO = 1;
const uint VIEW_NORMAL = 2;
const uint VIEW_ROUGHNESS = 3;
const uint VIEW_OCCLUSION = 4;
const uint VIEW_EMISSION = 5;
const uint VIEW_AMBIENT = 6;
const uint VIEW_POSITION = 7;
const uint VIEW_INSTANCE = 8;
const uint VIEW_SHADOW = 9;
const uint VIEW_CASCADE = 10;
const uint VIEW_TEXEL = 11;
const uint VIEW_CLOUD_SHADE = 12;

// What the lighting has worked out for one pixel.
struct LitPixel {
    uint instance;
    vec3 position;
    MaterialInputs inputs;
    vec3 coat_normal;
    float unfiltered_roughness;
    float sun_visibility;
    vec3 from_environment;
    vec3 face_normal;
    vec3 light_view;  // the value of a diagnostic view of the traced light
};

Illumination illuminate(ivec2 pixel, inout LitPixel lit);
// This may take a lobe out of the BRDF, for a later pass to trace. It returns the BRDF for the environment.
LayeredBrdf leave_lobe(ivec2 pixel, LitPixel lit, LayeredBrdf brdf);

// The squared change of the shading normal and of the coat's normal to a neighbouring pixel of the same instance.
vec2 normal_change(LitPixel own, ivec2 neighbour) {
    neighbour = min(neighbour, ivec2(frame.size) - 1);
    vec3 shading = unpack_direction(texelFetch(gbuffer_material, ivec3(neighbour, 0), 0).y) - own.inputs.normal;
    vec3 coat = vec3(0.0);
    if (HAS_CLEARCOAT) coat = unpack_direction(texelFetch(gbuffer_normals, neighbour, 0).x) - own.coat_normal;
    bool is_same_instance = texelFetch(visibility, neighbour, 0).x == own.instance;
    return is_same_instance ? vec2(dot(shading, shading), dot(coat, coat)) : vec2(0.0);
}

// Specular anti-aliasing: the normals within a sample spread the lobe as roughness does (Kaplanyan et al. 2016,
// "Filtering Distributions of Normals for Shading Antialiasing"). The cap keeps a crease from going wholly matte.
vec2 filter_roughness(vec2 roughness, vec2 variance) {
    vec2 widening = lighting.specular_aa * min(variance * square(frame.sample_angle / frame.pixel_angle), 0.18);
    return sqrt(sqrt(min(roughness * roughness * roughness * roughness + widening, 1.0)));
}

vec3 diagnostic_view(LitPixel lit) {
    ShadowCascade cascade;
    int index = shadow_cascade(lit.position, 0, cascade);
    float is_in_a_cascade = float(index < frame.sun.cascade_count);
    vec3 cascade_color = vec3(index == 0 || index == 3, index % 2 == 1, index == 2);
    switch (lighting.view) {
        case VIEW_ALBEDO: return lit.inputs.albedo;
        case VIEW_NORMAL: return lit.inputs.normal;
        case VIEW_ROUGHNESS: return vec3(lit.inputs.roughness, vec2(lit.unfiltered_roughness));
        case VIEW_OCCLUSION: return vec3(lit.inputs.occlusion);
        case VIEW_EMISSION: return lit.inputs.emission;
        case VIEW_AMBIENT: return lit.from_environment;
        case VIEW_POSITION: return lighting.eye + lit.position;
        case VIEW_INSTANCE: return 0.1 + 0.9 * random(uvec3(lit.instance));
        case VIEW_SHADOW: return vec3(lit.sun_visibility);
        case VIEW_CASCADE: return is_in_a_cascade * (0.3 + 0.7 * lit.sun_visibility) * cascade_color;
        case VIEW_TEXEL: return vec3(is_in_a_cascade * cascade.texel);
        case VIEW_CLOUD_SHADE: return vec3(HAS_SKY ? cloud_transmittance(lit.position) : 1.0);
        default: return lit.light_view;
    }
}

void main() {
    ivec2 pixel = pixel_in_tile(lighting.lists, tiles[gl_WorkGroupID.x]);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    LitPixel lit;
    lit.instance = texelFetch(visibility, pixel, 0).x;
    if (lit.instance == NO_INSTANCE) return;
    lit.position = camera_point(pixel, view_depth_at(texelFetch(z_buffer, pixel, 0).r));
    vec3 emission = undo_pre_exposure(imageLoad(color, pixel).rgb);
    lit.inputs = unpack_material(texelFetch(gbuffer_material, ivec3(pixel, 0), 0), emission);
    uvec2 normals = texelFetch(gbuffer_normals, pixel, 0).xy;
    lit.coat_normal = unpack_direction(normals.x);
    lit.face_normal = unpack_direction(normals.y);
    lit.inputs.extra.coat_normal = lit.coat_normal;
    if (HAS_EXTRA_LOBES && lit.inputs.has_extra_lobes) {
        lit.inputs.extra = unpack_extra_lobes(texelFetch(gbuffer_material, ivec3(pixel, 1), 0), lit.inputs.normal);
    }

    // The neighbours are the other pixels of a 2 x 2 quad, as a fragment shader's derivatives would take.
    vec2 variance = max(normal_change(lit, pixel ^ ivec2(1, 0)), normal_change(lit, pixel ^ ivec2(0, 1)));
    vec2 roughness = filter_roughness(vec2(lit.inputs.roughness, lit.inputs.clearcoat_roughness), variance);
    lit.unfiltered_roughness = lit.inputs.roughness;
    lit.inputs.roughness = roughness.x;
    lit.inputs.clearcoat_roughness = roughness.y;

    vec3 to_eye = -normalize(lit.position);
    LayeredBrdf brdf = layered_brdf(lit.inputs, to_eye);
    Illumination light = illuminate(pixel, lit);
    lit.sun_visibility = light.sun_share * sun_visibility(lit.position, lit.face_normal);
    lit.from_environment = reflect_environment(lit.inputs, leave_lobe(pixel, lit, brdf), lit.position, light);
    vec3 reflected = lit.from_environment;
    if (HAS_SUN) {
        reflected += lit.sun_visibility * sun_at(lit.position) * reflect_light(lit.inputs, brdf, frame.sun.axes[2]);
    }
    FOR_EACH_LIGHT(index, lit.position) {
        vec3 to_light;
        vec3 irradiance = light.direct_share * light_at(lights[index], lit.position, to_light);
        reflected += irradiance * reflect_light(lit.inputs, brdf, to_light);
    }

    vec3 radiance = lit.inputs.emission + (1.0 - lit.inputs.unlit) * reflected;
    if (HAS_SKY) radiance = through_air(aerial_perspective(-to_eye, length(lit.position)), radiance);
    imageStore(color, pixel, vec4(pre_expose(IS_DIAGNOSTIC ? diagnostic_view(lit) : radiance), 1.0));
}
