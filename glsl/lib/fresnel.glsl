#ifndef FRESNEL_GLSL
#define FRESNEL_GLSL

// Four rays are taken at once where they can be. `eta` is the index before the interface over the one after.

// Snell's law. Zero past the critical angle.
vec4 refracted_cosine(vec4 cos_in, vec4 eta) {
    return sqrt(max(1.0 - eta * eta * (1.0 - cos_in * cos_in), 0.0));
}

// The refracted direction. `normal` faces the ray, and `along` is their dot product.
vec3 bend(vec3 direction, vec3 normal, float eta, float along, float cos_out) {
    return eta * direction - (eta * along + cos_out) * normal;
}

// The exact reflectance of unpolarised light (Born and Wolf, "Principles of Optics", section 1.5).
// It is 1 where `cos_out` is 0, so total internal reflection needs no case of its own.
vec4 fresnel(vec4 cos_in, vec4 cos_out, vec4 eta) {
    vec4 s = (eta * cos_in - cos_out) / (eta * cos_in + cos_out);
    vec4 p = (cos_in - eta * cos_out) / (cos_in + eta * cos_out);
    return 0.5 * (s * s + p * p);
}

// At exactly grazing incidence both fractions would be 0 / 0.
const float MIN_COSINE = 1e-4;

#endif
