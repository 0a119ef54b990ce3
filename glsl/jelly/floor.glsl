// The floor under a jelly, which takes its shadow, its caustics and its ambient occlusion.
#include "jelly/surface.glsl"
#include "transmissive/screen_trace.glsl"

// `jelly/blur.comp` says what its channels hold.
layout(set = 3, binding = 3) uniform sampler2D caustic_map;

// The jelly hides part of the sky out to this many radii. `src/passes/jelly/simulation.rs` has the same.
const float OCCLUSION_REACH = 1.8;

vec3 world_point(vec3 point) { return jelly.centre + jelly.radius * point; }

vec4 caustics_at(vec3 point) { return HAS_SUN ? textureLod(caustic_map, caustic_map_uv(point), 0.0) : vec4(0.0); }

// The light on a point of the floor, over what it would be with no jelly.
vec3 floor_light_ratio(vec3 point) {
    vec3 position = world_point(point);
    vec3 sky = PI * ambient(WORLD_UP) + 1e-9;
    float sun_cosine = max(frame.sun.axes[2].y, 0.0);
    vec3 sun = HAS_SUN ? sun_at(position) * sun_cosine * sun_visibility(position, WORLD_UP) : vec3(0.0);

    // The jelly tints the part of the sky that it hides.
    float occlusion = saturate(1.1 * abs(point.y) / pow(max(dot(point, point), 1e-12), 2.5));
    occlusion *= 1.0 - smoothstep(0.7, OCCLUSION_REACH, length(point));
    vec3 sky_ratio = mix(vec3(1.0), 0.8 * exp(-0.8 * jelly.extinction), 0.85 * occlusion);

    vec4 caustics = caustics_at(point);
    vec3 sun_ratio = saturate(1.0 - caustics.a) + caustics.rgb;
    return (sky * sky_ratio + sun * sun_ratio) / (sky + sun);
}

// Whether a point of the world lies in the plane that the jelly lands on.
bool is_on_floor(vec3 position) { return abs((position.y - jelly.centre.y) / jelly.radius - jelly.floor_y) < 0.02; }

vec3 position_under_jelly() { return world_point(vec3(0.0, jelly.floor_y, 0.0)); }

bool is_floor_drawn() { return is_on_floor(scene_point_at(position_under_jelly())); }
