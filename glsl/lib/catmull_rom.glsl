// A bicubic Catmull-Rom filter, which stays sharp however often it is applied.
#include "lib/common.glsl"

// Returns the weights of four texels in a row, for a point at the fraction `t` from the second to the third.
vec4 catmull_rom_weights(float t) {
    float first = -0.5 * t * (1.0 - t) * (1.0 - t);
    float third = t * (0.5 + t * (2.0 - 1.5 * t));
    float last = -0.5 * t * t * (1.0 - t);
    return vec4(first, 1.0 - first - third - last, third, last);
}

// The filter covers 4 x 4 texels. One bilinear tap reads the two middle texels of a row at once, and the four corners
// weigh so little that they are left out. That leaves five taps (Jimenez 2016, "Filmic SMAA").
vec4 catmull_rom(sampler2D image, vec2 uv, vec2 size) {
    // Positions are in texels. `second` is the centre of the second of the four texels along each axis.
    vec2 second = floor(uv * size - 0.5) + 0.5;
    vec2 t = uv * size - second;

    vec4 across = catmull_rom_weights(t.x);
    vec4 down = catmull_rom_weights(t.y);
    vec2 first_weight = vec2(across.x, down.x);
    vec2 third_weight = vec2(across.z, down.z);
    vec2 last_weight = vec2(across.w, down.w);
    vec2 middle_weight = 1.0 - first_weight - last_weight;
    vec2 middle = second + third_weight / middle_weight;

    // Each tap has its position in xy, and its weight in z.
    vec3 taps[5] = {
        vec3(middle, middle_weight.x * middle_weight.y),
        vec3(second.x - 1.0, middle.y, first_weight.x * middle_weight.y),
        vec3(second.x + 2.0, middle.y, last_weight.x * middle_weight.y),
        vec3(middle.x, second.y - 1.0, middle_weight.x * first_weight.y),
        vec3(middle.x, second.y + 2.0, middle_weight.x * last_weight.y),
    };
    vec4 sum = vec4(0.0);
    float total_weight = 0.0;
    [[unroll]] for (int i = 0; i < 5; i++) {
        sum += taps[i].z * textureLod(image, taps[i].xy / size, 0.0);
        total_weight += taps[i].z;
    }
    return sum / total_weight;
}
