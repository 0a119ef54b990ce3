// A jelly, and the floor round it, which takes its shadow and its caustics.
#version 460
#include "transmissive/screen_trace.glsl"
#include "jelly/surface.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 2, rgba32f) uniform writeonly image2D canvas;
layout(set = 3, binding = 3) uniform sampler2D field;

const uint VIEW_THICKNESS = 1, VIEW_STRAIN = 2, VIEW_FIELD = 3;

vec4 field_at(vec3 point) { return HAS_SUN ? textureLod(field, field_place(point), 0.0) : vec4(0.0); }

// The light on a point of the floor, over what it would be with no jelly. The jelly also tints the part of the sky that it hides.
vec3 floor_factor(vec3 point) {
    vec3 position = jelly.centre + jelly.radius * point, sky = PI * ambient(vec3(0.0, 1.0, 0.0)) + 1e-9;
    vec3 sun = HAS_SUN ? sun_at(position) * max(frame.sun.axes[2].y, 0.0) * sun_visibility(position, vec3(0.0, 1.0, 0.0)) : vec3(0.0);
    float hidden = saturate(1.1 * abs(point.y) / pow(max(dot(point, point), 1e-12), 2.5));
    hidden *= 1.0 - smoothstep(0.7, 1.8, length(point));
    vec4 change = field_at(point);
    return (sky * mix(vec3(1.0), 0.8 * exp(-0.8 * jelly.extinction), 0.85 * hidden) + sun * (saturate(1.0 - change.a) + change.rgb)) / (sky + sun);
}

bool is_floor(vec3 position) { return abs((position.y - jelly.centre.y) / jelly.radius - jelly.floor_y) < 0.02; }

vec3 point_under_jelly() { return jelly.centre + jelly.radius * vec3(0.0, jelly.floor_y, 0.0); }

bool is_floor_drawn() { return is_floor(surface_over(point_under_jelly())); }

// What a ray from the jelly sees.
vec3 beyond(vec3 point, vec3 direction, float level) {
    float to_floor = max(point.y - jelly.floor_y, 0.0) / max(-direction.y, 1e-3);
    vec3 landing = point + to_floor * direction, position = jelly.centre + jelly.radius * landing;
    // Where the camera does not see that point of the floor, the point under the jelly stands in for it.
    vec3 under = point_under_jelly();
    vec3 seen = mix(drawn_at(under), drawn_at(position), on_screen(position) * float(is_floor(surface_over(position))));
    float share = float(is_floor_drawn()) * smoothstep(0.0, 0.05, -direction.y);
    vec3 origin = jelly.centre + jelly.radius * point;
    return under_spells(spells_along(origin, direction, T_MAX), mix(shade_miss(origin, direction, level), seen * floor_factor(landing), share));
}

vec4 shade(ivec2 pixel) {
    vec3 ray = camera_ray(pixel), eye = -jelly.centre / jelly.radius;
    float skipped = max(-dot(eye, ray) - 1.1, 0.0);
    Hit hit = trace(eye + skipped * ray, ray, ENTERING);
    vec3 entry = eye + (skipped + hit.distance) * ray, position = (skipped + hit.distance) * jelly.radius * ray;
    bool is_hit = hit.distance < T_MAX && is_seen(pixel, position) && jelly.view != VIEW_FIELD;

    // The sky is taken to be far, but not so far that its squared distance overflows.
    vec3 ground = camera_point(pixel, min(view_depth_at(texelFetch(depth, pixel, 0).r), 1e12));
    vec3 on_floor = (ground - jelly.centre) / jelly.radius;
    vec3 shaded = jelly.view == VIEW_FIELD ? field_at(on_floor).rgb : texelFetch(color, pixel, 0).rgb * floor_factor(on_floor);
    vec4 result = is_floor(ground) && (jelly.view == VIEW_PICTURE || jelly.view == VIEW_FIELD) ? vec4(shaded, ONLY_COLOR) : NO_HIT;

    vec4 shell = is_hit ? shell_at(hit, entry) : vec4(-ray, 0.0);
    vec3 inward, outward;
    float reflectance = split(ray, shell.xyz, 1.0 / jelly.iors.g, inward);
    Passage passage = pass_through(entry, inward, is_hit ? 5 : 0, is_floor_drawn());
    if (!is_hit) return result;

    float level = level_for(0.02 + 3.0 * frame.sample_angle * length(eye));
    float kept = split(passage.direction, -passage.normal, jelly.iors.g, outward);
    outward = passage.is_wetting ? passage.direction : outward;
    vec3 around = 0.5 * (ambient(shell.xyz) + ambient(-shell.xyz)) + (HAS_SUN ? sun_at(position) / TAU : vec3(0.0));
    vec3 behind = mix(beyond(passage.point, outward, level), around * exp(-jelly.extinction), passage.is_wetting ? 0.0 : passage.is_out ? kept : 1.0);
    // Light that is scattered has crossed about half the body before, and as much after.
    float unscattered = exp(-jelly.scattering * passage.distance);
    vec3 inner = behind * unscattered * exp(-jelly.extinction * passage.distance) + (1.0 - unscattered) * around * exp(-0.6 * jelly.extinction * passage.distance);
    vec3 radiance = mix(inner, beyond(entry, reflect(ray, shell.xyz), level), reflectance);

    vec3 f0 = vec3(square((jelly.iors.g - 1.0) / (jelly.iors.g + 1.0)));
    if (HAS_SUN) radiance += sun_at(position) * ggx(f0, 0.12, shell.xyz, -ray, frame.sun.axes[2]);
    vec3 shown = vec3(jelly.view == VIEW_THICKNESS ? passage.distance * jelly.radius : jelly.view == VIEW_STRAIN ? shell.w : 0.0);
    return vec4(jelly.view == VIEW_PICTURE ? radiance : shown, depth_of(position));
}

void main() {
    ivec2 pixel = body_pixel();
    if (all(lessThan(pixel, body.end))) imageStore(canvas, pixel, shade(pixel));
}
