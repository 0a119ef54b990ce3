// The sun's shadow map: four cascades in the quarters of one image. Greater depths are nearer the sun.
#ifndef SHADOW_GLSL
#define SHADOW_GLSL

#include "lib/frame.glsl"

// Across the cascade from -1 to 1, and in depth from 0 to 1.
vec3 shadow_place(vec3 position, ShadowCascade cascade) {
    vec3 lit = position * frame.sun.axes;
    return vec3((lit.xy - cascade.centre) * cascade.inverse_reach, (lit.z - frame.sun.farthest) * frame.sun.inverse_depth);
}

// The finest cascade that holds a point, with room for its bias and its filter; or their number, if none does.
int shadow_cascade(vec3 position, out ShadowCascade found) {
    int index = frame.sun.cascade_count;
    found = frame.sun.cascades[0];
    [[unroll]] for (int i = 3; i >= 0; i--) {
        ShadowCascade cascade = frame.sun.cascades[i];
        vec2 at = abs(shadow_place(position, cascade).xy);
        if (i < frame.sun.cascade_count && max(at.x, at.y) < 1.0 - 6.0 * cascade.texel * cascade.inverse_reach) {
            index = i;
            found = cascade;
        }
    }
    return index;
}

// The share of the sun that a surface sees. The filter is a tent over 4 x 4 texels, so both it and the step off the
// surface that keeps the surface from shading itself follow the cascade's texel.
float unshadowed(vec3 position, vec3 normal) {
    ShadowCascade cascade;
    int index = shadow_cascade(position, cascade);
    float cosine = dot(normal, frame.sun.axes[2]), sine = sqrt(saturate(1.0 - cosine * cosine));
    vec3 at = shadow_place(position + cascade.texel * ((0.4 + 2.2 * sine) * normal + frame.sun.axes[2]), cascade);
    vec2 size = vec2(textureSize(sun_shadow, 0));
    vec2 texel = (0.25 * at.xy + 0.25 + 0.5 * vec2(index & 1, index >> 1)) * size - 0.5, within = fract(texel);
    float seen = 0.0;
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec2 side = vec2(i & 1, i >> 1), low = mix(1.0 - within, 1.0 + within, side), high = mix(2.0 - within, within, side);
        vec4 depths = textureGather(sun_shadow, (floor(texel) + 2.0 * side) / size);
        seen += dot(step(depths, vec4(max(at.z, 0.0))), vec4(low.x, high.x, high.x, low.x) * vec4(high.y, high.y, low.y, low.y));
    }
    return index < frame.sun.cascade_count ? seen / 16.0 : 1.0;
}

#endif
