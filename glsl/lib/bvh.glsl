// Set 3: a mesh's bounding volume hierarchy (BVH), and the stackless traversal of it. `src/geometry/bvh.rs` builds it.
// The mesh is scaled to fit the unit ball.
#include "lib/common.glsl"

layout(constant_id = 3) const bool CONVEX = false;

// Each node is two texels, whose xyz are the low and the high corner of its AABB. The nodes are in depth-first order.
// In a leaf, the two w are its first triangle and its number of triangles. In an inner node, they are the node to skip
// to when a ray misses the AABB, and zero.
layout(set = 3, binding = 0) uniform samplerBuffer nodes;
// Each triangle is four texels: its plane, and then a plane through each edge that is positive on the inside.
layout(set = 3, binding = 1) uniform samplerBuffer triangles;

// These say which way a ray must cross the surface. A ray never meets the side that it has just left, so it needs no
// offset from the surface, at any scale.
const float ENTERING = -1.0;
const float EITHER_WAY = 0.0;
const float LEAVING = 1.0;

// Triangles overlap by a few roundings, so that no ray slips between two.
const float EDGE_SLACK = 4e-6;

struct Hit {
    float distance;  // in lengths of the ray's direction, or T_MAX for a miss
    vec3 normal;     // it points out of the mesh
    int triangle;
};

// This invocation's counts of nodes visited (x), triangles tested (y) and rays traced (z).
ivec3 work = ivec3(0);

// The slab test: whether a ray is inside all three pairs of an AABB's planes at once, somewhere before `max_distance`.
bool ray_meets_node(vec3 origin, vec3 inverse_direction, vec3 low, vec3 high, float max_distance) {
    vec3 to_low = (low - origin) * inverse_direction;
    vec3 to_high = (high - origin) * inverse_direction;
    float entry = max(max3(min(to_low, to_high)), 0.0);
    float exit = min(min3(max(to_low, to_high)), max_distance);
    return entry <= exit;
}

// Replaces `hit` if the ray crosses this triangle the right way, and sooner.
void test_bvh_triangle(int triangle, vec3 origin, vec3 direction, float crossing, inout Hit hit) {
    vec4 plane = texelFetch(triangles, 4 * triangle);
    float height = dot(plane, vec4(origin, 1.0));
    float rate = dot(plane.xyz, direction);
    // A ray along the plane meets it very far off, and so outside the triangle.
    float distance = -height / (rate == 0.0 ? 1e-20 : rate);

    // The inset is how far the point lies inside the nearest edge.
    vec4 point = vec4(origin + distance * direction, 1.0);
    float inset = dot(texelFetch(triangles, 4 * triangle + 1), point);
    inset = min(inset, dot(texelFetch(triangles, 4 * triangle + 2), point));
    inset = min(inset, dot(texelFetch(triangles, 4 * triangle + 3), point));

    bool crosses_as_asked = crossing * rate > 0.0 && crossing * height < EDGE_SLACK;
    bool is_ahead = crossing == EITHER_WAY ? distance > 0.0 : crosses_as_asked;
    if (is_ahead && inset > -EDGE_SLACK && distance < hit.distance) hit = Hit(distance, plane.xyz, triangle);
}

// Finds the closest hit. `crossing` is ENTERING, EITHER_WAY or LEAVING.
//
// Every loop tests at its top. Mesa 22.3's lavapipe corrupts a value that is computed in a loop's last pass and used
// after it, when lanes leave at different times.
Hit trace(vec3 origin, vec3 direction, float crossing) {
    Hit hit = Hit(T_MAX, vec3(0.0), 0);
    vec3 inverse_direction = reciprocal(direction);
    int node_count = textureSize(nodes) / 2;
    int node = 0;
    work.z++;
    while (node < node_count) {
        // Lanes walk until each has a leaf, and then test triangles together. This is the "while-while" traversal of
        // Aila and Laine 2009, "Understanding the Efficiency of Ray Traversal on GPUs".
        int triangle = 0;
        int triangle_end = 0;
        while (triangle == triangle_end && node < node_count) {
            vec4 low = texelFetch(nodes, 2 * node);
            vec4 high = texelFetch(nodes, 2 * node + 1);
            int triangle_or_skip = int(low.w);
            bool is_leaf = high.w > 0.0;
            bool is_met = ray_meets_node(origin, inverse_direction, low.xyz, high.xyz, hit.distance);
            triangle = triangle_or_skip;
            triangle_end = is_met ? triangle + int(high.w) : triangle;
            // A skip always leads forwards. Enforcing that ends the walk even over nodes that a hazard has corrupted.
            node = max(node + 1, is_met || is_leaf ? 0 : triangle_or_skip);
            work.x++;
        }

        for (; triangle < triangle_end; triangle++) {
            test_bvh_triangle(triangle, origin, direction, crossing, hit);
            work.y++;
        }
        // A line crosses a convex surface once each way, so the first such hit is the nearest.
        if (CONVEX && crossing != EITHER_WAY && hit.distance < T_MAX) node = node_count;
    }
    return hit;
}
