#ifndef BRDF_GLSL
#define BRDF_GLSL

#include "lib/common.glsl"

const vec3 DIELECTRIC_F0 = vec3(0.04);

// Schlick 1994, "An Inexpensive BRDF Model for Physically-based Rendering".
vec3 schlick(vec3 head_on, float cosine) { return mix(head_on, vec3(1.0), pow(saturate(1.0 - cosine), 5.0)); }

// Lambert under a GGX lobe (Walter et al. 2007, "Microfacet Models for Refraction through Rough Surfaces"),
// with the height-correlated masking of Heitz 2014, "Understanding the Masking-Shadowing Function in
// Microfacet-Based BRDFs". The cosine at the light is included.
vec3 dielectric_brdf(vec3 albedo, float roughness, vec3 normal, vec3 to_eye, vec3 to_light) {
    vec3 halfway = normalize(to_eye + to_light);
    float nl = saturate(dot(normal, to_light)), nv = max(dot(normal, to_eye), 1e-3), nh = dot(normal, halfway);
    float a2 = square(square(max(roughness, 0.05)));
    float distribution = a2 / (PI * square(nh * nh * (a2 - 1.0) + 1.0));
    float visibility = 0.5 / (nl * sqrt(mix(nv * nv, 1.0, a2)) + nv * sqrt(mix(nl * nl, 1.0, a2)));
    vec3 reflected = schlick(DIELECTRIC_F0, dot(to_eye, halfway));
    return nl * ((1.0 - reflected) * albedo / PI + reflected * distribution * visibility);
}

#endif
