// Set 3 and the push constants of a jelly, and the path of light through it. Points are in the unit ball round it.
#ifndef JELLY_SURFACE_GLSL
#define JELLY_SURFACE_GLSL

#include "lib/bvh.glsl"
#include "lib/fresnel.glsl"

// For each edge of a triangle, this has the normal and the strain at the opposite corner, divided by that corner's
// distance from the edge.
layout(set = 3, binding = 2) uniform samplerBuffer corners;

layout(push_constant, scalar) uniform JellyPush {
    vec3 centre;       // the ball's centre, relative to the eye
    float radius;      // the ball's radius, in metres
    vec3 extinction;   // the absorption over one radius
    float scattering;  // the scattering over one radius
    vec3 iors;         // the refractive indices of red, green and blue
    float floor_y;
    vec2 map_centre;  // the middle of the caustic map on the floor
    float map_half_side;
    uint view;
} jelly;

// Returns the smooth normal at a hit, and in w the strain.
vec4 interpolate_surface(Hit hit, vec3 point) {
    vec4 sum = vec4(0.0);
    [[unroll]] for (int edge = 0; edge < 3; edge++) {
        float from_edge = dot(texelFetch(triangles, 4 * hit.triangle + 1 + edge), vec4(point, 1.0));
        sum += from_edge * texelFetch(corners, 3 * hit.triangle + edge);
    }
    return vec4(normalize(sum.xyz), sum.w);
}

// Refracts a ray at a surface whose normal faces it, and returns the Fresnel reflectance.
float split(vec3 direction, vec3 normal, float eta, out vec3 refracted) {
    vec4 cos_in = vec4(max(-dot(direction, normal), MIN_COSINE));
    vec4 cos_out = refracted_cosine(cos_in, vec4(eta));
    refracted = normalize(bend(direction, normal, eta, -cos_in.x, cos_out.x));
    return fresnel(cos_in, cos_out, vec4(eta)).x;
}

// The end of a path through the jelly.
struct InteriorPath {
    vec3 point;
    vec3 direction;  // the direction just before the surface
    vec3 normal;
    float distance;      // the length of the whole path
    bool has_exit;       // false if the path was still being reflected when its budget ran out
    bool ends_on_floor;  // the jelly lies on the floor there, with no air between
};

// Follows a ray inside until it meets a surface that lets most of it out. Without `has_floor`, the jelly rests on a
// plane that is not drawn, so its base meets air and reflects as its other faces do.
InteriorPath trace_interior(vec3 point, vec3 direction, int max_segments, bool has_floor) {
    InteriorPath path = InteriorPath(point, direction, direction, 0.0, false, false);
    for (int left = max_segments; left > 0 && !path.has_exit; left--) {
        Hit hit = trace(path.point, path.direction, LEAVING);
        float distance = hit.distance < T_MAX ? max(hit.distance, 0.0) : 0.0;
        path.point += distance * path.direction;
        path.distance += distance;
        path.normal = hit.distance < T_MAX ? interpolate_surface(hit, path.point).xyz : path.direction;
        path.ends_on_floor = has_floor && path.point.y < jelly.floor_y + 0.025 && path.direction.y < 0.0;
        vec3 unused;
        path.has_exit = path.ends_on_floor || split(path.direction, -path.normal, jelly.iors.g, unused) < 0.5;
        path.direction = path.has_exit ? path.direction : reflect(path.direction, path.normal);
    }
    return path;
}

vec2 caustic_map_uv(vec3 point) { return 0.5 + 0.5 * (point.xz - jelly.map_centre) / jelly.map_half_side; }

#endif
