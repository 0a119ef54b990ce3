// Blocks, with a tile of a texture atlas on each face. The shader does its own anisotropic filtering, because a
// sampler's would reach into the neighbouring tiles.
#version 460
#include "opaque/material.glsl"

struct BlockControls {
    vec3 middle;  // where the middle of the mesh lies within its block
    float roughness;
    float metalness;
    float occlusion;  // the strength of the ambient occlusion that the vertices carry
    float starlight;
};

layout(set = 3, binding = 0) readonly buffer MaterialTable { BlockControls materials[]; };
BlockControls material;

// The atlas is a row of square cells. Each tile is in the middle of a cell of twice its width.
// RGB is the square root of the colour, and alpha is how much of the tint a texel takes.
layout(set = 3, binding = 4) uniform sampler2DArray atlas;

const uint VIEW_TILE = 1;
const uint VIEW_FOOTPRINT = 2;
const uint VIEW_TAPS = 3;
const uint VIEW_VERTEX = 4;

const uint TILE_GRASS = 0;
const uint TILE_GRASS_SIDE = 1;
const uint TILE_DIRT = 2;
const uint TILE_WATER = 10;
const uint TILE_LANTERN = 11;

// Where a sample lies on its tile. All lengths are in tiles.
struct TileLookup {
    uint tile;
    vec2 uv;
    vec2 across;  // the change of `uv` from this sample to the next
    vec2 down;
    bool is_level;  // whether the face is a top or a bottom, whose tile repeats in v as well as in u
};

// Takes one tap. No tap leaves its tile, and the cell's border gives the filter of any mip level the tile's own texels.
vec4 tap_tile(uint tile, vec2 uv, float level) {
    vec2 atlas_size = vec2(textureSize(atlas, 0).xy);
    float in_cells = float(tile) + 0.25 + 0.5 * fract(uv.x);
    vec2 atlas_uv = vec2(in_cells * atlas_size.y / atlas_size.x, 0.25 + 0.5 * saturate(uv.y));
    vec4 texel = textureLod(atlas, vec3(atlas_uv, 0.0), level);
    return vec4(texel.rgb * texel.rgb, texel.a);
}

// Moves `uv` so that a bilinear filter draws a magnified texel as a square, whose edge is one sample wide.
vec2 sharpen_texels(TileLookup lookup, float tile_size) {
    vec2 in_texels = lookup.uv * tile_size;
    vec2 nearest_edge = round(in_texels);
    vec2 edge_width = clamp(tile_size * (abs(lookup.across) + abs(lookup.down)), 1e-4, 1.0);
    return (nearest_edge + clamp((in_texels - nearest_edge) / edge_width, -0.5, 0.5)) / tile_size;
}

// Averages a row of taps along the major axis of the sample's footprint.
vec4 filter_tile(TileLookup lookup) {
    float tile_size = 0.5 * float(textureSize(atlas, 0).y);
    vec2 across = lookup.across;
    vec2 down = lookup.down;

    // The footprint is a parallelogram. Its width is its area over its length, and both are in texels.
    vec2 major_axis = dot(across, across) > dot(down, down) ? across : down;
    float area = abs(across.x * down.y - across.y * down.x);
    float major_length = tile_size * length(major_axis);
    float minor_length = tile_size * area / max(length(major_axis), 1e-12);

    bool is_isotropic = major_length < max(2.0 * minor_length, 1.0);
    int tap_count = is_isotropic ? 1 : (major_length < 8.0 * minor_length ? 7 : 9);
    float tap_width = max(tap_count == 1 ? major_length : minor_length, major_length / float(tap_count));
    float coarsest_level = log2(tile_size);
    float level = min(log2(max(tap_width, 1.0)), coarsest_level);
    offer_view(VIEW_FOOTPRINT, vec3(major_length, minor_length, level) / tile_size);
    offer_view(VIEW_TAPS, float(tap_count));

    vec2 centre = sharpen_texels(lookup, tile_size);
    vec4 sum = vec4(0.0);
    for (int tap = 0; tap < tap_count; tap++) {
        vec2 uv = centre + major_axis * ((float(tap) + 0.5) / float(tap_count) - 0.5);
        uv.y = lookup.is_level ? fract(uv.y) : uv.y;
        sum += tap_tile(lookup.tile, uv, level);
    }
    return sum / float(tap_count);
}

