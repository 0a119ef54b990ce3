// Marches the Beer shadow map, whose cascades lie side by side. Each texel sums up the cloud on one ray from the sun:
//
//   R  where the cloud starts, in km towards the sun
//   G  its mean extinction, per km
//   B  the optical depth that the ray marched through
//   A  an estimate of the optical depth that was left, if the ray stopped early
#version 460
#include "clouds/empty_space.glsl"
#include "clouds/structured_sampling.glsl"
#include "lib/invocation.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0, rgba16f) uniform writeonly image2D shadow_map;

layout(push_constant, scalar) uniform CloudShadowPush {
    float plane_spacing;  // The planes of the structured sampling are this many metres apart.
    uint max_steps;
    float max_optical_depth;  // A ray stops when it has gathered this much.
} shadow;

// The part of a ray that lies within the layers. Heights are distances from the ray's origin towards the sun.
struct HeightRange {
    float top;
    float bottom;
};

HeightRange heights_within_layers(vec3 origin, vec3 sun, float max_height) {
    float altitude = altitude_at(origin);
    float mu = dot(up_at(origin), sun);
    vec2 outer = intersect_shell(altitude, mu, clouds.shadow_shell.y);
    vec2 inner = intersect_shell(altitude, mu, clouds.shadow_shell.x);
    // A low sun's ray may pass under the layers and enter them again. It ends at their base only if that is far off.
    float base_height = inner.x < -2.0 * max_height ? inner.y : -T_MAX;
    return HeightRange(min(outer.y, max_height), max(max(outer.x, -max_height), base_height));
}

void main() {
    ivec2 texel = blocked_invocation();
    if (any(greaterThanEqual(texel, imageSize(shadow_map)))) return;
    int resolution = imageSize(shadow_map).y;
    Cascade cascade = frame.sky.cascades[texel.x / resolution];
    ivec2 cascade_texel = texel % resolution;

    // The ray's origin is on the plane through the map's centre that faces the sun.
    vec2 from_centre = (vec2(cascade_texel) + 0.5) / resolution - 0.5;
    vec3 in_light_space = vec3(from_centre / cascade.inverse_size - cascade.offset, -frame.sky.light_depth);
    vec3 origin = frame.sky.light_axes * in_light_space;
    vec3 sun = frame.sky.light_axes[2];
    float max_height = 0.5 / cascade.inverse_size.x + 20e3;
    HeightRange heights = heights_within_layers(origin, sun, max_height);

    // The first sample is on the first plane below the top.
    vec3 plane_normal = sampling_plane_normal(cascade_texel + cascade.corner);
    float step_size = shadow.plane_spacing / dot(plane_normal, sun);
    vec3 top_in_air = origin + heights.top * sun + frame.sky.eye_in_air;
    float height = heights.top - step_size * fract(dot(plane_normal, top_in_air) / shadow.plane_spacing);

    // The ray runs away from the sun, and takes at most so many steps.
    float top_mu = -dot(up_at(origin + heights.top * sun), sun);
    float bottom_mu = -dot(up_at(origin + heights.bottom * sun), sun);
    RaySlopes slopes = slopes_between(top_mu, max(top_mu, bottom_mu));
    float last_height = max(heights.bottom, height - (shadow.max_steps - 0.5) * step_size);

    float optical_depth = 0.0;
    float transmittance = 1.0;
    float thickness = 0.0;
    // This sums the heights of the steps, weighted by the light that each stops.
    float weighted_height = 0.0;
    while (height > last_height && optical_depth < shadow.max_optical_depth) {
        vec3 position = origin + height * sun;
        Coverage coverage = coverage_at(position);
        coverage.density *= clouds.layers.casts_shadow;
        float step_depth = step_size * medium_at(position, coverage, vec3(0.0), T_MAX, WIDE_RAY).extinction;
        float added_opacity = transmittance * (1.0 - exp(-step_depth));
        weighted_height += added_opacity * (height + 0.5 * step_size);
        thickness += step_size * min(step_depth, 1.0);
        optical_depth += step_depth;
        transmittance -= added_opacity;
        // The ray leaps by whole steps, so that its samples stay on their planes.
        float clear_distance = min(distance_through_clear_air(coverage, slopes), clouds.max_leap);
        height -= step_size * (1.0 + floor(clear_distance / step_size));
    }

    float opacity = 1.0 - transmittance;
    float mean_extinction = optical_depth / max(thickness, step_size);
    // An empty ray gets a front among its neighbours', so that filtering does not drag theirs away.
    float middle_height = clamp(0.5 * (heights.top + heights.bottom), -max_height, max_height);
    float front = opacity > 1e-3 ? weighted_height / opacity : middle_height;
    float unmarched_length = max(height - heights.bottom, 0.0);
    float tail = optical_depth < shadow.max_optical_depth ? 0.0 : 0.25 * mean_extinction * unmarched_length;
    imageStore(shadow_map, texel, vec4(1e-3 * front, 1e3 * mean_extinction, optical_depth, min(tail, 1e3)));
}
