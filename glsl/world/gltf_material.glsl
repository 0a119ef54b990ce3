// The table of glTF materials, and how their textures are sampled. The rasteriser reads it too, for the alpha test.
#include "lib/common.glsl"

// How one of a material's maps is looked up.
struct MapLookup {
    vec2 along_u;  // these three are its texture transform
    vec2 along_v;
    vec2 offset;
    vec2 mirrors;  // these three are 0 or 1
    vec2 clamps;
    float has_nearest_filter;
    float layer;  // of the group's texture array
};

struct PbrControls {
    vec4 color;
    vec3 emission;
    float metalness;
    float roughness;
    float normal_scale;
    float occlusion;
    float clearcoat;
    float clearcoat_roughness;
    float transmission;
    float is_unlit;
    float is_blended;
    vec2 alphas;  // where the alpha is outside this range, the surface is not there
    MapLookup color_lookup;
    MapLookup emission_lookup;
    MapLookup normal_lookup;
    MapLookup metal_roughness_lookup;
    MapLookup occlusion_lookup;
};

layout(set = 3, binding = 0) readonly buffer MaterialTable { PbrControls materials[]; };
PbrControls material;

layout(set = 3, binding = 4) uniform sampler2DArray color_map;

// `footprint` is a sample's width, in texture coordinates. The sampler repeats, and the other wrap modes are made from
// that here, so that materials with different modes can share one sampler.
vec4 sample_map(sampler2DArray map, MapLookup lookup, vec2 uv, float footprint) {
    mat2 linear = mat2(lookup.along_u, lookup.along_v);
    vec2 size = vec2(textureSize(map, 0).xy);
    float texels = max(footprint * sqrt(abs(determinant(linear)) * size.x * size.y), 1e-3);
    uv = linear * uv + lookup.offset;
    uv = mix(uv, 1.0 - abs(mod(uv, 2.0) - 1.0), lookup.mirrors);

    // A magnified blocky texel is a square whose edge is one sample wide.
    vec2 edge = round(uv * size);
    vec2 blocky = (edge + clamp((uv * size - edge) / min(texels, 1.0), -0.5, 0.5)) / size;
    uv = mix(uv, blocky, lookup.has_nearest_filter);

    vec2 margin = min(0.5 * max(texels, 1.0) / size, 0.5);
    uv = mix(uv, clamp(uv, margin, 1.0 - margin), lookup.clamps);
    return textureLod(map, vec3(uv, lookup.layer), log2(max(texels, 1.0)));
}

// A sample's width, from the derivatives of its texture coordinates. A long, thin footprint is blurred less than its
// length asks for.
float uv_footprint(vec2 across, vec2 down) {
    float area = abs(determinant(mat2(across, down)));
    return sqrt(max(area, 0.15 * max(dot(across, across), dot(down, down))));
}

// Alpha is read one mip level finer than colour, or thin stalks would waste away with distance.
float alpha_at(vec2 uv, float footprint, float vertex_alpha) {
    return material.color.a * vertex_alpha * sample_map(color_map, material.color_lookup, uv, 0.5 * footprint).a;
}
