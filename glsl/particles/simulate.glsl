// Advances one emitter range by whole steps. When a slot is born follows from its index alone, so the state at a step
// is the same however it was reached.
#include "particles/state.glsl"

layout(local_size_x = 64) in;

layout(set = 1, binding = 3) writeonly buffer NewPositions { vec4 new_position_age[]; };
layout(set = 1, binding = 4) writeonly buffer NewVelocities { vec4 new_velocity_life[]; };
#ifdef MEETS_SCENE
layout(set = 1, binding = 5) writeonly buffer NewContacts { uvec4 new_contacts[]; };
#endif

// Where the parts of the two tables of `colliders.glsl` start, in texels.
struct ColliderLayout {
    int still_node_count;
    int first_row;
    int block_texels;
    int first_change;
    int first_moving_node;
    int moving_node_count;
};

// Where those tables have what concerns this range. An offset is negative if it has no such thing.
struct RangeInScene {
    vec3 origin;  // where the range's positions count from
    int shifts;   // of a stage that rides on objects
    int first_sample;
    int edge_row;
};

layout(push_constant, scalar) uniform SimulatePush {
    uvec2 slots;   // the first slot, and the one after the last
    int old_step;  // the step that the old state is at
    int new_step;  // the step to bring the new state to
    // The rest is only for a range that meets the scene.
    int replay_start;
    int first_block_step;
    ColliderLayout tables;
    RangeInScene range;
} push;

#include "particles/lineage.glsl"
#include "particles/impact.glsl"

#ifdef MEETS_SCENE
layout(constant_id = 7) const bool STARTS_ON_SURFACE = false;
Contact contact;

#include "particles/colliders.glsl"
#include "particles/object_collision.glsl"
#endif

#include "particles/emit.glsl"
#include "particles/motion.glsl"
#ifdef MEETS_SCENE
#include "particles/surface_emission.glsl"
#endif

// Returns which of its lives a slot is in at a step, or -1 before the first.
int life_index_at(int step, float first_birth, float period) {
    // This is `precise` because the end of one step must round exactly as the start of the next does.
    precise float elapsed = float(step) * STEP_SECONDS - first_birth;
    return elapsed < 0.0 ? -1 : (emitter.is_looping != 0 ? int(elapsed / period) : 0);
}

Particle spawn(Source source, int cycle, float birth_time) {
    Particle particle = launch(source, cycle, birth_time);
    particle.velocity += vortex_velocity(particle, birth_time);
#ifdef MEETS_SCENE
    contact.state = FREE;
    contact.heading = pack_direction(particle.velocity != vec3(0.0) ? particle.velocity : source.heading);
#endif
    return particle;
}

// The eldest generation starts at an anchor or on a surface.
Particle spawn_eldest(int cycle, float birth_time) {
    Source source = anchor_source(birth_time);
    bool is_born = true;
#ifdef MEETS_SCENE
    if (STARTS_ON_SURFACE) is_born = surface_source(cycle, birth_time, source);
#endif
    Particle particle = spawn(source, cycle, birth_time);
    particle.life *= float(is_born);
    return particle;
}

