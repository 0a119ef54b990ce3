// A path tracer. It follows light backwards through clear bodies, off mirrors and off matte surfaces, one ray at a
// time.
//
// If the includer defines SHARP_PATHS, the paths are for what the eye sees sharply, in glass or in a reflection. They
// then split at a clear surface, where others choose a side at random. They also end at any matte point that the
// picture of `world/screen.glsl` shows, and take their light from there.
#ifndef PATHS_GLSL
#define PATHS_GLSL

#include "lib/hash.glsl"
#include "world/direct_light.glsl"
#include "world/path_queue.glsl"
#ifdef SHARP_PATHS
#include "world/screen.glsl"
#endif

// What all the paths of one invocation share. `begin_paths` sets them.
vec4 path_chance;
vec3 nearby_sunlight;

// This is set if a path has left the scene with its very first ray. Such a path adds no radiance if it is marked
// ONLY_IF_HIT, so that the caller can put the smooth light of a prefiltered map in its place.
bool has_escaped_at_once = false;

// This is set once a matte surface has reflected a path, which makes its light noisy.
bool has_met_matte_surface = false;

// Call this before the first path is queued or followed. `position` is a point near where the paths start.
void begin_paths(ivec2 pixel, vec3 position) {
    path_chance = vec4(pixel_chance(pixel, FOR_NEXT_LAMP), pixel_chance(pixel, FOR_NEXT_CHOICE));
    nearby_sunlight = HAS_SUN ? sun_at(position) : vec3(0.0);
    empty_path_queue(pixel);
}

// The numbers for the next vertex of a path. The first vertex gets well-spread ones, and the rest get random ones.
vec4 take_chance() {
    vec4 chance = path_chance;
    uvec3 key = floatBitsToUint(chance.xyz);
    path_chance = vec4(random(key), random(key + 1).x);
    return chance;
}

Ray ray_of(Path path) {
    // The dome's light stops only at what casts shadows, and a path that has given up passes through clear bodies.
    uint categories = has_flag(path.flags, IS_DIFFUSE) ? SHADING | GLOWING : SEEN;
    if (has_flag(path.flags, HAS_GIVEN_UP)) categories &= ~(SEEN_CLEAR | SHADING_CLEAR);
    bool leaves_solid = has_flag(path.flags, LEAVES_SOLID);
    return Ray(path.origin, path.direction, T_MAX, categories, MISSED, path.media, leaves_solid, false);
}

// The dome is read this many radians wide. In a wider cone the lamps would spill over into it.
const float DOME_CONE = 0.06;

// The radiance that a path finds when it leaves the scene.
vec3 escaped_radiance(Path path) {
    // The vertex before a diffuse ray has already aimed a shadow ray at the lamps.
    bool skips_lamps = has_flag(path.flags, SKIPS_LAMPS);
#ifdef SHARP_PATHS
    // No filter follows such a path, so it takes a blur of the dome, which has less noise.
    if (skips_lamps) return dome_ambient(path.direction);
#endif
    float level = environment_level_for(skips_lamps ? DOME_CONE : path.cone);
    vec3 radiance = environment(path.direction, level);
    if (skips_lamps) return dome_part(radiance, lamp_totals().threshold);
    return radiance + sun_disc_radiance(path.direction, level);
}

// Takes a path over a distance through its medium, and returns the light that the medium scatters into it. That has
// crossed about half of the body before, and as much after.
vec3 cross_medium(inout Path path, float distance) {
    Medium medium = current_medium(path.media);
    float unscattered = exp(-medium.scattering * distance);
    vec3 scattered = path.weight * (1.0 - unscattered) * exp(-0.6 * medium.extinction * distance);
    path.weight *= unscattered * exp(-medium.extinction * distance);
    return scattered * (ambient(vec3(0.0, 1.0, 0.0)) + nearby_sunlight / TAU);
}

// How much a curved mirror widens the cone of a sample.
float cone_from_curvature(HitPoint point) {
    return 2.0 * point.curvature * frame.sample_angle * length(point.position);
}

