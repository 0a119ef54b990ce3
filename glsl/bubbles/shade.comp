// Blends soap bubbles over the scene from back to front: for each, its rear film and then its front one.
#version 460
#include "transmissive/object.glsl"
#include "bubbles/bubble.glsl"
#include "lib/wave_optics.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// `src/passes/bubbles/uniform.rs` has the same two numbers.
const int FILM_BANDS = 16;
const int MAX_TILES_ACROSS = 64;

// One wavelength at which a film's interference is evaluated.
struct FilmBand {
    vec3 weight;       // its share of white
    float wavelength;  // in nanometres
    float ior;
};

struct BubbleSwarm {
    Bubble bubbles[32];  // ordered from back to front
    FilmBand bands[FILM_BANDS];
    // Each column (x) and each row (y) of the screen's tiles has a bit for every bubble that reaches into it.
    uvec2 tile_masks[MAX_TILES_ACROSS];
    // The tiles that any bubble reaches into. Each is two bytes: its column and its row.
    uvec4 tiles[MAX_TILES_ACROSS * MAX_TILES_ACROSS / 8];
};

layout(set = 3, binding = 0) uniform SwarmBlock { BubbleSwarm swarm; };

layout(push_constant, scalar) uniform BubblesPush {
    float drop_seconds;  // how long the drops of a burst bubble last
    uint tile_side;      // in pixels
    uint view;
    uint object_row;
} push;

const uint VIEW_THICKNESS = 1;
const uint VIEW_NORMAL = 2;
const uint VIEW_MEMBRANE = 3;

// The film's reflectance in colour. Over the width of a band the fringes of a thick film blur, as they do for the eye,
// and the film turns white.
vec3 film_reflectance(float cosine, float thickness) {
    const float BAND_WIDTH_NM = 16.0;
    vec3 sum = vec3(0.0);
    [[unroll]] for (int i = 0; i < FILM_BANDS; i++) {
        FilmBand band = swarm.bands[i];
        float phase_spread = 2.0 * TAU * band.ior * thickness * BAND_WIDTH_NM / square(band.wavelength);
        float contrast = 1.0 / (1.0 + square(phase_spread) / 24.0 + square(square(phase_spread)) / 60.0);
        sum += band.weight * film(cosine, thickness, band.wavelength, band.ior, contrast).x;
    }
    return max(sum, 0.0);
}

// The radiance along a reflected ray. It may bounce once more, off the first of the bubble's neighbours that it meets.
vec3 shade_reflection(Bubble bubble, vec3 position, vec3 direction, float level) {
    vec3 bounced = direction;
    float reflectance = 0.0;
    [[unroll]] for (int i = 1; i >= 0; i--) {
        // Lengths are in radii of the neighbour.
        vec3 to_centre = (bubble.neighbours[i].xyz - position) / max(bubble.neighbours[i].w, 1e-9);
        vec3 closest = dot(to_centre, direction) * direction - to_centre;
        float cosine = sqrt(saturate(1.0 - dot(closest, closest))) * float(dot(to_centre, direction) > 0.0);
        bounced = cosine > 0.0 ? reflect(direction, closest - cosine * direction) : bounced;
        reflectance = cosine > 0.0 ? schlick(vec3(0.08), cosine).x : reflectance;
    }
    return mix(shade_miss(position, direction, level), shade_miss(position, bounced, level + 2.0), reflectance);
}

// What a pixel shows so far, in the picture and in a diagnostic view.
struct Blend {
    vec3 radiance;
    vec3 diagnostic;
};

