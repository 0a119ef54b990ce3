// Lets the tests trace rays through a BVH on the device. Each invocation traces one ray.
#version 460
#include "gem/facets.glsl"

layout(local_size_x = 64) in;

layout(constant_id = 3) const bool CONVEX = false;

// A question gives the first three fields, and its answer adds the last two.
struct RayProbe {
    vec3 origin;
    vec3 direction;
    float crossing;
    float distance;
    vec3 normal;
};

layout(set = 1, binding = 0) readonly buffer Questions { RayProbe questions[]; };
layout(set = 1, binding = 1) writeonly buffer Answers { RayProbe answers[]; };

void main() {
    RayProbe ray = questions[gl_GlobalInvocationID.x];
    MeshBvh bvh = MeshBvh(0, textureSize(bvh_nodes) / 2, 0);
    choose_cut(0);
    FacetHit hit;
    if (ray.crossing == LEAVING) {
        hit = trace_out(bvh, ray.origin, ray.direction, CONVEX);
    } else {
        bool stops_at_first = CONVEX && ray.crossing != EITHER_WAY;
        hit = trace_in(bvh, MeshRay(ray.origin, ray.direction, ray.crossing, 0.0, stops_at_first));
    }
    ray.distance = hit.distance;
    ray.normal = hit.normal;
    answers[gl_GlobalInvocationID.x] = ray;
}