// At the surface of a clear body, the path is refracted. The reflected path is returned.
Path cross_interface(inout Path path, WorldHit hit, HitPoint point, vec2 chance) {
    int instance = max(hit.instance, 0);
    uvec3 media = point.is_back ? after_leaving(path.media, instance) : after_entering(path.media, instance);
    float eta = current_medium(path.media).ior / current_medium(media).ior;
    Refraction refraction = refraction_at(path.direction, point.normal, eta);
    float roughness_cone = load_medium(instance).roughness_cone;

    path.origin = point.position;
    path.flags &= ~LEAVES_SOLID;
    path.cone += roughness_cone + 0.5 * abs(eta - 1.0) * cone_from_curvature(point);
    Path reflected = path;
    reflected.direction = above_face(reflect(path.direction, point.normal), point.face_normal);
    reflected.weight *= refraction.reflectance;
    reflected.cone += cone_from_curvature(point);

    vec3 scattered = basis_around(refraction.direction) * vec3(0.25 * roughness_cone * disc_point(chance), 1.0);
    path.direction = above_face(normalize(scattered), -point.face_normal);
    path.weight *= 1.0 - refraction.reflectance;
    path.media = media;
    return reflected;
}

// The share of light that a matte surface reflects. The weak highlight of a dielectric is spread over all directions.
vec3 matte_reflectance(HitMaterial material) {
    CachedSurface surface = material.surface;
    vec3 body = surface.albedo * (1.0 - material.transmission * (1.0 - surface.metalness));
    return mix(body, vec3(1.0), DIELECTRIC_F0 * surface.specular * (1.0 - surface.metalness));
}

// At an opaque surface, the path is reflected. This returns the light that the surface emits or has directly.
vec3 reflect_at_surface(inout Path path, HitPoint point, HitMaterial material, vec4 chance) {
    const float MIN_BOUNCING_STRENGTH = 0.01;
    CachedSurface surface = material.surface;
    bool is_mirror = choose(mirror_share(surface), chance.z);
    float cosine = -dot(path.direction, point.normal);
    vec3 reflectance = is_mirror ? schlick(surface.albedo, cosine) : matte_reflectance(material);
    reflectance *= 1.0 - surface.unlit;
    path.origin = off_surface(point.position, point.face_normal);

    DirectLight light = choose_light(point.position, point.normal, point.face_normal, nearby_sunlight, chance);
    bool is_lit = !is_mirror && luminance(light.irradiance) * strength(path) > 0.0;
    has_met_matte_surface = has_met_matte_surface || (!is_mirror && strength(path) > 0.0);
    vec3 share = light_transmittance(path.origin, light.direction, is_lit ? light.distance : 0.0, SHADING, false);
    vec3 radiance = surface.emission + float(is_lit) * reflectance * light.irradiance * share / PI;

    // Where a path ends, all that it would still meet is taken to be like this surface. That sum is a geometric series.
    bool is_last = !is_mirror && (path.bounces_left == 0 || strength(path) < MIN_BOUNCING_STRENGTH);
    if (is_last) radiance /= 1.0 - min(reflectance, 0.9);
    radiance *= path.weight;
    path.weight *= float(!is_last) * reflectance;

    path.flags |= LEAVES_SOLID;
    if (is_mirror) {
        // A shadow ray cannot find a lamp by way of a mirror, so this path may. After a diffuse ray its cone is wide.
        path.direction = reflect(path.direction, point.normal);
        path.cone += 2.0 * square(surface.roughness) + cone_from_curvature(point);
        path.flags &= ~SKIPS_LAMPS;
    } else {
        path.direction = cosine_direction(point.normal, vec2(chance.w, fract(64.0 * chance.z)));
        path.cone = DIFFUSE_CONE;
        path.flags |= IS_DIFFUSE | SKIPS_LAMPS;
        path.bounces_left = max(path.bounces_left - 1, 0);
    }
    path.direction = above_face(path.direction, point.face_normal);
    return radiance;
}

