// Ray traces a jelly, and relights the floor round it.
#version 460
#include "transmissive/screen_trace.glsl"
#include "jelly/floor.glsl"
#include "jelly/surface.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 2, rgba32f) uniform writeonly image2D target;

const uint VIEW_THICKNESS = 1;
const uint VIEW_STRAIN = 2;
const uint VIEW_CAUSTICS = 3;

const int MAX_SEGMENTS = 5;

// The radiance along a ray that leaves the jelly at `point`. It comes from the floor or from the environment map.
vec3 shade_exterior(vec3 point, vec3 direction, float level) {
    float to_floor = max(point.y - jelly.floor_y, 0.0) / max(-direction.y, 1e-3);
    vec3 floor_point = point + to_floor * direction;
    vec3 floor_position = world_point(floor_point);
    // Where the camera does not see that point of the floor, the point under the jelly stands in for it.
    float confidence = screen_fade(floor_position) * float(is_on_floor(scene_point_at(floor_position)));
    vec3 floor_radiance = mix(scene_color_at(position_under_jelly()), scene_color_at(floor_position), confidence);
    floor_radiance *= floor_light_ratio(floor_point);

    vec3 origin = world_point(point);
    float floor_share = float(is_floor_drawn()) * smoothstep(0.0, 0.05, -direction.y);
    vec3 radiance = mix(shade_miss(origin, direction, level), floor_radiance, floor_share);
    return blend_particles(particles_along(origin, direction, T_MAX), radiance);
}

// What to store at a pixel that the jelly does not cover: the floor in its new light, or nothing.
vec4 shade_floor(ivec2 pixel) {
    // The sky is taken to be far, but not so far that its squared distance overflows.
    vec3 position = camera_point(pixel, min(view_depth_at(texelFetch(depth, pixel, 0).r), 1e12));
    vec3 point = (position - jelly.centre) / jelly.radius;
    vec3 shown = jelly.view == VIEW_CAUSTICS
        ? caustics_at(point).rgb
        : texelFetch(color, pixel, 0).rgb * floor_light_ratio(point);
    bool is_shown = is_on_floor(position) && (jelly.view == VIEW_PICTURE || jelly.view == VIEW_CAUSTICS);
    return is_shown ? vec4(shown, ONLY_COLOR) : NO_HIT;
}

// The radiance that comes back along a path, to where it entered the jelly. `position` and `normal` are of that entry.
vec3 shade_interior(InteriorPath path, vec3 position, vec3 normal, float level) {
    vec3 outward;
    float exit_reflectance = split(path.direction, -path.normal, jelly.iors.g, outward);
    outward = path.ends_on_floor ? path.direction : outward;
    vec3 mean_light = 0.5 * (ambient(normal) + ambient(-normal)) + (HAS_SUN ? sun_at(position) / TAU : vec3(0.0));

    // The share that stays inside is followed no further, and takes the mean light round the jelly.
    float trapped = path.ends_on_floor ? 0.0 : (path.has_exit ? exit_reflectance : 1.0);
    vec3 at_exit = mix(shade_exterior(path.point, outward, level), mean_light * exp(-jelly.extinction), trapped);

    // Light that is scattered has crossed about half the body before, and as much after.
    float unscattered = exp(-jelly.scattering * path.distance);
    vec3 direct = at_exit * unscattered * exp(-jelly.extinction * path.distance);
    vec3 scattered = (1.0 - unscattered) * mean_light * exp(-0.6 * jelly.extinction * path.distance);
    return direct + scattered;
}

vec4 shade(ivec2 pixel) {
    vec3 ray = camera_ray(pixel);
    vec3 eye = -jelly.centre / jelly.radius;
    // A distant eye would cost the hit its precision, so the ray starts just short of the unit ball.
    float skipped = max(-dot(eye, ray) - 1.1, 0.0);
    Hit hit = trace(eye + skipped * ray, ray, ENTERING);
    vec3 entry = eye + (skipped + hit.distance) * ray;
    vec3 position = (skipped + hit.distance) * jelly.radius * ray;
    bool is_hit = hit.distance < T_MAX && is_visible(pixel, position) && jelly.view != VIEW_CAUSTICS;
    vec4 shaded_floor = shade_floor(pixel);

    vec4 normal_and_strain = is_hit ? interpolate_surface(hit, entry) : vec4(-ray, 0.0);
    vec3 normal = normal_and_strain.xyz;
    vec3 inward;
    float reflectance = split(ray, normal, 1.0 / jelly.iors.g, inward);
    InteriorPath path = trace_interior(entry, inward, is_hit ? MAX_SEGMENTS : 0, is_floor_drawn());
    if (!is_hit) return shaded_floor;

    float level = environment_level_for(0.02 + 3.0 * frame.sample_angle * length(eye));
    vec3 refracted = shade_interior(path, position, normal, level);
    vec3 reflected = shade_exterior(entry, reflect(ray, normal), level);
    vec3 radiance = mix(refracted, reflected, reflectance);
    vec3 f0 = vec3(square((jelly.iors.g - 1.0) / (jelly.iors.g + 1.0)));
    if (HAS_SUN) radiance += sun_at(position) * ggx(f0, 0.12, normal, -ray, frame.sun.axes[2]);

    float diagnostic = jelly.view == VIEW_THICKNESS ? path.distance * jelly.radius
        : jelly.view == VIEW_STRAIN ? normal_and_strain.w
        : 0.0;
    return vec4(jelly.view == VIEW_PICTURE ? radiance : vec3(diagnostic), depth_of(position));
}

void main() {
    ivec2 pixel = invocation_pixel();
    if (is_in_rectangle(pixel)) imageStore(target, pixel, shade(pixel));
}
