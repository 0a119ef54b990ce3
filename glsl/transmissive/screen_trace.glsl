// Screen-space ray tracing: what a ray that leaves an object finds among the things that were drawn before it.
//
// The depth target is searched only inside the objects' boxes, and a surface counts only if it lies in the same box,
// so nothing in the foreground can be taken for a hit. What the camera cannot see falls back to the environment map.
#ifndef SCREEN_TRACE_GLSL
#define SCREEN_TRACE_GLSL

#include "transmissive/object.glsl"

// These say whether the scene has other objects or a floor that takes shadows, and particles, for a ray to find.
layout(constant_id = 25) const bool HAS_NEIGHBOURS = false;
layout(constant_id = 26) const bool HAS_PARTICLES = false;

struct ScreenHit {
    float distance;
    float confidence;  // the share that the picture shows: 0 for a miss, and fading to 0 towards the screen's edge
    // These two are for `transmissive/traced_body.glsl`: the share that is a surface off the screen, and the light
    // that is guessed for it, where no path is queued to find that.
    float unseen;
    vec3 guessed;
    vec4 particles;    // the premultiplied light of the particles in front of the hit
};

const ScreenHit SCREEN_MISS = ScreenHit(T_MAX, 0.0, 0.0, vec3(0.0), vec4(0.0));

// The distances at which a ray enters and leaves a box, by the slab test.
vec2 intersect_box(ObjectBox box, vec3 origin, vec3 direction) {
    vec3 local_origin = box.to_unit * (origin - box.centre);
    vec3 inverse_direction = reciprocal(box.to_unit * direction);
    vec3 to_middles = -local_origin * inverse_direction;
    float entry = max3(to_middles - abs(inverse_direction));
    float exit = min3(to_middles + abs(inverse_direction));
    return vec2(max(entry, 0.0), exit);
}

// Marches a ray over `span`, and returns the distance at which it passes behind the object in `box`, or T_MAX.
// After the first hit, the loop goes on for a few steps of bisection.
float march_depth(ObjectBox box, vec3 origin, vec3 direction, vec2 span) {
    const int STEPS = 10;
    const int BISECTIONS = 4;
    float stride = (span.y - span.x) / STEPS;
    float thickness = box.thickness + stride * abs(dot(direction, frame.axes[2]));
    float last_miss = span.x;
    float first_hit = T_MAX;
    for (int steps_left = STEPS; steps_left > 0; steps_left--) {
        float distance = first_hit < T_MAX ? 0.5 * (last_miss + first_hit) : last_miss + stride;
        vec3 position = origin + distance * direction;
        vec3 surface = scene_point_at(position);
        float behind = dot(position - surface, frame.axes[2]);
        bool is_hit = behind > 0.0 && behind < thickness && max3(abs(box.to_unit * (surface - box.centre))) < 1.0;
        if (is_hit && first_hit == T_MAX) steps_left = BISECTIONS + 1;
        first_hit = is_hit ? distance : first_hit;
        last_miss = is_hit ? last_miss : distance;
    }
    return first_hit;
}

// Finds the nearest object within `max_distance`.
ScreenHit trace_objects(vec3 origin, vec3 direction, float max_distance) {
    if (!HAS_NEIGHBOURS) return SCREEN_MISS;
    float nearest = T_MAX;
    for (uint index = 0; index < object.box_count; index++) {
        vec2 span = min(intersect_box(boxes[index], origin, direction), min(nearest, max_distance));
        if (span.x < span.y) nearest = min(nearest, march_depth(boxes[index], origin, direction, span));
    }
    if (nearest == T_MAX) return SCREEN_MISS;
    return ScreenHit(nearest, screen_fade(origin + nearest * direction), 0.0, vec3(0.0), vec4(0.0));
}

// The mean view depth of the particles at a place on the screen, and its deviation. Donnelly and Lauritzen 2006,
// "Variance Shadow Maps", keep the same two moments. Where there are no particles, the mean is `fallback`.
vec2 particle_depths_at(vec2 uv, float fallback) {
    vec3 sums = textureLod(particle_moments, uv, 0.0).xyz;
    vec2 moments = sums.yz / max(sums.x, 1e-20);
    float mean = sums.x > 1e-9 ? moments.x : fallback;
    return vec2(mean, sqrt(max(moments.y - square(moments.x), 0.0)) + 0.01 * moments.x + frame.near);
}

// A ray, as the particles' view depths measure it.
struct DepthRay {
    vec3 origin;
    vec3 per_depth;  // its way for each unit of view depth
    float start_depth;
    vec2 reach;  // the least and the greatest view depth on it
};

DepthRay depth_ray(vec3 origin, vec3 direction, float max_distance) {
    float start_depth = dot(origin, frame.axes[2]);
    float end_depth = start_depth + min(max_distance, 1e12) * dot(direction, frame.axes[2]);
    vec2 reach = vec2(min(start_depth, end_depth), max(start_depth, end_depth));
    return DepthRay(origin, direction * reciprocal(direction * frame.axes).z, start_depth, reach);
}

