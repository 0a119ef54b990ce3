// What a ray that leaves a body finds among the things drawn before it.
//
// The depth target is searched only inside the objects' boxes, and a surface counts only if it lies in the same box,
// so nothing in the foreground can be taken for a hit. What the camera cannot see falls back to the environment.
#ifndef SIGHT_GLSL
#define SIGHT_GLSL

#include "body/body.glsl"

layout(constant_id = 2) const bool HAS_NEIGHBOURS = false;

struct Sight {
    float distance;
    float certainty;  // 0 for a miss; it fades towards the edge of the screen
};

const Sight NO_SIGHT = Sight(NEVER, 0.0);

float on_screen(vec3 position) {
    const float FADE = 0.03;
    vec2 uv = screen_position(position * frame.axes) / frame.size, margin = min(uv, 1.0 - uv);
    return dot(position, frame.axes[2]) > 0.0 ? saturate(min(margin.x, margin.y) / FADE) : 0.0;
}

// The surface that is drawn at the pixel of `position`.
vec3 surface_over(vec3 position) {
    ivec2 pixel = ivec2(clamp(screen_position(position * frame.axes), vec2(0.0), frame.size - 1.0));
    return camera_point(pixel, distance_at(texelFetch(depth, pixel, 0).r));
}

// Where a ray enters and leaves a box.
vec2 span_in(Box box, vec3 origin, vec3 direction) {
    vec3 from = box.to_unit * (origin - box.centre), rate = reciprocal(box.to_unit * direction);
    return vec2(max(max3(-from * rate - abs(rate)), 0.0), min3(-from * rate + abs(rate)));
}

// How far along the ray it passes behind the object in `box`.
float search(Box box, vec3 origin, vec3 direction, vec2 span) {
    const int STEPS = 10, BISECTIONS = 4;
    float stride = (span.y - span.x) / STEPS, reach = box.thickness + stride * abs(dot(direction, frame.axes[2]));
    float clear = span.x, hit = NEVER;
    for (int left = STEPS; left > 0; left--) {
        float distance = hit < NEVER ? 0.5 * (clear + hit) : clear + stride;
        vec3 position = origin + distance * direction, surface = surface_over(position);
        float behind = dot(position - surface, frame.axes[2]);
        bool is_hit = behind > 0.0 && behind < reach && max3(abs(box.to_unit * (surface - box.centre))) < 1.0;
        if (is_hit && hit == NEVER) left = BISECTIONS + 1;
        hit = is_hit ? distance : hit;
        clear = is_hit ? clear : distance;
    }
    return hit;
}

// The nearest object within `limit`.
Sight look_for_objects(vec3 origin, vec3 direction, float limit) {
    if (!HAS_NEIGHBOURS) return NO_SIGHT;
    float nearest = NEVER;
    for (uint index = 0; index < unforeseen(body.rank); index++) {
        vec2 span = min(span_in(boxes[index], origin, direction), min(nearest, limit));
        if (span.x < span.y) nearest = min(nearest, search(boxes[index], origin, direction, span));
    }
    return nearest < NEVER ? Sight(nearest, on_screen(origin + nearest * direction)) : NO_SIGHT;
}

Sight look(vec3 origin, vec3 direction) {
    float to_floor = distance_to_floor(origin, direction);
    Sight sight = look_for_objects(origin, direction, to_floor);
    if (FLOOR == PAVED && sight.certainty == 0.0 && to_floor < NEVER) {
        vec3 position = origin + to_floor * direction;
        bool is_bare = abs(surface_over(position).y - frame.floor_y) < 1e-3 * abs(frame.floor_y);
        if (is_bare) sight = Sight(to_floor, on_screen(position));
    }
    return sight;
}

vec3 drawn_at(vec3 position) { return textureLod(color, screen_position(position * frame.axes) / frame.size, 0.0).rgb; }

// Light whose budget of bounces has run out will leave sooner or later, nobody knows where to, so it takes a wide
// average of the surroundings. Without it the deepest parts of a body would go dark.
vec3 residual(vec3 origin, vec3 direction) {
    const float SPREAD = 1.0;
    return afar(origin, direction, level_for(SPREAD));
}

// The radiance along a ray close to the one that `sight` was found for.
vec3 see(Sight sight, vec3 origin, vec3 direction, float level) {
    vec3 radiance = afar(origin, direction, level);
    if ((HAS_NEIGHBOURS || FLOOR == PAVED) && sight.certainty > 0.0) {
        radiance = mix(radiance, drawn_at(origin + sight.distance * direction), sight.certainty);
    }
    return radiance;
}

#endif
