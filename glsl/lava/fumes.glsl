// The air over a level sheet of lava: its fumes, and the embers that rise through them.
#include "lava/surface.glsl"
#include "lib/hash.glsl"
#include "transmissive/object.glsl"

// The fumes reach this far over the mesh. `src/passes/lava/mod.rs` has the same.
const float FUME_HEIGHT = 2.5;

// The distances at which a ray enters and leaves the fumes. They go down to the melt for a ray that meets the mesh.
vec2 intersect_fumes(vec3 ray, bool meets_mesh) {
    vec3 low = -push.half_size - vec3(0.0, meets_mesh ? relief_depth() : 0.0, 0.0);
    vec3 high = push.half_size + vec3(0.0, FUME_HEIGHT, 0.0);
    vec3 inverse_direction = reciprocal(ray);
    vec3 to_low = (low - push.eye) * inverse_direction;
    vec3 to_high = (high - push.eye) * inverse_direction;
    return vec2(max(max3(min(to_low, to_high)), 0.0), min3(max(to_low, to_high)));
}

// Returns the light that the fumes scatter into a ray, and in alpha their transmittance.
vec4 march_fumes(vec3 ray, vec2 span) {
    const int STEPS = 6;
    vec3 melt_light = 0.07 * lava.glow * thermal_radiance(0.93 * lava.temperature);
    vec3 sky_light = 0.5 * ambient(WORLD_UP);
    vec3 scattered = vec3(0.0);
    float transmitted = 1.0;
    for (int i = 0; i < STEPS; i++) {
        // These are the start, the middle and the end of the step. The steps lengthen, so that the near ones are not
        // skipped on a ray to the horizon.
        vec3 shares = (float(i) + vec3(0.0, 0.5, 1.0)) / STEPS;
        vec3 distances = mix(span.xxx, span.yyy, shares * shares);
        float step_length = distances.z - distances.x;
        vec3 point = push.eye + distances.y * ray;

        // A long or a high step takes the mean glow of the land.
        float altitude = saturate((point.y + relief_depth()) / (FUME_HEIGHT + relief_depth()));
        float glow_below = textureLod(land_map, point.xz / LAND_TILE, 3.0).z;
        float glow = mix(glow_below, 0.45, saturate(0.04 * step_length + altitude));
        float passed = exp(-3.0 * lava.fog * lava.size * square(1.0 - altitude) * (0.5 + glow) * step_length);
        scattered += transmitted * (1.0 - passed) * (sky_light + glow * melt_light);
        transmitted *= passed;
    }
    return vec4(scattered, transmitted);
}

// The light of the embers on a ray. One ember at a time rises from each cell of a grid over the melt. The ray visits
// the cells that it crosses in order (Amanatides and Woo 1987, "A Fast Voxel Traversal Algorithm for Ray Tracing").
vec3 march_embers(vec3 ray, vec2 span) {
    const int CELLS = 16;
    const float CELL_SIZE = 0.55;
    const float RADIUS = 0.005;
    vec2 inverse_direction = reciprocal(ray).xz;
    vec2 cell = floor((push.eye + span.x * ray).xz / CELL_SIZE);
    vec3 light = vec3(0.0);
    for (int i = 0; i < CELLS; i++) {
        // The ember spirals up as its age goes from 0 to 1.
        vec3 chance = random(uvec3(ivec2(cell), 1));
        float age = fract(push.time * (0.22 + 0.25 * chance.x) + 7.0 * chance.y);
        float turn = 5.0 * age + TAU * chance.z;
        vec2 ground = CELL_SIZE * (cell + 0.5 + 0.5 * (chance.yz - 0.5) + 0.2 * age * vec2(cos(turn), sin(turn)));
        float height = (FUME_HEIGHT * (0.3 + 0.6 * chance.x)) * age * (1.5 - 0.5 * age) - relief_depth();
        vec3 to_ember = vec3(ground.x, height, ground.y) - push.eye;

        // An ember that is smaller than a pixel is drawn wider and fainter. It is taller than it is wide.
        float distance = dot(to_ember, ray);
        float drawn_radius = max(RADIUS, 0.7 * frame.pixel_angle * distance);
        vec3 offset = (to_ember - distance * ray) / drawn_radius * vec3(1.0, 0.45, 1.0);
        float molten = textureLod(land_map, CELL_SIZE * (cell + 0.5) / LAND_TILE, 0.0).y;
        float strength = molten * float(distance > span.x && distance < span.y);
        float fade = saturate(0.25 * float(CELLS - i)) * (1.0 - age) * saturate(12.0 * age);
        float weight = strength * fade * square(RADIUS / drawn_radius) * exp(-dot(offset, offset));
        light += weight * thermal_radiance(lava.temperature * (1.08 - 0.16 * age));

        vec2 to_next_cells = (CELL_SIZE * (cell + step(0.0, ray.xz)) - push.eye.xz) * inverse_direction;
        cell += (to_next_cells.x < to_next_cells.y ? vec2(1.0, 0.0) : vec2(0.0, 1.0)) * sign(ray.xz);
    }
    return 3.0 * lava.embers * light;
}
