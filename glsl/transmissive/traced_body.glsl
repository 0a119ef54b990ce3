// What gems, glass and jelly share: a place in the transmission target, and the rays that leave them for the scene.
//
// Such a body finds all the others by its own rays, so several are shaded into the target before one composite, and
// their order changes nothing. They go from the nearest, so that hidden ones cost little.
#ifndef TRACED_BODY_GLSL
#define TRACED_BODY_GLSL

#define SHARP_PATHS
#define TARGET_DEPTH_ACCESS
#include "transmissive/prevalence.glsl"
#include "transmissive/screen_trace.glsl"
#include "world/paths.glsl"

layout(constant_id = 3) const uint CONVEX_BODIES = NO_BODIES;

bool is_convex() { return has_trait(CONVEX_BODIES, object.is_convex != 0); }

// Whether the rays inside the body must look for what is set in it.
bool may_have_inclusions() { return HAS_NEIGHBOURS && object.may_have_inclusions != 0; }

// The depth test against the bodies that are in the target.
bool is_nearest_in_target(ivec2 pixel, vec3 position) { return depth_of(position) > imageLoad(target_depth, pixel).r; }

// That test, and the one against the scene.
bool is_nearest(ivec2 pixel, vec3 position) {
    return is_visible(pixel, position) && is_nearest_in_target(pixel, position);
}

// Takes a point from the world to the mesh's unit ball.
vec3 mesh_point(vec3 position) { return object.eye + object.to_mesh * position / object.size; }

// The eye's ray through a pixel, in the mesh's unit ball.
struct EyeRay {
    MeshRay in_mesh;
    float skipped;  // the distance from the eye to its origin, in lengths of its direction
};

EyeRay eye_ray(vec3 ray) {
    vec3 direction = object.to_mesh * ray;
    // A distant eye would cost a hit its precision, so the ray starts just short of the unit ball.
    float skipped = max((-dot(object.eye, normalize(direction)) - 1.5) / length(direction), 0.0);
    bool is_outside = dot(object.eye, object.eye) > 1.0;
    float crossing = is_outside ? ENTERING : EITHER_WAY;
    MeshRay in_mesh = MeshRay(object.eye + skipped * direction, direction, crossing, 0.0, is_outside && is_convex());
    return EyeRay(in_mesh, skipped);
}

// The point in the world at a distance along that. `ray` is its direction in the world.
vec3 position_along(EyeRay eye, vec3 ray, float distance) {
    return (eye.skipped + min(distance, 1e9)) * object.size * ray;
}

// A ray that leaves the body starts this far back, which is about a pixel. It then finds a table that the body stands
// on, whichever of their two surfaces the rounding has put first.
float exit_lead(vec3 origin) { return min(frame.pixel_angle * length(origin), 0.02 * object.size); }

// Traces a ray that has just left the body. One that the Fresnel terms have left little `power` passes through clear
// bodies, this one included.
WorldHit trace_exit(vec3 origin, vec3 direction, float power, bool can_meet_itself) {
    const float MIN_REFRACTED_POWER = 0.02;
    Ray ray = ray_from(origin - exit_lead(origin) * direction, direction);
    ray.categories = power > MIN_REFRACTED_POWER ? SEEN : SEEN_SOLID;
    ray.skipped = can_meet_itself ? MISSED : object.instance;
    WorldHit hit = trace_world(ray);
    hit.distance -= exit_lead(origin);
    return hit;
}

bool is_plain_matte(HitPoint point, HitMaterial material) {
    bool is_whole = material.surface.coverage > 0.9 && material.transmission == 0.0;
    return !has_flag(point.flags, IS_MEDIUM) && is_whole && mirror_share(material.surface) < 0.5;
}

// About the radiance of a matte surface, with no rays to find what shades it.
vec3 guessed_radiance(HitPoint point, HitMaterial material) {
    const float UNSHADED_SHARE = 0.75;
    vec3 light = ambient(point.normal) + nearby_sunlight * max(dot(point.normal, frame.sun.axes[2]), 0.0) / PI;
    CachedSurface surface = material.surface;
    return surface.emission + UNSHADED_SHARE * (1.0 - surface.unlit) * surface.albedo * light;
}

// Says where the light along such a ray is to come from. `shade_hit` gives what comes from the environment and from the
// picture. A path with the ray's `weight` is queued for the rest.
ScreenHit resolve_exit(vec3 origin, vec3 direction, WorldHit hit, vec3 weight, float cone) {
    // What a weaker ray would see in a mirror floor is taken to be the environment.
    const float MIN_MIRRORED_STRENGTH = 0.03;
    ScreenHit resolved = ScreenHit(hit.distance, 0.0, 0.0, vec3(0.0), particles_along(origin, direction, hit.distance));
    if (!HAS_NEIGHBOURS) return resolved;

    HitPoint point = hit_point(ray_from(origin, direction), hit);
    bool is_faint = FLOOR == MIRROR && max3(weight * mirror_reflectance(direction)) < MIN_MIRRORED_STRENGTH;
    HitMaterial material = hit_material(hit, point, vec2(0.5));
    if (hit.instance != MISSED && !(hit.instance == THE_FLOOR && is_faint)) {
        resolved.confidence = share_from_screen(point, material);
        resolved.unseen = 1.0 - resolved.confidence;
    }
    bool is_guessed = max3(weight) < frame.rays.min_path_weight && is_plain_matte(point, material);
    resolved.guessed = float(is_guessed) * resolved.unseen * guessed_radiance(point, material);
    weight *= float(!is_guessed) * resolved.unseen * (1.0 - resolved.particles.a);
    queue_path(sharp_path(origin - exit_lead(origin) * direction, direction, weight, cone));
    return resolved;
}

// Both ends of a stretch inside the body are left out by this much, or what it stands on would seem to be inside it.
float interior_margin() { return 1e-3 * object.size; }

// Looks along a stretch of a path inside the body for something that is set in it, or overlaps it.
bool meets_inclusion(vec3 origin, vec3 direction, float distance) {
    Ray ray = ray_from(origin + interior_margin() * direction, direction);
    ray.max_distance = distance - 2.0 * interior_margin();
    ray.skipped = object.instance;
    return trace_world(ray).instance != MISSED;
}

// A path that starts inside the body.
Path interior_path(vec3 origin, vec3 direction, vec3 weight, float cone) {
    Path path = sharp_path(origin + interior_margin() * direction, direction, weight, cone);
    path.media = after_entering(IN_AIR, object.instance);
    return path;
}

// The path of light that is still trapped when the body's own budget has run out. See `give_up`.
Path trapped_path(vec3 origin, vec3 direction, vec3 weight) {
    Path path = sharp_path(origin, direction, weight, DIFFUSE_CONE);
    path.flags = HAS_GIVEN_UP;
    return path;
}

#endif
