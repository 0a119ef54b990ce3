// Set 1: one band's constants, and its stretch of the state before and after a step.
// The includer defines AFTER as `readonly` or `writeonly`.
#include "particles/band.glsl"

layout(set = 1, binding = 0) uniform BandBlock { ParticleBand band; };
layout(set = 1, binding = 1) readonly buffer OldPositions { vec4 old_position_age[]; };
layout(set = 1, binding = 2) readonly buffer OldVelocities { vec4 old_velocity_life[]; };
layout(set = 1, binding = 3) AFTER buffer NewPositions { vec4 new_position_age[]; };
layout(set = 1, binding = 4) AFTER buffer NewVelocities { vec4 new_velocity_life[]; };

struct Particle {
    vec3 position;
    float age;  // negative while a child waits out its delay
    vec3 velocity;
    float life;  // zero in an empty slot; -1 - g in one that stands in for its ancestor of generation g
};

Particle old_particle(uint slot) {
    vec4 position_age = old_position_age[slot], velocity_life = old_velocity_life[slot];
    return Particle(position_age.xyz, position_age.w, velocity_life.xyz, velocity_life.w);
}
