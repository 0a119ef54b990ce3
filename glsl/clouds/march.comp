// Marches one pixel of each cell.
#version 460
#include "clouds/march.glsl"
#include "clouds/screen.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D depth;
layout(set = 1, binding = 1, rgba16f) uniform writeonly image2D marched;
// Its distance and its limit in km, and its wind.
layout(set = 1, binding = 2, rgba16f) uniform writeonly image2D guide;

// The farthest surface among all the pixels that will draw on this sample. An object in front then leaves no halo,
// and when it moves on, the history is ready for what it uncovers.
float farthest_depth(ivec2 pixel) {
    int side = 2 * screen.cell - 1;
    float farthest = 1.0;
    for (int i = 0; i < int(unforeseen(side * side)); i++) {
        ivec2 at = clamp(pixel + ivec2(i % side, i / side) - side / 2, ivec2(0), ivec2(frame.size) - 1);
        farthest = min(farthest, texelFetch(depth, at, 0).r);
    }
    return farthest;
}

void main() {
    ivec2 cell = blocked_invocation(), pixel = cell * screen.cell + screen.offset;
    if (any(greaterThanEqual(cell, imageSize(marched)))) return;
    clouds = model;
    vec3 direction = steady_ray(pixel);
    vec2 jitter = jitter_at(pixel, screen.round);
    float limit = OCCLUDERS ? distance_along(direction, farthest_depth(pixel)) : NEVER;
    Interval interval = interval_of(direction, limit);
    Marched ray = march(direction, interval, frame.pixel_angle, jitter.x);
    if (SHAFTS) ray.radiance -= shaded_haze(direction, ray, limit, jitter.y);
    imageStore(marched, cell, vec4(ray.radiance / frame.panorama_scale, ray.transmittance));
    imageStore(guide, cell, vec4(1e-3 * ray.distance, interval.is_occluded ? 1e-3 * limit : UNLIMITED, ray.wind));
}
