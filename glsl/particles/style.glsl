// The rasteriser and the splatter share this description of how one emitter range is drawn.
#include "lib/frame.glsl"
#include "lib/hash.glsl"
#include "particles/sprite_buffer.glsl"

const uint BLEND_ADDITIVE = 0, BLEND_ALPHA = 1, BLEND_SOLID = 2, BLEND_DISTORT = 3;

layout(set = 1, binding = 0) uniform sampler2D curves;
layout(set = 1, binding = 1) uniform sampler2D billows;
layout(set = 1, binding = 2) uniform sampler2D depth;
layout(set = 1, binding = 3) uniform sampler2D light_probe;

layout(push_constant, scalar) uniform SpritePush {
    uvec2 slots;  // the first slot, and the one after the last
    uint stride;  // one sprite in this many is drawn
    vec3 origin;  // where the range's positions count from, relative to the camera
    vec3 axis;
    vec2 size;
    uint flags;
    vec2 spin;
    float elongation;
    float stretch;
    vec3 albedo;
    uint strand_length;
    float fray;
    uint blend;
    uint layer;
    uint diagnostic;
    vec2 pixels_per_texel;     // the size of the target's texels, in pixels of the picture
    float radiance_per_count;  // only splatting uses this
    uint smoke_tile;           // only the smoke's prepass uses this
    uint quadrant;             // the quarter of the picture that the target holds, or WHOLE_PICTURE
    vec3 origin_velocity;      // only the view of motion uses this
} style;

const uint IS_SCREEN_SIZED = 1;
const uint TAKES_SURFACE_COLOR = 2;
// Some smoke is alive in this frame.
const uint IS_AMONG_SMOKE = 4;

bool has_style(uint flag) { return (style.flags & flag) != 0; }

const uint WHOLE_PICTURE = 4;

// The pixels that the target holds, as their first corner and their size.
vec2 drawn_size() { return style.quadrant == WHOLE_PICTURE ? frame.size : ceil(0.5 * frame.size); }
vec2 drawn_corner() { return drawn_size() * vec2(style.quadrant & 1, style.quadrant >> 1 & 1); }

#include "particles/smoke.glsl"

const uint VIEW_LAYER = 1;
const uint VIEW_AGE = 2;
const uint VIEW_OVERDRAW = 3;
const uint VIEW_MOTION = 4;

// Each layer has two rows of curves. The first holds radiance and alpha over a life. The second holds growth and turn
// over a life, and taper along a strand.
const uint COLOR_ROW = 0;
const uint SHAPE_ROW = 1;

vec4 sample_curves(uint row, float age) {
    vec2 size = vec2(textureSize(curves, 0));
    return textureLod(curves, (vec2(age * (size.x - 1.0), 2 * style.layer + row) + 0.5) / size, 0.0);
}

// A sprite's looks take their random numbers from these streams.
const uint STREAM_SIZE_ANGLE = 0;
const uint STREAM_NOISE = 1;
const uint STREAM_SPIN = 2;
const uint STREAM_TUMBLE = 3;

vec3 sprite_random(Sprite sprite, uint stream) { return random(uvec3(sprite.seed, 0, stream)); }

// Returns a sprite's radius in metres, before it is widened to `min_radius`.
float true_radius(Sprite sprite) {
    float view_depth = max(dot(style.origin + sprite.position, frame.axes[2]), frame.near);
    float picture_height = 2.0 * frame.tan_half_fov.y * view_depth;
    float size = mix(style.size.x, style.size.y, sprite_random(sprite, STREAM_SIZE_ANGLE).x);
    float width = size * (has_style(IS_SCREEN_SIZED) ? picture_height : 1.0);
    return 0.5 * width * sample_curves(SHAPE_ROW, sprite.age).x;
}

// A thinner sprite would flicker between pixel centres, so it is widened to this and dimmed to match.
float min_radius(float view_depth) {
    return 0.9 * style.pixels_per_texel.y * frame.pixel_angle * max(view_depth, frame.near);
}

// A streak is a billboard that is stretched behind its particle, as motion blur would. It is in view space.
struct Streak {
    vec3 centre;
    vec2 heading;
    float radius;
    float half_length;  // in radii
    float dimming;      // this makes up for the area that `min_radius` added
};

Streak streak_of(Sprite sprite) {
    vec3 view_position = (style.origin + sprite.position) * frame.axes;
    vec3 view_velocity = sprite.velocity * frame.axes;
    float unclamped_radius = true_radius(sprite);
    float radius = max(unclamped_radius, min_radius(view_position.z));
    float thinness = unclamped_radius / radius;

    // Motion along the line of sight draws no streak.
    vec2 apparent_velocity = view_velocity.xy - view_position.xy * view_velocity.z / max(view_position.z, frame.near);
    vec2 trail = style.stretch * apparent_velocity;
    vec2 heading = length(trail) > 1e-3 * radius ? normalize(trail) : vec2(1.0, 0.0);
    float half_length = 0.5 * length(trail) / radius;
    float dimming = thinness * (thinness + half_length) / (1.0 + half_length);
    return Streak(view_position - vec3(0.5 * trail, 0.0), heading, radius, half_length, dimming);
}

// `point` is in radii from the centre, with the capsule along x.
float capsule_coverage(vec2 point, float half_length) {
    float body = saturate(1.0 - square(max(abs(point.x) - half_length, 0.0)) - square(point.y));
    // A streak fades towards its tail.
    float tail = saturate((half_length - point.x) * (0.5 / (half_length + 1.0)));
    return body * body * (1.0 - tail * tail);
}

// This makes soft particles. A sprite stands for a volume, so it thins out towards a surface and is not cut by it.
float depth_fade(ivec2 pixel, float view_depth, float fade_distance) {
    return saturate((view_depth_at(texelFetch(depth, pixel, 0).r) - view_depth) / fade_distance);
}
