// Writes each particle as it stands at a moment between the last two steps, for the graphics queue to draw.
#include "particles/state.glsl"
#include "particles/sprite.glsl"

layout(local_size_x = 64) in;

layout(set = 1, binding = 3) uniform samplerBuffer new_position_age;
layout(set = 1, binding = 4) uniform samplerBuffer new_velocity_life;
layout(set = 2, binding = 0) writeonly buffer Sprites { Sprite sprites[]; };

layout(push_constant, scalar) uniform InterpolatePush {
    uvec2 slots;  // the first slot, and the one after the last
    uint seed;
    uint strand_length;
    float seconds_to_new_step;  // from 0 up to STEP_SECONDS
    int first_sample;           // of the surface whose colour the particles take, or negative
} push;

#ifdef MEETS_SCENE
#include "lib/octahedral.glsl"
#include "world/surface_cache.glsl"

layout(set = 1, binding = 5) uniform usamplerBuffer new_contacts;
layout(set = 3, binding = 0) uniform usamplerBuffer fixed_table;
layout(set = 3, binding = 1) uniform usamplerBuffer surface_cache;

// The colour of the surface where a particle started. A body with no place in the cache gives only its tint.
vec3 birthplace_color(uint birthplace) {
    uvec4 sample_texel = texelFetch(fixed_table, push.first_sample + int(birthplace & 0xffff));
    int side = int(sample_texel.w & 0xffff);
    ivec2 texel = ivec2(unpackUnorm4x8(birthplace).zw * float(side - 1) + 0.5);
    vec3 albedo = vec3(1.0);
    int cache_texel = int(sample_texel.z) + texel.y * side + texel.x;
    if (side > 0) albedo = unpack_surface(texelFetch(surface_cache, cache_texel)).albedo;
    vec3 tint = vec3(sample_texel.www >> uvec3(16, 21, 26) & 31) / 31.0;
    return albedo * tint * tint;
}
#endif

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
    // An invocation past the last slot repeats it and stores nothing. An early return would slow lavapipe's uniforms.
    uint place = push.slots.x + gl_GlobalInvocationID.x;
    uint slot = min(place, push.slots.y - 1);
    Particle old = old_particle(slot);
    Particle new = unpack_particle(texelFetch(new_position_age, int(slot)), texelFetch(new_velocity_life, int(slot)));

    // A birth within the step leaves the two states with different particles, or the old one with none.
    bool is_same_particle = old.life > 0.0 && old.age >= 0.0 && new.life > 0.0 && new.age > old.age;
    Particle now;
    bool is_new = new.life > 0.0 && new.age >= push.seconds_to_new_step;
    if (is_same_particle) {
        now = hermite(old, new, push.seconds_to_new_step / STEP_SECONDS);
    } else if (is_new) {
        now = extrapolate(new, -push.seconds_to_new_step);
    } else {
        now = extrapolate(old, STEP_SECONDS - push.seconds_to_new_step);
    }

    bool is_dead = now.life <= 0.0 || (is_same_particle && now.age >= new.life);
    uint seed = (slot / push.strand_length) ^ push.seed;
#ifdef MEETS_SCENE
    uvec4 old_contact = texelFetch(old_contacts, int(slot));
    uvec4 new_contact = texelFetch(new_contacts, int(slot));
    Contact contact = unpack_contact(is_same_particle || is_new ? new_contact : old_contact);
    if (contact.state != FREE) {
        // A spline through a bounce would swing through the surface.
        if (is_same_particle) now.position = mix(new.position, old.position, push.seconds_to_new_step / STEP_SECONDS);
        now.velocity = max(length(now.velocity), 1e-6) * unpack_direction(contact.heading);
    } else if (now.velocity == vec3(0.0)) {
        now.velocity = 1e-6 * unpack_direction(contact.heading);
    }
    if (push.first_sample >= 0) seed = seed_with_color(seed, birthplace_color(contact.birthplace));
#endif
    if (slot == place) sprites[slot] = Sprite(now.position, is_dead ? 1.0 : now.age / now.life, now.velocity, seed);
}
