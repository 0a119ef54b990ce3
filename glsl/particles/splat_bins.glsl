// Tile binning of splats, which is a counting sort by the tile that holds a splat's centre. The splats of a tile are
// then summed in shared memory, and each pixel takes one atomic addition to the image in place of one for each splat.
//
// The four passes are `count_bins.comp`, `allocate_bins.comp`, `fill_bins.comp` and `splat_bins.comp`. The order of the
// bins, and of the splats in one, is left to the atomics, and changes no pixel.
#include "lib/common.glsl"

// The side of a bin's tile, in pixels.
const int BIN_SIDE = 16;
// One workgroup sums at most this many splats, so a crowded bin is shared among several.
const uint SPLATS_PER_CHUNK = 512;

// Where the counting has put one splat.
struct BinPlace {
    uint bin;   // NO_BIN for a splat that is culled, or already drawn
    uint rank;  // how many splats were counted into that bin before it
};

const uint NO_BIN = 0xffffffff;

// The splats that one workgroup sums. They are a run of the sorted list.
struct BinChunk {
    uint bin;
    uint first;
    uint end;
};

// How much of the sorted list, and of the list of chunks, has been given out.
struct BinTotals {
    uint splats;
    uint chunks;
};

// The columns and the rows of bins in a picture of this size.
ivec2 bin_grid(vec2 size) { return (ivec2(size) + BIN_SIDE - 1) / BIN_SIDE; }
