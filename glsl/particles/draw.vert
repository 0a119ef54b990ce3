// Expands each sprite to its shape. There is no vertex buffer.
#version 460
#define VARYING out
#include "particles/draw.glsl"
#include "particles/meshes.glsl"

// Solids are drawn twice, and must land on the same depths.
invariant gl_Position;

void main() {
    uint slot = style.slots.x + gl_VertexIndex / (6 * grid_size().x * grid_size().y) * style.stride;
    Sprite sprite = sprites[slot];
    vec3 look = look_of(sprite, 0);
    tint = curve(0, sprite.age);
    traits = vec4(sprite.age, true_radius(sprite), 0.0, TAU * look.y + (2.0 * look.z - 1.0) * sprite.age);
    noise_offset = look_of(sprite, 1).xy;

    bool is_drawn = is_alive(sprite);
    if (SHAPE <= ORB) flat_vertex(sprite);
    if (SHAPE == SHARD || SHAPE == ROCK) stone_vertex(sprite);
    if (SHAPE == PETAL) petal_vertex(sprite);
    if (SHAPE == RIBBON) is_drawn = ribbon_vertex(slot) && is_drawn;
    gl_Position = is_drawn ? clip_position(position) : vec4(2.0, 2.0, 0.0, 1.0);
}
