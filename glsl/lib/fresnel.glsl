// Refraction and reflection at a smooth interface between two dielectrics.
//
// `eta` is the index of refraction before the interface over the one after it. `cos_in` and `cos_out` are the cosines
// of the angles of incidence and of refraction. A function that takes vec4s works on four rays or wavelengths at once.
#ifndef FRESNEL_GLSL
#define FRESNEL_GLSL

// Finds `cos_out` by Snell's law. It is zero past the critical angle.
vec4 refracted_cosine(vec4 cos_in, vec4 eta) {
    return sqrt(max(1.0 - eta * eta * (1.0 - cos_in * cos_in), 0.0));
}

// The refracted direction. `normal` faces the ray, so `d_dot_n`, their dot product, is negative.
vec3 bend(vec3 direction, vec3 normal, float eta, float d_dot_n, float cos_out) {
    return eta * direction - (eta * d_dot_n + cos_out) * normal;
}

// The exact reflectance of unpolarised light (Born and Wolf, "Principles of Optics", section 1.5).
// It is 1 where `cos_out` is 0, so total internal reflection needs no case of its own.
vec4 fresnel(vec4 cos_in, vec4 cos_out, vec4 eta) {
    // These are the amplitudes that are reflected of the s and the p polarisation.
    vec4 s = (eta * cos_in - cos_out) / (eta * cos_in + cos_out);
    vec4 p = (cos_in - eta * cos_out) / (cos_in + eta * cos_out);
    return 0.5 * (s * s + p * p);
}

// Callers keep `cos_in` above this, since at exactly grazing incidence both fractions can be 0 / 0.
const float MIN_COSINE = 1e-4;

#endif
