// Forces and the floor.

layout(constant_id = 3) const bool HAS_FIELDS = false;

vec3 forces_at(Particle particle) {
    // An empty slot has no life.
    float at = saturate(particle.age / max(particle.life, 1e-9)) * float(TABLE_LENGTH - 1);
    uint entry = min(uint(at), TABLE_LENGTH - 2);
    return mix(SELF.field.over_life[entry].xyz, SELF.field.over_life[entry + 1].xyz, at - float(entry));
}

vec3 station_at(Station station, float time) {
    vec3 carried = SELF.emission.attached != 0 ? anchor_at(SELF.emission.station.progress, time) : vec3(0.0);
    return anchor_at(station.progress, time) - carried + station.offset;
}

// The angular velocity of Kaufmann's vortex, which is rigid in its core and free far from it.
float spin_at(Particle particle, vec3 centre) {
    vec3 across = cross(SELF.field.vortex_axis, particle.position - centre);
    return forces_at(particle).y / (1.0 + dot(across, across) / square(SELF.field.vortex_radius));
}

// The part of a particle's velocity that it owes to the vortex.
vec3 swirl(Particle particle, float time) {
    if (!HAS_FIELDS) return vec3(0.0);
    vec3 centre = station_at(SELF.field.vortex, time);
    return spin_at(particle, centre) * cross(SELF.field.vortex_axis, particle.position - centre);
}

// The exact solution of dv/dt = a - drag v over `dt`.
void accelerate(inout Particle particle, vec3 acceleration, float dt) {
    // (1 - e^-x) / x and (x - 1 + e^-x) / x² cancel badly for small x, where their series take over.
    float x = SELF.field.drag * dt;
    float second = x < 0.25 ? 0.5 - x * (1.0 / 6.0 - x * (1.0 / 24.0 - x / 120.0)) : (x - 1.0 + exp(-x)) / (x * x);
    float first = 1.0 - x * second;
    particle.position += dt * (first * particle.velocity + dt * second * acceleration);
    particle.velocity += dt * first * (acceleration - SELF.field.drag * particle.velocity);
    particle.age += dt;
}

// Coulomb's law: the impulse along the floor is at most `friction` times the one across it.
vec3 rebound(vec3 velocity, float bounce) {
    float impulse = (1.0 + bounce) * max(-velocity.y, 0.0);
    float kept = saturate(1.0 - SELF.field.friction * impulse / max(length(velocity.xz), 1e-9));
    return vec3(kept * velocity.x, velocity.y + impulse, kept * velocity.z);
}

// `particle` has gone from `before` to somewhere under the floor.
void land(inout Particle particle, Particle before, bool stops) {
    float floor_y = SELF.field.floor_y;
    float share = saturate((before.position.y - floor_y) / max(before.position.y - particle.position.y, 1e-9));
    float rest = stops ? 0.0 : (1.0 - share) * (particle.age - before.age);
    vec3 leaving = rebound(mix(before.velocity, particle.velocity, share), SELF.field.bounce);
    vec3 gained = stops ? vec3(0.0) : (1.0 - share) * (particle.velocity - before.velocity);
    vec3 hop = rest * (leaving + 0.5 * gained);
    // A hop that is over within the step is none: the particle slides.
    particle.velocity = hop.y < 0.0 ? rebound(leaving + gained, 0.0) : leaving + gained;
    particle.position = mix(before.position, particle.position, share) + (hop.y < 0.0 ? rest * particle.velocity : hop);
    particle.position.y = floor_y + max(hop.y, 0.0);
    if (stops) particle.age = mix(before.age, particle.age, share);
}

// Moves a particle from `time` on by `dt`, with the forces held at their first values, and says whether it met the
// floor. If it `stops` there, it ages only until then. A particle that is killed has its life cut to its age.
bool move(inout Particle particle, float time, float dt, bool stops) {
    vec3 acceleration = SELF.field.gravity + SELF.field.curl * curl_noise(SELF.field.curl_frequency * particle.position);
    if (!HAS_FIELDS) {
        accelerate(particle, acceleration, dt);
        return false;
    }
    Particle before = particle;
    vec3 forces = forces_at(particle), to_attractor = station_at(SELF.field.attractor, time) - particle.position;
    acceleration += forces.z * to_attractor / max(length(to_attractor), SELF.field.attractor_radius);
    acceleration.y += forces.x;

    // The vortex turns a particle exactly, and does not push it, so no speed throws it outwards.
    vec3 centre = station_at(SELF.field.vortex, time);
    mat3 turn = rotation_about(SELF.field.vortex_axis, dt * spin_at(particle, centre));
    particle.velocity -= swirl(particle, time);
    accelerate(particle, acceleration, dt);
    particle.position += (turn - mat3(1.0)) * (particle.position - centre);
    particle.velocity = turn * particle.velocity + swirl(particle, time + dt);

    bool has_landed = particle.position.y < SELF.field.floor_y;
    if (has_landed) land(particle, before, stops || SELF.field.floor_kills != 0);
    // A fast particle may pass right through the attractor in one step.
    vec3 moved = particle.position - before.position;
    float miss = distance(to_attractor, moved * saturate(dot(to_attractor, moved) / max(dot(moved, moved), 1e-12)));
    bool is_swallowed = SELF.field.attractor_kills != 0 && miss < SELF.field.attractor_radius;
    if (is_swallowed || has_landed && SELF.field.floor_kills != 0) particle.life = min(particle.life, max(particle.age, 1e-9));
    return has_landed;
}
