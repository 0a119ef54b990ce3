// Set 3 and the push constants of a jelly, and the path of light through it. Points are in the unit ball round it.
#include "lib/bvh.glsl"
#include "lib/fresnel.glsl"

// For each edge of a triangle, the normal and the strain at the corner across from it, over that corner's distance.
layout(set = 3, binding = 2) uniform samplerBuffer corners;

layout(push_constant, scalar) uniform JellyPush {
    vec3 centre;  // from the eye
    float radius;
    vec3 extinction;  // for each radius
    float scattering;
    vec3 iors;
    float floor_y;
    vec2 field_centre;
    float field_reach;
    uint view;
} jelly;

// The field of sunlight on the floor, in texels on a side; and the photons to a texel's side.
const int FIELD = 128, PHOTONS = 2;
// A photon's power, in the integers that it is summed as.
const float QUANTA = 4096.0;

// The smooth normal, and the strain.
vec4 shell_at(Hit hit, vec3 point) {
    vec4 sum = vec4(0.0);
    [[unroll]] for (int edge = 0; edge < 3; edge++) {
        sum += dot(texelFetch(triangles, 4 * hit.triangle + 1 + edge), vec4(point, 1.0)) * texelFetch(corners, 3 * hit.triangle + edge);
    }
    return vec4(normalize(sum.xyz), sum.w);
}

// Splits a ray at a surface whose normal faces it. Returns the reflectance.
float split(vec3 direction, vec3 normal, float eta, out vec3 refracted) {
    vec4 cos_in = vec4(max(-dot(direction, normal), MIN_COSINE)), cos_out = refracted_cosine(cos_in, vec4(eta));
    refracted = normalize(bend(direction, normal, eta, -cos_in.x, cos_out.x));
    return fresnel(cos_in, cos_out, vec4(eta)).x;
}

struct Passage {
    vec3 point;
    vec3 direction;  // just inside
    vec3 normal;
    float distance;
    bool is_out;
    bool is_wetting;  // it ends where the jelly lies on the floor, with no air between
};

// Follows a ray inside until it meets a surface that lets most of it out. Without `has_floor`, the jelly
// rests on a plane that is not drawn, so its base meets air and reflects as its other faces do.
Passage pass_through(vec3 point, vec3 direction, int segments, bool has_floor) {
    Passage passage = Passage(point, direction, direction, 0.0, false, false);
    for (int left = segments; left > 0 && !passage.is_out; left--) {
        Hit hit = trace(passage.point, passage.direction, LEAVING);
        float distance = hit.distance < T_MAX ? max(hit.distance, 0.0) : 0.0;
        passage.point += distance * passage.direction;
        passage.distance += distance;
        passage.normal = hit.distance < T_MAX ? shell_at(hit, passage.point).xyz : passage.direction;
        passage.is_wetting = has_floor && passage.point.y < jelly.floor_y + 0.025 && passage.direction.y < 0.0;
        vec3 unused;
        passage.is_out = passage.is_wetting || split(passage.direction, -passage.normal, jelly.iors.g, unused) < 0.5;
        passage.direction = passage.is_out ? passage.direction : reflect(passage.direction, passage.normal);
    }
    return passage;
}

// From 0 to 1 across the field.
vec2 field_place(vec3 point) { return 0.5 + 0.5 * (point.xz - jelly.field_centre) / jelly.field_reach; }
