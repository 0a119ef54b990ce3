#ifndef BRDF_GLSL
#define BRDF_GLSL

#include "lib/common.glsl"

const vec3 DIELECTRIC_F0 = vec3(0.04);

// Schlick 1994, "An Inexpensive BRDF Model for Physically-based Rendering".
vec3 schlick(vec3 head_on, float cosine) { return mix(head_on, vec3(1.0), pow(saturate(1.0 - cosine), 5.0)); }

// The sun is no point, so no lobe is narrower than this.
float lobe_width_squared(float roughness) { return square(square(max(roughness, 0.05))); }

// The height-correlated masking of Heitz 2014, "Understanding the Masking-Shadowing Function in Microfacet-Based BRDFs",
// over four times both cosines.
float ggx_visibility(float a2, float nl, float nv) {
    return 0.5 / (nl * sqrt(mix(nv * nv, 1.0, a2)) + nv * sqrt(mix(nl * nl, 1.0, a2)));
}

// Walter et al. 2007, "Microfacet Models for Refraction through Rough Surfaces". The cosine at the light is included.
vec3 ggx(vec3 f0, float roughness, vec3 normal, vec3 to_eye, vec3 to_light) {
    vec3 halfway = (to_eye + to_light) / max(length(to_eye + to_light), 1e-6), across = cross(normal, halfway);
    float nl = saturate(dot(normal, to_light)), nv = max(dot(normal, to_eye), 1e-3), a2 = lobe_width_squared(roughness);
    float distribution = a2 / (PI * square(max(dot(across, across) * (1.0 - a2) + a2, a2)));
    return nl * schlick(f0, dot(to_eye, halfway)) * distribution * ggx_visibility(a2, nl, nv);
}

// Lambert under such a lobe.
vec3 dielectric_brdf(vec3 albedo, float roughness, vec3 normal, vec3 to_eye, vec3 to_light) {
    vec3 passed = 1.0 - schlick(DIELECTRIC_F0, sqrt(saturate(0.5 + 0.5 * dot(to_eye, to_light))));
    return saturate(dot(normal, to_light)) * passed * albedo / PI + ggx(DIELECTRIC_F0, roughness, normal, to_eye, to_light);
}

#endif
