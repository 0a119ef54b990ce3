// Writes the slot of each splat that was counted into the sorted list of `splat_bins.glsl`.
#version 460
#include "particles/splat_bins.glsl"

layout(local_size_x = 64) in;

layout(set = 0, binding = 0) readonly buffer BinPlaces { BinPlace places[]; };
layout(set = 0, binding = 1) readonly buffer BinStarts { uint bin_starts[]; };
layout(set = 0, binding = 2) writeonly buffer SortedSlots { uint sorted_slots[]; };

layout(push_constant, scalar) uniform FillBinsPush {
    uvec2 slots;  // the first slot, and the one after the last
} push;

void main() {
    uint slot = push.slots.x + gl_GlobalInvocationID.x;
    if (slot >= push.slots.y) return;
    BinPlace place = places[gl_GlobalInvocationID.x];
    if (place.bin != NO_BIN) sorted_slots[bin_starts[place.bin] + place.rank] = slot;
}
