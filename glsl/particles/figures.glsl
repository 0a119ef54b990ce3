// These shapes are drawn in light, mostly from distance fields. Each returns its coverage.

// Returns the width of a pixel, in radii.
float pixel_footprint() { return max(length(fwidth(coord)) * 0.6, 1e-9); }

// Returns the coverage of a line at some distance from it. A line thinner than a pixel is widened, and dimmed to match.
float line_coverage(float line_distance, float width) {
    float drawn_width = max(width, pixel_footprint());
    return width / drawn_width * smoothstep(0.0, 1.0, 1.0 - line_distance / drawn_width);
}

float segment_distance(vec2 point, vec2 a, vec2 b) {
    return distance(point, mix(a, b, saturate(dot(point - a, b - a) / max(dot(b - a, b - a), 1e-9))));
}

float glow() {
    float r = length(coord);
    return exp(-7.0 * r) * saturate(1.0 - r * r);
}

// Returns the coverage of two tapering rays, one each way along x.
float ray_pair(vec2 point, float ray_length) {
    float taper = saturate(1.0 - abs(point.x) / ray_length);
    return taper * taper * line_coverage(abs(point.y), 0.006 + 0.026 * taper * taper * taper);
}

float flare() {
    float r = length(coord);
    vec2 diagonal = vec2(coord.x + coord.y, coord.x - coord.y) * sqrt(0.5);
    float long_rays = ray_pair(coord, 1.0) + ray_pair(coord.yx, 0.8);
    float short_rays = ray_pair(diagonal, 0.42) + ray_pair(diagonal.yx, 0.42);
    float spokes = textureLod(billows, noise_offset + 0.3 * coord / max(r, 1e-3), 0.0).w;
    float core = 0.6 * exp(-24.0 * r) + 1.2 * square(square(spokes)) * exp(-9.0 * r);
    return min(long_rays + 0.5 * short_rays + core * saturate(1.0 - r), 1.0);
}

float ring(float age) {
    float r = length(coord);
    float inside = 0.95 - r;
    float unevenness = textureLod(billows, noise_offset + coord / max(r, 1e-3) * 0.09 + 0.1 * age, 0.0).w;
    float halo = 0.22 * exp(-abs(inside) * (inside > 0.0 ? 16.0 : 70.0)) * saturate(40.0 * (1.0 - r));
    return min((line_coverage(abs(inside), 0.018) + halo) * (0.1 + 3.2 * unevenness * unevenness), 1.0);
}

// A shockwave has a sharp, ragged front, with streaks that trail inwards.
float shockwave(float age) {
    float r = length(coord);
    vec4 noise = textureLod(billows, noise_offset + coord / max(r, 1e-3) * (0.9 + 0.12 * r), 0.0);
    float behind_front = 0.98 - 0.1 * noise.w - r;
    float wake = exp(-behind_front * mix(45.0, 6.0, smoothstep(0.45, 0.85, noise.x)));
    float erosion = smoothstep(0.15 + 0.4 * age, 0.75, noise.w + 0.15);
    return smoothstep(0.0, 0.025, behind_front) * min(wake, 1.0) * erosion;
}

// A rune is an upright stem with three strokes between the points of a 3 x 3 grid, which reaches from -1 to 1.
float rune_distance(vec2 point, uint key) {
    float nearest = segment_distance(point, vec2(0.0, -1.0), vec2(0.0, 1.0));
    [[unroll]] for (uint i = 0; i < 3; i++) {
        uvec3 choice = hash(uvec3(key, i, 0)) >> 8;
        vec2 from = vec2(0.0, float(choice.x % 3) - 1.0);
        vec2 to = vec2(float(choice.y & 2) - 1.0, float(choice.z % 3) - 1.0);
        nearest = min(nearest, segment_distance(point, from, to * vec2(0.6, 1.0)));
    }
    return nearest;
}

// One of several equal sectors round the centre.
struct Sector {
    vec2 point;  // `coord`, turned so that the sector's middle is along x
    float index;
};

// Polar repetition: finds the sector that `coord` is in. `shift` turns them all, by a share of one sector.
Sector nearest_sector(float count, float shift) {
    float sector = round(precise_atan2(coord.y, coord.x) / TAU * count - shift);
    int wrapped = int(sector + count) % int(count);
    return Sector(coord * rotation((sector + shift) * TAU / count), float(wrapped));
}

float sigil() {
    const float RUNE_COUNT = 26.0;
    const float RUNE_SIZE = 0.052;
    const float STAR_RADIUS = 0.7;
    float r = length(coord);

    Sector cell = nearest_sector(RUNE_COUNT, 0.0);
    uint rune_key = uint(cell.index + 4096.0 * noise_offset.y);
    float to_runes = RUNE_SIZE * rune_distance((cell.point.yx - vec2(0.0, 0.83)) / RUNE_SIZE, rune_key);

    // The star joins each of its points to the next but one, and a bead lies between each two points.
    float star_points = 7.0 + floor(3.0 * noise_offset.x);
    vec2 point = nearest_sector(star_points, 0.0).point;
    float apothem = STAR_RADIUS * cos(TAU / star_points);
    float towards_neighbour = dot(vec2(point.x, abs(point.y)), rotation(TAU / star_points)[0]);
    float to_chords = min(abs(point.x - apothem), abs(towards_neighbour - apothem));
    float to_beads = abs(distance(nearest_sector(star_points, 0.5).point, vec2(0.6, 0.0)) - 0.05);

    float to_bold = min(min(abs(r - 0.965), abs(r - 0.735)), min(to_runes, r < STAR_RADIUS ? to_chords : 1.0));
    float to_fine = min(min(abs(r - 0.925), abs(r - STAR_RADIUS)), min(to_beads, abs(r - 0.8 * apothem)));
    float halo = 0.07 * exp(-35.0 * min(to_bold, to_fine)) * saturate(30.0 * (1.0 - r));
    return min(max(line_coverage(to_bold, 0.008), 0.7 * line_coverage(to_fine, 0.005)) + halo, 1.0);
}

// A ribbon is a mix of a beam with a hot core, and threads that drift apart with age.
float ribbon(float age) {
    float edge = saturate(1.0 - coord.y * coord.y);
    float beam = 0.8 * exp(-14.0 * coord.y * coord.y) * edge + 0.2 * edge * edge * edge;
    vec2 uv = noise_offset + vec2(0.3 * coord.x, 0.0);
    float sway = textureLod(billows, 0.5 * uv, 0.0).w - 0.5;
    float threads = textureLod(billows, uv * vec2(0.6, 1.0) + vec2(0.0, 0.1 * (coord.y + 1.5 * sway)), 0.0).w;
    return mix(beam, edge * edge * smoothstep(0.36 + 0.2 * age, 0.78, threads), style.fray);
}
