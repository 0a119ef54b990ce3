// The constants of a band: one lobe of one layer in one round of a spell. A vec2 is a span that each particle draws
// its own value from. Places are relative to the caster, or to the anchor if the layer is attached.
#include "lib/common.glsl"

const float STEP = 1.0 / 60.0;
const uint TABLE_LENGTH = 33;

struct SpellPath {
    vec2 travel;
    vec3 to_target;
    vec3 bow;
    float ease;
};

// A point that keeps its place beside an anchor.
struct Station {
    vec2 progress;  // the shares of the path between which the anchor moves
    vec3 offset;
};

struct Births {
    uint brood;   // particles for each parent
    uint strand;  // particles in a row that share their random choices
    uint bursts;  // or zero, for an even stream
    vec2 window;
    vec2 life;
    uint parents;
    uint every;
    vec2 parent_age;  // as shares of the parent's life; past 1 for children that wait for it to land
};

struct Emission {
    Station station;
    uint follows;
    uint attached;
    vec3 axis;    // zero for the direction of travel
    vec2 cosine;  // of the angle from the axis
    uint is_wound;
    float winding;
    uint dimensions;  // that the radius fills evenly: 1 along the direction, 2 on a disc, 3 in a ball
    vec2 radius;
    vec3 box_size;
    vec3 line;
    vec3 jag;
    vec2 speed;
    float inherit;
    float turbulence;
};

struct Field {
    vec3 gravity;
    float drag;
    float curl;
    float curl_frequency;
    Station vortex;
    vec3 vortex_axis;
    float vortex_radius;
    Station attractor;
    float attractor_radius;
    uint attractor_kills;
    float floor_y;
    float bounce;
    float friction;
    uint floor_kills;
    vec4 over_life[TABLE_LENGTH];  // buoyancy, the vortex's radians a second, and the attractor's pull
};

struct Generation {
    uint seed;
    Births births;
    Emission emission;
    Field field;
};

struct ParticleBand {
    SpellPath path;
    uint looping;
    uint population;
    uint phases;  // sets of `population` slots, which take turns at the cycles of a looping ancestor
    float span;   // no slot is in use for longer than this after the eldest's birth
    uint youngest;
    Generation lineage[4];
};
