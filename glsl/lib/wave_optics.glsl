// Colour from wavelength: gratings and thin films. Lengths are in nanometres.
#ifndef WAVE_OPTICS_GLSL
#define WAVE_OPTICS_GLSL

#include "lib/common.glsl"
#include "lib/fresnel.glsl"

// J_m(x), from Bessel's integral by the midpoint rule, which converges exponentially for a periodic integrand (Trefethen and
// Weideman 2014, "The Exponentially Convergent Trapezoidal Rule"). It is good to 1e-5 for m up to 3 and x up to 10.
float bessel(int m, float x) {
    const int POINTS = 6;
    float sum = 0.0, quarter = 0.5 * PI * float(m & 1);
    [[unroll]] for (int i = 0; i < POINTS; i++) {
        float angle = 0.5 * PI * (float(i) + 0.5) / POINTS;
        sum += cos(float(m) * angle - quarter) * cos(x * sin(angle) - quarter);
    }
    return sum / POINTS;
}

// The share of a normal distribution below `sigmas`, to 3e-4 (Page 1977, "Approximations to the Cumulative Normal Function").
float below(float sigmas) {
    sigmas = clamp(sigmas, -6.0, 6.0);
    return 1.0 / (1.0 + exp(-1.5976 * sigmas * (1.0 + 0.04417 * sigmas * sigmas)));
}

// The mean of a normalised Gaussian lobe over a stretch.
float lobe_over(float from, float to, float sigma) {
    float middle = 0.5 * (from + to) / sigma, half_width = max(0.5 * abs(to - from) / sigma, 0.01);
    return (below(middle + half_width) - below(middle - half_width)) / (2.0 * half_width * sigma);
}

// Planck's law, over its value at 560 nm.
float blackbody(float wavelength, float kelvins) {
    const float SECOND_CONSTANT = 1.4387769e7;
    return pow(560.0 / wavelength, 5.0) * (exp(SECOND_CONSTANT / (560.0 * kelvins)) - 1.0) / (exp(SECOND_CONSTANT / (wavelength * kelvins)) - 1.0);
}

// The reflectance and the transmittance of a film in air, summed over all its inner bounces (Airy's formula: Born and Wolf,
// "Principles of Optics", section 7.6), for both polarisations. `contrast` falls from 1 as the fringes blur.
vec2 film(float cosine, float thickness, float wavelength, float ior, float contrast) {
    float inside = refracted_cosine(vec4(cosine), vec4(1.0 / ior)).x;
    vec2 amplitude = vec2(cosine - ior * inside, ior * cosine - inside) / vec2(cosine + ior * inside, ior * cosine + inside);
    vec2 face = amplitude * amplitude;
    float swing = 2.0 * (1.0 - contrast * cos(2.0 * TAU * ior * thickness * inside / wavelength));
    vec2 passed = (1.0 - face) * (1.0 - face), share = 0.5 / (passed + face * swing);
    return vec2(dot(face * swing, share), dot(passed, share));
}

#endif
