// Blurs each pixel by its circle of confusion. A lens scatters each point's light over a disc. A shader can only
// gather, so it asks of each neighbour whether that neighbour's disc reaches this pixel.
#version 460
#include "lib/disc.glsl"
#include "post/circle_of_confusion.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 1) uniform sampler2D color;
layout(set = 1, binding = 2) uniform sampler2D tiles;
layout(set = 1, binding = 3, rgba16f) uniform writeonly image2D gathered;
layout(set = 1, binding = 4, r32f) uniform writeonly image2D radii;

// A circle with less than this radius stays within its own pixel.
const float SHARP_RADIUS = 0.5;

// A neighbour that a loop has sampled.
struct Tap {
    vec4 color;
    float signed_radius;
    float reach;  // 1 if its circle covers the pixel that is being gathered, and 0 if not
};

// What the blurred things in front of a pixel add to it.
struct Foreground {
    vec4 color;
    float radius;
    float opacity;
};

// A disc takes about two taps for each of its pixels, within these bounds, or none if it is sharp.
uint tap_count(float radius) { return radius < SHARP_RADIUS ? 0 : uint(clamp(6.0 * square(radius), 12.0, 48.0)); }

vec2 first_direction() { return vec2(cos(defocus.pattern_angle), sin(defocus.pattern_angle)); }

Tap tap_at(ivec2 pixel, vec2 direction, float distance) {
    ivec2 texel = clamp(pixel + ivec2(round(distance * direction)), ivec2(0), textureSize(color, 0) - 1);
    float signed_radius = signed_radius_at(texel);
    return Tap(texelFetch(color, texel, 0), signed_radius, saturate(0.5 + 2.0 * (abs(signed_radius) - distance)));
}

// A tap stands for an equal share of the searched disc, and spreads that area evenly over its own circle.
float tap_opacity(Tap tap, float search_radius, uint count) {
    return tap.reach * square(search_radius / max(abs(tap.signed_radius), SHARP_RADIUS)) / float(count);
}

// How far a tap counts as foreground, from 0 to 1: it is in front of the focus, and much more blurred than the pixel.
// The gentle change over one slanting surface does not count.
float foreground_share(Tap tap, float own_radius) {
    return smoothstep(1.2 * own_radius + 0.5, 1.6 * own_radius + 1.0, -tap.signed_radius);
}

// Averages the pixel's own circle, apart from the foreground. What lies behind the pixel shows through its blurred
// edge, and so counts in full. A nearer thing is laid over that, as far as its own circle reaches.
vec4 gather_own_circle(ivec2 pixel, float signed_radius) {
    // This keeps the mean defined where no tap counts.
    const float CENTRE_WEIGHT = 1e-3;
    // A tap is nearer only if its radius is less by this much, so that rounding in the depth makes no noise.
    const float RADIUS_TOLERANCE = 0.05;
    float radius = abs(signed_radius);
    vec4 centre = texelFetch(color, pixel, 0);
    vec4 behind = CENTRE_WEIGHT * centre;
    float behind_weight = CENTRE_WEIGHT;
    vec4 nearer = vec4(0.0);
    float nearer_opacity = 0.0;
    uint count = tap_count(radius);
    vec2 direction = first_direction();
    for (uint index = 0; index < count; index++) {
        Tap tap = tap_at(pixel, direction, radius * spiral_radius(index, count));
        if (tap.signed_radius < signed_radius - RADIUS_TOLERANCE) {
            float opacity = (1.0 - foreground_share(tap, radius)) * tap_opacity(tap, radius, count);
            nearer += opacity * tap.color;
            nearer_opacity += opacity;
        } else {
            behind += tap.color;
            behind_weight += 1.0;
        }
        direction = next_spiral_direction(direction);
    }
    if (count == 0) return centre;
    return mix(behind / behind_weight, nearer / max(nearer_opacity, 1e-6), min(nearer_opacity, 1.0));
}

// The largest circle of foreground among the tiles that it could reach this pixel from.
float foreground_search_radius(ivec2 pixel) {
    float largest = 0.0;
    [[unroll]] for (int i = 0; i < 9; i++) {
        ivec2 tile = pixel / defocus.tile_side + ivec2(i % 3, i / 3) - 1;
        tile = clamp(tile, ivec2(0), textureSize(tiles, 0) - 1);
        ivec2 nearest_pixel = clamp(pixel, tile * defocus.tile_side, (tile + 1) * defocus.tile_side - 1);
        float radius = texelFetch(tiles, tile, 0).r;
        largest = max(largest, radius >= distance(vec2(pixel), vec2(nearest_pixel)) ? radius : 0.0);
    }
    return largest;
}

// Gathers what is in front of the focus, from as far away as its circles reach.
Foreground gather_foreground(ivec2 pixel, float own_radius) {
    float search_radius = foreground_search_radius(pixel);
    uint count = search_radius > 1.2 * own_radius ? tap_count(search_radius) : 0;
    Foreground sum = Foreground(vec4(0.0), 0.0, 0.0);
    vec2 direction = first_direction();
    for (uint index = 0; index < count; index++) {
        Tap tap = tap_at(pixel, direction, search_radius * spiral_radius(index, count));
        float opacity = foreground_share(tap, own_radius) * tap_opacity(tap, search_radius, count);
        sum.color += opacity * tap.color;
        sum.radius += opacity * abs(tap.signed_radius);
        sum.opacity += opacity;
        direction = next_spiral_direction(direction);
    }
    float total = max(sum.opacity, 1e-6);
    return Foreground(sum.color / total, sum.radius / total, min(sum.opacity, 1.0));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(gathered)))) return;
    float signed_radius = signed_radius_at(pixel);
    vec4 own = gather_own_circle(pixel, signed_radius);
    Foreground foreground = gather_foreground(pixel, abs(signed_radius));
    imageStore(gathered, pixel, mix(own, foreground.color, foreground.opacity));
    // Even a thin veil of foreground shows the pattern of its taps if it holds a highlight.
    float takes_foreground_radius = saturate(4.0 * foreground.opacity);
    imageStore(radii, pixel, vec4(mix(abs(signed_radius), foreground.radius, takes_foreground_radius)));
}
