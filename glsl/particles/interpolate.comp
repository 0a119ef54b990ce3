// Writes each particle as it stands at a moment between the last two steps, for the graphics queue to draw.
#version 460
#define AFTER readonly
#include "particles/state.glsl"
#include "particles/sprite.glsl"

layout(local_size_x = 64) in;

layout(set = 2, binding = 0) writeonly buffer Sprites { Sprite sprites[]; };

layout(push_constant, scalar) uniform InterpolatePush {
    uvec2 slots;
    uint seed;
    uint strand;
    float lead;  // how long before the new step the moment is, from 0 up to STEP
} moment;

Particle coast(Particle particle, float dt) {
    return Particle(particle.position + dt * particle.velocity, particle.age + dt, particle.velocity, particle.life);
}

// The cubic through both states' positions and velocities, `back` steps before the new one.
Particle between(Particle old, Particle new, float back) {
    vec3 bulge = (old.velocity * back - new.velocity * (1.0 - back)) * STEP * back * (1.0 - back);
    vec3 position = mix(new.position, old.position, smoothstep(0.0, 1.0, back)) + bulge;
    return Particle(position, new.age - back * STEP, mix(new.velocity, old.velocity, back), old.life);
}

void main() {
    uint slot = moment.slots.x + gl_GlobalInvocationID.x;
    if (slot >= moment.slots.y) return;
    vec4 position_age = new_position_age[slot], velocity_life = new_velocity_life[slot];
    Particle old = old_particle(slot), new = Particle(position_age.xyz, position_age.w, velocity_life.xyz, velocity_life.w);

    // A birth within the step leaves the two states with different particles, or the old one with none.
    bool is_same = old.life > 0.0 && old.age >= 0.0 && new.life > 0.0 && new.age > old.age;
    Particle now = is_same ? between(old, new, moment.lead / STEP)
        : new.life > 0.0 && new.age >= moment.lead ? coast(new, -moment.lead) : coast(old, STEP - moment.lead);
    bool is_gone = now.life <= 0.0 || is_same && now.age >= new.life;
    sprites[slot] = Sprite(now.position, is_gone ? 1.0 : now.age / now.life, now.velocity, slot / moment.strand ^ moment.seed);
}
