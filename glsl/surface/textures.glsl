// Set 3 of a glTF file's material: its factors and its maps. The rasteriser's stages read it too, to cut holes.
#include "surface/packing.glsl"

struct MapLookup {
    vec2 along_u;
    vec2 along_v;
    vec2 offset;
    vec2 mirrors;  // these three are 0 or 1
    vec2 clamps;
    float is_blocky;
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
    vec2 alphas;  // outside these, the surface is not there
    MapLookup lookups[5];
};

const int COLOR = 0, EMISSION = 1, NORMAL = 2, FINISH = 3, OCCLUSION = 4;

layout(set = 3, binding = 0) uniform MaterialBlock { PbrControls material; };
layout(set = 3, binding = 1) uniform sampler2D color_map;
layout(set = 3, binding = 2) uniform sampler2D emission_map;
layout(set = 3, binding = 3) uniform sampler2D normal_map;
layout(set = 3, binding = 4) uniform sampler2D finish_map;
layout(set = 3, binding = 5) uniform sampler2D occlusion_map;

// `footprint` is a sample's width, in texture coordinates. The sampler repeats, and the other modes are made of that.
vec4 read_map(sampler2D map, int which, vec2 uv, float footprint) {
    MapLookup how = material.lookups[which];
    mat2 linear = mat2(how.along_u, how.along_v);
    vec2 size = vec2(textureSize(map, 0));
    float texels = max(footprint * sqrt(abs(determinant(linear)) * size.x * size.y), 1e-3);
    uv = linear * uv + how.offset;
    uv = mix(uv, 1.0 - abs(mod(uv, 2.0) - 1.0), how.mirrors);
    vec2 edge = round(uv * size), margin = min(0.5 * max(texels, 1.0) / size, 0.5);
    uv = mix(uv, (edge + clamp((uv * size - edge) / min(texels, 1.0), -0.5, 0.5)) / size, how.is_blocky);
    return textureLod(map, mix(uv, clamp(uv, margin, 1.0 - margin), how.clamps), log2(max(texels, 1.0)));
}

// A long, thin footprint is blurred less than its length asks for.
float footprint_of(vec2 across, vec2 down) {
    return sqrt(max(abs(determinant(mat2(across, down))), 0.15 * max(dot(across, across), dot(down, down))));
}

// Alpha is read one level finer than colour, or thin stalks would waste away with distance.
float alpha_at(vec2 uv, float footprint, float of_vertex) {
    return material.color.a * of_vertex * read_map(color_map, COLOR, uv, 0.5 * footprint).a;
}

bool is_cut_out(float alpha) { return alpha < material.alphas.x || alpha >= material.alphas.y; }

// How a sample lies on the textures. It travels in `places`, after the coordinates.
struct Chart {
    vec3 tangent;  // in the world, the way that u grows
    float handedness;
    float footprint;
};

// The bit that is always set makes it a normal, finite float, which any render target keeps as it is.
float pack_chart(Chart chart) {
    uint tangent = pack_direction(chart.tangent), size = uint(clamp(10.0 * (log2(chart.footprint + 1e-9) + 20.0) + 0.5, 0.0, 255.0));
    return uintBitsToFloat(1u << 29 | uint(chart.handedness < 0.0) << 28 | size << 20 | tangent >> 22 << 10 | (tangent >> 6 & 0x3ff));
}

Chart unpack_chart(float stored) {
    uint bits = floatBitsToUint(stored);
    vec3 tangent = unpack_direction((bits >> 10 & 0x3ff) << 22 | (bits & 0x3ff) << 6);
    return Chart(tangent, 1.0 - 2.0 * float(bits >> 28 & 1), exp2(0.1 * float(bits >> 20 & 0xff) - 20.0));
}
