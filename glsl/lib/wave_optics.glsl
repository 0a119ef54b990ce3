// What diffraction gratings, thin films and hot bodies need to turn a wavelength into light. Lengths are in nanometres.
#ifndef WAVE_OPTICS_GLSL
#define WAVE_OPTICS_GLSL

#include "lib/common.glsl"
#include "lib/fresnel.glsl"

// The Bessel function of the first kind, J_order(x). It is good to 1e-5 for orders up to 3 and x up to 10.
// This is Bessel's integral by the midpoint rule, which converges exponentially for a periodic integrand
// (Trefethen and Weideman 2014, "The Exponentially Convergent Trapezoidal Rule").
float bessel(int order, float x) {
    const int POINTS = 6;
    // For an odd order, this shift turns both cosines into sines.
    float phase_shift = 0.5 * PI * float(order & 1);
    float sum = 0.0;
    [[unroll]] for (int i = 0; i < POINTS; i++) {
        float angle = 0.5 * PI * (float(i) + 0.5) / POINTS;
        sum += cos(float(order) * angle - phase_shift) * cos(x * sin(angle) - phase_shift);
    }
    return sum / POINTS;
}

// The share of a normal distribution that lies below `sigmas`, to 3e-4
// (Page 1977, "Approximations to the Cumulative Normal Function").
float normal_cdf(float sigmas) {
    sigmas = clamp(sigmas, -6.0, 6.0);
    return 1.0 / (1.0 + exp(-1.5976 * sigmas * (1.0 + 0.04417 * sigmas * sigmas)));
}

// The mean between `from` and `to` of a normalised Gaussian that is centred on zero.
float gaussian_mean_over(float from, float to, float sigma) {
    float middle = 0.5 * (from + to) / sigma;
    float half_width = max(0.5 * abs(to - from) / sigma, 0.01);
    float integral = normal_cdf(middle + half_width) - normal_cdf(middle - half_width);
    return integral / (2.0 * half_width * sigma);
}

// The spectral radiance of a black body by Planck's law, relative to its value at 560 nm.
float blackbody(float wavelength, float kelvins) {
    const float REFERENCE_WAVELENGTH = 560.0;
    // The second radiation constant, h c / k, is in nanometre kelvins here.
    const float C2 = 1.4387769e7;
    float reference_denominator = exp(C2 / (REFERENCE_WAVELENGTH * kelvins)) - 1.0;
    float denominator = exp(C2 / (wavelength * kelvins)) - 1.0;
    return pow(REFERENCE_WAVELENGTH / wavelength, 5.0) * reference_denominator / denominator;
}

// Thin-film interference. It returns the reflectance (x) and the transmittance (y) of a film in air, summed over all
// its inner bounces (Airy's formula: Born and Wolf, "Principles of Optics", section 7.6). `cosine` is that of the angle
// of incidence, and `contrast` falls from 1 as the fringes blur.
vec2 film(float cosine, float thickness, float wavelength, float ior, float contrast) {
    float cos_inside = refracted_cosine(vec4(cosine), vec4(1.0 / ior)).x;

    // Each vec2 here holds the s and the p polarisation. Fresnel's equations give the reflectance of one face.
    vec2 differences = vec2(cosine - ior * cos_inside, ior * cosine - cos_inside);
    vec2 sums = vec2(cosine + ior * cos_inside, ior * cosine + cos_inside);
    vec2 amplitude = differences / sums;
    vec2 face_reflectance = amplitude * amplitude;

    // Each round trip through the film delays the wave by this phase.
    float phase = 2.0 * TAU * ior * thickness * cos_inside / wavelength;
    float interference = 2.0 * (1.0 - contrast * cos(phase));
    vec2 reflected = face_reflectance * interference;
    vec2 transmitted = (1.0 - face_reflectance) * (1.0 - face_reflectance);

    // Nothing is absorbed, so the two sum to 1. Each polarisation carries half of the light.
    vec2 weights = 0.5 / (transmitted + reflected);
    return vec2(dot(reflected, weights), dot(transmitted, weights));
}

#endif
