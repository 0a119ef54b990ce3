// Marches one pixel of each cell.
#version 460
#define FRAME_IS_HOT
#include "clouds/light_shafts.glsl"
#include "clouds/march.glsl"
#include "clouds/screen.glsl"
#include "lib/invocation.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D depth_range;
layout(set = 1, binding = 1, rgba16f) uniform writeonly image2D marched;
layout(set = 1, binding = 2, rgba32ui) uniform writeonly uimage2D ray_info;
// This gets the part of each ray's cloud that lies before the nearest surface round it.
layout(set = 1, binding = 3, rgba16f) uniform writeonly image2D foreground;

struct SurfaceDistances {
    float nearest;
    float farthest;
};

// Returns the range of distances to the surfaces of all the pixels that will be reconstructed from this one.
SurfaceDistances surfaces_around(ivec2 cell, vec3 direction) {
    vec2 depths = texelFetch(depth_range, cell, 0).xy;
    // Depth is reversed, so the nearest surface has the greatest.
    return SurfaceDistances(distance_at_depth(direction, depths.y), distance_at_depth(direction, depths.x));
}

// Returns the distance from which on a surface has all that the ray gathered in front of it.
float reach_of(MarchResult cloud, float limit) {
    // A surface that slopes away is not an edge, so one that is nearly as far as the limit counts as at it.
    const float SLOPE_TOLERANCE = 0.9;
    // Light shafts go on past the last cloud, unless that is opaque.
    bool shows_shafts = HAS_LIGHT_SHAFTS && cloud.transmittance >= 1e-3;
    return min(shows_shafts ? T_MAX : cloud.cloud_end, SLOPE_TOLERANCE * limit);
}

void main() {
    ivec2 cell = balanced_invocation(imageSize(marched));
    if (any(greaterThanEqual(cell, imageSize(marched)))) return;
    ivec2 pixel = cell * screen.cell_size + screen.marched_offset;
    vec3 direction = unjittered_direction(vec2(pixel));
    vec2 jitter = jitter_at(pixel, screen.cycle);
    SurfaceDistances surfaces = SurfaceDistances(T_MAX, T_MAX);
    if (HAS_OCCLUDERS) surfaces = surfaces_around(cell, direction);

    // The first march goes to the farthest surface. An object in front then leaves no halo, and when it moves on,
    // the history is ready for what it uncovers. At that object's edge, a second march finds what lies before it.
    // The two share a loop, so that the march is compiled only once.
    int march_count = 1;
    for (int index = 0; index < march_count; index++) {
        float limit = index == 0 ? surfaces.farthest : surfaces.nearest;
        Interval interval = clip_to_shell(direction, limit);
        MarchResult cloud = march(direction, interval, frame.pixel_angle, jitter.x);
        if (HAS_LIGHT_SHAFTS) cloud.radiance -= shadowed_haze(direction, cloud, limit, jitter.y);
        vec4 texel = vec4(cloud.radiance / frame.panorama_scale, cloud.transmittance);
        if (HAS_OCCLUDERS) imageStore(foreground, cell, texel);
        if (index == 0) {
            float reach = reach_of(cloud, limit);
            float limit_km = interval.is_occluded ? 1e-3 * limit : UNLIMITED_KM;
            RayInfo info = RayInfo(1e-3 * cloud.distance, limit_km, 1e-3 * reach, cloud.wind);
            imageStore(marched, cell, texel);
            imageStore(ray_info, cell, pack_ray_info(info));
            if (HAS_OCCLUDERS && surfaces.nearest < reach) march_count = 2;
        }
    }
}
