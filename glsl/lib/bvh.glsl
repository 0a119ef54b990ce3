// Set 3: a solid in its own unit ball, and the stackless walk through its hierarchy (src/geometry/bvh.rs).
#include "lib/common.glsl"

layout(constant_id = 3) const bool CONVEX = false;

layout(set = 3, binding = 0) uniform samplerBuffer nodes;
layout(set = 3, binding = 1) uniform samplerBuffer triangles;

// Which way a ray must cross the surface. A ray never meets the side that it has just left, so
// it needs no offset from the surface, at any scale.
const float ENTERING = -1.0, EITHER_WAY = 0.0, LEAVING = 1.0;

// Triangles overlap by a few roundings, so that no ray slips between two.
const float EDGE_SLACK = 4e-6;

struct Hit {
    float distance;  // in lengths of the ray's direction
    vec3 normal;     // outwards
    int triangle;
};

// Nodes visited, triangles tested and rays traced by this invocation.
ivec3 work = ivec3(0);

// `crossing` is one of the three constants above. Every loop tests at its top, since Mesa 22.3's lavapipe
// corrupts a value that is computed in a loop's last pass and used after it, when lanes leave at different times.
Hit trace(vec3 origin, vec3 direction, float crossing) {
    Hit hit = Hit(T_MAX, vec3(0.0), 0);
    vec3 inverse_direction = reciprocal(direction);
    int node = 0, node_count = textureSize(nodes) / 2;
    work.z++;
    while (node < node_count) {
        // Lanes walk until each has a leaf, and then test triangles together
        // (Aila and Laine 2009, "Understanding the Efficiency of Ray Traversal on GPUs").
        int triangle = 0, end = 0;
        while (triangle == end && node < node_count) {
            vec4 low = texelFetch(nodes, 2 * node), high = texelFetch(nodes, 2 * node + 1);
            vec3 a = (low.xyz - origin) * inverse_direction, b = (high.xyz - origin) * inverse_direction;
            bool crossed = max(max3(min(a, b)), 0.0) <= min(min3(max(a, b)), hit.distance);
            triangle = int(low.w);
            end = crossed ? triangle + int(high.w) : triangle;
            node = crossed || high.w > 0.0 ? node + 1 : triangle;
            work.x++;
        }

        for (; triangle < end; triangle++) {
            vec4 plane = texelFetch(triangles, 4 * triangle);
            float height = dot(plane, vec4(origin, 1.0)), rate = dot(plane.xyz, direction);
            // A ray along the plane meets it very far off, and so outside the triangle.
            float distance = -height / (rate == 0.0 ? 1e-20 : rate);
            vec4 point = vec4(origin + distance * direction, 1.0);
            float inset = dot(texelFetch(triangles, 4 * triangle + 1), point);
            inset = min(inset, dot(texelFetch(triangles, 4 * triangle + 2), point));
            inset = min(inset, dot(texelFetch(triangles, 4 * triangle + 3), point));
            bool ahead = crossing == EITHER_WAY ? distance > 0.0 : crossing * rate > 0.0 && crossing * height < EDGE_SLACK;
            if (ahead && inset > -EDGE_SLACK && distance < hit.distance) hit = Hit(distance, plane.xyz, triangle);
            work.y++;
        }
        // A line crosses a convex surface once each way, so the first such hit is the nearest.
        if (CONVEX && crossing != EITHER_WAY && hit.distance < T_MAX) node = node_count;
    }
    return hit;
}
