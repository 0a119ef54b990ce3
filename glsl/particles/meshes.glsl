// Each shape's vertices, made from their indices. A shape is a grid of quads, with six vertices to a quad.

// The corners 0, 1, 2, 2, 1, 3, as two masks of one bit a vertex.
ivec2 quad_corner() { return ivec2(0x32, 0x2c) >> gl_VertexIndex % 6 & 1; }

// `Look::vertices` on the host counts the same.
ivec2 grid_size() {
    int columns = SHAPE == SHARD ? 6 : SHAPE == ROCK ? 8 : SHAPE == PETAL ? 4 : 1;
    return ivec2(columns, SHAPE == SHARD ? 3 : SHAPE == ROCK ? 5 : SHAPE == PETAL ? 12 : 1);
}

ivec2 grid_point() {
    ivec2 size = grid_size();
    int quad = gl_VertexIndex / 6 % (size.x * size.y);
    return ivec2(quad % size.x, quad / size.x) + quad_corner();
}

float angle_turned(Sprite sprite) { return mix(style.spin.x, style.spin.y, look_of(sprite, 2).x) * curve(1, sprite.age).y; }

// The axes of a sprite, before it spins about the third.
mat3 stance_of(Sprite sprite) {
    vec3 chance = look_of(sprite, 3);
    vec3 pivot = panorama_direction(vec2(chance.x, acos(2.0 * chance.y - 1.0) / PI));
    // Drag leaves a velocity tiny, but it still points the same way.
    vec3 velocity = sprite.velocity / max(max3(abs(sprite.velocity)), 1e-30);
    vec3 pointing = FACING == FACE_VELOCITY && velocity != vec3(0.0) ? normalize(velocity) : style.axis;
    if (FACING == FACE_CAMERA) return frame.axes;
    if (FACING == TUMBLE) return rotation_about(pivot, angle_turned(sprite)) * basis_around(pivot.yzx * vec3(1.0, -1.0, 1.0));
    return basis_around(pointing);
}

mat3 spun(mat3 stance, float angle) {
    return mat3(cos(angle) * stance[0] + sin(angle) * stance[1], cos(angle) * stance[1] - sin(angle) * stance[0], stance[2]);
}

// Smoke is lit once for the whole sprite, by the sum of the lights from their mean direction.
void light_smoke(vec3 centre, float radius, mat3 axes) {
    direct_light = to_light = vec3(0.0);
    for (uint i = 0; i < light_count(); i++) {
        PointLight light = lights[i];
        vec3 to = light.position - centre;
        float inverse_square = 1.0 / (dot(to, to) + square(light.radius) + square(radius));
        direct_light += style.albedo / PI * light.intensity * inverse_square;
        to_light += luminance(style.albedo / PI * light.intensity * inverse_square) * sqrt(inverse_square) * to;
    }
    to_light = to_light * axes / max(luminance(direct_light), 1e-9);
    ambient_light = style.albedo * surrounding(surroundings, vec3(0.0, 1.0, 0.0) - 0.7 * frame.axes[2], DIFFUSE);
}

void flat_vertex(Sprite sprite) {
    Streak streak = streak_of(sprite);
    mat3 axes = spun(stance_of(sprite), FACING == TUMBLE ? 0.0 : angle_turned(sprite));
    axes = mat3(mat2x3(axes) * streak.heading, mat2x3(axes) * vec2(-streak.heading.y, streak.heading.x), axes[2]);
    at = (2.0 * vec2(quad_corner()) - 1.0) * vec2(1.0 + streak.half_length, 1.0);
    vec3 centre = frame.axes * streak.centre;
    position = centre + streak.radius * (style.elongation * at.x * axes[0] + at.y * axes[1]);
    tint.a *= streak.dimming;
    traits.yz = vec2(streak.radius, streak.half_length);
    if (IS_LIT && SHAPE != ORB) light_smoke(centre, streak.radius, axes);
}

