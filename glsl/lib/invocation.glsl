#ifndef INVOCATION_GLSL
#define INVOCATION_GLSL

// In place of the global invocation. Each row of an 8 x 8 workgroup takes a block of 4 x 2, whose rays are more
// alike than a row's.
ivec2 blocked_lane() {
    uvec2 lane = gl_LocalInvocationID.xy;
    return ivec2(lane.x % 4 + lane.y % 2 * 4, lane.x / 4 + lane.y / 2 * 2);
}

ivec2 blocked_invocation() { return ivec2(8 * gl_WorkGroupID.xy) + blocked_lane(); }

#endif
