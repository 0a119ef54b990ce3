// Compaction of the paths that live long. A GPU runs 32 or 64 invocations in lockstep, so all of them wait for the
// longest path, and most paths end after a few rays. Those that do not are parked in a list, and a second dispatch
// takes them up side by side.
#include "transmissive/traced_body.glsl"

// A workgroup has this many invocations. A pixel takes GROUPS neighbouring ones, which is a power of two.
const uint LANES = 64;
layout(constant_id = 7) const uint GROUPS = 1;

// This has a bit for each pixel of the workgroup.
shared uint parking_bits[2];
shared uint first_parked_slot;

uint parking_capacity() { return uint(parked_traces.length()); }

// The number of bits that are set below this one.
uint count_bits_below(uvec2 bits, uint index) {
    int low_count = bitCount(bitfieldExtract(bits.x, 0, int(min(index, 32))));
    int high_count = bitCount(bitfieldExtract(bits.y, 0, int(max(index, 32) - 32)));
    return uint(low_count + high_count);
}

// Parks the pixels that still have a path to follow, and returns whether this invocation's is among them. The whole
// workgroup must call it. A pixel that finds the list full stays where it is, and gives the same light there.
bool park_if_unfinished(PixelTrace trace, PathProgress progress) {
    uint lane = gl_LocalInvocationIndex;
    uint pixel_index = lane / GROUPS;
    if (lane < 2) parking_bits[lane] = 0;
    barrier();
    // A pixel's groups of wavelengths are summed at the end, so they all go or all stay.
    if (can_go_on(progress, 0)) atomicOr(parking_bits[pixel_index / 32], 1u << pixel_index % 32);
    barrier();
    // One atomic reserves the slots of the whole workgroup, so neighbouring pixels stay together.
    uvec2 bits = uvec2(parking_bits[0], parking_bits[1]);
    if (lane == 0 && bits != uvec2(0)) {
        first_parked_slot = atomicAdd(parked_count, GROUPS * count_bits_below(bits, LANES));
    }
    barrier();

    bool is_unfinished = (bits[pixel_index / 32] >> pixel_index % 32 & 1) != 0;
    uint slot = first_parked_slot + GROUPS * count_bits_below(bits, pixel_index) + lane % GROUPS;
    bool is_parked = is_unfinished && slot < parking_capacity();
    if (is_parked) parked_traces[slot] = ParkedTrace(trace, progress, save_path_context());
    return is_parked;
}

// Takes over what is parked in this invocation's slot. If nothing is, the two are left as they are.
void resume_parked(inout PixelTrace trace, inout PathProgress progress) {
    uint slot = gl_GlobalInvocationID.x;
    if (slot >= min(parked_count, parking_capacity())) return;
    trace = parked_traces[slot].trace;
    progress = parked_traces[slot].progress;
    restore_path_context(parked_traces[slot].context);
}
