// Sums up the 3 x 3 samples round each cell, so that the resolve need not do so for every pixel. It finds the box for
// variance clipping (Salvi 2016, "An Excursion in Temporal Supersampling"), and the nearest cloud, whose motion the
// whole cell follows.
#version 460
#include "clouds/screen.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D marched;
layout(set = 1, binding = 1) uniform usampler2D ray_info;
layout(set = 1, binding = 2, rgba32ui) uniform writeonly uimage2D clip_box;
layout(set = 1, binding = 3, rgba16f) uniform writeonly image2D dilated_ray_info;
layout(set = 1, binding = 4) uniform sampler2D old_history;
layout(set = 1, binding = 5, rgba16f) uniform writeonly image2D lag_correction;
layout(set = 1, binding = 6, r16f) uniform writeonly image2D limits;

struct Neighbourhood {
    vec4 mean;
    vec4 mean_of_squares;
    float min_transmittance;
    float max_reach_km;
    RayInfo nearest;
};

Neighbourhood neighbourhood_of(ivec2 cell, RayInfo own) {
    const int CENTRE = 4;
    Neighbourhood around = Neighbourhood(vec4(0.0), vec4(0.0), 1.0, 0.0, own);
    float best_rank = T_MAX;
    [[unroll]] for (int index = 0; index < 9; index++) {
        ivec2 neighbour = clamp(cell + ivec2(index % 3, index / 3) - 1, ivec2(0), textureSize(marched, 0) - 1);
        vec4 cloud = texelFetch(marched, neighbour, 0);
        RayInfo info = unpack_ray_info(texelFetch(ray_info, neighbour, 0));
        around.mean += cloud / 9.0;
        around.mean_of_squares += cloud * cloud / 9.0;
        around.min_transmittance = min(around.min_transmittance, cloud.a);
        around.max_reach_km = max(around.max_reach_km, info.reach_km);
        // The rank favours the cell's own ray, and opaque cloud: a faint wisp must not decide how a cloud behind moves.
        float rank = info.cloud_km * (index == CENTRE ? 0.7 : 1.0) / square(1.0001 - cloud.a);
        if (rank < best_rank) around.nearest = info;
        best_rank = min(best_rank, rank);
    }
    return around;
}

ClipBox variance_box(Neighbourhood around) {
    // The box is wide, since a pixel may hold detail that falls between this frame's samples.
    const float DEVIATIONS = 4.0;
    vec4 variance = max(around.mean_of_squares - around.mean * around.mean, 0.0);
    vec4 half_size = DEVIATIONS * sqrt(variance) + 0.01 * abs(around.mean);
    return ClipBox(around.mean - half_size, around.mean + half_size);
}

// One distance cannot reproject a volume exactly, so under parallax the history lags, as it does when the light
// changes. The error is known at the marched pixel. The resolve adds a part of it to all the pixels round that one,
// which blurs none of their own detail.
vec4 correction_at(ivec2 cell, RayInfo nearest) {
    const float MAX_GAIN = 0.08;
    vec3 direction = unjittered_direction(vec2(cell * screen.cell_size + screen.marched_offset));
    vec2 uv = reproject(direction, nearest);
    float parallax_pixels = length(screen.old_eye) / max(1e3 * nearest.cloud_km * frame.pixel_angle, 1e-20);
    float gain = MAX_GAIN * saturate(4.0 * parallax_pixels + screen.has_sun_moved);
    vec4 error = texelFetch(marched, cell, 0) - textureLod(old_history, uv, 0.0);
    bool is_error_known = screen.cell_size > 1 && screen.has_history != 0 && uv == clamp(uv, 0.0, 1.0);
    return is_error_known ? gain * error : vec4(0.0);
}

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(cell, textureSize(marched, 0)))) return;
    RayInfo own = unpack_ray_info(texelFetch(ray_info, cell, 0));
    Neighbourhood around = neighbourhood_of(cell, own);

    ClipBox box = variance_box(around);
    // Where no sample finds cloud before an object, the history may keep none of what was once seen past it.
    if (own.limit_km < UNLIMITED_KM && around.min_transmittance == 1.0) box.low.a = 1.0;
    imageStore(clip_box, cell, pack_clip_box(box));

    RayInfo dilated = RayInfo(around.nearest.cloud_km, own.limit_km, around.max_reach_km, around.nearest.wind);
    imageStore(dilated_ray_info, cell, pack_dilated(dilated));
    imageStore(limits, cell, vec4(own.limit_km));
    imageStore(lag_correction, cell, correction_at(cell, around.nearest));
}
