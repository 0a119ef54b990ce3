// The pixels of a small additive capsule, and the light that it adds to each. Light is counted in fixed point, and a
// sum of integers is the same in any order, so neither the atomics nor the route can make two runs differ.
#include "particles/style.glsl"

// A ramp of one colour needs only one channel.
layout(constant_id = 0) const int CHANNELS = 3;
layout(constant_id = 1) const bool HAS_DEPTH = true;

// There is a layer for each channel of each copy.
layout(set = 3, binding = 0, r32ui) uniform uimage2DArray counts;

// A sprite on the screen. Its centre and radius are in pixels.
struct Splat {
    vec2 centre;
    vec2 heading;
    float radius;
    float half_length;  // in radii
    float view_depth;
    float fade_distance;
    vec3 peak_counts;
    float dither;
    ivec2 rows;  // the first row, and the one after the last
};

// Returns the range of pixels whose centres lie between two coordinates, on a screen of this size.
ivec2 pixels_between(vec2 bounds, float size) { return ivec2(clamp(floor(bounds + 0.5), 0.0, size)); }

// A sprite that is culled gets no rows.
Splat project(Sprite sprite, bool is_in_batch) {
    Streak streak = streak_of(sprite);
    Splat splat;
    splat.centre = screen_position(streak.centre);
    splat.heading = streak.heading * vec2(1.0, -1.0);
    splat.radius = streak.radius / (frame.pixel_angle * max(streak.centre.z, frame.near));
    splat.half_length = streak.half_length;
    splat.view_depth = streak.centre.z;
    splat.fade_distance = streak.radius;
    splat.dither = sprite_random(sprite, STREAM_SIZE_ANGLE).y;

    vec4 tint = sample_curves(COLOR_ROW, sprite.age);
    if (CHANNELS == 3 && has_style(TAKES_SURFACE_COLOR)) tint.rgb *= color_in_seed(sprite.seed);
    if (HAS_SMOKE) tint.a *= smoke_transmittance(splat.centre / frame.size, slice_at(splat.view_depth));
    vec3 radiance = CHANNELS == 1 ? vec3(max3(tint.rgb)) : tint.rgb;
    splat.peak_counts = radiance * tint.a * streak.dimming / style.radiance_per_count;

    vec2 extent = splat.radius * (abs(splat.heading) * streak.half_length + 1.0);
    bool is_seen = is_in_batch && is_alive(sprite) && streak.centre.z > frame.near;
    is_seen = is_seen && abs(splat.centre.x - 0.5 * frame.size.x) < 0.5 * frame.size.x + extent.x;
    is_seen = is_seen && style.origin.y + sprite.position.y >= frame.lowest_seen;
    splat.rows = is_seen ? pixels_between(splat.centre.y + vec2(-extent.y, extent.y), frame.size.y) : ivec2(0);
    return splat;
}

// A capsule is a disc swept along a line. Each end of a row lies on the disc whose tangent there runs with that line.
// The two components of each vec2 below are for the row's left end and its right end.
ivec2 columns_of(Splat splat, int row) {
    const vec2 SIDES = vec2(-1.0, 1.0);
    vec2 down = splat.heading.y < 0.0 ? -splat.heading : splat.heading;
    float y = (float(row) + 0.5 - splat.centre.y) * (1.0 / splat.radius);
    vec2 along = clamp((y + SIDES * down.x) * (1.0 / max(down.y, 1e-6)), -splat.half_length, splat.half_length);
    vec2 rise = y - along * down.y;
    vec2 x = along * down.x + SIDES * sqrt(max(1.0 - rise * rise, 0.0));
    return pixels_between(splat.centre.x + splat.radius * x, frame.size.x);
}

// Returns the counts that a splat adds to one of its pixels.
uvec3 counts_at(Splat splat, ivec2 pixel) {
    vec2 offset = (vec2(pixel) + 0.5 - splat.centre) * (1.0 / splat.radius);
    vec2 point = vec2(dot(offset, splat.heading), offset.x * splat.heading.y - offset.y * splat.heading.x);
    float fade = HAS_DEPTH ? depth_fade(pixel, splat.view_depth, splat.fade_distance) : 1.0;
    float coverage = capsule_coverage(point, splat.half_length) * fade;
    // Stochastic rounding loses no light on average, however faint the sprite.
    return uvec3(ivec3(splat.peak_counts * coverage + splat.dither));
}

void add_to_image(ivec2 pixel, int first_layer, uvec3 added) {
    [[unroll]] for (int channel = 0; channel < CHANNELS; channel++) {
        if (added[channel] != 0 || MAKES_IDLE_STORES) {
            imageAtomicAdd(counts, ivec3(pixel, first_layer + channel), added[channel]);
        }
    }
}

// The shader supplies this. It adds to the image, at once or by way of shared memory.
void add_to_pixel(ivec2 pixel, int first_layer, uvec3 added);

// Draws every `stride`-th pixel of every `stride`-th row, from `start` within the sprite.
// Rows and columns share one loop, so that invocations in lockstep never wait for each other's rows to end.
void scan(Splat splat, ivec2 start, int stride, int first_layer) {
    ivec2 last_pixel = ivec2(frame.size) - 1;
    int row = splat.rows.x + start.y;
    ivec2 columns = columns_of(splat, row);
    int column = columns.x + start.x;
    do {
        // This does not depend on the pixel, so a processor can work on the two at once.
        ivec2 next_columns = columns_of(splat, row + stride);
        bool is_covered = row < splat.rows.y && column < columns.y;
        // An invocation with nothing left to draw may still add a zero, which must fall inside the image.
        ivec2 pixel = min(ivec2(column, row), last_pixel);
        add_to_pixel(pixel, first_layer, is_covered ? counts_at(splat, pixel) : uvec3(0));
        column += stride;
        if (column >= columns.y) {
            row += stride;
            columns = next_columns;
            column = columns.x + start.x;
        }
    } while (row < splat.rows.y);
}
