// The body as the camera sees it: at each pixel, one slab of glass or two with air between them.
// Positions and directions are in the camera's axes.
#include "transmissive/object.glsl"
#include "transmissive/depth_layers.glsl"
#include "glass/push.glsl"

layout(constant_id = 3) const bool CONVEX = false;

layout(set = 3, binding = 0) uniform sampler2D distances;
layout(set = 3, binding = 1) uniform usampler2D normals;

// Set when a search has had to guess: off the screen, or at a surface that the camera does not see.
bool has_guessed = false;

// Past the edge of the screen, the body is taken to go on as it was.
ivec2 texel_of(vec3 point) { return ivec2(clamp(screen_position(point), vec2(body.corner), vec2(body.end - 1))); }

// The four distances in rising order. Without a gap the middle two are the farthest, and without glass all are 0.
vec4 slabs_at(ivec2 texel) {
    vec4 ahead = texelFetch(distances, texel, 0);
    bool has_gap = !CONVEX && ahead.x < ahead.y && ahead.y < ahead.z && ahead.z < ahead.w;
    ahead.w = ahead.w > 0.0 ? max(ahead.w, ahead.x + glass.least_wall) : 0.0;
    return has_gap ? ahead : ahead.xwww;
}

// How far a ray goes until it has left the box round the mesh.
float reach_of(vec3 origin, vec3 direction) {
    vec3 from = body.eye + body.to_mesh * (frame.axes * origin) / body.size;
    vec3 rate = reciprocal(body.to_mesh * (frame.axes * direction));
    return max(body.size * min3(-from * rate + abs(rate) * (glass.half_extent + 0.01)), 0.0) + glass.least_wall;
}

// Distances along a ray, on either side of the first place where it changes medium. T_MAX if it does not.
vec2 bracket(vec3 origin, vec3 direction, bool inside, float tolerance) {
    // Strides start short, for thin walls and grazing chords, and grow.
    const float FIRST_STRIDE = 1.0 / 8.0, GROWTH = 1.3;
    const int MAX_READS = 24;
    float reach = reach_of(origin, direction) + tolerance;
    float stride = max(FIRST_STRIDE * reach, 2.0 * tolerance);
    float before = 0.0, after = CONVEX ? reach : T_MAX;
    // The number of surfaces between `before` and the camera, which is odd in glass; -1 where there is no body.
    float known = -1.0;
    bool has_crossed = CONVEX;
    for (int left = MAX_READS; left > 0 && after - before > tolerance && before < reach; left--) {
        float distance = after < T_MAX ? 0.5 * (before + after) : before + stride;
        vec3 point = origin + distance * direction;
        vec4 slabs = slabs_at(texel_of(point));
        float found = slabs.w > 0.0 ? dot(step(slabs, point.zzzz), vec4(1.0)) : -1.0;
        bool crosses = (found == 1.0 || found == 3.0) != inside;
        // In air, a change of two means a thin wall, or only that the ray has passed behind a rim. Closing in tells which.
        bool is_past = crosses || (!CONVEX && !inside && min(known, found) >= 0.0 && found != known);
        after = is_past ? distance : after;
        before = is_past ? before : distance;
        known = is_past ? known : found;
        has_crossed = is_past ? crosses : has_crossed;
        stride *= after < T_MAX ? 1.0 : GROWTH;
        bool was_a_rim = !has_crossed && after - before <= tolerance;
        before = was_a_rim ? after : before;
        after = was_a_rim ? T_MAX : after;
        known = was_a_rim ? -1.0 : known;
    }
    return vec2(before, inside ? min(after, reach) : has_crossed ? after : T_MAX);
}

// A place on one of the layers.
struct Site {
    ivec2 texel;
    int layer;
};

vec2 tilt_at(ivec2 texel, int layer) {
    return unpack_tilt(texelFetch(normals, clamp(texel, body.corner, body.end - 1), 0)[layer]);
}

// Even layers are entries, whose normals point out as they are stored.
vec3 outwards(vec2 tilt, int layer) { return (layer % 2 == 0 ? 1.0 : -1.0) * normal_of(tilt); }

// How the tilt changes from one texel to the next. Taking the smoother side keeps creases and rims out of it
// (Harten et al. 1987, "Uniformly High Order Accurate Essentially Non-oscillatory Schemes").
vec2 tilt_rate(Site site, vec2 tilt, ivec2 along) {
    const float STEEPEST = 0.3;
    vec2 forward = tilt_at(site.texel + along, site.layer) - tilt, backward = tilt - tilt_at(site.texel - along, site.layer);
    vec2 rate = dot(forward, forward) < dot(backward, backward) ? forward : backward;
    return dot(rate, rate) < square(STEEPEST) ? rate : vec2(0.0);
}

// Where a ray crosses the tangent plane of a site the way that it must, or T_MAX.
float plane_crossing(Site site, float ahead, uvec4 stored, vec3 origin, vec3 direction, bool inside) {
    vec3 normal = outwards(unpack_tilt(stored[site.layer]), site.layer);
    float rate = dot(direction, normal);
    return ahead > 0.0 && (inside ? rate : -rate) > 0.0 ? dot(view_point(site.texel, ahead) - origin, normal) / rate : T_MAX;
}

// How far a ray goes to the next surface, or T_MAX. `site` is where it starts, and becomes where it ends.
float find_surface(vec3 origin, vec3 direction, bool inside, inout Site site) {
    float tolerance = max(1.5 * frame.pixel_angle * origin.z, body.size / 1024.0);
    vec2 around = bracket(origin, direction, inside, tolerance);
    if (around.y == T_MAX) return T_MAX;

    // The end that lies in the glass has the right slab, whatever is in front of the other or behind it.
    // In a corner neither end does, and the ray's next texel is the best guess.
    vec3 end = origin + (inside && around.x > 0.0 ? around.x : around.y) * direction;
    if (slabs_at(texel_of(end)).w > 0.0) site.texel = texel_of(end);
    vec4 slabs = slabs_at(site.texel);
    bool has_gap = slabs.y < slabs.w, is_second = has_gap && end.z > 0.5 * (slabs.y + slabs.z);
    Site front = Site(site.texel, is_second ? FARTHEST_ENTRY : NEAREST);
    Site back = Site(site.texel, has_gap && !is_second ? NEAREST_EXIT : FARTHEST);

    // Tangent planes tell which side of the slab is crossed, and where, more finely than the texels can.
    uvec4 stored = texelFetch(normals, site.texel, 0);
    float to_front = plane_crossing(front, slabs[front.layer], stored, origin, direction, inside);
    float to_back = plane_crossing(back, slabs[back.layer], stored, origin, direction, inside);
    float middle = 0.5 * (around.x + around.y);
    bool is_front = abs(to_front - middle) < abs(to_back - middle);
    float distance = is_front ? to_front : to_back;
    site.layer = is_front ? front.layer : back.layer;

    vec2 pixel = screen_position(end);
    has_guessed = has_guessed || (inside && distance == T_MAX) || pixel != clamp(pixel, vec2(0.0), frame.size);
    if (distance == T_MAX) return inside ? around.y : T_MAX;
    return clamp(distance, max(around.x - 4.0 * tolerance, 0.0), around.y + 4.0 * tolerance);
}
