// Finds the least and the greatest depth of all the pixels that will be reconstructed from each cell's ray.
#version 460
#include "lib/floor.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D depth;
layout(set = 1, binding = 1, rg32f) uniform writeonly image2D depth_range;

layout(push_constant, scalar) uniform DepthRangePush {
    // Only this rectangle of `depth` was drawn.
    ivec2 pixel_start;
    ivec2 pixel_end;
    // These two are as in `screen.glsl`.
    ivec2 marched_offset;
    int cell_size;
} area;

float depth_at(ivec2 pixel) {
    bool is_drawn = all(greaterThanEqual(pixel, area.pixel_start)) && all(lessThan(pixel, area.pixel_end));
    float drawn_depth = is_drawn ? texelFetch(depth, pixel, 0).r : 0.0;
    // The floor is not rasterised. Along a ray whose view depth is 1, its distance is its view depth.
    float to_floor = distance_to_floor(vec3(0.0), camera_point(pixel, 1.0));
    float floor_depth = to_floor > 0.0 && to_floor < T_MAX ? frame.near / to_floor : 0.0;
    return max(drawn_depth, floor_depth);
}

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(cell, imageSize(depth_range)))) return;
    ivec2 marched_pixel = cell * area.cell_size + area.marched_offset;
    int reach = int(LOOP_BOUND(area.cell_size)) - 1;
    ivec2 last_pixel = ivec2(frame.size) - 1;
    float min_depth = T_MAX;
    float max_depth = 0.0;
    for (int y = -reach; y <= reach; y++) {
        for (int x = -reach; x <= reach; x++) {
            float found = depth_at(clamp(marched_pixel + ivec2(x, y), ivec2(0), last_pixel));
            min_depth = min(min_depth, found);
            max_depth = max(max_depth, found);
        }
    }
    imageStore(depth_range, cell, vec4(min_depth, max_depth, 0.0, 0.0));
}
