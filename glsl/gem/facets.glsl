// The way out of a convex stone from a point in it, which is through the first of its planes that a ray reaches (Cyrus and Beck 1978,
// "Generalized Two- and Three-Dimensional Clipping"). All lanes read the same plane at once, and none waits for another.
// For the facets of a cut, that is faster than the walk through the hierarchy.
#include "lib/bvh.glsl"

// How many planes to try, or 0 for a stone that has too many or is not convex.
layout(constant_id = 5) const int FACETS = 0;

struct Facets {
    vec4 planes[128];
};

HOT_UNIFORM(3, 2, Facets, facets);

Hit trace_out(vec3 origin, vec3 direction) {
    if (FACETS == 0) return trace(origin, direction, LEAVING);
    // One over the distance needs no test for the planes that are behind.
    float soonest = 0.0;
    Hit hit = Hit(T_MAX, vec3(0.0), 0);
    [[unroll]] for (int index = 0; index < facets.planes.length(); index++) {
        vec4 plane = facets.planes[index];
        float nearness = index < FACETS ? dot(plane.xyz, direction) / max(-dot(plane, vec4(origin, 1.0)), 1e-9) : 0.0;
        hit.triangle = nearness > soonest ? index : hit.triangle;
        soonest = max(soonest, nearness);
    }
    work.z++;
    return Hit(soonest > 0.0 ? 1.0 / soonest : T_MAX, UNCOPIED(facets).planes[hit.triangle].xyz, hit.triangle);
}
