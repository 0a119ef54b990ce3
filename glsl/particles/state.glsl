// Set 1: one layer's constants, and its stretch of the state before and after a step.
// The includer defines AFTER as `readonly` or `writeonly`.
#include "lib/common.glsl"

const float STEP = 1.0 / 60.0;

// A vec2 is a span that each particle draws its own value from. Places are relative to the caster,
// or to the anchor if the layer is attached.
struct ParticleLayer {
    uint count;
    uint seed;
    vec2 birth;
    vec2 life;
    uint looping;

    vec3 to_target;
    float arc;
    vec2 travel;
    vec2 progress;  // the shares of the path between which the anchor moves
    uint attached;

    vec3 offset;
    vec3 axis;  // zero for the direction of travel
    vec2 cosine;  // of the angle from the axis
    vec2 radius;
    vec2 speed;
    float inherit;
    float turbulence;

    vec3 gravity;
    float drag;
    float curl;
    float curl_frequency;
};

layout(set = 1, binding = 0) uniform LayerBlock { ParticleLayer layer; };
layout(set = 1, binding = 1) readonly buffer OldPositions { vec4 old_position_age[]; };
layout(set = 1, binding = 2) readonly buffer OldVelocities { vec4 old_velocity_life[]; };
layout(set = 1, binding = 3) AFTER buffer NewPositions { vec4 new_position_age[]; };
layout(set = 1, binding = 4) AFTER buffer NewVelocities { vec4 new_velocity_life[]; };

struct Particle {
    vec3 position;
    float age;  // negative before its first birth
    vec3 velocity;
    float life;
};

Particle old_particle(uint slot) {
    vec4 position_age = old_position_age[slot], velocity_life = old_velocity_life[slot];
    return Particle(position_age.xyz, position_age.w, velocity_life.xyz, velocity_life.w);
}
