// Counts the small splats of a range into the bins of `splat_bins.glsl`, and draws the large ones at once.
#version 460
#define BINS_SMALL_SPLATS
#include "particles/splat_bins.glsl"
#include "particles/splat_shape.glsl"

layout(set = 3, binding = 1) buffer BinCounts { uint bin_counts[]; };
layout(set = 3, binding = 2) writeonly buffer BinPlaces { BinPlace places[]; };
layout(set = 3, binding = 3) writeonly buffer Totals { BinTotals totals; };

void count_into_bin(Splat splat, bool is_in_batch) {
    // The next pass counts up from these zeros.
    if (gl_GlobalInvocationID.x == 0) totals = BinTotals(0, 0);

    BinPlace place = BinPlace(NO_BIN, 0);
    if (splat.rows.x < splat.rows.y) {
        ivec2 tile = ivec2(clamp(splat.centre, vec2(0.0), frame.size - 1.0)) / BIN_SIDE;
        place.bin = tile.y * bin_grid(frame.size).x + tile.x;
        place.rank = atomicAdd(bin_counts[place.bin], 1);
    }
    if (is_in_batch) places[gl_GlobalInvocationID.x] = place;
}

#include "particles/splat.glsl"
