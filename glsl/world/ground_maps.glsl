// A set of texture maps for soil or moss, packed into two images.
#ifndef GROUND_MAPS_GLSL
#define GROUND_MAPS_GLSL

struct GroundTexel {
    vec3 albedo;
    float occlusion;
    vec2 slope;  // along the image's rows, and down its columns
    float roughness;
};

// `footprint` is the width of a sample, in repeats of the image.
GroundTexel sample_ground(sampler2DArray color_map, sampler2DArray relief_map, vec2 uv, float footprint) {
    float level = log2(max(footprint * float(textureSize(color_map, 0).x), 1.0));
    vec4 color = textureLod(color_map, vec3(uv, 0.0), level);
    vec4 relief = textureLod(relief_map, vec3(uv, 0.0), level);
    vec2 normal = (255.0 * relief.xy - 127.5) / 127.5;
    vec2 slope = vec2(-normal.x, normal.y) * inversesqrt(max(1.0 - dot(normal, normal), 0.05));
    return GroundTexel(color.rgb * color.rgb, color.a, slope, relief.z);
}

#endif
