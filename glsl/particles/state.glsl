// Set 1 holds one emitter range's part of the ping-pong state, before and after a step.
// Bindings 0 to 2 are the old side, and the includer declares the new one. A side is read as texel buffers.
#include "lib/common.glsl"

const float STEP_SECONDS = 1.0 / 60.0;

layout(set = 1, binding = 0) uniform samplerBuffer old_position_age;
layout(set = 1, binding = 1) uniform samplerBuffer old_velocity_life;
#ifdef MEETS_SCENE
#include "particles/contact.glsl"
layout(set = 1, binding = 2) uniform usamplerBuffer old_contacts;
#endif

struct Particle {
    vec3 position;
    float age;  // negative while a child waits out its delay
    vec3 velocity;
    float life;  // zero in an empty slot, and -1 - g in one that stands in for its ancestor of generation g
};

Particle unpack_particle(vec4 position_age, vec4 velocity_life) {
    return Particle(position_age.xyz, position_age.w, velocity_life.xyz, velocity_life.w);
}

Particle old_particle(uint slot) {
    return unpack_particle(texelFetch(old_position_age, int(slot)), texelFetch(old_velocity_life, int(slot)));
}
