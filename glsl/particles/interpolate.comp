// Writes each particle as it stands at a moment between the last two steps, for the graphics queue to draw.
#version 460
#define NEW_STATE_ACCESS readonly
#include "particles/state.glsl"
#include "particles/sprite.glsl"

layout(local_size_x = 64) in;

layout(set = 2, binding = 0) writeonly buffer Sprites { Sprite sprites[]; };

layout(push_constant, scalar) uniform InterpolatePush {
    uvec2 slots;  // the first slot, and the one after the last
    uint seed;
    uint strand_length;
    float seconds_to_new_step;  // from 0 up to STEP_SECONDS
} push;

Particle extrapolate(Particle particle, float dt) {
    return Particle(particle.position + dt * particle.velocity, particle.age + dt, particle.velocity, particle.life);
}

// Evaluates the cubic Hermite spline through both states, `back` of a step before the new one.
Particle hermite(Particle old, Particle new, float back) {
    vec3 tangent_terms = (old.velocity * back - new.velocity * (1.0 - back)) * STEP_SECONDS * back * (1.0 - back);
    vec3 position = mix(new.position, old.position, smoothstep(0.0, 1.0, back)) + tangent_terms;
    return Particle(position, new.age - back * STEP_SECONDS, mix(new.velocity, old.velocity, back), old.life);
}

void main() {
    uint slot = push.slots.x + gl_GlobalInvocationID.x;
    if (slot >= push.slots.y) return;
    Particle old = old_particle(slot);
    Particle new = unpack_particle(new_position_age[slot], new_velocity_life[slot]);

    // A birth within the step leaves the two states with different particles, or the old one with none.
    bool is_same_particle = old.life > 0.0 && old.age >= 0.0 && new.life > 0.0 && new.age > old.age;
    Particle now;
    if (is_same_particle) {
        now = hermite(old, new, push.seconds_to_new_step / STEP_SECONDS);
    } else if (new.life > 0.0 && new.age >= push.seconds_to_new_step) {
        now = extrapolate(new, -push.seconds_to_new_step);
    } else {
        now = extrapolate(old, STEP_SECONDS - push.seconds_to_new_step);
    }

    bool is_dead = now.life <= 0.0 || (is_same_particle && now.age >= new.life);
    uint seed = (slot / push.strand_length) ^ push.seed;
    sprites[slot] = Sprite(now.position, is_dead ? 1.0 : now.age / now.life, now.velocity, seed);
}
