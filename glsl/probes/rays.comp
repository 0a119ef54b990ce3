// For tests: traces given rays through a hierarchy.
#version 460
#include "gem/facets.glsl"

layout(local_size_x = 64) in;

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
    Hit hit = ray.crossing == LEAVING ? trace_out(ray.origin, ray.direction) : trace(ray.origin, ray.direction, ray.crossing);
    answers[gl_GlobalInvocationID.x] = RayProbe(ray.origin, ray.direction, ray.crossing, hit.distance, hit.normal);
}
