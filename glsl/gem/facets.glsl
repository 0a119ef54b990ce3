// Finds where a ray enters and leaves a stone. For a convex one, the planes of its cut tell that (Cyrus and Beck 1978,
// "Generalized Two- and Three-Dimensional Clipping"). All lanes read the same plane at once, and none waits for
// another. For the few facets of a cut, that is faster than traversing the BVH.
#include "transmissive/prevalence.glsl"
#include "world/bvh.glsl"

// A stone that has too many facets, or is not convex, has no planes.
layout(constant_id = 9) const uint BODIES_WITH_PLANES = NO_BODIES;
const uint NO_PLANES = 0xffffffff;

// The number of planes to try, with zeros past a cut's last.
layout(constant_id = 5) const int FACETS = 0;
const int MAX_FACETS = 128;
// With one cut in the scene, the place of each plane is known when the pipeline is compiled.
layout(constant_id = 6) const bool HAS_ONE_CUT = false;

// The planes of the scene's cuts, one cut after another. Every device allows a uniform block of this size.
struct Facets {
    vec4 planes[1024];
};

layout(set = 3, binding = 0) uniform FacetsBlock { Facets facets; };

bool has_planes = false;
int first_plane = 0;
vec4 copied_planes[MAX_FACETS];

vec4 plane_of_cut(int index) { return facets.planes[first_plane + index]; }

// The same for an index that is known when the loop is unrolled.
vec4 plane_in_loop(int index) { return COPIES_UNIFORMS ? copied_planes[index] : plane_of_cut(index); }

// Call this before the two functions below, with the stone's first plane or NO_PLANES.
void choose_cut(uint first) {
    has_planes = has_trait(BODIES_WITH_PLANES, first != NO_PLANES);
    first_plane = HAS_ONE_CUT || !has_planes ? 0 : int(first);
    [[unroll]] for (int index = 0; index < MAX_FACETS; index++) {
        if (COPIES_UNIFORMS && index < FACETS) copied_planes[index] = plane_of_cut(index);
    }
}

struct FacetHit {
    float distance;  // T_MAX for a miss
    vec3 normal;     // it points out of the mesh
};

// The first facet on a ray. If that starts inside the stone, it is one through which the ray leaves.
FacetHit trace_in(MeshBvh bvh, MeshRay ray) {
    work.z++;
    if (!has_planes) {
        MeshHit hit = trace_mesh(bvh, ray, T_MAX);
        return FacetHit(hit.distance, triangle_plane(max(hit.triangle, 0)).xyz);
    }
    // The ray is inside the stone from the last plane that it enters to the first that it leaves.
    float entry = 0.0;
    float exit = T_MAX;
    int entry_index = 0;
    int exit_index = 0;
    UNROLLED_FOR_COPIES for (int index = 0; index < (COPIES_UNIFORMS ? MAX_FACETS : FACETS); index++) {
        vec4 plane = index < FACETS ? plane_in_loop(index) : vec4(0.0);
        float rate = dot(plane.xyz, ray.direction);
        float height = dot(plane, vec4(ray.origin, 1.0));
        // A ray along a plane enters it very far off if it is above it, and has entered it long ago if it is below.
        float distance = -height / (rate == 0.0 ? -1e-20 : rate);
        bool is_entry = index < FACETS && rate <= 0.0 && distance > entry;
        bool is_exit = index < FACETS && rate > 0.0 && distance < exit;
        entry = is_entry ? distance : entry;
        entry_index = is_entry ? index : entry_index;
        exit = is_exit ? distance : exit;
        exit_index = is_exit ? index : exit_index;
    }
    bool starts_inside = entry == 0.0;
    float distance = starts_inside ? exit : entry;
    return FacetHit(entry < exit ? distance : T_MAX, plane_of_cut(starts_inside ? exit_index : entry_index).xyz);
}

// The facet through which a ray from inside the stone leaves it.
FacetHit trace_out(MeshBvh bvh, vec3 origin, vec3 direction, bool is_convex) {
    work.z++;
    if (!has_planes) {
        MeshHit hit = trace_mesh(bvh, MeshRay(origin, direction, LEAVING, 0.0, is_convex), T_MAX);
        return FacetHit(hit.distance, triangle_plane(max(hit.triangle, 0)).xyz);
    }
    // The loop compares inverse distances, which are negative for the planes behind the ray, so those need no test.
    float max_inverse = 0.0;
    int nearest = 0;
    [[unroll]] for (int index = 0; index < MAX_FACETS; index++) {
        if (index < FACETS) {
            vec4 plane = plane_in_loop(index);
            float inverse_distance = dot(plane.xyz, direction) / max(-dot(plane, vec4(origin, 1.0)), 1e-9);
            nearest = inverse_distance > max_inverse ? index : nearest;
            max_inverse = max(max_inverse, inverse_distance);
        }
    }
    float distance = max_inverse > 0.0 ? 1.0 / max_inverse : T_MAX;
    return FacetHit(distance, plane_of_cut(nearest).xyz);
}