vec3 point_at_depth(DepthRay ray, float view_depth) {
    return ray.origin + (view_depth - ray.start_depth) * ray.per_depth;
}

// The premultiplied light of the particles that a ray meets between two view depths, as they are seen at a third.
vec4 particles_between(DepthRay ray, vec2 ends, float view_depth) {
    vec3 position = point_at_depth(ray, view_depth);
    vec2 uv = screen_uv(position);
    vec2 spread = particle_depths_at(uv, view_depth);
    vec2 shares_in_front = smoothstep(-2.0, 2.0, (ends - spread.x) / spread.y);
    vec4 light = textureLod(particle_light, uv, 0.0);
    light.rgb = undo_pre_exposure(min(light.rgb, MAX_HALF_FLOAT));
    return (shares_in_front.y - shares_in_front.x) * screen_fade(position) * light / max(light.a, 1.0);
}

// The same for a short stretch, such as one within a body. It is looked at in its middle.
vec4 particles_within(vec3 origin, vec3 direction, float distance) {
    DepthRay ray = depth_ray(origin, direction, distance);
    return particles_between(ray, ray.reach, 0.5 * (ray.reach.x + ray.reach.y));
}

// The same for a whole ray. The particles are divided into a few slabs across the view. In each, the ray is followed to
// the slab's middle, and from there to the depth that the particles at that place really have.
vec4 particles_along(vec3 origin, vec3 direction, float max_distance) {
    if (!HAS_PARTICLES) return vec4(0.0);
    DepthRay ray = depth_ray(origin, direction, max_distance);
    vec4 sum = vec4(0.0);
    uint slab_count = min(LOOP_BOUND(particle_slabs.row_count), 3);
    // Unrolled, this would make the glass trace spill half as many registers again.
    [[dont_unroll]] for (uint slab = 0; slab < slab_count; slab++) {
        vec3 depths = particle_slabs.depths[slab].xyz;
        // The first slab and the last reach on without end.
        vec2 ends = vec2(slab == 0 ? -T_MAX : depths.x, slab + 1 == slab_count ? T_MAX : depths.z);
        ends = clamp(ends, ray.reach.x, ray.reach.y);
        float middle = clamp(depths.y, ends.x, ends.y);
        float true_depth = particle_depths_at(screen_uv(point_at_depth(ray, middle)), middle).x;
        sum += particles_between(ray, ends, clamp(true_depth, ends.x, ends.y));
    }
    return sum / max(sum.a, 1.0);
}

// Blends premultiplied particles over the radiance behind them.
vec3 blend_particles(vec4 particles, vec3 radiance) {
    return HAS_PARTICLES ? particles.rgb + (1.0 - particles.a) * radiance : radiance;
}

// Traces a ray against the objects, the floor and the particles.
ScreenHit trace_screen(vec3 origin, vec3 direction) {
    float to_floor = distance_to_floor(origin, direction);
    ScreenHit hit = trace_objects(origin, direction, to_floor);
    if (FLOOR_TAKES_LIGHT && hit.confidence == 0.0 && to_floor < T_MAX) {
        vec3 position = origin + to_floor * direction;
        bool camera_sees_floor = abs(scene_point_at(position).y - frame.floor_y) < 1e-3 * abs(frame.floor_y);
        if (camera_sees_floor) hit = ScreenHit(to_floor, screen_fade(position), 0.0, vec3(0.0), vec4(0.0));
    }
    hit.particles = particles_along(origin, direction, min(hit.distance, to_floor));
    return hit;
}

// The radiance along a ray that is close to the one that found `hit`. `level` is a mip level of the environment map.
vec3 shade_hit(ScreenHit hit, vec3 origin, vec3 direction, float level) {
    vec3 radiance = shade_miss(origin, direction, level);
    if (HAS_SKY) {
        // The environment map's clouds are soft, so a narrow cone takes them from the picture. The sun's disc is left
        // to `shade_miss`.
        vec3 far_point = 1e6 * direction;
        float shows_sky = float(whole_view.clouds_come_first) * float(scene_depth_at(far_point) == 0.0);
        float off_sun = 1.0 - dot(normalize(direction), frame.sky.sun);
        float weight = shows_sky * screen_fade(far_point) * saturate(1.0 - level) * saturate(2e3 * off_sun - 1.0);
        radiance = mix(radiance, scene_color_at(far_point), weight);
    }
    radiance = radiance * (1.0 - hit.confidence - hit.unseen) + hit.guessed;
    if (HAS_NEIGHBOURS && hit.confidence > 0.0) {
        radiance += hit.confidence * scene_color_at(origin + hit.distance * direction);
    }
    return blend_particles(hit.particles, radiance);
}

// The radiance for a path whose budget of bounces has run out. It would leave sooner or later in some unknown
// direction, so it takes a wide average of the surroundings. Without this the deepest parts of an object would go dark.
vec3 shade_unfinished_path(vec3 origin, vec3 direction) {
    const float CONE_RADIANS = 1.0;
    return shade_miss(origin, direction, environment_level_for(CONE_RADIANS));
}

#endif
