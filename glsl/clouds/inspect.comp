// The views of the model and of the march. Every pixel is marched, and fields are read where its cloud is.
#version 460
#include "clouds/march.glsl"
#include "clouds/screen.glsl"
#include "clouds/structure.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D depth;
layout(set = 1, binding = 1, rgba32f) uniform writeonly image2D color;

// The resolve has the first six.
const uint WEATHER = 7, LOCAL_WEATHER = 8, HEIGHT_FRACTION = 9, HEIGHT_SCALE = 10, COVERAGE_FACTOR = 11, COVERAGE = 12;
const uint SHAPE = 13, EROSION = 14, DISPLACEMENT = 15, DENSITY = 16, EXTINCTION = 17, SUN_DEPTH = 18;
const uint GAPS = 19, INTERVAL = 20, REGION = 21, SAMPLES = 22, SHADOW_MAP = 23, CASCADE = 24, SHADOW_PLANES = 25;

// The lengths of a ray that are skipped as gaps, and that are marched.
vec2 lengths_of(vec3 direction, Interval interval) {
    vec2 lengths = vec2(0.0);
    float from = interval.near;
    for (int left = 16; left > 0 && from < interval.far; left--) {
        float run = run_length(dot(direction, frame.sky.up), from), length = min(abs(run), interval.far - from);
        lengths += run < 0.0 ? vec2(length, 0.0) : vec2(0.0, length);
        from += length;
    }
    return lengths;
}

vec4 of_the_model(vec3 position, Marched ray) {
    Cover cover = cover_at(position, weather_at(position));
    vec3 displacement = displacement_at(position, cover);
    Cloud cloud = cloud_at(position, cover, displacement, frame.pixel_angle * ray.distance, true);
    switch (screen.view) {
        case LOCAL_WEATHER: return cover.local * in_use();
        case HEIGHT_FRACTION: return cover.fraction * in_use();
        case HEIGHT_SCALE: return cover.height_scale * in_use();
        case COVERAGE_FACTOR: return (1.0 - clouds.coverage * cover.height_scale) * in_use();
        case COVERAGE: return cover.density;
        case SHAPE: return vec4(cloud.shape);
        case EROSION: return cloud.erosion * in_use();
        case DISPLACEMENT: return vec4(displacement, 0.0);
        case DENSITY: return cloud.density;
        case EXTINCTION: return vec4(cloud.extinction, cloud.extinction * clouds.albedo, 0.0, 0.0);
        case SUN_DEPTH: return vec4(ray.sun_depth);
    }
    return vec4(0.0);
}

vec4 of_the_shadows(vec3 position) {
    vec3 cascade = cascade_at(position);
    if (cascade.z >= frame.sky.cascade_count) return vec4(0.0);
    if (screen.view == SHADOW_MAP) return shadow_texel(position);
    if (screen.view == CASCADE) return vec4(cascade.z + 1.0);
    ivec2 texel = ivec2(cascade.xy * textureSize(cloud_shadow, 0).y) + frame.sky.cascades[int(cascade.z)].corner;
    return vec4(structure_normal(texel), 0.0);
}

vec4 inspect(ivec2 pixel) {
    vec3 direction = steady_ray(pixel);
    float surface = distance_along(direction, texelFetch(depth, pixel, 0).r);
    Interval interval = interval_of(direction, surface);
    Marched ray = march(direction, interval, frame.pixel_angle, jitter_at(pixel, 0).x);
    bool has_cloud = ray.transmittance < 0.999, has_interval = interval.near < interval.far;
    float region = step(clouds.altitudes.x, frame.sky.altitude) + step(clouds.altitudes.y, frame.sky.altitude);
    switch (screen.view) {
        case WEATHER: return has_interval ? max(weather_at(interval.near * direction), 0.0) : vec4(0.0);
        case GAPS: return vec4(lengths_of(direction, interval), 0.0, 0.0);
        case INTERVAL: return vec4(has_interval ? vec2(interval.near, interval.far) : vec2(0.0), surface < 1e9 ? surface : 0.0, 0.0);
        case REGION: return vec4(interval.meets_ground, interval.is_occluded, 0.5 * region, has_interval);
        case SAMPLES: return vec4(ray.samples);
    }
    if (screen.view >= SHADOW_MAP) {
        bool is_on_cloud = ray.transmittance < 0.5;
        return is_on_cloud || surface < 1e9 ? of_the_shadows((is_on_cloud ? ray.distance : surface) * direction) : vec4(0.0);
    }
    return has_cloud ? of_the_model(ray.distance * direction, ray) : vec4(0.0);
}

void main() {
    ivec2 pixel = blocked_invocation();
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    clouds = model;
    imageStore(color, pixel, inspect(pixel));
}
