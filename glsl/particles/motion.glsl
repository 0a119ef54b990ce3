// These functions integrate a particle's forces, and collide it with the floor.

layout(constant_id = 3) const bool HAS_FIELDS = false;

// The strengths of the forces that change over a particle's life.
struct Strengths {
    float buoyancy;
    float vortex_spin;
    float attractor_pull;
};

Strengths strengths_at(Particle particle) {
    // The life of an empty slot is zero.
    float scaled_age = saturate(particle.age / max(particle.life, 1e-9)) * float(FORCE_TABLE_LENGTH - 1);
    uint entry = min(uint(scaled_age), FORCE_TABLE_LENGTH - 2);
    vec3 before = CURRENT.forces.over_life[entry].xyz;
    vec3 after = CURRENT.forces.over_life[entry + 1].xyz;
    vec3 mixed = mix(before, after, scaled_age - float(entry));
    return Strengths(mixed.x, mixed.y, mixed.z);
}

// Returns where a point is in the particles' own frame, which moves with their anchor if they are attached.
vec3 point_position(AnchoredPoint point, float time) {
    bool is_attached = CURRENT.emission.is_attached != 0;
    vec3 frame_origin = is_attached ? anchor_position(CURRENT.emission.origin.progress, time) : vec3(0.0);
    return anchor_position(point.progress, time) - frame_origin + point.offset;
}

// This is Kaufmann's vortex, which is rigid in its core and free far from it.
float vortex_angular_speed(Particle particle, vec3 centre) {
    vec3 across = cross(CURRENT.forces.vortex_axis, particle.position - centre);
    return strengths_at(particle).vortex_spin / (1.0 + dot(across, across) / square(CURRENT.forces.vortex_radius));
}

// Returns the part of a particle's velocity that it owes to the vortex.
vec3 vortex_velocity(Particle particle, float time) {
    if (!HAS_FIELDS) return vec3(0.0);
    vec3 centre = point_position(CURRENT.forces.vortex, time);
    return vortex_angular_speed(particle, centre) * cross(CURRENT.forces.vortex_axis, particle.position - centre);
}

// An exponential integrator: this is the exact solution of dv/dt = acceleration - drag v over `dt`.
void accelerate(inout Particle particle, vec3 acceleration, float dt) {
    // phi1 is (1 - e^-x) / x, and phi2 is (x - 1 + e^-x) / x². They cancel badly for small x, where a series is used.
    float x = CURRENT.forces.drag * dt;
    float phi2 = x < 0.25 ? 0.5 - x * (1.0 / 6.0 - x * (1.0 / 24.0 - x / 120.0)) : (x - 1.0 + exp(-x)) / (x * x);
    float phi1 = 1.0 - x * phi2;
    particle.position += dt * (phi1 * particle.velocity + dt * phi2 * acceleration);
    particle.velocity += dt * phi1 * (acceleration - CURRENT.forces.drag * particle.velocity);
    particle.age += dt;
}

// By Coulomb's law, the impulse along the floor is at most `friction` times the one across it.
vec3 rebound(vec3 velocity, float restitution) {
    float impulse = (1.0 + restitution) * max(-velocity.y, 0.0);
    float kept = saturate(1.0 - CURRENT.forces.friction * impulse / max(length(velocity.xz), 1e-9));
    return vec3(kept * velocity.x, velocity.y + impulse, kept * velocity.z);
}

// Corrects a particle that has gone from `before` to somewhere under the floor.
void collide_with_floor(inout Particle particle, Particle before, bool stops_at_floor) {
    float floor_y = CURRENT.forces.floor_y;
    float hit_share = saturate((before.position.y - floor_y) / max(before.position.y - particle.position.y, 1e-9));
    float time_left = stops_at_floor ? 0.0 : (1.0 - hit_share) * (particle.age - before.age);
    vec3 leaving = rebound(mix(before.velocity, particle.velocity, hit_share), CURRENT.forces.bounce);
    vec3 gained = stops_at_floor ? vec3(0.0) : (1.0 - hit_share) * (particle.velocity - before.velocity);
    vec3 hop = time_left * (leaving + 0.5 * gained);

    // If the hop would be over within this step, the particle slides instead.
    bool slides = hop.y < 0.0;
    particle.velocity = slides ? rebound(leaving + gained, 0.0) : leaving + gained;
    vec3 hit_position = mix(before.position, particle.position, hit_share);
    particle.position = hit_position + (slides ? time_left * particle.velocity : hop);
    particle.position.y = floor_y + max(hop.y, 0.0);
    if (stops_at_floor) particle.age = mix(before.age, particle.age, hit_share);
}

// Moves a particle on from `time` by `dt`, with the forces held at their first values, and returns whether it met the
// floor. If it stops at the floor, it ages only until then. A particle that is killed has its life cut to its age.
bool move(inout Particle particle, float time, float dt, bool stops_at_floor) {
    vec3 curl = CURRENT.forces.curl * curl_noise(CURRENT.forces.curl_frequency * particle.position);
    vec3 acceleration = CURRENT.forces.gravity + curl;
    if (!HAS_FIELDS) {
        accelerate(particle, acceleration, dt);
        return false;
    }
    Particle before = particle;
    Strengths strengths = strengths_at(particle);
    vec3 to_attractor = point_position(CURRENT.forces.attractor, time) - particle.position;
    float softened_distance = max(length(to_attractor), CURRENT.forces.attractor_radius);
    acceleration += strengths.attractor_pull * to_attractor / softened_distance;
    acceleration.y += strengths.buoyancy;

    // The vortex turns a particle exactly, and does not push it, so no speed throws it outwards.
    vec3 centre = point_position(CURRENT.forces.vortex, time);
    mat3 turn = rotation_about(CURRENT.forces.vortex_axis, dt * vortex_angular_speed(particle, centre));
    particle.velocity -= vortex_velocity(particle, time);
    accelerate(particle, acceleration, dt);
    particle.position += (turn - mat3(1.0)) * (particle.position - centre);
    particle.velocity = turn * particle.velocity + vortex_velocity(particle, time + dt);

    bool has_landed = particle.position.y < CURRENT.forces.floor_y;
    if (has_landed) collide_with_floor(particle, before, stops_at_floor || CURRENT.forces.floor_kills != 0);

    // A fast particle may pass right through the attractor in one step, so its whole segment is tested.
    vec3 moved = particle.position - before.position;
    vec3 nearest = moved * saturate(dot(to_attractor, moved) / max(dot(moved, moved), 1e-12));
    float miss_distance = distance(to_attractor, nearest);
    bool is_swallowed = CURRENT.forces.attractor_kills != 0 && miss_distance < CURRENT.forces.attractor_radius;
    if (is_swallowed || (has_landed && CURRENT.forces.floor_kills != 0)) {
        particle.life = min(particle.life, max(particle.age, 1e-9));
    }
    return has_landed;
}
