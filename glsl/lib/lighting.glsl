// Forward shading of an opaque dielectric under the environment map, the sun and the point lights.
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

// The irradiance on a surface that faces the sun. Clouds dim only the sun, since the environment map already has them.
vec3 sun_at(vec3 position) { return HAS_SKY ? sunlight(position) : frame.sun.irradiance; }

// The share of the sun that objects leave a surface.
float sun_visibility(vec3 position, vec3 normal) { return HAS_SHADOWS ? sample_sun_shadow(position, normal) : 1.0; }

// The mip level of the environment map whose texels cover about the same cone as the specular lobe.
float lobe_level(float roughness) { return environment_level_for(frame.sample_angle + 2.0 * square(roughness)); }

// The radiance that a surface sends to the camera. `reflected` is the mean radiance that arrives within its specular
// lobe, which the caller takes from the environment map or from a traced ray.
vec3 lit(vec3 position, vec3 normal, vec3 albedo, float roughness, vec3 reflected) {
    vec3 to_eye = -normalize(position);

    // This is image-based lighting (IBL). Roughness weakens the rise of the reflectance at grazing angles.
    vec3 smooth_reflectance = schlick(DIELECTRIC_F0, abs(dot(normal, to_eye)));
    vec3 reflectance = mix(smooth_reflectance, DIELECTRIC_F0, roughness);
    vec3 radiance = mix(albedo * ambient(normal), reflected, reflectance);

    if (HAS_SUN) {
        vec3 sun_irradiance = sun_visibility(position, normal) * sun_at(position);
        radiance += sun_irradiance * dielectric_brdf(albedo, roughness, normal, to_eye, frame.sun.axes[2]);
    }
    for (uint i = 0; i < light_count(); i++) {
        vec3 to_light;
        vec3 light_irradiance = light_at(lights[i], position, to_light);
        radiance += light_irradiance * dielectric_brdf(albedo, roughness, normal, to_eye, to_light);
    }
    return radiance;
}

#endif
