// Swizzles the invocations of an 8 x 8 workgroup, so that each row of eight takes a block of 4 x 2 pixels.
// Invocations that run together then trace rays that are more alike, and diverge less.
#ifndef INVOCATION_GLSL
#define INVOCATION_GLSL

#include "lib/lavapipe.glsl"

// The pixel of the tile for an index from 0 to 63.
ivec2 blocked_position(uint index) {
    uint x = index % 4 + index / 8 % 2 * 4;
    uint y = index / 4 % 2 + index / 16 * 2;
    return ivec2(x, y);
}

// This takes the place of `gl_LocalInvocationID.xy`.
ivec2 blocked_lane() { return blocked_position(8 * gl_LocalInvocationID.y + gl_LocalInvocationID.x); }

// This takes the place of `gl_GlobalInvocationID.xy`.
ivec2 blocked_invocation() { return ivec2(8 * gl_WorkGroupID.xy) + blocked_lane(); }

// Does the same in a dispatch over `size` invocations, some of whose rows cost far more than others.
ivec2 balanced_invocation(ivec2 size) {
    uvec2 groups = uvec2(size + 7) / 8;
    return ivec2(8 * BALANCED_WORKGROUP(groups)) + blocked_lane();
}

#endif