#ifdef SHARP_PATHS
// The share of a hit's light that can be taken from the picture. A mirror looks different from the camera's side.
float share_from_screen(HitPoint point, HitMaterial material) {
    bool is_medium = has_flag(point.flags, IS_MEDIUM);
    bool is_drawn_apart = has_flag(point.flags, IS_UNCACHED) && material.transmission == 0.0;
    bool is_solid = material.surface.coverage > 0.0 && material.transmission == 0.0;
    bool is_matte = is_drawn_apart || (is_solid && mirror_share(material.surface) < 0.5);
    // The floor has no flags. All of it but a mirror is in the picture, even where it fades or only catches shadows.
    bool is_floor = point.flags == 0 && FLOOR != MIRROR;
    bool looks_the_same = !is_medium && (is_matte || is_floor);
    return float(looks_the_same) * shown_share(point.position, point.face_normal, material.relief);
}
#endif

// Traces the path's next ray, and returns the light that it finds there. A path that ends is left with no weight.
vec3 extend_path(inout Path path) {
    Ray ray = ray_of(path);
    WorldHit hit = trace_world(ray);
    bool is_counted = !has_flag(path.flags, ONLY_IF_HIT);
    path.flags &= ~ONLY_IF_HIT;
    if (hit.instance == MISSED) {
        vec3 escaped = float(is_counted) * path.weight * escaped_radiance(path);
        has_escaped_at_once = has_escaped_at_once || !is_counted;
        path.weight = vec3(0.0);
        return escaped;
    }

    vec4 chance = take_chance();
    HitPoint point = hit_point(ray, hit);
    HitMaterial material = hit_material(hit, point, chance.yx);
    vec3 radiance = cross_medium(path, max(hit.distance, 0.0));
#ifdef SHARP_PATHS
    float from_screen = share_from_screen(point, material);
    radiance += from_screen * path.weight * scene_color_at(point.position);
    path.weight *= 1.0 - from_screen;
#endif

    Path other = path;
    if (has_flag(point.flags, IS_MEDIUM)) {
        other = cross_interface(path, hit, point, chance.xy);
    } else {
        // The other path goes on through a hole or a thin wall. Under the floor it finds only the environment.
        float step_through = 2.0 * position_error(point.position);
        if (hit.instance == THE_FLOOR) step_through += 2.0 * (frame.near - frame.pullback);
        other.origin = point.position - step_through * point.face_normal;
        other.flags |= LEAVES_SOLID;
        other.weight *= passed_share(material, -dot(path.direction, point.normal));
        path.weight *= material.surface.coverage;
        radiance += reflect_at_surface(path, point, material, chance);
    }
    fork_path(path, other);
    return radiance;
}

// Paths that have spent their rays give up, and get this many more to reach something.
const uint SPARE_RAYS = 12;

// Gets ready to follow a path and all that are queued. After `max_rays` they all give up.
PathProgress start_following(Path path, uint max_rays) {
    return PathProgress(next_path(path), LOOP_BOUND(max_rays) + SPARE_RAYS, vec3(0.0));
}

// Whether a path is left, and there are more than `kept_rays` for it.
bool can_go_on(PathProgress progress, uint kept_rays) {
    return progress.rays_left > kept_rays && strength(progress.path) > 0.0;
}

// Follows the paths until all have ended, or only `kept_rays` are left.
void keep_following(inout PathProgress progress, uint kept_rays) {
    for (; can_go_on(progress, kept_rays); progress.rays_left--) {
        if (progress.rays_left <= SPARE_RAYS || strength(progress.path) < MIN_STRENGTH) give_up(progress.path);
        progress.radiance += extend_path(progress.path);
        progress.path = next_path(progress.path);
    }
}

// Follows a path and all that are queued to their ends, and returns the sum of their light.
vec3 follow_paths(Path path, uint max_rays) {
    PathProgress progress = start_following(path, max_rays);
    keep_following(progress, 0);
    return progress.radiance;
}

#ifdef SHARP_PATHS
PathContext save_path_context() {
    return PathContext(queued_paths, path_choice, path_chance, nearby_sunlight, sun_in_view);
}

void restore_path_context(PathContext saved) {
    queued_paths = saved.queued_paths;
    path_choice = saved.path_choice;
    path_chance = saved.path_chance;
    nearby_sunlight = saved.nearby_sunlight;
    sun_in_view = saved.sun_in_view;
}
#endif

#endif
