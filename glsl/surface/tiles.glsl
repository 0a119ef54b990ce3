// The pixel of an invocation that is dispatched over a list of tiles. The includer declares `tiles`.
#include "lib/invocation.glsl"

ivec2 listed_pixel(TileLists lists, uint list) {
    uint tile = tiles[list * lists.capacity + gl_WorkGroupID.x];
    uvec2 block = uvec2(tile & 0xffff, tile >> 16) * lists.blocks + gl_WorkGroupID.yz;
    return ivec2(8 * block) + blocked_lane();
}
