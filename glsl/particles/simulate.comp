// Advances one layer by whole steps. When a slot is born follows from its index alone, so the state
// at a step is the same however it was reached.
#version 460
#define AFTER writeonly
#include "particles/state.glsl"
#include "lib/noise.glsl"

layout(local_size_x = 64) in;

layout(push_constant, scalar) uniform SimulatePush {
    int first;  // the step that the old state is at
    int last;   // and the new one
} steps;

// Each property draws from a stream of its own, so that no two are correlated.
const uint STREAM_TIMING = 0, STREAM_DIRECTION = 1, STREAM_REACH = 2, STREAMS = 3;

vec3 draw(uint slot, int cycle, uint stream) { return random(uvec3(slot, layer.seed, uint(cycle) * STREAMS + stream)); }

float within(vec2 span, float share) { return mix(span.x, span.y, share); }

// Which life a slot is in at a step; -1 before the first.
int cycle_at(int step, float first_birth, float life) {
    // `precise`, since the end of one step must round exactly as the start of the next does.
    precise float since = float(step) * STEP - first_birth;
    return since < 0.0 ? -1 : layer.looping != 0 ? int(since / life) : 0;
}

Particle launch(uint slot, int cycle, float birth) {
    float flight = layer.travel.y - layer.travel.x, unclamped = (birth - layer.travel.x) / flight;
    float along = clamp(unclamped, layer.progress.x, layer.progress.y);
    vec3 anchor = along * layer.to_target + vec3(0.0, 4.0 * layer.arc * along * (1.0 - along), 0.0);
    vec3 tangent = layer.to_target + vec3(0.0, 4.0 * layer.arc * (1.0 - 2.0 * along), 0.0);
    bool anchor_moves = layer.progress.x < unclamped && unclamped < layer.progress.y;

    vec3 axis = layer.axis != vec3(0.0) ? layer.axis : tangent != vec3(0.0) ? normalize(tangent) : vec3(0.0, 1.0, 0.0);
    vec2 aim = draw(slot, cycle, STREAM_DIRECTION).xy, reach = draw(slot, cycle, STREAM_REACH).xy;
    float cosine = within(layer.cosine, aim.x), sine = sqrt(saturate(1.0 - cosine * cosine));
    vec3 direction = basis_around(axis) * vec3(sine * cos(TAU * aim.y), sine * sin(TAU * aim.y), cosine);

    vec3 position = (layer.attached != 0 ? vec3(0.0) : anchor) + layer.offset + within(layer.radius, reach.x) * direction;
    vec3 velocity = within(layer.speed, reach.y) * direction + (anchor_moves ? layer.inherit / flight : 0.0) * tangent;
    // Neighbours in direction and in time get like pushes, so the noise makes lobes and not fuzz.
    velocity += layer.turbulence * curl_noise(1.7 * direction + 5.0 * birth + float(layer.seed & 255));
    return Particle(position, 0.0, velocity, 0.0);
}

// The exact solution of dv/dt = a - drag v over `dt`, with the curl held at its value at the start.
void integrate(inout Particle particle, float dt) {
    vec3 acceleration = layer.gravity + layer.curl * curl_noise(layer.curl_frequency * particle.position);
    // (1 - e^-x) / x and (x - 1 + e^-x) / x² cancel badly for small x, where their series take over.
    float x = layer.drag * dt;
    float second = x < 0.25 ? 0.5 - x * (1.0 / 6.0 - x * (1.0 / 24.0 - x / 120.0)) : (x - 1.0 + exp(-x)) / (x * x);
    float first = 1.0 - x * second;
    particle.position += dt * (first * particle.velocity + dt * second * acceleration);
    particle.velocity += dt * first * (acceleration - layer.drag * particle.velocity);
}

void main() {
    uint slot = gl_GlobalInvocationID.x;
    if (slot >= layer.count) return;
    vec2 timing = draw(slot, 0, STREAM_TIMING).xy;
    float first_birth = within(layer.birth, (float(slot) + timing.x) / float(layer.count));
    float life = within(layer.life, timing.y);

    Particle particle = old_particle(slot);
    for (int step = steps.first + 1; step <= steps.last; step++) {
        int cycle = cycle_at(step, first_birth, life);
        float birth = first_birth + float(max(cycle, 0)) * life;
        float age = float(step) * STEP - birth;
        bool is_born = cycle != cycle_at(step - 1, first_birth, life);
        // A newborn has lived for only part of its first step.
        if (is_born) particle = launch(slot, cycle, birth);
        integrate(particle, is_born ? age : STEP);
        particle.age = cycle < 0 ? -1.0 : max(age, 0.0);
    }
    new_position_age[slot] = vec4(particle.position, particle.age);
    new_velocity_life[slot] = vec4(particle.velocity, life);
}
