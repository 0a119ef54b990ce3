// Phase functions. Each integrates to 1 over the sphere.
#ifndef PHASE_GLSL
#define PHASE_GLSL

#include "lib/common.glsl"

const float ISOTROPIC = 1.0 / (4.0 * PI);

float rayleigh_phase(float cosine) { return 0.75 * ISOTROPIC * (1.0 + cosine * cosine); }

// Henyey and Greenstein 1941, "Diffuse Radiation in the Galaxy".
float henyey_greenstein(float cosine, float g) {
    float base = 1.0 + g * g - 2.0 * g * cosine;
    return ISOTROPIC * (1.0 - g * g) / (base * sqrt(base));
}

// Cloud droplets: a forward and a backward lobe. Each order of scattering has less `sharpness`.
float droplet_phase(float cosine, float sharpness) {
    return 0.5 * (henyey_greenstein(cosine, 0.7 * sharpness) + henyey_greenstein(cosine, -0.2 * sharpness));
}

#endif
