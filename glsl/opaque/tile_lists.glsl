// The screen is cut into square tiles. List 0 holds the tiles that show any opaque surface, and list `g + 1` those that
// show material group `g`. Each list is the work of one indirect dispatch.
#ifndef TILE_LISTS_GLSL
#define TILE_LISTS_GLSL

#include "lib/invocation.glsl"

struct TileLists {
    uint capacity;  // the tiles that one list has room for
    uint blocks;    // of 8 x 8 pixels, along the side of a tile
};

// The visibility buffer holds the instance's row plus one, and the triangle. This is its first word where nothing is.
const uint NO_INSTANCE = 0;

uint pack_tile(uvec2 tile) { return tile.x | tile.y << 16; }

// This invocation's pixel in a tile. The workgroup's y and z choose the block.
ivec2 pixel_in_tile(TileLists lists, uint packed_tile) {
    uvec2 tile = uvec2(packed_tile & 0xffff, packed_tile >> 16);
    return ivec2(8 * (tile * lists.blocks + gl_WorkGroupID.yz)) + blocked_lane();
}

#endif
