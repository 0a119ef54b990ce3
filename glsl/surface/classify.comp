// Adds the surfaces to the scene's depth, and lists for each object the tiles that it shows in. A material is then
// run on those tiles alone. The order within a list is left to the atomics, and changes no pixel.
#version 460
#include "lib/frame.glsl"
#include "surface/packing.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D places;
layout(set = 1, binding = 1) uniform usampler2D facts;
layout(set = 1, binding = 2, r32f) uniform writeonly image2D depth;
// For each list, its dispatch. The first count is the list's length.
layout(set = 1, binding = 3) buffer Dispatches { uvec4 dispatches[]; };
layout(set = 1, binding = 4) writeonly buffer Tiles { uint tiles[]; };

layout(push_constant, scalar) uniform ClassifyPush {
    TileLists lists;
    uvec2 first_tile;
    uint count;
    uint is_veil;  // it leaves the depth to what shows through it
} area;

// A bit for each list.
shared uint present[9];

void main() {
    if (gl_LocalInvocationIndex < present.length()) present[gl_LocalInvocationIndex] = 0;
    barrier();
    uvec2 tile = area.first_tile + gl_WorkGroupID.xy;
    for (uint block = 0; block < area.lists.blocks * area.lists.blocks; block++) {
        ivec2 pixel = ivec2(8 * (tile * area.lists.blocks + uvec2(block % area.lists.blocks, block / area.lists.blocks)) + gl_LocalInvocationID.xy);
        uint object = all(lessThan(pixel, ivec2(frame.size))) ? object_of(texelFetch(facts, pixel, 0)) : 0;
        if (object != 0) {
            if (area.is_veil == 0) imageStore(depth, pixel, vec4(frame.near / texelFetch(places, pixel, 0).w));
            atomicOr(present[object / 32], 1u << object % 32);
        }
    }
    barrier();
    uint any_object = 0;
    [[unroll]] for (int word = 0; word < present.length(); word++) any_object |= present[word];
    for (uint list = gl_LocalInvocationIndex; list < area.count; list += 64) {
        bool is_listed = list == 0 ? any_object != 0 : (present[list / 32] >> list % 32 & 1) != 0;
        if (is_listed) tiles[list * area.lists.capacity + atomicAdd(dispatches[list].x, 1)] = tile.x | tile.y << 16;
    }
}
