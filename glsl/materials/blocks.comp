// Blocks, with a tile of an atlas on each face.
#version 460
#include "opaque/material.glsl"

struct BlockControls {
    vec3 middle;  // of the mesh, within its block
    float roughness;
    float metalness;
    float occlusion;
    float starlight;
};

layout(set = 3, binding = 0) readonly buffer MaterialTable { BlockControls materials[]; };
BlockControls material;
// Each tile is in the middle of a square cell of twice its width. Alpha is how much of the tint it takes.
layout(set = 3, binding = 4) uniform sampler2DArray atlas;

const uint VIEW_TILE = 1, VIEW_FOOTPRINT = 2, VIEW_TAPS = 3, VIEW_VERTEX = 4;
const uint GRASS = 0, GRASS_SIDE = 1, DIRT = 2, WATER = 10, LANTERN = 11;

// No tap leaves its tile, and the cell's border gives the filter of any level the tile's own texels.
vec4 tap(uint tile, vec2 uv, float level) {
    vec2 size = vec2(textureSize(atlas, 0).xy);
    vec4 texel = textureLod(atlas, vec3((float(tile) + 0.25 + 0.5 * fract(uv.x)) * size.y / size.x, 0.25 + 0.5 * saturate(uv.y), 0.0), level);
    return vec4(texel.rgb * texel.rgb, texel.a);
}

// `across` and `down` are the sample's footprint, in tiles.
vec4 read_tile(uint tile, vec2 uv, vec2 across, vec2 down, bool wraps) {
    float side = 0.5 * float(textureSize(atlas, 0).y), coarsest = log2(side);
    vec2 major = dot(across, across) > dot(down, down) ? across : down;
    float longest = side * length(major), shortest = side * abs(across.x * down.y - across.y * down.x) / max(length(major), 1e-12);
    int taps = longest < max(2.0 * shortest, 1.0) ? 1 : longest < 8.0 * shortest ? 7 : 9;
    float tap_width = max(taps == 1 ? longest : shortest, longest / float(taps));
    float level = min(log2(max(tap_width, 1.0)), coarsest);
    offer_view(VIEW_FOOTPRINT, vec3(longest, shortest, level) / side);
    offer_view(VIEW_TAPS, float(taps));

    // Magnified, a texel is a square whose edge is one sample wide.
    vec2 texel = uv * side, edge = round(texel), width = clamp(side * (abs(across) + abs(down)), 1e-4, 1.0);
    uv = (edge + clamp((texel - edge) / width, -0.5, 0.5)) / side;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < taps; i++) {
        vec2 at = uv + major * ((float(i) + 0.5) / float(taps) - 0.5);
        sum += tap(tile, vec2(at.x, wraps ? fract(at.y) : at.y), level);
    }
    return sum / float(taps);
}

MaterialInputs evaluate_material(SurfacePoint point) {
    vec3 size = abs(point.normal), p = point.model + material.middle;
    bool is_level = size.y >= max(size.x, size.z);
    mat2x3 axes = is_level ? mat2x3(1.0, 0.0, 0.0, 0.0, 0.0, 1.0) : mat2x3(vec3(size.z > size.x, 0.0, size.z <= size.x), vec3(0.0, -1.0, 0.0));
    // A mesh that names no tiles is turf.
    uint kind = uint(255.0 * point.vertex_color.w + 0.5), tile = kind > 0 ? kind - 1 : !is_level ? GRASS_SIDE : point.normal.y > 0.0 ? GRASS : DIRT;
    vec2 uv = fract(p * axes);
    vec4 texel = read_tile(tile, uv, point.across * axes / point.instance.scale, point.down * axes / point.instance.scale, is_level);
    float open = 1.0 - 0.75 * material.occlusion * point.vertex_color.x, sky = 0.12 + 0.88 * square(1.0 - point.vertex_color.y);
    offer_view(VIEW_TILE, random(uvec3(tile)) * (0.5 + 0.25 * (uv.x + uv.y)));
    offer_view(VIEW_VERTEX, vec3(open, sky, point.vertex_color.z));

    vec3 tint = mix(vec3(0.72, 0.95, 0.85), vec3(1.5, 1.15, 0.7), kind > 0 ? point.vertex_color.z : 0.4);
    MaterialInputs inputs = matte(texel.rgb * mix(vec3(1.0), tint, texel.a) * sqrt(open), point.normal, material.roughness);
    inputs.metalness = material.metalness;
    inputs.occlusion = open * sky;
    inputs.wrap = 0.2 * texel.a;
    vec3 ripples = noise_at(p.xz + 0.4 * frame.time, 1.3, point.footprint, 1);
    if (tile == WATER) inputs = matte(0.6 * inputs.albedo, bumped(point.normal, 0.012 * vec3(ripples.y, 0.0, ripples.z)), 0.1);

    // Stars give what light there is once the sun is down, and the eye sees little colour by it.
    float night = 1.0 - smoothstep(-0.05, 0.2, frame.sun.axes[2].y);
    vec3 by_rods = mix(inputs.albedo, vec3(luminance(inputs.albedo)), 0.65);
    inputs.emission = night * material.starlight * vec3(0.55, 0.75, 1.3) * by_rods * inputs.occlusion * (0.7 + 0.3 * dot(point.normal, point.up));
    if (tile == LANTERN) inputs.emission += 1.5 * texel.rgb * texel.r;
    return inputs;
}

#include "opaque/material_main.glsl"
