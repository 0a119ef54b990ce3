// The start of a shader that is dispatched over the tiles that `list_tiles.glsl` has listed.
#include "transmissive/traced_body.glsl"

// Chooses the workgroup's body, finds the tile's pixel with this index, and returns whether the body covers that.
bool begin_covered_pixel(uint index, out ivec2 pixel) {
    uint slot = gl_WorkGroupID.y * TILES_PER_ROW + BALANCED_WORKGROUP_IN_ROW;
    uint tile_count = tile_dispatch.tile_count;
    CoveredTile covered = covered_tiles[min(slot, tile_count - 1)];
    choose_object(covered.row);
    pixel = 8 * ivec2(covered.tile & 0xffff, covered.tile >> 16) + blocked_position(index);
    uint word = index < 32 ? covered.mask.x : covered.mask.y;
    return slot < tile_count && (word >> index % 32 & 1) != 0;
}
