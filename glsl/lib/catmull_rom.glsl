#include "lib/common.glsl"

// A Catmull-Rom filter in five bilinear taps, which stays sharp however often it is applied
// (Jimenez 2016, "Filmic SMAA").
vec4 catmull_rom(sampler2D image, vec2 uv, vec2 size) {
    vec2 centre = floor(uv * size - 0.5) + 0.5, f = uv * size - centre;
    vec2 before = -0.5 * f * (1.0 - f) * (1.0 - f), after = -0.5 * f * f * (1.0 - f), inner = 1.0 - before - after;
    vec2 middle = centre + f * (0.5 + f * (2.0 - 1.5 * f)) / inner;
    vec3 taps[5] = {
        vec3(middle, inner.x * inner.y),
        vec3(centre.x - 1.0, middle.y, before.x * inner.y), vec3(centre.x + 2.0, middle.y, after.x * inner.y),
        vec3(middle.x, centre.y - 1.0, inner.x * before.y), vec3(middle.x, centre.y + 2.0, inner.x * after.y),
    };
    vec4 sum = vec4(0.0);
    float weight = 0.0;
    [[unroll]] for (int i = 0; i < 5; i++) {
        sum += taps[i].z * textureLod(image, taps[i].xy / size, 0.0);
        weight += taps[i].z;
    }
    return sum / weight;
}
