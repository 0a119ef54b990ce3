// What a ray that leaves a body finds among the things drawn before it.
//
// The depth target is searched only inside the objects' boxes, and a surface counts only if it lies in the same box,
// so nothing in the foreground can be taken for a hit. What the camera cannot see falls back to the environment.
#ifndef SIGHT_GLSL
#define SIGHT_GLSL

#include "transmissive/object.glsl"

// Whether the scene has other objects, and spells, for a ray to find.
layout(constant_id = 25) const bool HAS_NEIGHBOURS = false;
layout(constant_id = 26) const bool HAS_SPELLS = false;

struct Sight {
    float distance;
    float certainty;  // 0 for a miss; it fades towards the edge of the screen
    vec4 spells;      // before it, premultiplied
};

const Sight NO_SIGHT = Sight(T_MAX, 0.0, vec4(0.0));

float on_screen(vec3 position) {
    const float FADE = 0.03;
    vec2 uv = screen_position(position * frame.axes) / frame.size, margin = min(uv, 1.0 - uv);
    return dot(position, frame.axes[2]) > 0.0 ? saturate(min(margin.x, margin.y) / FADE) : 0.0;
}

ivec2 pixel_of(vec3 position) { return ivec2(clamp(screen_position(position * frame.axes), vec2(0.0), frame.size - 1.0)); }
float depth_over(vec3 position) { return texelFetch(depth, pixel_of(position), 0).r; }

// The surface that is drawn at the pixel of `position`.
vec3 surface_over(vec3 position) { return camera_point(pixel_of(position), view_depth_at(depth_over(position))); }

// Where a ray enters and leaves a box.
vec2 span_in(ObjectBox box, vec3 origin, vec3 direction) {
    vec3 from = box.to_unit * (origin - box.centre), rate = reciprocal(box.to_unit * direction);
    return vec2(max(max3(-from * rate - abs(rate)), 0.0), min3(-from * rate + abs(rate)));
}

// How far along the ray it passes behind the object in `box`.
float search(ObjectBox box, vec3 origin, vec3 direction, vec2 span) {
    const int STEPS = 10, BISECTIONS = 4;
    float stride = (span.y - span.x) / STEPS, reach = box.thickness + stride * abs(dot(direction, frame.axes[2]));
    float clear = span.x, hit = T_MAX;
    for (int left = STEPS; left > 0; left--) {
        float distance = hit < T_MAX ? 0.5 * (clear + hit) : clear + stride;
        vec3 position = origin + distance * direction, surface = surface_over(position);
        float behind = dot(position - surface, frame.axes[2]);
        bool is_hit = behind > 0.0 && behind < reach && max3(abs(box.to_unit * (surface - box.centre))) < 1.0;
        if (is_hit && hit == T_MAX) left = BISECTIONS + 1;
        hit = is_hit ? distance : hit;
        clear = is_hit ? clear : distance;
    }
    return hit;
}

// The nearest object within `limit`.
Sight look_for_objects(vec3 origin, vec3 direction, float limit) {
    if (!HAS_NEIGHBOURS) return NO_SIGHT;
    float nearest = T_MAX;
    for (uint index = 0; index < LOOP_BOUND(body.rank); index++) {
        vec2 span = min(span_in(boxes[index], origin, direction), min(nearest, limit));
        if (span.x < span.y) nearest = min(nearest, search(boxes[index], origin, direction, span));
    }
    return nearest < T_MAX ? Sight(nearest, on_screen(origin + nearest * direction), vec4(0.0)) : NO_SIGHT;
}

float distance_to_spells(vec3 origin, vec3 direction) {
    return clamp((body.spell_ahead - dot(origin, frame.axes[2])) * reciprocal(direction * frame.axes).z, 0.0, 1e12);
}

// The spells are looked up where a ray reaches their distance. The mean and the spread of their depths there say how
// much of them lies on the ray, and not behind its start or past its `limit`
// (Donnelly and Lauritzen 2006, "Variance Shadow Maps", keep the same two moments).
vec4 spells_along(vec3 origin, vec3 direction, float limit) {
    if (!HAS_SPELLS) return vec4(0.0);
    vec3 position = origin + min(distance_to_spells(origin, direction), limit) * direction;
    vec2 uv = screen_position(position * frame.axes) / frame.size;
    vec3 sums = textureLod(spell_depths, uv, 0.0).xyz;
    vec2 moments = sums.yz / max(sums.x, 1e-20), ends = dot(origin, frame.axes[2]) + vec2(0.0, min(limit, 1e12) * dot(direction, frame.axes[2]));
    float spread = sqrt(max(moments.y - square(moments.x), 0.0)) + 0.01 * moments.x + frame.near;
    vec2 passed = smoothstep(-2.0, 2.0, (ends - moments.x) / spread);
    return abs(passed.y - passed.x) * on_screen(position) * textureLod(spell_light, uv, 0.0);
}

vec3 under_spells(vec4 spells, vec3 radiance) { return HAS_SPELLS ? spells.rgb + (1.0 - spells.a) * radiance : radiance; }

Sight look(vec3 origin, vec3 direction) {
    float to_floor = distance_to_floor(origin, direction);
    Sight sight = look_for_objects(origin, direction, to_floor);
    if (FLOOR == PAVED && sight.certainty == 0.0 && to_floor < T_MAX) {
        vec3 position = origin + to_floor * direction;
        bool is_bare = abs(surface_over(position).y - frame.floor_y) < 1e-3 * abs(frame.floor_y);
        if (is_bare) sight = Sight(to_floor, on_screen(position), vec4(0.0));
    }
    sight.spells = spells_along(origin, direction, min(sight.distance, to_floor));
    return sight;
}

vec3 drawn_at(vec3 position) { return textureLod(color, screen_position(position * frame.axes) / frame.size, 0.0).rgb; }

// Light whose budget of bounces has run out will leave sooner or later, nobody knows where to, so it takes a wide
// average of the surroundings. Without it the deepest parts of a body would go dark.
vec3 residual(vec3 origin, vec3 direction) {
    const float SPREAD = 1.0;
    return shade_miss(origin, direction, level_for(SPREAD));
}

// The radiance along a ray close to the one that `sight` was found for.
vec3 see(Sight sight, vec3 origin, vec3 direction, float level) {
    vec3 radiance = shade_miss(origin, direction, level);
    if (HAS_SKY) {
        // The panorama's clouds are soft, so a narrow cone takes them from the picture. The sun is left to `shade_miss`.
        vec3 far = 1e6 * direction;
        float is_open = float(body.has_sky_behind) * float(depth_over(far) == 0.0), aside = 1.0 - dot(normalize(direction), frame.sky.sun);
        radiance = mix(radiance, drawn_at(far), is_open * on_screen(far) * saturate(1.0 - level) * saturate(2e3 * aside - 1.0));
    }
    if ((HAS_NEIGHBOURS || FLOOR == PAVED) && sight.certainty > 0.0) {
        radiance = mix(radiance, drawn_at(origin + sight.distance * direction), sight.certainty);
    }
    return under_spells(sight.spells, radiance);
}

#endif
