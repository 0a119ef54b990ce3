// A set of texture maps, in two images.
#ifndef MAPS_GLSL
#define MAPS_GLSL

struct Texel {
    vec3 albedo;
    float occlusion;
    vec2 slope;  // along the image's rows, and down its columns
    float roughness;
};

// `footprint` is in repeats of the image.
Texel read_maps(sampler2D color_map, sampler2D relief_map, vec2 uv, float footprint) {
    float level = log2(max(footprint * float(textureSize(color_map, 0).x), 1.0));
    vec4 color = textureLod(color_map, uv, level), relief = textureLod(relief_map, uv, level);
    vec2 normal = (255.0 * relief.xy - 127.5) / 127.5;
    return Texel(color.rgb * color.rgb, color.a, vec2(-normal.x, normal.y) * inversesqrt(max(1.0 - dot(normal, normal), 0.05)), relief.z);
}

#endif
