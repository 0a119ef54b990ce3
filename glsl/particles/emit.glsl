// A particle's first place and velocity.
#include "lib/noise.glsl"

layout(constant_id = 2) const bool HAS_TURBULENCE = false;

// What a particle is launched from: an anchor, or its parent.
struct Source {
    vec3 position;
    vec3 velocity;
    vec3 heading;
};

// The share of its travel time that the projectile has used, which runs on past both ends.
float flown_at(float time) {
    // Late in a long scene, the two ends of a short flight can round to the same float.
    return (time - band.path.travel.x) / max(band.path.travel.y - band.path.travel.x, 1e-6);
}

float eased(float flown) { return band.path.ease == 1.0 || flown == 0.0 ? flown : pow(flown, band.path.ease); }

vec3 path_point(float along) { return along * (band.path.to_target + 4.0 * (1.0 - along) * band.path.bow); }

vec3 anchor_at(vec2 progress, float time) { return path_point(eased(clamp(flown_at(time), progress.x, progress.y))); }

// From 0 at the first particle of a strand, or else of a brood, to 1 at the last.
float place_in_order() {
    uint run = SELF.births.strand > 1 ? SELF.births.strand : SELF.births.brood;
    return float(member % run) / max(float(run) - 1.0, 1.0);
}

Source anchor_source(float birth) {
    vec2 progress = SELF.emission.station.progress;
    bool is_laid = HAS_PATTERN && SELF.emission.follows == 0;
    float flown = flown_at(birth), along = is_laid ? place_in_order() : eased(clamp(flown, progress.x, progress.y));
    vec3 tangent = band.path.to_target + 4.0 * (1.0 - 2.0 * along) * band.path.bow;
    bool moves = !is_laid && progress.x < flown && flown < progress.y;
    float pace = moves ? band.path.ease * along / (birth - band.path.travel.x) : 0.0;
    return Source(SELF.emission.attached != 0 ? vec3(0.0) : path_point(along), pace * tangent, tangent);
}

// Straight runs between random corners, in six octaves, that leave both ends of a strand in place.
vec3 zigzag(float along, int cycle) {
    uint key = hash(uvec3(member / SELF.births.strand, SELF.seed, cycle)).x;
    vec3 sum = vec3(0.0);
    float amplitude = 1.0;
    [[unroll]] for (uint runs = 3; runs <= 96; runs *= 2) {
        float at = along * float(runs);
        uint corner = uint(at);
        vec3 from = float(corner > 0 && corner < runs) * (2.0 * random(uvec3(key, runs, corner)) - 1.0);
        vec3 to = float(corner + 1 < runs) * (2.0 * random(uvec3(key, runs, corner + 1)) - 1.0);
        sum += amplitude * mix(from, to, fract(at));
        amplitude *= 0.58;
    }
    return sum;
}

// The turns round the axis of a particle that is not placed at random. Strands start evenly apart.
float wound_azimuth() {
    uint own = member % SELF.births.brood, strand = SELF.births.strand;
    if (strand == 1) return SELF.emission.winding * float(own) / float(SELF.births.brood);
    return SELF.emission.winding * place_in_order() + float(own / strand * strand) / float(SELF.births.brood);
}

// Unlike `basis_around`, it does not jump as a path turns, unless the path stands upright.
mat3 level_basis(vec3 axis) {
    vec3 side = dot(axis.xz, axis.xz) > 1e-12 ? normalize(vec3(axis.z, 0.0, -axis.x)) : vec3(1.0, 0.0, 0.0);
    return mat3(side, cross(axis, side), axis);
}

// The radius within which lies `share` of the length, area or volume.
float radius_for(float share) {
    vec2 radius = SELF.emission.radius;
    float dimensions = float(SELF.emission.dimensions);
    float hollow = pow(max(radius.x / max(radius.y, 1e-20), 1e-9), dimensions);
    return dimensions == 1.0 ? within(radius, share) : radius.y * pow(mix(hollow, 1.0, share), 1.0 / dimensions);
}

Particle launch(Source source, int cycle, float birth) {
    vec3 heading = dot(source.heading, source.heading) > 1e-12 ? normalize(source.heading) : vec3(0.0, 1.0, 0.0);
    vec3 axis = SELF.emission.axis != vec3(0.0) ? SELF.emission.axis : heading;
    bool is_wound = HAS_PATTERN && SELF.emission.is_wound != 0;
    mat3 basis = is_wound ? level_basis(axis) : basis_around(axis);
    vec2 aim = draw(cycle, STREAM_DIRECTION).xy, reach = draw(cycle, STREAM_REACH).xy;
    if (is_wound) aim.y = fract(wound_azimuth());
    float cosine = within(SELF.emission.cosine, aim.x), sine = sqrt(saturate(1.0 - cosine * cosine));
    vec2 outwards = vec2(cos(TAU * aim.y), sin(TAU * aim.y));
    vec3 direction = basis * vec3(sine * outwards, cosine);

    vec3 place = within(SELF.emission.radius, reach.x) * direction;
    if (HAS_PATTERN) {
        float order = place_in_order(), radius = radius_for(SELF.births.strand > 1 ? order : reach.x);
        place = radius * (SELF.emission.dimensions == 2 ? basis * vec3(outwards, 0.0) : direction);
        place += SELF.emission.box_size * (draw(cycle, STREAM_PLACE) - 0.5);
        place += SELF.emission.line * order + SELF.emission.jag * zigzag(order, cycle);
    }

    vec3 velocity = within(SELF.emission.speed, reach.y) * direction + SELF.emission.inherit * source.velocity;
    // Neighbours in direction and in time get like pushes, so the noise makes lobes and not fuzz.
    if (HAS_TURBULENCE) velocity += SELF.emission.turbulence * curl_noise(1.7 * direction + 5.0 * birth + float(SELF.seed & 255));
    return Particle(source.position + SELF.emission.station.offset + place, 0.0, velocity, own_life());
}