// Projects the tile along the axis that the face looks most along. `kind` is the tile plus one, or zero for none.
TileLookup tile_lookup(SurfacePoint point, vec3 position, uint kind) {
    // The columns of a projection are the directions in which u and v grow.
    const mat2x3 FROM_ABOVE = mat2x3(vec3(1.0, 0.0, 0.0), vec3(0.0, 0.0, 1.0));
    vec3 facing = abs(point.normal);
    TileLookup lookup;
    lookup.is_level = facing.y >= max(facing.x, facing.z);
    vec3 along_side = vec3(facing.z > facing.x, 0.0, facing.z <= facing.x);
    mat2x3 projection = lookup.is_level ? FROM_ABOVE : mat2x3(along_side, vec3(0.0, -1.0, 0.0));
    lookup.uv = fract(position * projection);
    lookup.across = point.across * projection / point.instance.scale;
    lookup.down = point.down * projection / point.instance.scale;

    // A mesh that names no tiles is turf.
    uint level_turf = point.normal.y > 0.0 ? TILE_GRASS : TILE_DIRT;
    uint turf = lookup.is_level ? level_turf : TILE_GRASS_SIDE;
    lookup.tile = kind > 0 ? kind - 1 : turf;
    return lookup;
}

// Stars give what light there is once the sun is down, and the eye sees little colour by it.
vec3 reflected_starlight(MaterialInputs inputs, SurfacePoint point) {
    const vec3 STARLIGHT_TINT = vec3(0.55, 0.75, 1.3);
    const float DESATURATION = 0.65;
    float sun_height = frame.sun.axes[2].y;
    float night = 1.0 - smoothstep(-0.05, 0.2, sun_height);
    vec3 night_albedo = mix(inputs.albedo, vec3(luminance(inputs.albedo)), DESATURATION);
    float facing_sky = 0.7 + 0.3 * dot(point.normal, point.up);
    return night * material.starlight * STARLIGHT_TINT * night_albedo * inputs.occlusion * facing_sky;
}

MaterialInputs evaluate_material(SurfacePoint point) {
    const vec3 LUSH_TINT = vec3(0.72, 0.95, 0.85);
    const vec3 DRY_TINT = vec3(1.5, 1.15, 0.7);
    const float WATER_ROUGHNESS = 0.1;

    // The vertex colour of a voxel mesh holds the occlusion in corners, the hidden share of the sky, the tint and the
    // kind of block.
    float corner_light = 1.0 - 0.75 * material.occlusion * point.vertex_color.x;
    float sky_light = 0.12 + 0.88 * square(1.0 - point.vertex_color.y);
    uint kind = uint(255.0 * point.vertex_color.w + 0.5);
    float dryness = kind > 0 ? point.vertex_color.z : 0.4;
    offer_view(VIEW_VERTEX, vec3(corner_light, sky_light, point.vertex_color.z));

    vec3 position = point.model + material.middle;
    TileLookup lookup = tile_lookup(point, position, kind);
    vec4 texel = filter_tile(lookup);
    offer_view(VIEW_TILE, random(uvec3(lookup.tile)) * (0.5 + 0.25 * (lookup.uv.x + lookup.uv.y)));

    // What takes the tint is foliage, which also lets light wrap round it.
    float foliage = texel.a;
    vec3 tint = mix(vec3(1.0), mix(LUSH_TINT, DRY_TINT, dryness), foliage);
    vec3 albedo = texel.rgb * tint * sqrt(corner_light);
    MaterialInputs inputs = matte(albedo, point.normal, material.roughness);
    inputs.metalness = material.metalness;
    inputs.occlusion = corner_light * sky_light;
    inputs.wrap = 0.2 * foliage;

    vec3 ripples = noise_at(position.xz + 0.4 * frame.time, 1.3, point.footprint, 1);
    if (lookup.tile == TILE_WATER) {
        vec3 normal = bump_normal(point.normal, 0.012 * vec3(ripples.y, 0.0, ripples.z));
        inputs = matte(0.6 * albedo, normal, WATER_ROUGHNESS);
    }

    inputs.emission = reflected_starlight(inputs, point);
    if (lookup.tile == TILE_LANTERN) inputs.emission += 1.5 * texel.rgb * texel.r;
    return inputs;
}

#include "opaque/material_main.glsl"
