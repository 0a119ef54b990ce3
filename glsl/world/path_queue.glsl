// The short queue in which an invocation keeps the paths that it has yet to follow. `world/paths.glsl` uses it.
#ifndef PATH_QUEUE_GLSL
#define PATH_QUEUE_GLSL

#include "lib/hash.glsl"
#include "lib/sampling.glsl"
#include "world/media.glsl"
#include "world/path_state.glsl"

// The flags of a path.
const uint LEAVES_SOLID = 1;  // its next ray starts on an opaque surface
const uint IS_DIFFUSE = 2;    // it has been reflected by a matte surface
const uint SKIPS_LAMPS = 4;   // the environment's lamps have been counted already
const uint HAS_GIVEN_UP = 8;  // see `give_up`
const uint ONLY_IF_HIT = 16;  // see `has_escaped_at_once`

// The cone of a path whose direction is known only roughly, in radians.
const float DIFFUSE_CONE = 1.0;
// A path that is weaker than this gives up.
const float MIN_STRENGTH = 0.003;

const Path NO_PATH = Path(vec3(0.0), vec3(0.0, 1.0, 0.0), vec3(0.0), IN_AIR, 0.0, 0, 0);

// A path in air, from a clear surface.
Path sharp_path(vec3 origin, vec3 direction, vec3 weight, float cone) {
    return Path(origin, direction, weight, IN_AIR, cone, frame.rays.sharp_bounces, 0);
}

float strength(Path path) { return max3(path.weight); }

// A path that is trapped in a clear body would leave it sooner or later, in some unknown direction. One that gives up
// leaves at once, straight on and with a wide cone. Without this the deepest parts of a body would go dark.
void give_up(inout Path path) {
    if (path.media != IN_AIR) path.cone = DIFFUSE_CONE;
    path.media = IN_AIR;
    path.flags |= HAS_GIVEN_UP;
}

// This number decides between two paths where only one can be followed.
float path_choice;

// One of two paths, chosen by their strengths, with the weight of both. A choice of zero always takes the stronger.
Path either(Path stronger, Path weaker) {
    float probability = strength(stronger) / max(strength(stronger) + strength(weaker), 1e-30);
    Path chosen = weaker;
    if (strength(weaker) == 0.0 || choose(probability, path_choice)) chosen = stronger;
    chosen.weight = stronger.weight + weaker.weight;
    return chosen;
}

void put_stronger_first(inout Path first, inout Path second) {
    if (strength(second) > strength(first)) {
        Path weaker = first;
        first = second;
        second = weaker;
    }
}

#ifdef SHARP_PATHS

// The strongest comes first. No index is a variable, so the queue stays in registers.
Path queued_paths[QUEUE_LENGTH];

// All pixels make the same choices in one sample, so a picture in glass has no grain. The choices vary between samples.
void empty_path_queue(ivec2 pixel) {
    path_choice = frame.rays.path_choice;
    [[unroll]] for (int i = 0; i < QUEUE_LENGTH; i++) queued_paths[i] = NO_PATH;
}

// If the queue is full, its two weakest paths become one.
void queue_path(Path path) {
    [[unroll]] for (int i = 0; i < QUEUE_LENGTH; i++) put_stronger_first(queued_paths[i], path);
    queued_paths[QUEUE_LENGTH - 1] = either(queued_paths[QUEUE_LENGTH - 1], path);
}

// Returns `path` if it goes on, and otherwise takes the strongest from the queue.
Path next_path(Path path) {
    if (strength(path) == 0.0) {
        path = queued_paths[0];
        [[unroll]] for (int i = 1; i < QUEUE_LENGTH; i++) queued_paths[i - 1] = queued_paths[i];
        queued_paths[QUEUE_LENGTH - 1].weight = vec3(0.0);
    }
    return path;
}

// Leaves the stronger of two paths in `path`, and queues the other if it is worth rays of its own.
void fork_path(inout Path path, Path other) {
    const float MIN_FORKED_STRENGTH = 0.015;
    put_stronger_first(path, other);
    if (strength(other) < MIN_FORKED_STRENGTH) {
        path = either(path, other);
        other.weight = vec3(0.0);
    }
    queue_path(other);
}

#else

void empty_path_queue(ivec2 pixel) { path_choice = random(uvec3(pixel, frame.rays.sample_index)).x; }

Path next_path(Path path) { return path; }

void fork_path(inout Path path, Path other) { path = either(path, other); }

#endif

#endif
