// Makes each shape's vertices from their indices. A shape is a grid of quads, with six vertices to a quad.

// The vertices are the corners 0, 1, 2, 2, 1, 3. Each mask holds one coordinate, with one bit for each vertex.
ivec2 quad_corner() { return (ivec2(0x32, 0x2c) >> (gl_VertexIndex % 6)) & 1; }

// `SpriteVariant::of` on the host must count the same quads.
ivec2 grid_size() {
    int columns = SHAPE == SHARD ? 6 : SHAPE == ROCK ? 8 : SHAPE == PETAL ? 4 : 1;
    int rows = SHAPE == SHARD ? 3 : SHAPE == ROCK ? 5 : SHAPE == PETAL ? 12 : 1;
    return ivec2(columns, rows);
}

ivec2 grid_point() {
    ivec2 size = grid_size();
    int quad = gl_VertexIndex / 6 % (size.x * size.y);
    return ivec2(quad % size.x, quad / size.x) + quad_corner();
}

float spin_angle(Sprite sprite) {
    float full_angle = mix(style.spin.x, style.spin.y, sprite_random(sprite, STREAM_SPIN).x);
    return full_angle * sample_curves(SHAPE_ROW, sprite.age).y;
}

// Returns the axes of a sprite, before it spins about the third.
mat3 orientation_of(Sprite sprite) {
    vec3 chance = sprite_random(sprite, STREAM_TUMBLE);
    vec3 tumble_axis = panorama_direction(vec2(chance.x, acos(2.0 * chance.y - 1.0) / PI));
    // Drag leaves a velocity tiny, but it still points the same way.
    vec3 velocity = sprite.velocity / max(max3(abs(sprite.velocity)), 1e-30);
    vec3 pointing = FACING == FACE_VELOCITY && velocity != vec3(0.0) ? normalize(velocity) : style.axis;
    if (FACING == FACE_CAMERA) return frame.axes;
    if (FACING == TUMBLE) {
        mat3 at_birth = basis_around(tumble_axis.yzx * vec3(1.0, -1.0, 1.0));
        return rotation_about(tumble_axis, spin_angle(sprite)) * at_birth;
    }
    return basis_around(pointing);
}

// Turns a set of axes about the third.
mat3 roll(mat3 axes, float angle) {
    return mat3(cos(angle) * axes[0] + sin(angle) * axes[1], cos(angle) * axes[1] - sin(angle) * axes[0], axes[2]);
}

// Smoke is lit once for the whole sprite, by the sum of the point lights from their mean direction.
void light_smoke(vec3 centre, float radius, mat3 axes) {
    direct_light = vec3(0.0);
    to_light = vec3(0.0);
    FOR_EACH_LIGHT(i, centre) {
        PointLight light = lights[i];
        vec3 offset = light.position - centre;
        float inverse_square = 1.0 / (dot(offset, offset) + square(light.radius) + square(radius));
        float reach = light_reach(light, safe_normalize(offset), dot(offset, offset));
        vec3 reflected = style.albedo / PI * reach * light.intensity * inverse_square;
        direct_light += reflected;
        to_light += luminance(reflected) * sqrt(inverse_square) * offset;
    }
    to_light = to_light * axes / max(luminance(direct_light), 1e-9);
    vec3 normal = vec3(0.0, 1.0, 0.0) - 0.7 * frame.axes[2];
    ambient_light = style.albedo * sample_probe(light_probe, normal, PROBE_DIFFUSE);
}

// A flat sprite is one quad, whose x runs along its streak.
void flat_vertex(Sprite sprite) {
    Streak streak = streak_of(sprite);
    mat3 axes = roll(orientation_of(sprite), FACING == TUMBLE ? 0.0 : spin_angle(sprite));
    axes = mat3(mat2x3(axes) * streak.heading, mat2x3(axes) * vec2(-streak.heading.y, streak.heading.x), axes[2]);
    coord = (2.0 * vec2(quad_corner()) - 1.0) * vec2(1.0 + streak.half_length, 1.0);
    vec3 centre = frame.axes * streak.centre;
    position = centre + streak.radius * (style.elongation * coord.x * axes[0] + coord.y * axes[1]);
    tint.a *= streak.dimming;
    sprite_radius = streak.radius;
    sprite_half_length = streak.half_length;
    if (IS_LIT && SHAPE != ORB) light_smoke(centre, streak.radius, axes);
}