// Simulates the `time_left` seconds before `now`. When a parent's event comes, the slot goes on as its child.
void step_generations(inout Particle particle, uint slot, int cycle, float now, float time_left) {
    while (time_left > 0.0 && particle.life > 0.0) {
        // A child first waits out its delay.
        float waited = clamp(-particle.age, 0.0, time_left);
        particle.age += waited;
        time_left -= waited;
        float age = particle.age;
        float life = particle.life;

        // A parent moves only until its child is due.
        uint next = min(generation + 1, emitter.youngest);
        Births children = emitter.generations[next].births;
        float share = birth_share(children, emitter.generations[next].seed, ancestor_index(slot, next));
        bool is_parent = generation < emitter.youngest;
        bool awaits_landing = is_parent && children.parent_age.x > 1.0;
        float time_to_child = min(mix_span(children.parent_age, share), 1.0) * life - age;
        float dt = is_parent ? clamp(time_to_child, 0.0, time_left) : time_left;
        Particle moved = particle;
        bool has_landed = move(moved, now - time_left, dt, awaits_landing);

        // A parent that is killed early has only the children that wait for its death.
        bool is_killed = moved.life < life;
        bool is_due = time_to_child <= time_left;
        bool parent_is_done = is_parent && (is_due || is_killed || (awaits_landing && has_landed));
        bool awaits_death = children.parent_age.x == 1.0;
        bool has_child = awaits_landing ? has_landed : (is_killed ? awaits_death : is_due);

        bool is_born = age >= 0.0;
        if (is_born) particle = moved;
        time_left = is_born && parent_is_done ? time_left - (moved.age - age) : 0.0;
        if (is_born && parent_is_done) {
            float delay = mix_span(children.window, share);
            select_generation(slot, next);
            particle = spawn(Source(moved.position, moved.velocity, moved.velocity), cycle, now - time_left + delay);
            particle.age = -delay;
            particle.life *= float(has_child);
        }
    }
}

void main() {
    uint slot = push.slots.x + gl_GlobalInvocationID.x;
    if (slot >= push.slots.y) return;

    // The slot's schedule is that of its eldest ancestor.
    select_generation(slot, 0);
    uint phase = HAS_PARENTS ? slot / emitter.population : 0;
    float eldest_life = lifespan();
    float period = eldest_life * float(emitter.phases);
    float share = birth_share(CURRENT.births, CURRENT.seed, member);
    float first_birth = mix_span(CURRENT.births.window, share) + float(phase) * eldest_life;

    // The slot may hold anything until it is born, and is emptied below if that was too long ago.
    Particle particle = old_particle(slot);
#ifdef MEETS_SCENE
    contact = unpack_contact(texelFetch(old_contacts, int(slot)));
#endif
    if (HAS_PARENTS) {
        bool was_ancestor = particle.life < 0.0;
        select_generation(slot, was_ancestor ? min(uint(-1.0 - particle.life), emitter.youngest) : emitter.youngest);
        if (was_ancestor) particle.life = lifespan();
    }

    // There is at least one step. With the test at the top, lavapipe would run through the body once more than that.
    int step = push.old_step + 1;
    do {
#ifdef MEETS_SCENE
        enter_step(step);
#endif
        int life_index = life_index_at(step, first_birth, period);
        int cycle = life_index * int(emitter.phases) + int(phase);
        float now = float(step) * STEP_SECONDS;
        float birth_time = first_birth + float(max(life_index, 0)) * period;
        float since_birth = max(now - birth_time, 0.0);
        bool is_newborn = life_index != life_index_at(step - 1, first_birth, period);
        if (is_newborn) {
            select_generation(slot, 0);
            particle = spawn_eldest(cycle, birth_time);
        }
        if (life_index < 0 || since_birth > emitter.max_duration + STEP_SECONDS) particle.life = 0.0;
#ifdef MEETS_SCENE
        // What was born before the replay began is dead before it is drawn. Until then its contact must not be
        // followed.
        if (life_index == life_index_at(push.replay_start, first_birth, period)) particle.life = 0.0;
        if (particle.life <= 0.0) contact.state = FREE;
#endif

        // A newborn has lived for only part of its first step.
        float dt = is_newborn ? since_birth : STEP_SECONDS;
        if (HAS_PARENTS) {
            step_generations(particle, slot, cycle, now, max(dt, 1e-9));
        } else {
            move(particle, now - dt, dt, false);
            particle.age = since_birth;
        }
        step++;
    } while (step <= int(LOOP_BOUND(push.new_step)));

    bool is_ancestor = HAS_PARENTS && generation < emitter.youngest && particle.life > 0.0;
    new_position_age[slot] = vec4(particle.position, particle.age);
    new_velocity_life[slot] = vec4(particle.velocity, is_ancestor ? -1.0 - float(generation) : particle.life);
#ifdef MEETS_SCENE
    new_contacts[slot] = pack_contact(contact);
#endif
}
