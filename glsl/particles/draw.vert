// Expands each sprite to its shape by vertex pulling. There is no vertex buffer.
#version 460
#define VARYING out
#include "particles/varyings.glsl"
#include "particles/meshes.glsl"

// Solids are drawn twice, and must land on the same depths.
invariant gl_Position;

// A triangle whose corners are all at this point is clipped away.
const vec4 OFF_SCREEN = vec4(2.0, 2.0, 0.0, 1.0);

void main() {
    int vertices_per_sprite = 6 * grid_size().x * grid_size().y;
    uint slot = style.slots.x + gl_VertexIndex / vertices_per_sprite * style.stride;
    Sprite sprite = sprites[slot];
    vec3 chance = sprite_random(sprite, STREAM_SIZE_ANGLE);
    tint = sample_curves(COLOR_ROW, sprite.age);
    sprite_age = sprite.age;
    sprite_radius = true_radius(sprite);
    sprite_half_length = 0.0;
    noise_angle = TAU * chance.y + (2.0 * chance.z - 1.0) * sprite.age;
    noise_offset = sprite_random(sprite, STREAM_NOISE).xy;

    bool is_drawn = is_alive(sprite);
    if (SHAPE <= ORB) flat_vertex(sprite);
    if (SHAPE == SHARD || SHAPE == ROCK) stone_vertex(sprite);
    if (SHAPE == PETAL) petal_vertex(sprite);
    if (SHAPE == RIBBON) is_drawn = ribbon_vertex(slot) && is_drawn;
    gl_Position = is_drawn ? clip_position(position) : OFF_SCREEN;
}
