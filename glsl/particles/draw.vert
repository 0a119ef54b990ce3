// Expands each sprite to a quad: six vertices, fetched by index.
#version 460
#define VARYING out
#include "particles/draw.glsl"
#include "particles/sprite.glsl"
#include "lib/hash.glsl"

layout(set = 2, binding = 0) readonly buffer Sprites { Sprite sprites[]; };

// A thinner sprite would flicker between pixel centres, so it is widened to this and dimmed to match.
const float LEAST_RADIUS_PIXELS = 0.9;

void main() {
    Sprite sprite = sprites[gl_VertexIndex / 6];
    // The corners 0, 1, 2, 2, 1, 3, as two masks of one bit a vertex.
    vec2 corner = vec2(ivec2(0x32, 0x2c) >> gl_VertexIndex % 6 & 1) * 2.0 - 1.0;
    vec3 look = random(uvec3(sprite.seed, 0, 0)), pattern = random(uvec3(sprite.seed, 0, 1));

    vec3 centre = style.origin + sprite.position;
    float ahead = dot(centre, frame.axes[2]);
    float true_radius = 0.5 * mix(style.size.x, style.size.y, look.x) * curve(1, sprite.age).x;
    float radius = max(true_radius, LEAST_RADIUS_PIXELS * frame.pixel_angle * max(ahead, frame.near));

    vec3 along = frame.axes[0], across = frame.axes[1];
    float half_length = 0.0;
    if (style.stretch > 0.0) {
        // The motion as the camera sees it: what runs along the line of sight draws no streak.
        vec3 velocity = sprite.velocity * frame.axes, view = centre * frame.axes;
        vec2 streak = style.stretch * (velocity.xy - view.xy * velocity.z / max(ahead, frame.near));
        vec2 heading = length(streak) > 1e-3 * radius ? normalize(streak) : vec2(1.0, 0.0);
        along = mat2x3(frame.axes) * heading;
        across = mat2x3(frame.axes) * vec2(-heading.y, heading.x);
        half_length = 0.5 * length(streak) / radius;
        centre -= half_length * radius * along;
    } else if (SHAPE == SHOCKWAVE) {
        along = vec3(1.0, 0.0, 0.0);
        across = vec3(0.0, 0.0, 1.0);
    }

    at = corner * vec2(1.0 + half_length, 1.0);
    vec3 position = centre + radius * (at.x * along + at.y * across);
    distance_ahead = dot(position, frame.axes[2]);
    float thinning = true_radius / radius;
    tint = curve(0, sprite.age);
    tint.a *= thinning * (thinning + half_length) / (1.0 + half_length);
    traits = vec4(sprite.age, radius, half_length, TAU * look.y + (2.0 * look.z - 1.0) * sprite.age);
    noise_offset = pattern.xy;

    bool is_alive = sprite.age >= 0.0 && sprite.age < 1.0;
    gl_Position = is_alive ? clip_position(position) : vec4(2.0, 2.0, 0.0, 1.0);
}