// A crystal or a rock: rings of vertices round the third axis, each moved at random.
void stone_vertex(Sprite sprite) {
    ivec2 size = grid_size(), point = grid_point();
    bool is_tip = point.y == 0 || point.y == size.y;
    int side = is_tip ? 0 : point.x % size.x;
    vec3 chance = random(uvec3(sprite.seed, side, 8 + point.y)) - 0.5, edge = random(uvec3(sprite.seed, side, 7)) - 0.5;
    if (SHAPE == SHARD) {
        // The edges of a crystal run straight from one ring to the next.
        float azimuth = TAU * (float(side) + 0.6 * edge.x) / float(size.x);
        float radius = is_tip ? 0.2 * edge.z : (point.y == 1 ? 1.0 : 0.62) * (1.0 + 0.45 * edge.y);
        float height = is_tip ? sign(float(point.y) - 1.0) : (point.y == 1 ? -0.5 : 0.42) + 0.3 * chance.z;
        local = vec3(radius * vec2(cos(azimuth), sin(azimuth)), style.elongation * height);
    } else {
        vec2 uv = (vec2(side, point.y) + vec2(0.5 * float(point.y), 0.0) + 0.5 * chance.xy) / vec2(size);
        local = (1.0 + 0.45 * chance.z) * panorama_direction(uv).xzy * vec3(1.1, 0.6 + 0.4 * look_of(sprite, 1).z, style.elongation);
    }
    int corner = gl_VertexIndex % 3;
    at = vec2(corner == 0, corner == 1);
    float roll = TAU * look_of(sprite, 0).y + (FACING == TUMBLE ? 0.0 : angle_turned(sprite));
    position = style.origin + sprite.position + traits.y * (spun(stance_of(sprite), roll) * local);
}

// A petal is cupped towards the emitter's axis, and its spin opens it away from that.
void petal_vertex(Sprite sprite) {
    mat3 axes = stance_of(sprite);
    vec3 side = cross(style.axis, axes[2]);
    if (FACING != TUMBLE) {
        side = dot(side, side) > 1e-8 ? normalize(side) : axes[0];
        axes = rotation_about(side, angle_turned(sprite)) * mat3(side, cross(axes[2], side), axes[2]);
        axes[1] *= -1.0;
    }
    at = vec2(grid_point()).yx / vec2(grid_size()).yx * vec2(1.0, 2.0) - vec2(0.0, 1.0);
    // Widest a little past the middle, and pointed at the tip.
    float across = at.y * (0.12 * (1.0 - at.x) + 0.95 * sin(PI * pow(max(at.x, 1e-6), 1.15)));
    const float CUP = 0.35, CURL = 0.3;
    float length_in_radii = 2.0 * style.elongation;
    vec3 point = vec3(across, CUP * across * across + CURL * length_in_radii * at.x * (at.x - 0.6), length_in_radii * at.x);
    local = axes * vec3(-2.0 * CUP * across, 1.0, -CURL * (2.0 * at.x - 0.6));
    position = style.origin + sprite.position + traits.y * (axes * point);
}

// The one before or after a particle of a strand, or that same one if there is no other.
uint neighbour(uint slot, int step) {
    uint first = slot - slot % style.strand, other = first + (slot - first + style.strand + step) % style.strand;
    bool is_there = other >= style.slots.x && other < style.slots.y;
    Sprite next = sprites[is_there ? other : slot];
    // In a loop the last slot leads on to the first, and the strand parts where its newest particle follows its oldest.
    float younger = float(step) * (sprites[slot].age - next.age);
    bool follows = other == slot + step ? younger > -1e-3 : younger > 1e-4 && younger < 3.0 / float(style.strand);
    return is_there && is_alive(next) && follows ? other : slot;
}

// The quad from one particle of a strand to the next. Says whether there is a next.
bool ribbon_vertex(uint first) {
    ivec2 corner = quad_corner();
    uint second = neighbour(first, 1), slot = corner.x == 0 ? first : second;
    Sprite sprite = sprites[slot];
    vec3 centre = style.origin + sprite.position;
    vec3 along = sprites[neighbour(slot, 1)].position - sprites[neighbour(slot, -1)].position, across = cross(along, centre);
    // Where it runs straight at the eye its quads fan out over each other, so there it is dimmed.
    float sine = length(across) / max(length(along) * length(centre), 1e-20);
    at = vec2(float(slot % style.strand) / max(float(style.strand - 1), 1.0), 2 * corner.y - 1);
    // Its light is in the middle half of its width.
    float thin = true_radius(sprite) * curve(1, at.x).z, radius = max(thin, 2.5 * least_radius(dot(centre, frame.axes[2])));
    position = centre + radius * at.y * across / max(length(across), 1e-20);
    local = vec3(sprite.age, thin / radius * smoothstep(0.0, 0.45, sine), radius);
    return second != first;
}
