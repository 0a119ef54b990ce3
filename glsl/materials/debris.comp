// Pooled debris. Its instance gives each piece its colour and its time, and it glows where it is about to go.
#version 460
#include "opaque/material.glsl"
#include "world/dissolve.glsl"

const uint VIEW_STATE = 1, VIEW_THRESHOLD = 2;

MaterialInputs evaluate_material(SurfacePoint point) {
    const float ENVIRONMENT = 0.05, FRONT = 0.12;
    float threshold = dissolve_threshold(point.local, point.instance.index), gone = dissolved_share(point.instance.removal_time, frame.time);
    offer_view(VIEW_STATE, vec3(point.instance.accent, gone, 0.2));
    offer_view(VIEW_THRESHOLD, threshold);

    vec3 color = mix(material.color, material.accent, point.instance.accent);
    float fresnel = pow(saturate(1.0 - dot(point.normal, point.to_eye)), 3.0);
    float front = square(saturate(1.0 - (threshold - gone) / FRONT)) * saturate(gone / FRONT);
    MaterialInputs inputs = matte(color * (0.7 + 0.6 * threshold), point.normal, material.roughness * (1.25 - 0.5 * threshold));
    inputs.emission = color * point.instance.tint * (ENVIRONMENT + material.rim * (1.0 + 3.0 * gone) * fresnel) + 7.0 * front * material.accent;
    return inputs;
}

#include "opaque/material_main.glsl"
