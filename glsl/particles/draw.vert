// Expands each sprite to its shape by vertex pulling. There is no vertex buffer.
#version 460
#define VARYING out
#include "particles/varyings.glsl"
#include "particles/meshes.glsl"

// Solids are drawn twice, and must land on the same depths.
invariant gl_Position;

// A triangle whose corners are all at this point is clipped away.
const vec4 OFF_SCREEN = vec4(2.0, 2.0, 0.0, 1.0);

// Whether this pipeline draws the smoke's prepass.
layout(constant_id = 6) const bool IS_PREPASS = false;

// A sprite's velocity over the screen, in widths and heights of the picture a second, and its view depth.
vec3 screen_motion(Sprite sprite) {
    vec3 view_position = position * frame.axes;
    vec3 view_velocity = (sprite.velocity + style.origin_velocity) * frame.axes;
    float view_depth = max(view_position.z, frame.near);
    vec2 apparent = (view_velocity.xy - view_position.xy * view_velocity.z / view_depth) / view_depth;
    return vec3(vec2(0.5, -0.5) * apparent / frame.tan_half_fov, view_depth - frame.pullback);
}

// Moves a position in clip space so that the part of the picture which the target holds fills the viewport.
vec4 crop_to_target(vec4 clip) {
    vec2 scale = frame.size / drawn_size();
    vec2 shift = (frame.size - 2.0 * drawn_corner() - drawn_size()) / drawn_size();
    return vec4(scale * clip.xy + shift * clip.w, clip.zw);
}

void main() {
    int vertices_per_sprite = 6 * grid_size().x * grid_size().y;
    uint slot = style.slots.x + gl_VertexIndex / vertices_per_sprite * style.stride;
    Sprite sprite = sprite_at(slot);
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
    if (IS_TINTED) surface_color = color_in_seed(sprite.seed);
    if (style.diagnostic == VIEW_MOTION) tint.rgb = screen_motion(sprite);
    if (HAS_SMOKE) {
        slice = slice_at(dot(position, frame.axes[2]));
        // A billboard that lies behind all the borders of a tile adds nothing to it.
        bool is_billboard = SHAPE <= ORB && FACING == FACE_CAMERA;
        if (IS_PREPASS && is_billboard) is_drawn = is_drawn && shares_in_front(slice, style.smoke_tile).w > 0.0;
    }
    gl_Position = is_drawn ? crop_to_target(clip_position(position)) : OFF_SCREEN;
}
