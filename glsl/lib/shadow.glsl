// The sun's shadow map: four cascades in the quarters of one image. Greater depths are nearer the sun.
#ifndef SHADOW_GLSL
#define SHADOW_GLSL

#include "lib/light_maps.glsl"

// Within this, from a cascade's centre, there is room for the bias and the filter.
float usable_reach(ShadowCascade cascade) { return 1.0 - 6.0 * cascade.texel * cascade.inverse_reach; }

float off_centre(vec3 position, ShadowCascade cascade) {
    vec2 at = abs(shadow_place(position, cascade).xy);
    return max(at.x, at.y) / usable_reach(cascade);
}

// The first cascade from `finest` that holds a point; or their number, if none does.
int shadow_cascade(vec3 position, int finest, out ShadowCascade found) {
    int index = frame.sun.cascade_count;
    found = frame.sun.cascades[0];
    [[unroll]] for (int i = 3; i >= 0; i--) {
        ShadowCascade cascade = frame.sun.cascades[i];
        float off = off_centre(position, cascade);
        // With `&&`, lavapipe 22.3 would compile the shader again for every dispatch.
        if (all(bvec3(i >= finest, i < frame.sun.cascade_count, off < 1.0))) {
            index = i;
            found = cascade;
        }
    }
    return index;
}

// The filter is a tent over 4 x 4 texels, so both it and the step off the surface that keeps the surface from shading
// itself follow the cascade's texel.
float seen_in(int index, ShadowCascade cascade, vec3 position, vec3 normal) {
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
    return seen / 16.0;
}

// The share of the sun that a surface sees. Towards its edge, a cascade fades into the next that holds the point.
float unshadowed(vec3 position, vec3 normal) {
    const float FADE = 0.2;
    ShadowCascade fine, coarse;
    int index = shadow_cascade(position, 0, fine), next = shadow_cascade(position, index + 1, coarse);
    float fade = float(next < frame.sun.cascade_count) * smoothstep(1.0 - FADE, 1.0, off_centre(position, fine));
    float seen = mix(seen_in(index, fine, position, normal), seen_in(next, coarse, position, normal), fade);
    return index < frame.sun.cascade_count ? seen : 1.0;
}

#endif
