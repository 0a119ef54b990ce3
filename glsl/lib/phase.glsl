// Phase functions, which say how a medium spreads the light that it scatters. Each integrates to 1 over the sphere.
// `cosine` is that of the angle by which the light is turned, so 1 is straight on.
#ifndef PHASE_GLSL
#define PHASE_GLSL

#include "lib/common.glsl"

const float ISOTROPIC = 1.0 / (4.0 * PI);

// The phase function of air, whose molecules are far smaller than a wavelength.
float rayleigh_phase(float cosine) { return 0.75 * ISOTROPIC * (1.0 + cosine * cosine); }

// Henyey and Greenstein 1941, "Diffuse Radiation in the Galaxy". The anisotropy `g` is the mean cosine.
float henyey_greenstein(float cosine, float g) {
    float base = 1.0 + g * g - 2.0 * g * cosine;
    return ISOTROPIC * (1.0 - g * g) / (base * sqrt(base));
}

// The phase function of cloud droplets, as a forward and a backward lobe. Light that has been scattered many times is
// given less `sharpness`.
float droplet_phase(float cosine, float sharpness) {
    const float FORWARD_ANISOTROPY = 0.7;
    const float BACKWARD_ANISOTROPY = -0.2;
    float forward = henyey_greenstein(cosine, FORWARD_ANISOTROPY * sharpness);
    float backward = henyey_greenstein(cosine, BACKWARD_ANISOTROPY * sharpness);
    return 0.5 * (forward + backward);
}

#endif
