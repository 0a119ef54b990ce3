// Marches one pixel of each cell.
#version 460
#include "clouds/march.glsl"
#include "clouds/screen.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D depth;
layout(set = 1, binding = 1, rgba16f) uniform writeonly image2D marched;
layout(set = 1, binding = 2, rgba32ui) uniform writeonly uimage2D guide;
layout(set = 1, binding = 3, rgba16f) uniform writeonly image2D foreground;

// The distances to the surfaces of all the pixels that will draw on a sample.
struct Surfaces {
    float nearest;
    float farthest;
};

Surfaces surfaces_around(ivec2 pixel, vec3 direction) {
    int side = 2 * screen.cell - 1;
    // Depth is reversed, so the nearest surface has the greatest.
    float min_depth = 1.0;
    float max_depth = 0.0;
    for (int i = 0; i < int(LOOP_BOUND(side * side)); i++) {
        ivec2 at = clamp(pixel + ivec2(i % side, i / side) - side / 2, ivec2(0), ivec2(frame.size) - 1);
        float found = texelFetch(depth, at, 0).r;
        min_depth = min(min_depth, found);
        max_depth = max(max_depth, found);
    }
    return Surfaces(distance_along(direction, max_depth), distance_along(direction, min_depth));
}

// The distance from which a surface has all that `ray` gathered in front of it.
float reach_of(Marched ray, float limit) {
    // A surface that slopes away is not an edge, so one that is nearly as far as the limit counts as at it.
    const float SLOPE_TOLERANCE = 0.9;
    // Light shafts go on past the last cloud, unless that is opaque.
    bool has_shafts = SHAFTS && ray.transmittance >= 1e-3;
    return min(has_shafts ? T_MAX : ray.last_cloud, SLOPE_TOLERANCE * limit);
}

void main() {
    ivec2 cell = blocked_invocation();
    if (any(greaterThanEqual(cell, imageSize(marched)))) return;
    clouds = model;
    ivec2 pixel = cell * screen.cell + screen.offset;
    vec3 direction = steady_ray(pixel);
    vec2 jitter = jitter_at(pixel, screen.round);
    Surfaces surfaces = Surfaces(T_MAX, T_MAX);
    if (OCCLUDERS) surfaces = surfaces_around(pixel, direction);

    // The first march goes to the farthest surface. An object in front then leaves no halo, and when it moves on,
    // the history is ready for what it uncovers. At that object's edge, a second march finds what lies before it.
    int marches = 1;
    for (int index = 0; index < marches; index++) {
        float limit = index == 0 ? surfaces.farthest : surfaces.nearest;
        Interval interval = interval_of(direction, limit);
        Marched ray = march(direction, interval, frame.pixel_angle, jitter.x);
        if (SHAFTS) ray.radiance -= shaded_haze(direction, ray, limit, jitter.y);
        vec4 cloud = vec4(ray.radiance / frame.panorama_scale, ray.transmittance);
        if (OCCLUDERS) imageStore(foreground, cell, cloud);
        if (index == 0) {
            float reach = reach_of(ray, limit);
            float limit_km = interval.is_occluded ? 1e-3 * limit : UNLIMITED;
            imageStore(marched, cell, cloud);
            imageStore(guide, cell, pack_guide(Guide(1e-3 * ray.distance, limit_km, 1e-3 * reach, ray.wind)));
            if (OCCLUDERS && surfaces.nearest < reach) marches = 2;
        }
    }
}
