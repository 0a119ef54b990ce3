// Draws a band of small additive capsules without the rasteriser. Light is counted in whole units, and a sum of
// integers is the same in any order, so the atomics cannot make two runs differ.
#version 460
#include "particles/style.glsl"

layout(local_size_x = 64) in;

// A ramp of one colour needs only one channel.
layout(constant_id = 0) const int CHANNELS = 3;
layout(constant_id = 1) const bool HAS_DEPTH = true;

// The channels of a pixel lie side by side. Each half of the band has a half of the rows, so that two CPU cores do not
// fight over the same memory.
layout(set = 3, binding = 0, r32ui) uniform uimage2D counts;

// A sprite on the screen, in pixels.
struct Splat {
    vec2 centre;
    vec2 heading;
    float radius;
    float half_length;  // in radii
    float ahead;
    float softness;
    vec3 light;
    float dither;
    ivec2 rows;
};

// One invocation draws a sprite of up to this many pixels. The whole workgroup shares the rows of a larger one.
const float MAX_ALONE = 512.0;
shared uint large_count;
shared Splat large[gl_WorkGroupSize.x];

// The pixels whose centres lie between two places, on a screen of this size.
ivec2 pixels_between(vec2 places, float size) { return ivec2(clamp(floor(places + 0.5), 0.0, size)); }

Splat splat_of(Sprite sprite, bool is_present) {
    Streak streak = streak_of(sprite);
    float radius = streak.radius / (frame.pixel_angle * max(streak.centre.z, frame.near));
    vec2 centre = screen_position(streak.centre), heading = streak.heading * vec2(1.0, -1.0);
    vec2 reach = radius * (abs(heading) * streak.half_length + 1.0);
    vec4 tint = curve(0, sprite.age);
    vec3 light = (CHANNELS == 1 ? vec3(max3(tint.rgb)) : tint.rgb) * tint.a * streak.dimming / style.unit;
    bool is_seen = is_present && is_alive(sprite) && streak.centre.z > frame.near;
    is_seen = is_seen && abs(centre.x - 0.5 * frame.size.x) < 0.5 * frame.size.x + reach.x;
    is_seen = is_seen && style.origin.y + sprite.position.y >= frame.lowest_seen;
    ivec2 rows = is_seen ? pixels_between(centre.y + vec2(-reach.y, reach.y), frame.size.y) : ivec2(0);
    return Splat(centre, heading, radius, streak.half_length, streak.centre.z, streak.radius, light, look_of(sprite, 0).y, rows);
}

// A capsule is a disc swept along a line. Each end of a row lies on the disc whose tangent there runs with that line.
ivec2 columns_of(Splat splat, int row) {
    const vec2 SIDES = vec2(-1.0, 1.0);
    vec2 down = splat.heading.y < 0.0 ? -splat.heading : splat.heading;
    float y = (float(row) + 0.5 - splat.centre.y) / splat.radius;
    vec2 along = clamp((y + SIDES * down.x) / max(down.y, 1e-6), -splat.half_length, splat.half_length), rise = y - along * down.y;
    vec2 x = along * down.x + SIDES * sqrt(max(1.0 - rise * rise, 0.0));
    return pixels_between(splat.centre.x + splat.radius * x, frame.size.x);
}

int first_row;

void deposit(Splat splat, ivec2 pixel) {
    vec2 offset = (vec2(pixel) + 0.5 - splat.centre) / splat.radius;
    vec2 at = vec2(dot(offset, splat.heading), offset.x * splat.heading.y - offset.y * splat.heading.x);
    float coverage = capsule_coverage(at, splat.half_length) * (HAS_DEPTH ? clearance(pixel, splat.ahead, splat.softness) : 1.0);
    // Rounding at a random height loses no light on average, however faint the sprite.
    uvec3 units = uvec3(ivec3(splat.light * coverage + splat.dither));
    [[unroll]] for (int channel = 0; channel < CHANNELS; channel++) {
        imageAtomicAdd(counts, ivec2(CHANNELS * pixel.x + channel, first_row + pixel.y), units[channel]);
    }
}

// One loop and not two, so that invocations in step never wait for each other's rows to end.
void scan(Splat splat, int row, int stride) {
    int column = 0;
    while (row < splat.rows.y) {
        ivec2 columns = columns_of(splat, row);
        column = max(column, columns.x);
        if (column < columns.y) deposit(splat, ivec2(column, row));
        bool is_last = column + 1 >= columns.y;
        column = is_last ? 0 : column + 1;
        row += is_last ? stride : 0;
    }
}

void main() {
    if (gl_LocalInvocationIndex == 0) large_count = 0;
    barrier();
    bool is_first_half = 2 * gl_WorkGroupID.x * gl_WorkGroupSize.x < style.slots.y - style.slots.x;
    first_row = is_first_half ? 0 : int(frame.size.y);
    uint slot = style.slots.x + gl_GlobalInvocationID.x;
    Splat splat = splat_of(sprites[min(slot, style.slots.y - 1)], slot < style.slots.y);
    bool is_large = splat.rows.x < splat.rows.y && square(splat.radius) * (PI + 4.0 * splat.half_length) > MAX_ALONE;
    if (is_large) large[atomicAdd(large_count, 1)] = splat;
    scan(splat, is_large ? splat.rows.y : splat.rows.x, 1);
    barrier();
    for (uint index = 0; index < large_count; index++) {
        scan(large[index], large[index].rows.x + int(gl_LocalInvocationIndex), int(gl_WorkGroupSize.x));
    }
}
