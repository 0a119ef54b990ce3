// The shapes that are drawn in light. Each returns its coverage.

// The width of a pixel, in radii.
float footprint() { return max(length(fwidth(at)) * 0.6, 1e-9); }

// A line `width` wide at distance `from`. One that is thinner than a pixel is widened, and dimmed to match.
float stroke(float from, float width) {
    float drawn = max(width, footprint());
    return width / drawn * smoothstep(0.0, 1.0, 1.0 - from / drawn);
}

float to_segment(vec2 point, vec2 a, vec2 b) {
    return distance(point, mix(a, b, saturate(dot(point - a, b - a) / max(dot(b - a, b - a), 1e-9))));
}

float glow() {
    float r = length(at);
    return exp(-7.0 * r) * saturate(1.0 - r * r);
}

// The two rays along x.
float rays(vec2 point, float reach) {
    float left = saturate(1.0 - abs(point.x) / reach);
    return left * left * stroke(abs(point.y), 0.006 + 0.026 * left * left * left);
}

float flare() {
    vec2 slanted = vec2(at.x + at.y, at.x - at.y) * sqrt(0.5);
    float r = length(at), star = rays(at, 1.0) + rays(at.yx, 0.8) + 0.5 * (rays(slanted, 0.42) + rays(slanted.yx, 0.42));
    float spokes = textureLod(billows, noise_offset + 0.3 * at / max(r, 1e-3), 0.0).w;
    return min(star + (0.6 * exp(-24.0 * r) + 1.2 * square(square(spokes)) * exp(-9.0 * r)) * saturate(1.0 - r), 1.0);
}

float ring(float age) {
    float r = length(at), inside = 0.95 - r;
    float unevenness = textureLod(billows, noise_offset + at / max(r, 1e-3) * 0.09 + 0.1 * age, 0.0).w;
    float halo = 0.22 * exp(-abs(inside) * (inside > 0.0 ? 16.0 : 70.0)) * saturate(40.0 * (1.0 - r));
    return min((stroke(abs(inside), 0.018) + halo) * (0.1 + 3.2 * unevenness * unevenness), 1.0);
}

float shockwave(float age) {
    float r = length(at);
    vec4 noise = textureLod(billows, noise_offset + at / max(r, 1e-3) * (0.9 + 0.12 * r), 0.0);
    // A sharp, ragged front with streaks trailing inwards.
    float behind = 0.98 - 0.1 * noise.w - r;
    float wake = exp(-behind * mix(45.0, 6.0, smoothstep(0.45, 0.85, noise.x)));
    return smoothstep(0.0, 0.025, behind) * min(wake, 1.0) * smoothstep(0.15 + 0.4 * age, 0.75, noise.w + 0.15);
}

// The distance to a stave with three strokes between the points of a 3 x 3 grid, which reaches from -1 to 1.
float to_rune(vec2 point, uint key) {
    float nearest = to_segment(point, vec2(0.0, -1.0), vec2(0.0, 1.0));
    [[unroll]] for (uint i = 0; i < 3; i++) {
        uvec3 choice = hash(uvec3(key, i, 0)) >> 8;
        vec2 from = vec2(0.0, float(choice.x % 3) - 1.0), to = vec2(float(choice.y & 2) - 1.0, float(choice.z % 3) - 1.0);
        nearest = min(nearest, to_segment(point, from, to * vec2(0.6, 1.0)));
    }
    return nearest;
}

// `at`, turned into the nearest of some equal sectors, whose middle is along x. In z is which one.
vec3 folded(float sectors, float shift) {
    float sector = round(angle_of(at.y, at.x) / TAU * sectors - shift);
    int wrapped = int(sector + sectors) % int(sectors);
    return vec3(at * rotation((sector + shift) * TAU / sectors), wrapped);
}

float sigil() {
    const float RUNES = 26.0, RUNE_SIZE = 0.052, STAR = 0.7;
    float r = length(at), points = 7.0 + floor(3.0 * noise_offset.x);
    vec3 cell = folded(RUNES, 0.0);
    vec2 point = folded(points, 0.0).xy, between = folded(points, 0.5).xy;
    float runes = RUNE_SIZE * to_rune((cell.yx - vec2(0.0, 0.83)) / RUNE_SIZE, uint(cell.z + 4096.0 * noise_offset.y));
    // The star joins each of its points to the next but one.
    float apothem = STAR * cos(TAU / points);
    float chords = min(abs(point.x - apothem), abs(dot(vec2(point.x, abs(point.y)), rotation(TAU / points)[0]) - apothem));
    float beads = abs(distance(between, vec2(0.6, 0.0)) - 0.05);
    float bold = min(min(abs(r - 0.965), abs(r - 0.735)), min(runes, r < STAR ? chords : 1.0));
    float fine = min(min(abs(r - 0.925), abs(r - STAR)), min(beads, abs(r - 0.8 * apothem)));
    float haze = 0.07 * exp(-35.0 * min(bold, fine)) * saturate(30.0 * (1.0 - r));
    return min(max(stroke(bold, 0.008), 0.7 * stroke(fine, 0.005)) + haze, 1.0);
}

// A beam with a hot core, or threads that drift apart with age.
float ribbon(float age) {
    float edge = saturate(1.0 - at.y * at.y), beam = 0.8 * exp(-14.0 * at.y * at.y) * edge + 0.2 * edge * edge * edge;
    vec2 uv = noise_offset + vec2(0.3 * at.x, 0.0);
    float sway = textureLod(billows, 0.5 * uv, 0.0).w - 0.5;
    float threads = textureLod(billows, uv * vec2(0.6, 1.0) + vec2(0.0, 0.1 * (at.y + 1.5 * sway)), 0.0).w;
    return mix(beam, edge * edge * smoothstep(0.36 + 0.2 * age, 0.78, threads), style.fray);
}
