// How one band is drawn, by the rasteriser or by splatting.
#include "lib/frame.glsl"
#include "lib/hash.glsl"
#include "particles/sprite.glsl"

const uint ADDITIVE = 0, ALPHA = 1, SOLID = 2, DISTORT = 3;

// Two rows a layer, over a life: radiance and alpha; then growth, turn and, along a strand, taper.
layout(set = 1, binding = 0) uniform sampler2D curves;
layout(set = 1, binding = 1) uniform sampler2D billows;
layout(set = 1, binding = 2) uniform sampler2D depth;
layout(set = 1, binding = 3) uniform sampler2D surroundings;
layout(set = 2, binding = 0) readonly buffer Sprites { Sprite sprites[]; };

layout(push_constant, scalar) uniform SpritePush {
    uvec2 slots;
    uint stride;  // one sprite in this many is drawn
    vec3 origin;  // of the band's positions, from the camera
    vec3 axis;
    vec2 size;
    uint is_screen_sized;
    vec2 spin;
    float elongation;
    float stretch;
    vec3 albedo;
    uint strand;
    float fray;
    uint blend;
    uint layer;
    uint view;
    vec2 texel;  // of the target, in pixels of the picture
    float unit;  // the radiance that splatting counts as 1
} style;

vec4 curve(uint row, float age) {
    vec2 size = vec2(textureSize(curves, 0));
    return textureLod(curves, (vec2(age * (size.x - 1.0), 2 * style.layer + row) + 0.5) / size, 0.0);
}

vec3 look_of(Sprite sprite, uint stream) { return random(uvec3(sprite.seed, 0, stream)); }

float true_radius(Sprite sprite) {
    float picture_height = 2.0 * frame.tan_half_fov.y * max(dot(style.origin + sprite.position, frame.axes[2]), frame.near);
    float size = mix(style.size.x, style.size.y, look_of(sprite, 0).x) * (style.is_screen_sized != 0 ? picture_height : 1.0);
    return 0.5 * size * curve(1, sprite.age).x;
}

// A thinner sprite would flicker between pixel centres, so it is widened to this and dimmed to match.
float least_radius(float ahead) { return 0.9 * style.texel.y * frame.pixel_angle * max(ahead, frame.near); }

// A sprite that faces the camera, drawn out behind its particle. All is in the camera's axes.
struct Streak {
    vec3 centre;
    vec2 heading;
    float radius;
    float half_length;  // in radii
    float dimming;
};

Streak streak_of(Sprite sprite) {
    vec3 view = (style.origin + sprite.position) * frame.axes, velocity = sprite.velocity * frame.axes;
    float thin = true_radius(sprite), radius = max(thin, least_radius(view.z)), thinning = thin / radius;
    // What runs along the line of sight draws no streak.
    vec2 run = style.stretch * (velocity.xy - view.xy * velocity.z / max(view.z, frame.near));
    vec2 heading = length(run) > 1e-3 * radius ? normalize(run) : vec2(1.0, 0.0);
    float half_length = 0.5 * length(run) / radius;
    return Streak(view - vec3(0.5 * run, 0.0), heading, radius, half_length, thinning * (thinning + half_length) / (1.0 + half_length));
}

// `at` is in radii from the centre, with the capsule along x.
float capsule_coverage(vec2 at, float half_length) {
    float body = saturate(1.0 - square(max(abs(at.x) - half_length, 0.0)) - square(at.y));
    // A streak fades towards its tail.
    float tail = saturate((half_length - at.x) / (2.0 * half_length + 2.0));
    return body * body * (1.0 - tail * tail);
}

// A sprite stands for a volume, so it thins out over `softness` towards a surface and is not cut by it.
float clearance(ivec2 pixel, float ahead, float softness) {
    return saturate((view_depth_at(texelFetch(depth, pixel, 0).r) - ahead) / softness);
}
