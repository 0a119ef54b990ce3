// The main function of a pass that traces the tiles which `list_tiles.glsl` has listed.
//
// One dispatch takes all the tiles of a batch, and all the groups of wavelengths. A pixel's groups are neighbouring
// invocations, since their paths are much alike, and their light is summed in shared memory. A tile takes GROUPS
// workgroups along z.
#include "transmissive/long_paths.glsl"

layout(local_size_x = 64) in;

// The host sets this where a second dispatch will resume the paths that live long.
layout(constant_id = 8) const bool PARKS_LONG_PATHS = false;
// A path lives long if its invocation has traced this many rays through the scene.
const uint RAYS_BEFORE_PARKING = 8;

// The second dispatch runs the same pipeline. A path therefore meets the same instructions whether or not it has found
// room in the list, and the order of the atomics changes no pixel.
const uint TRACE_WHOLE = 0;
const uint TRACE_AND_PARK = 1;
const uint RESUME_PARKED = 2;

layout(push_constant, scalar) uniform TracePush {
    uint max_rays;  // for the paths that leave the body
    uint view;
    uint task;  // one of the three above
} push;

const PixelTrace NO_TRACE = PixelTrace(ivec2(0), 0.0, vec3(0.0), vec3(0.0));

// The shader supplies these three. The first says whether the second may queue paths through the scene.
bool queues_paths();
// Traces one group of wavelengths through the chosen body.
PixelTrace trace_body(ivec2 pixel, uint group);
// What a diagnostic view shows of a pixel whose groups have found this much in all.
vec3 diagnostic_value(vec3 found);

shared vec3 group_light[LANES];

// Chooses the workgroup's body, and traces this invocation's pixel of the tile if the body covers that.
PixelTrace trace_listed_pixel() {
    uint slot = gl_WorkGroupID.y * TILES_PER_ROW + BALANCED_COLUMN;
    uint tile_count = tile_dispatch.tile_count;
    CoveredTile covered = covered_tiles[min(slot, tile_count - 1)];
    choose_object(covered.row);
    uint index = (LANES * gl_WorkGroupID.z + gl_LocalInvocationIndex) / GROUPS;
    ivec2 pixel = 8 * ivec2(covered.tile & 0xffff, covered.tile >> 16) + blocked_position(index);
    uint word = index < 32 ? covered.mask.x : covered.mask.y;
    bool is_covered = slot < tile_count && (word >> index % 32 & 1) != 0;
    return is_covered ? trace_body(pixel, gl_LocalInvocationIndex % GROUPS) : NO_TRACE;
}

// Follows the paths to their ends, unless they are parked on the way. The two stretches share one loop, so that the
// shader holds the path tracer only once.
void follow_or_park(inout PixelTrace trace, inout PathProgress progress, bool may_park) {
    bool is_last_stretch;
    [[dont_unroll]] do {
        is_last_stretch = !may_park;
        keep_following(progress, may_park ? LOOP_BOUND(push.max_rays) + SPARE_RAYS - RAYS_BEFORE_PARKING : 0);
        if (may_park && park_if_unfinished(trace, progress)) {
            trace.depth = 0.0;
            progress.rays_left = 0;
        }
        may_park = false;
    } while (!is_last_stretch);
}

void main() {
    uint task = PARKS_LONG_PATHS ? LOOP_BOUND(push.task) : TRACE_WHOLE;
    PixelTrace trace = NO_TRACE;
    PathProgress progress = PathProgress(NO_PATH, 0, vec3(0.0));
    if (queues_paths()) empty_path_queue(ivec2(0));
    if (task == RESUME_PARKED) {
        resume_parked(trace, progress);
    } else {
        trace = trace_listed_pixel();
        if (queues_paths()) progress = start_following(NO_PATH, push.max_rays);
    }
    if (queues_paths()) follow_or_park(trace, progress, task == TRACE_AND_PARK);
    vec3 radiance = trace.radiance + trace.path_color * progress.radiance;

    uint lane = gl_LocalInvocationIndex;
    if (GROUPS > 1) {
        group_light[lane] = radiance;
        barrier();
        for (uint other = 1; other < GROUPS; other++) radiance += group_light[lane ^ other];
    }
    // A pure colour lies outside sRGB. Only the sum over all bands may be clipped, or white would not stay white.
    vec3 shown = mix(diagnostic_value(radiance), max(radiance, 0.0), bvec3(LOOP_BOUND(push.view) == VIEW_PICTURE));
    if (lane % GROUPS == 0 && trace.depth > 0.0) store_shaded(trace.pixel, vec4(shown, trace.depth));
}
