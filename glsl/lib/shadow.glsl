// Samples the sun's cascaded shadow map, whose four cascades are the quarters of one image.
// Greater depths are nearer the sun.
#ifndef SHADOW_GLSL
#define SHADOW_GLSL

#include "lib/light_maps.glsl"

// How far a point is from a cascade's centre, where 1 is the farthest that leaves room for the bias and the filter.
float distance_in_cascade(vec3 position, ShadowCascade cascade) {
    const float MARGIN_TEXELS = 6.0;
    float usable_extent = 1.0 - MARGIN_TEXELS * cascade.texel * cascade.inverse_reach;
    vec2 from_centre = abs(shadow_map_position(position, cascade).xy);
    return max(from_centre.x, from_centre.y) / usable_extent;
}

// Finds the first cascade from `finest` on that holds a point. It returns its index, or the number of cascades if none
// holds the point.
int shadow_cascade(vec3 position, int finest, out ShadowCascade found) {
    int index = frame.sun.cascade_count;
    found = frame.sun.cascades[0];
    [[unroll]] for (int i = 3; i >= 0; i--) {
        ShadowCascade cascade = frame.sun.cascades[i];
        bool holds_point = distance_in_cascade(position, cascade) < 1.0;
        // With `&&`, lavapipe 22.3 would compile the shader again for every dispatch.
        if (all(bvec3(i >= finest, i < frame.sun.cascade_count, holds_point))) {
            index = i;
            found = cascade;
        }
    }
    return index;
}

// The share of the sun that a surface sees in one cascade, by percentage-closer filtering (PCF) with a tent over 4 x 4
// texels.
float filter_shadow_cascade(int index, ShadowCascade cascade, vec3 position, vec3 normal) {
    // A bias along the normal and towards the sun keeps the surface from shadowing itself. It is measured in texels, as
    // the filter is, and grows as the light comes to graze the surface.
    vec3 to_sun = frame.sun.axes[2];
    float cosine = dot(normal, to_sun);
    float sine = sqrt(saturate(1.0 - cosine * cosine));
    vec3 bias = cascade.texel * ((0.4 + 2.2 * sine) * normal + to_sun);
    vec3 in_cascade = shadow_map_position(position + bias, cascade);
    float depth = max(in_cascade.z, 0.0);

    vec2 size = vec2(textureSize(sun_shadow, 0));
    vec2 quarter = vec2(index & 1, index >> 1);
    vec2 texel = (0.25 * in_cascade.xy + 0.25 + 0.5 * quarter) * size - 0.5;
    vec2 t = fract(texel);

    // Each gather reads 2 x 2 texels. Along an axis the four weights are 1 - t, 2 - t, 1 + t and t, which sum to 4.
    float lit_weight = 0.0;
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec2 block = vec2(i & 1, i >> 1);
        vec2 low = mix(1.0 - t, 1.0 + t, block);
        vec2 high = mix(2.0 - t, t, block);
        vec4 weights = vec4(low.x, high.x, high.x, low.x) * vec4(high.y, high.y, low.y, low.y);
        vec4 occluder_depths = textureGather(sun_shadow, (floor(texel) + 2.0 * block) / size);
        lit_weight += dot(step(occluder_depths, vec4(depth)), weights);
    }
    return lit_weight / 16.0;
}

// The share of the sun that a surface sees. Towards its edge, a cascade fades into the next that holds the point.
float sample_sun_shadow(vec3 position, vec3 normal) {
    const float FADE_WIDTH = 0.2;
    ShadowCascade fine;
    ShadowCascade coarse;
    int fine_index = shadow_cascade(position, 0, fine);
    int coarse_index = shadow_cascade(position, fine_index + 1, coarse);

    bool has_coarse = coarse_index < frame.sun.cascade_count;
    float fade = float(has_coarse) * smoothstep(1.0 - FADE_WIDTH, 1.0, distance_in_cascade(position, fine));
    float fine_share = filter_shadow_cascade(fine_index, fine, position, normal);
    float coarse_share = filter_shadow_cascade(coarse_index, coarse, position, normal);
    float share = mix(fine_share, coarse_share, fade);
    return fine_index < frame.sun.cascade_count ? share : 1.0;
}

#endif
