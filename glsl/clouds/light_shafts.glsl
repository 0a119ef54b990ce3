// Light shafts are the shadows that clouds cast on the haze.
#include "clouds/march.glsl"

// Returns the light of the haze along a ray that the clouds keep the sun from. The sky's LUTs know of no clouds and
// include this light, so the caller subtracts it. `limit` is the distance to a surface.
vec3 shadowed_haze(vec3 direction, MarchResult cloud, float limit, float jitter) {
    const uint STEPS = 20;
    const float MAX_LENGTH = 60e3;
    const float HAZE_SCALE_HEIGHT = 3000.0;
    // About this share of the haze's light comes straight from the sun.
    const float SUN_SHARE = 0.5;
    float altitude = frame.sky.altitude;
    float mu = dot(direction, frame.sky.up);
    vec2 under_cloud_tops = intersect_shell(altitude, mu, clouds.shadow_shell.y);
    float near = max(under_cloud_tops.x, 0.0);
    float far = min(min(under_cloud_tops.y, near + MAX_LENGTH), min(limit, distance_to_ground(altitude, mu)));
    if (near >= far) return vec3(0.0);
    // Nothing is seen behind an opaque cloud, so the steps are all spent in front of it.
    float far_if_opaque = min(far, max(cloud.distance, near));
    far = mix(far_if_opaque, far, step(1e-3, cloud.transmittance));

    float shadowed_weight = 0.0;
    float total_weight = 0.0;
    for (uint index = 0; index < STEPS; index++) {
        // The spacing is quadratic, so the length of a step is in proportion to `fraction`.
        float fraction = (index + jitter) / STEPS;
        float distance = mix(near, far, fraction * fraction);
        float sample_altitude = altitude_along(altitude, mu, distance);
        float weight = fraction * exp(-sample_altitude / HAZE_SCALE_HEIGHT - (distance - near) / MAX_LENGTH);
        float shadow = 1.0 - cloud_transmittance(distance * direction);
        float visibility = distance < cloud.distance ? 1.0 : cloud.transmittance;
        shadowed_weight += weight * (shadow * visibility);
        total_weight += weight;
    }
    vec3 haze = max(aerial_perspective(direction, far).rgb - aerial_perspective(direction, near).rgb, 0.0);
    return SUN_SHARE * shadowed_weight / max(total_weight, 1e-9) * haze;
}
