// Advances one band by whole steps. When a slot is born follows from its index alone, so the state
// at a step is the same however it was reached.
#version 460
#define AFTER writeonly
#include "particles/state.glsl"
#include "particles/lineage.glsl"
#include "particles/emit.glsl"
#include "particles/motion.glsl"

layout(local_size_x = 64) in;

layout(push_constant, scalar) uniform SimulatePush {
    uvec2 slots;
    int first;  // the step that the old state is at
    int last;   // and the new one
} work;

// Which of its lives a slot is in at a step; -1 before the first.
int turn_at(int step, float first_birth, float period) {
    // `precise`, since the end of one step must round exactly as the start of the next does.
    precise float since = float(step) * STEP - first_birth;
    return since < 0.0 ? -1 : band.looping != 0 ? int(since / period) : 0;
}

Particle born(Source source, int cycle, float birth) {
    Particle particle = launch(source, cycle, birth);
    particle.velocity += swirl(particle, birth);
    return particle;
}

// Lives through the `left` seconds before `now`, as one generation after another.
void descend(inout Particle particle, uint slot, int cycle, float now, float left) {
    while (left > 0.0 && particle.life > 0.0) {
        float waited = clamp(-particle.age, 0.0, left);
        particle.age += waited;
        left -= waited;

        uint next = min(generation + 1, band.youngest);
        Births heirs = band.lineage[next].births;
        float share = birth_share(heirs, band.lineage[next].seed, ancestor(slot, next));
        bool is_parent = generation < band.youngest, awaits_landing = is_parent && heirs.parent_age.x > 1.0;
        float age = particle.age, life = particle.life, due = min(within(heirs.parent_age, share), 1.0) * life - age;
        float dt = is_parent ? clamp(due, 0.0, left) : left;
        Particle moved = particle;
        bool has_landed = move(moved, now - left, dt, awaits_landing), is_killed = moved.life < life;

        bool is_due = due <= left, is_over = is_parent && (is_due || is_killed || awaits_landing && has_landed);
        bool has_heir = awaits_landing ? has_landed : is_killed ? heirs.parent_age.x == 1.0 : is_due;
        if (age >= 0.0) particle = moved;
        left = age >= 0.0 && is_over ? left - (moved.age - age) : 0.0;
        if (age >= 0.0 && is_over) {
            float delay = within(heirs.window, share);
            become(slot, next);
            particle = born(Source(moved.position, moved.velocity, moved.velocity), cycle, now - left + delay);
            particle.age = -delay;
            particle.life *= float(has_heir);
        }
    }
}

void main() {
    uint slot = work.slots.x + gl_GlobalInvocationID.x;
    if (slot >= work.slots.y) return;
    become(slot, 0);
    uint phase = HAS_PARENTS ? slot / band.population : 0;
    float life = own_life(), period = life * float(band.phases);
    float first_birth = within(SELF.births.window, birth_share(SELF.births, SELF.seed, member)) + float(phase) * life;

    // The slot may hold anything until it is born, and is emptied below if that was too long ago.
    Particle particle = old_particle(slot);
    if (HAS_PARENTS) {
        become(slot, particle.life < 0.0 ? min(uint(-1.0 - particle.life), band.youngest) : band.youngest);
        if (particle.life < 0.0) particle.life = own_life();
    }
    for (int step = work.first + 1; step <= int(LOOP_BOUND(work.last)); step++) {
        int turn = turn_at(step, first_birth, period), cycle = turn * int(band.phases) + int(phase);
        float now = float(step) * STEP, birth = first_birth + float(max(turn, 0)) * period, since = max(now - birth, 0.0);
        bool is_born = turn != turn_at(step - 1, first_birth, period);
        if (is_born) {
            become(slot, 0);
            particle = born(anchor_source(birth), cycle, birth);
        }
        if (turn < 0 || since > band.span + STEP) particle.life = 0.0;
        // A newborn has lived for only part of its first step.
        float dt = is_born ? since : STEP;
        if (HAS_PARENTS) {
            descend(particle, slot, cycle, now, max(dt, 1e-9));
        } else {
            move(particle, now - dt, dt, false);
            particle.age = since;
        }
    }
    bool is_ancestor = HAS_PARENTS && generation < band.youngest && particle.life > 0.0;
    new_position_age[slot] = vec4(particle.position, particle.age);
    new_velocity_life[slot] = vec4(particle.velocity, is_ancestor ? -1.0 - float(generation) : particle.life);
}
