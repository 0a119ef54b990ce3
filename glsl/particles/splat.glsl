// The main function of a pass that takes a range of splats in the order of their slots, and adds them straight to the
// image. If the includer defines BINS_SMALL_SPLATS, only the large ones are drawn.

layout(local_size_x = 64) in;

// The range is divided among this many copies of the counts.
layout(constant_id = 2) const int COPIES = 1;
// One invocation draws a sprite of up to this many pixels, and the whole workgroup shares a larger one.
layout(constant_id = 3) const float MAX_PIXELS_PER_INVOCATION = 128.0;

// A workgroup goes over a large sprite in squares of this side. The additions of one row of invocations then go to
// neighbouring addresses, which a GPU's cache serves together.
const int BLOCK_SIDE = 8;

// A splat as whole vectors, since shared memory is loaded and stored a vector at a time.
struct PackedSplat {
    vec4 centre_heading;
    vec4 radius_length_depth_fade;
    vec4 counts_dither;
    ivec2 rows;
};

PackedSplat pack_splat(Splat splat) {
    return PackedSplat(
        vec4(splat.centre, splat.heading),
        vec4(splat.radius, splat.half_length, splat.view_depth, splat.fade_distance),
        vec4(splat.peak_counts, splat.dither),
        splat.rows);
}

Splat unpack_splat(PackedSplat stored) {
    Splat splat;
    splat.centre = stored.centre_heading.xy;
    splat.heading = stored.centre_heading.zw;
    splat.radius = stored.radius_length_depth_fade.x;
    splat.half_length = stored.radius_length_depth_fade.y;
    splat.view_depth = stored.radius_length_depth_fade.z;
    splat.fade_distance = stored.radius_length_depth_fade.w;
    splat.peak_counts = stored.counts_dither.xyz;
    splat.dither = stored.counts_dither.w;
    splat.rows = stored.rows;
    return splat;
}

shared uint large_count;
shared PackedSplat large_splats[gl_WorkGroupSize.x];

void add_to_pixel(ivec2 pixel, int first_layer, uvec3 added) { add_to_image(pixel, first_layer, added); }

void main() {
    if (gl_LocalInvocationIndex == 0) large_count = 0;
    barrier();

    // An invocation past the last slot cannot return, because it must reach the barrier and help with large splats.
    uint slot = style.slots.x + gl_GlobalInvocationID.x;
    Splat splat = project(sprite_at(min(slot, style.slots.y - 1)), slot < style.slots.y);
    float area = square(splat.radius) * (PI + 4.0 * splat.half_length);
    if (splat.rows.x < splat.rows.y && area > MAX_PIXELS_PER_INVOCATION) {
        large_splats[atomicAdd(large_count, 1)] = pack_splat(splat);
        splat.rows = ivec2(0);
    }
#ifdef BINS_SMALL_SPLATS
    count_into_bin(splat, slot < style.slots.y);
    splat.rows = ivec2(0);
#endif
    barrier();

    float share_before = float(gl_WorkGroupID.x * gl_WorkGroupSize.x) / float(style.slots.y - style.slots.x);
    int copy = min(int(COPIES * share_before), COPIES - 1);

    // In round 0 each invocation draws its own splat. In each later round, all of them draw one of the large ones.
    ivec2 place_in_block = ivec2(gl_LocalInvocationIndex % BLOCK_SIDE, gl_LocalInvocationIndex / BLOCK_SIDE);
    uint last_round = large_count;
    uint round = 0;
    do {
        bool is_shared = round > 0;
        if (is_shared) splat = unpack_splat(large_splats[round - 1]);
        scan(splat, is_shared ? place_in_block : ivec2(0), is_shared ? BLOCK_SIDE : 1, CHANNELS * copy);
        round++;
    } while (round <= last_round);
}
