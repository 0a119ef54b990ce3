// A path, and all that an invocation knows while it follows some. These are plain data, which a buffer can hold.
#ifndef PATH_STATE_GLSL
#define PATH_STATE_GLSL

struct Path {
    vec3 origin;
    vec3 direction;
    vec3 weight;  // the share of the light that it finds that reaches the pixel
    uvec3 media;
    float cone;        // the width of its ray cone, in radians
    int bounces_left;  // how many more matte surfaces may reflect it
    uint flags;
};

// How far the following of an invocation's paths has come.
struct PathProgress {
    Path path;  // the one whose ray is next; it has no weight once all have ended
    uint rays_left;
    vec3 radiance;  // the light that they have found so far
};

// How many sharp paths can wait for their turn.
const int QUEUE_LENGTH = 3;

// A copy of the variables of these names that sharp paths read. With it, another invocation can take them over.
struct PathContext {
    Path queued_paths[QUEUE_LENGTH];
    float path_choice;
    vec4 path_chance;
    vec3 nearby_sunlight;
    vec3 sun_in_view;
};

#endif
