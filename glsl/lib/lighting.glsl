// An opaque dielectric under the environment, the sun and the spells' lights.
#ifndef LIGHTING_GLSL
#define LIGHTING_GLSL

#include "lib/brdf.glsl"
#include "lib/daylight.glsl"

layout(constant_id = 1) const bool HAS_SKY = false;

// A cone of the panorama stands in for the specular lobe.
float lobe_level(float roughness) { return level_for(frame.sample_angle + 2.0 * square(roughness)); }

// `mirrored` is the radiance within that cone.
vec3 lit(vec3 position, vec3 normal, vec3 albedo, float roughness, vec3 mirrored) {
    vec3 to_eye = -normalize(position);
    // Roughness blunts the grazing sheen.
    vec3 sheen = mix(schlick(DIELECTRIC_F0, abs(dot(normal, to_eye))), DIELECTRIC_F0, roughness);
    vec3 radiance = mix(albedo * ambient(normal), mirrored, sheen);
    // Clouds dim the sun alone: the environment already has them in it.
    if (HAS_SKY) radiance += sunlight(position) * dielectric_brdf(albedo, roughness, normal, to_eye, frame.sky.sun);
    for (uint i = 0; i < frame.light_count; i++) {
        PointLight light = frame.lights[i];
        vec3 to_light = light.position - position;
        float falloff = 1.0 / (dot(to_light, to_light) + square(light.radius));
        radiance += light.intensity * falloff * dielectric_brdf(albedo, roughness, normal, to_eye, normalize(to_light));
    }
    return radiance;
}

#endif
