// An opaque dielectric under the environment, the sun and the spells' lights.
#ifndef LIGHTING_GLSL
#define LIGHTING_GLSL

#include "lib/brdf.glsl"
#include "lib/daylight.glsl"
#include "lib/shadow.glsl"

// `scene_constants` in `src/passes/render_view.rs` sets these. Numbers from 20 up are for shared includes.
layout(constant_id = 21) const bool HAS_SKY = false;
layout(constant_id = 22) const bool HAS_SUN = false;
layout(constant_id = 23) const bool HAS_SHADOWS = false;
layout(constant_id = 24) const bool HAS_STARS = false;

// Irradiance on a surface that faces the sun. Clouds dim the sun alone: the environment already has them in it.
vec3 sun_at(vec3 position) { return HAS_SKY ? sunlight(position) : frame.sun.irradiance; }

float sun_visibility(vec3 position, vec3 normal) { return HAS_SHADOWS ? unshadowed(position, normal) : 1.0; }

// A cone of the panorama stands in for the specular lobe.
float lobe_level(float roughness) { return level_for(frame.sample_angle + 2.0 * square(roughness)); }

// `mirrored` is the radiance within that cone.
vec3 lit(vec3 position, vec3 normal, vec3 albedo, float roughness, vec3 mirrored) {
    vec3 to_eye = -normalize(position);
    // Roughness blunts the grazing sheen.
    vec3 sheen = mix(schlick(DIELECTRIC_F0, abs(dot(normal, to_eye))), DIELECTRIC_F0, roughness);
    vec3 radiance = mix(albedo * ambient(normal), mirrored, sheen);
    if (HAS_SUN) {
        radiance += sun_visibility(position, normal) * sun_at(position) * dielectric_brdf(albedo, roughness, normal, to_eye, frame.sun.axes[2]);
    }
    for (uint i = 0; i < light_count(); i++) {
        vec3 to_light, received = light_at(lights[i], position, to_light);
        radiance += received * dielectric_brdf(albedo, roughness, normal, to_eye, to_light);
    }
    return radiance;
}

#endif
