// Pooled debris. Its instance gives each piece its colour and its time, and it glows where it is about to go.
#version 460
#include "surface/material.glsl"

struct DebrisControls {
    vec3 color;
    vec3 accent;
    float roughness;
    float rim;
};

layout(set = 3, binding = 0) uniform MaterialBlock { DebrisControls material; };

const uint VIEW_STATE = 1, VIEW_THRESHOLD = 2;

Finish finish_of(Point point) {
    const float ENVIRONMENT = 0.05, FRONT = 0.12;
    float threshold = dissolve_threshold(point.model, point.index), gone = dissolved(point.instance.removal, shading.time);
    show(VIEW_STATE, vec3(point.instance.accent, gone, 0.2));
    show(VIEW_THRESHOLD, threshold);

    vec3 color = mix(material.color, material.accent, point.instance.accent);
    float fresnel = pow(saturate(1.0 - dot(point.normal, point.to_eye)), 3.0);
    float front = square(saturate(1.0 - (threshold - gone) / FRONT)) * saturate(gone / FRONT);
    Finish finish = matte(color * (0.7 + 0.6 * threshold), point.normal, material.roughness * (1.25 - 0.5 * threshold));
    finish.emission = color * point.instance.tint * (ENVIRONMENT + material.rim * (1.0 + 3.0 * gone) * fresnel) + 7.0 * front * material.accent;
    return finish;
}

#include "surface/finish.glsl"
