// All that lavapipe, Mesa's CPU driver, needs written in a way of its own. `docs/source.md` lists its limits.
//
// `build.rs` compiles a shader that uses any of this twice, and defines CPU_DRIVER only for the build that a CPU driver
// gets. In a GPU's build each of these is the plain thing, and costs nothing.
#ifndef LAVAPIPE_GLSL
#define LAVAPIPE_GLSL

#ifdef CPU_DRIVER

// Wraps a uniform that bounds a long loop, or that many branches test. Lavapipe 22.3 would fold it into the shader, and
// so compile the shader again for every dispatch. This adds a zero that the compiler cannot know to be one.
// ANY_INDEX is a built-in of the stage.
#define LOOP_BOUND(bound) (uint(bound) + (uint(ANY_INDEX) >> 31))

// Declares `name` as a uniform block's one member. Lavapipe loads a uniform again at each use, so here `name` is a copy
// that is made once. An array in it must not be indexed by a variable, which would put the copy in memory.
#define HOT_UNIFORM(set_number, binding_number, Type, name) \
    layout(set = set_number, binding = binding_number) uniform Type##Block { Type name; } name##_block; \
    Type name = name##_block.name

// Whether a loop should copy the part of a uniform array that it will read again and again.
#define COPIES_UNIFORMS true
// Names such a copy, or on a GPU what it was made from.
#define CHOSEN_COPY(copy, original) copy
// Marks a loop that must be unrolled to read such a copy. On a GPU, that would only keep more values in registers.
#define UNROLLED_FOR_COPIES [[unroll]]

// Whether an invocation stores, or adds to, a texel that this leaves as it was. Lavapipe branches round each lane's
// store, and a branch that goes either way at random costs the processor more than the store.
#define MAKES_IDLE_STORES true

// The most taps that a shader takes to filter a texture anisotropically, in place of lavapipe's own sampler.
#define MAX_FILTER_TAPS 8

// How many points a search tests before it chooses the next. A core has no other invocations to run while it waits for
// a load, so a second load at the same time is nearly free.
#define PROBES_PER_ROUND 2

// The shape of a workgroup, for a pass that does little but read and write each pixel. Lavapipe stores an image row by
// row, so long rows suit its caches. A GPU stores it in tiles, which a square suits.
#define STREAMING_WORKGROUP local_size_x = 32, local_size_y = 2

// The workgroup's place in a grid of `groups`, for a pass whose cost differs from row to row. Each of lavapipe's
// threads takes one run of workgroups, so here those run down the columns, and every thread gets some of each row.
#define BALANCED_WORKGROUP(groups) uvec2( \
    (gl_WorkGroupID.y * groups.x + gl_WorkGroupID.x) / groups.y, \
    (gl_WorkGroupID.y * groups.x + gl_WorkGroupID.x) % groups.y)

// The same for a row of up to 16,384 workgroups. Multiplying by a greater prime shuffles them.
#define BALANCED_COLUMN (gl_WorkGroupID.x * 16411 % gl_NumWorkGroups.x)

#else

#define LOOP_BOUND(bound) uint(bound)
#define HOT_UNIFORM(set_number, binding_number, Type, name) \
    layout(set = set_number, binding = binding_number) uniform Type##Block { Type name; }
#define COPIES_UNIFORMS false
#define CHOSEN_COPY(copy, original) original
#define UNROLLED_FOR_COPIES [[dont_unroll]]
#define MAKES_IDLE_STORES false
#define MAX_FILTER_TAPS 1
#define PROBES_PER_ROUND 1
#define STREAMING_WORKGROUP local_size_x = 8, local_size_y = 8
#define BALANCED_WORKGROUP(groups) gl_WorkGroupID.xy
#define BALANCED_COLUMN gl_WorkGroupID.x

#endif

#endif