// A shard or a rock is rings of vertices round the third axis, each moved at random.
void stone_vertex(Sprite sprite) {
    ivec2 size = grid_size();
    ivec2 point = grid_point();
    bool is_tip = point.y == 0 || point.y == size.y;
    int side = is_tip ? 0 : point.x % size.x;
    vec3 vertex_jitter = random(uvec3(sprite.seed, side, 8 + point.y)) - 0.5;
    if (SHAPE == SHARD) {
        // The rings share this jitter, so the edges of a crystal run straight from one ring to the next.
        vec3 edge_jitter = random(uvec3(sprite.seed, side, 7)) - 0.5;
        float azimuth = TAU * (float(side) + 0.6 * edge_jitter.x) / float(size.x);
        float ring_radius = (point.y == 1 ? 1.0 : 0.62) * (1.0 + 0.45 * edge_jitter.y);
        float ring_height = (point.y == 1 ? -0.5 : 0.42) + 0.3 * vertex_jitter.z;
        float radius = is_tip ? 0.2 * edge_jitter.z : ring_radius;
        float height = is_tip ? sign(float(point.y) - 1.0) : ring_height;
        stone_point = vec3(radius * vec2(cos(azimuth), sin(azimuth)), style.elongation * height);
    } else {
        vec2 uv = (vec2(side, point.y) + vec2(0.5 * float(point.y), 0.0) + 0.5 * vertex_jitter.xy) / vec2(size);
        vec3 proportions = vec3(1.1, 0.6 + 0.4 * sprite_random(sprite, STREAM_NOISE).z, style.elongation);
        stone_point = (1.0 + 0.45 * vertex_jitter.z) * panorama_direction(uv).xzy * proportions;
    }
    int corner = gl_VertexIndex % 3;
    coord = vec2(corner == 0, corner == 1);
    float angle = TAU * sprite_random(sprite, STREAM_SIZE_ANGLE).y + (FACING == TUMBLE ? 0.0 : spin_angle(sprite));
    position = style.origin + sprite.position + sprite_radius * (roll(orientation_of(sprite), angle) * stone_point);
}

// A petal is cupped towards the emitter's axis, and its spin opens it away from that.
void petal_vertex(Sprite sprite) {
    const float CUP = 0.35;
    const float CURL = 0.3;
    mat3 axes = orientation_of(sprite);
    if (FACING != TUMBLE) {
        vec3 side = cross(style.axis, axes[2]);
        side = dot(side, side) > 1e-8 ? normalize(side) : axes[0];
        axes = rotation_about(side, spin_angle(sprite)) * mat3(side, cross(axes[2], side), axes[2]);
        axes[1] *= -1.0;
    }
    coord = vec2(grid_point()).yx / vec2(grid_size()).yx * vec2(1.0, 2.0) - vec2(0.0, 1.0);

    // The petal is widest a little past the middle, and pointed at the tip.
    float along = coord.x;
    float across = coord.y * (0.12 * (1.0 - along) + 0.95 * sin(PI * pow(max(along, 1e-6), 1.15)));
    float length_in_radii = 2.0 * style.elongation;
    float height = CUP * across * across + CURL * length_in_radii * along * (along - 0.6);
    vec3 point = vec3(across, height, length_in_radii * along);
    petal_normal = axes * vec3(-2.0 * CUP * across, 1.0, -CURL * (2.0 * along - 0.6));
    position = style.origin + sprite.position + sprite_radius * (axes * point);
}

// Returns the slot before (-1) or after (1) a particle in its strand, or its own slot if there is no such particle.
uint strand_neighbour(uint slot, int step) {
    uint first = slot - slot % style.strand_length;
    uint other = first + (slot - first + style.strand_length + step) % style.strand_length;
    bool is_in_batch = other >= style.slots.x && other < style.slots.y;
    Sprite neighbour = sprite_at(is_in_batch ? other : slot);

    // In a looping layer the last slot leads on to the first, and the strand parts between its newest particle and its
    // oldest. So two particles are joined only if the later one is the younger.
    float age_gap = float(step) * (sprite_at(slot).age - neighbour.age);
    bool wraps = other != slot + step;
    bool is_joined = wraps ? (age_gap > 1e-4 && age_gap < 3.0 / float(style.strand_length)) : age_gap > -1e-3;
    return is_in_batch && is_alive(neighbour) && is_joined ? other : slot;
}

// A ribbon has a quad from each particle of a strand to the next. Returns whether there is a next.
bool ribbon_vertex(uint first) {
    ivec2 corner = quad_corner();
    uint second = strand_neighbour(first, 1);
    uint slot = corner.x == 0 ? first : second;
    Sprite sprite = sprite_at(slot);
    vec3 centre = style.origin + sprite.position;
    vec3 tangent = sprite_at(strand_neighbour(slot, 1)).position - sprite_at(strand_neighbour(slot, -1)).position;
    vec3 across = cross(tangent, centre);
    coord = vec2(float(slot % style.strand_length) / max(float(style.strand_length - 1), 1.0), 2 * corner.y - 1);

    // A ribbon's light is in the middle half of its width, so it needs a greater minimum than a flat sprite.
    float tapered_radius = true_radius(sprite) * sample_curves(SHAPE_ROW, coord.x).z;
    float radius = max(tapered_radius, 2.5 * min_radius(dot(centre, frame.axes[2])));
    position = centre + radius * coord.y * across / max(length(across), 1e-20);

    // Where a ribbon runs straight at the eye its quads fan out over each other, so there it is dimmed.
    float sine_to_eye = length(across) / max(length(tangent) * length(centre), 1e-20);
    ribbon_age = sprite.age;
    ribbon_dimming = tapered_radius / radius * smoothstep(0.0, 0.45, sine_to_eye);
    ribbon_radius = radius;
    return second != first;
}
