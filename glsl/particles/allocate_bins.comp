// Gives each bin of `splat_bins.glsl` its run of the sorted list, and cuts that into chunks.
// It leaves the bins' counts at zero for the next range, so no pass has to clear them.
#version 460
#include "particles/splat_bins.glsl"

layout(local_size_x = 64) in;

layout(set = 0, binding = 0) buffer BinCounts { uint bin_counts[]; };
layout(set = 0, binding = 1) buffer Totals { BinTotals totals; };
layout(set = 0, binding = 2) writeonly buffer BinStarts { uint bin_starts[]; };
layout(set = 0, binding = 3) writeonly buffer BinChunks { BinChunk chunks[]; };

layout(push_constant, scalar) uniform AllocateBinsPush {
    uint bin_count;
} push;

void main() {
    uint bin = gl_GlobalInvocationID.x;
    uint count = bin < push.bin_count ? bin_counts[bin] : 0;
    if (count == 0) return;
    bin_counts[bin] = 0;

    uint start = atomicAdd(totals.splats, count);
    uint end = start + count;
    bin_starts[bin] = start;
    uint chunk = atomicAdd(totals.chunks, (count + SPLATS_PER_CHUNK - 1) / SPLATS_PER_CHUNK);
    for (uint first = start; first < end; first += SPLATS_PER_CHUNK) {
        chunks[chunk] = BinChunk(bin, first, min(first + SPLATS_PER_CHUNK, end));
        chunk++;
    }
}
