// Draws the diagnostic views of the model, of the march and of the shadows. Every pixel is marched, and the model is
// then evaluated at the mean distance of its cloud.
#version 460
#include "clouds/march.glsl"
#include "clouds/screen.glsl"
#include "clouds/structured_sampling.glsl"
#include "clouds/views.glsl"
#include "lib/invocation.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D depth;
layout(set = 1, binding = 1, rgba16f) uniform writeonly image2D color;

// Red is the length of a ray that is skipped as gaps, and green is the length that is marched.
vec4 gaps_view(vec3 direction, Interval interval) {
    const int MAX_BOUNDARIES = 16;
    vec2 lengths = vec2(0.0);
    float distance = interval.near;
    for (int left = MAX_BOUNDARIES; left > 0 && distance < interval.far; left--) {
        float to_boundary = signed_distance_to_boundary(dot(direction, frame.sky.up), distance);
        float stretch = min(abs(to_boundary), interval.far - distance);
        lengths += to_boundary < 0.0 ? vec2(stretch, 0.0) : vec2(0.0, stretch);
        distance += stretch;
    }
    return vec4(lengths, 0.0, 0.0);
}

vec4 model_view(vec3 direction, MarchResult cloud) {
    vec3 position = cloud.distance * direction;
    Coverage coverage = coverage_at(position);
    vec3 turbulence = turbulence_at(position, coverage);
    Medium medium = medium_at(position, coverage, turbulence, frame.pixel_angle * cloud.distance, CAMERA_RAY);
    switch (screen.diagnostic) {
        case VIEW_LOCAL_WEATHER: return coverage.local_weather * layer_mask();
        case VIEW_HEIGHT_FRACTION: return coverage.height_fraction * layer_mask();
        case VIEW_HEIGHT_SCALE: return coverage.height_scale * layer_mask();
        case VIEW_COVERAGE_FACTOR: return (1.0 - clouds.coverage * coverage.height_scale) * layer_mask();
        case VIEW_COVERAGE: return coverage.density;
        case VIEW_SHAPE: return vec4(medium.shape);
        case VIEW_EROSION: return medium.erosion * layer_mask();
        case VIEW_TURBULENCE: return vec4(turbulence, 0.0);
        case VIEW_DENSITY: return medium.layer_extinction;
        case VIEW_EXTINCTION: return vec4(medium.extinction, medium.extinction * clouds.albedo, 0.0, 0.0);
        case VIEW_SUN_DEPTH: return vec4(cloud.sun_optical_depth);
    }
    return vec4(0.0);
}

vec4 shadow_view(vec3 position) {
    vec3 uv_and_cascade = cloud_cascade_at(position);
    float cascade = uv_and_cascade.z;
    if (cascade >= frame.sky.cascade_count) return vec4(0.0);
    if (screen.diagnostic == VIEW_SHADOW_MAP) return sample_cloud_shadow(position);
    if (screen.diagnostic == VIEW_CASCADE) return vec4(cascade + 1.0);
    ivec2 cascade_texel = ivec2(uv_and_cascade.xy * textureSize(cloud_shadow, 0).y);
    return vec4(sampling_plane_normal(cascade_texel + frame.sky.cascades[int(cascade)].corner), 0.0);
}

vec4 inspect(ivec2 pixel) {
    vec3 direction = unjittered_direction(vec2(pixel));
    float surface_distance = distance_at_depth(direction, texelFetch(depth, pixel, 0).r);
    bool has_surface = surface_distance < 1e9;
    Interval interval = clip_to_shell(direction, surface_distance);
    bool meets_shell = interval.near < interval.far;
    MarchResult cloud = march(direction, interval, frame.pixel_angle, jitter_at(pixel, 0).x);

    switch (screen.diagnostic) {
        case VIEW_WEATHER:
            return meets_shell ? max(coverage_at(interval.near * direction).weather, 0.0) : vec4(0.0);
        case VIEW_GAPS:
            return gaps_view(direction, interval);
        case VIEW_INTERVAL: {
            vec2 ends = meets_shell ? vec2(interval.near, interval.far) : vec2(0.0);
            return vec4(ends, has_surface ? surface_distance : 0.0, 0.0);
        }
        case VIEW_REGION: {
            // This is 0 for a camera below the shell, 0.5 within it and 1 above it.
            float region = 0.5 * (step(clouds.shell.x, frame.sky.altitude) + step(clouds.shell.y, frame.sky.altitude));
            return vec4(interval.meets_ground, interval.is_occluded, region, meets_shell);
        }
        case VIEW_SAMPLES:
            return vec4(cloud.samples.total, cloud.samples.with_shape, cloud.samples.lit, cloud.samples.with_detail);
    }
    if (screen.diagnostic >= VIEW_SHADOW_MAP) {
        bool is_on_cloud = cloud.transmittance < 0.5;
        float distance = is_on_cloud ? cloud.distance : surface_distance;
        return is_on_cloud || has_surface ? shadow_view(distance * direction) : vec4(0.0);
    }
    return cloud.transmittance < 0.999 ? model_view(direction, cloud) : vec4(0.0);
}

void main() {
    ivec2 pixel = blocked_invocation();
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    vec4 shown = inspect(pixel);
    imageStore(color, pixel, vec4(pre_expose(shown.rgb), min(shown.a, MAX_HALF_FLOAT)));
}
