// The main function of a pass that lists the tiles which a batch of clear bodies covers, so that one dispatch can
// trace them all and no workgroup is spent on the corners of a rectangle. Each workgroup takes a tile of 8 x 8
// pixels. The order within the list is left to the atomics, and changes no pixel.
#define TILE_LIST_ACCESS
#define TILE_ENTRY_ACCESS writeonly
#define PARKED_COUNT_ACCESS writeonly
#include "transmissive/traced_body.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(push_constant, scalar) uniform ListTilesPush {
    uvec2 first_tile;
    uint first_row;  // the batch is the rows of the object table from this one to the one before `end_row`
    uint end_row;
} list;

// The shader supplies this. It returns the depth of the chosen object in a pixel where that may show, and otherwise 0.
float visible_depth(ivec2 pixel);

const uint NO_ROW = 0xffffffff;
const uint LANES = 64;

// Each has a bit for each invocation.
shared uint candidate_bits[2];
shared uint covered_bits[2];
shared uint lowest_row;

// The nearest body that this invocation's pixel has seen so far.
uint nearest_row = NO_ROW;
float nearest_depth = 0.0;

void try_body(uint row, ivec2 pixel) {
    choose_object(row);
    float found = is_in_rectangle(pixel) ? visible_depth(pixel) : 0.0;
    if (found > nearest_depth) {
        nearest_row = row;
        nearest_depth = found;
    }
}

bool reaches_into_tile(uint row, ivec2 corner) {
    ivec2 start = objects[row].pixel_start;
    ivec2 end = objects[row].pixel_end;
    return all(lessThan(start, corner + 8)) && all(greaterThan(end, corner));
}

// Each invocation compares one body's rectangle with the tile. Then all of them try the few bodies that are left.
void try_bodies(ivec2 corner, ivec2 pixel) {
    uint lane = gl_LocalInvocationIndex;
    for (uint first = list.first_row; first < LOOP_BOUND(list.end_row); first += LANES) {
        if (lane < 2) candidate_bits[lane] = 0;
        barrier();
        if (first + lane < list.end_row && reaches_into_tile(first + lane, corner)) {
            atomicOr(candidate_bits[lane / 32], 1u << lane % 32);
        }
        barrier();
        uvec2 left = uvec2(candidate_bits[0], candidate_bits[1]);
        barrier();
        // Each round takes the lowest bit that is set, and clears it.
        while (left != uvec2(0)) {
            bool is_in_first_word = left.x != 0;
            try_body(first + (is_in_first_word ? findLSB(left.x) : 32 + findLSB(left.y)), pixel);
            left &= left - uvec2(is_in_first_word, !is_in_first_word);
        }
    }
}

// Appends the tile to the list, with the pixels in which this body is the nearest. The whole workgroup must call it.
void append_tile(uvec2 tile, uint row) {
    uint lane = gl_LocalInvocationIndex;
    if (lane < 2) covered_bits[lane] = 0;
    barrier();
    if (nearest_row == row) atomicOr(covered_bits[lane / 32], 1u << lane % 32);
    barrier();
    if (lane == 0 && (covered_bits[0] | covered_bits[1]) != 0) {
        uint slot = atomicAdd(tile_dispatch.tile_count, 1);
        covered_tiles[slot] = CoveredTile(tile.x | tile.y << 16, row, uvec2(covered_bits[0], covered_bits[1]));
        atomicMax(tile_dispatch.workgroups.x, min(slot + 1, TILES_PER_ROW));
        atomicMax(tile_dispatch.workgroups.y, slot / TILES_PER_ROW + 1);
    }
}

// The lowest row that any pixel of the tile still has. The whole workgroup must call it.
uint find_lowest_row() {
    if (gl_LocalInvocationIndex == 0) lowest_row = NO_ROW;
    barrier();
    if (nearest_row != NO_ROW) atomicMin(lowest_row, nearest_row);
    barrier();
    return lowest_row;
}

void main() {
    if (gl_GlobalInvocationID.xy == uvec2(0)) parked_count = 0;
    uvec2 tile = list.first_tile + gl_WorkGroupID.xy;
    ivec2 corner = ivec2(8 * tile);
    ivec2 pixel = corner + blocked_lane();
    if (HAS_ONE_OBJECT) {
        try_body(list.first_row, pixel);
        append_tile(tile, list.first_row);
    } else {
        try_bodies(corner, pixel);
        for (uint row = find_lowest_row(); row != NO_ROW; row = find_lowest_row()) {
            append_tile(tile, row);
            if (nearest_row == row) nearest_row = NO_ROW;
        }
    }
}