// Blends both films of one bubble over a pixel. The scene's surface there is `scene_distance` away.
void blend_films(inout Blend blend, Bubble bubble, vec3 ray, float scene_distance) {
    // The ray is taken to the space where the bubble is nearly the unit sphere.
    vec3 unstretched_ray = bubble.unstretch * ray;
    vec3 direction = normalize(unstretched_ray);
    vec3 origin = bubble.unstretch * -bubble.centre;
    vec3 closest = origin - dot(origin, direction) * direction;
    float off_centre = length(closest);
    float outline = radius_towards(bubble, closest / max(off_centre, 1e-9));
    float footprint = frame.sample_angle * length(bubble.centre) / bubble.radius;
    float coverage = saturate((outline - off_centre) / footprint);

    // `side` is 1 for the rear film, and -1 for the front one.
    for (float side = 1.0; side >= -1.0 && coverage > 0.0; side -= 2.0) {
        // A sphere through the outline gives a first guess at the hit, and the radius there a better one.
        float guessed_half_chord = side * sqrt(max(outline * outline - off_centre * off_centre, 0.0));
        vec3 guess = normalize(closest + guessed_half_chord * direction);
        float radius = mix(radius_towards(bubble, guess), outline, square(off_centre / outline));
        float half_chord = side * sqrt(max(square(radius) - off_centre * off_centre, 0.0));
        vec3 to_hit = normalize(closest + half_chord * direction);
        float distance = (half_chord - dot(origin, direction)) / length(unstretched_ray);

        bool is_whole = !is_torn(bubble, to_hit);
        bool is_drawn = distance > 0.0 && distance < scene_distance && distance * ray.y >= frame.lowest_seen;
        float opacity = coverage * float(is_drawn && is_whole);
        vec3 normal = bubble_normal(bubble, to_hit);
        float cosine = max(abs(dot(normal, ray)), 0.02);
        float thickness = film_thickness(bubble, to_hit);
        float level = environment_level_for(2.0 * footprint * inversesqrt(cosine));
        vec3 reflected = shade_reflection(bubble, distance * ray, reflect(ray, normal), level);
        blend.radiance = mix(blend.radiance, reflected, opacity * film_reflectance(cosine, thickness));

        vec3 diagnostic = push.view == VIEW_THICKNESS ? vec3(thickness)
            : push.view == VIEW_NORMAL ? normal
            : push.view == VIEW_MEMBRANE ? blend.diagnostic + vec3(side < 0.0, 0.0, side > 0.0) * 0.5
            : vec3(0.0);
        blend.diagnostic = opacity > 0.0 ? diagnostic : blend.diagnostic;
    }
}

vec4 shade(ivec2 pixel, uint bubble_mask) {
    vec3 ray = camera_ray(pixel);
    float scene_distance = view_depth_at(texelFetch(depth, pixel, 0).r) / dot(ray, frame.axes[2]);
    Blend blend = Blend(scene_color_in(pixel), vec3(0.0));
    // Each round takes the lowest bit that is set, and clears it.
    for (; bubble_mask != 0; bubble_mask &= bubble_mask - 1) {
        Bubble bubble = swarm.bubbles[findLSB(bubble_mask)];
        if (HAS_SKY) sun_in_view = sunlight(bubble.centre);
        blend_films(blend, bubble, ray, scene_distance);
        vec3 drop_radiance = 1.5 * ambient(WORLD_UP) + 0.3 * sun_in_view;
        float coverage = drop_coverage(bubble, ray, scene_distance, push.drop_seconds);
        blend.radiance = mix(blend.radiance, drop_radiance, coverage);
    }
    if (push.view == VIEW_PICTURE && blend.radiance == scene_color_in(pixel)) return NO_HIT;
    return vec4(push.view == VIEW_PICTURE ? blend.radiance : blend.diagnostic, ONLY_COLOR);
}

// The dispatch is one row of the listed tiles, side by side. The rest of the target has been cleared.
void main() {
    choose_object(push.object_row);
    uint place = gl_GlobalInvocationID.x / push.tile_side;
    uint entry = swarm.tiles[place / 8][place / 2 % 4] >> (16 * (place % 2));
    uvec2 tile = uvec2(entry, entry >> 8) % MAX_TILES_ACROSS;
    ivec2 pixel = ivec2(tile * push.tile_side + gl_GlobalInvocationID.xy % push.tile_side);
    uint bubble_mask = swarm.tile_masks[tile.x].x & swarm.tile_masks[tile.y].y;
    if (is_in_rectangle(pixel)) store_shaded(pixel, shade(pixel, bubble_mask));
}
