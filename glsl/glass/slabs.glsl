// Intersects rays with an object as its depth layers describe it: at each pixel, one slab of glass, or two with air
// between them. Positions and directions are in view space.
//
// `traced_body.glsl` comes first, since it defines the access to the target before `object.glsl` declares that image.
#include "transmissive/traced_body.glsl"
#include "transmissive/layer_images.glsl"

// A search sets this when it has had to guess: off the screen, or at a surface that the camera does not see.
bool has_guessed = false;
// The last search also sets this if the layers may have hidden a surface from it, or its two estimates disagree.
bool is_in_doubt = false;

// Past the edge of the screen, the object is taken to go on as it was.
ivec2 layer_texel(vec2 on_screen) {
    return ivec2(clamp(on_screen, vec2(object.pixel_start), vec2(object.pixel_end - 1)));
}

ivec2 layer_texel_at(vec3 point) { return layer_texel(screen_position(point)); }

// A ray in homogeneous screen coordinates: a point's place in pixels times its view depth, and that depth. These are
// linear along the ray, so a search projects only once.
struct ProjectedRay {
    vec3 start;
    vec3 slope;
};

vec3 homogeneous_screen_position(vec3 view) {
    return vec3(vec2(view.x, -view.y) / frame.pixel_angle + view.z * (0.5 * frame.size - frame.jitter), view.z);
}

ProjectedRay project_ray(vec3 origin, vec3 direction) {
    return ProjectedRay(homogeneous_screen_position(origin), homogeneous_screen_position(direction));
}

// Whether all four surfaces lie one behind another, so that there is air between the middle two.
bool has_gap(vec4 layers) {
    return !is_convex() && layers.x > layers.y && layers.y * layers.z > 1.0 && layers.z < layers.w;
}

// The four view depths in rising order. Without a gap the middle two equal the farthest, and without glass all are 0.
vec4 slabs_at(ivec2 texel) {
    vec4 layers = layers_at(texel);
    vec4 depths = view_depths_of(layers);
    depths.w = depths.w > 0.0 ? max(depths.w, depths.x + object.interior.min_thickness) : 0.0;
    return has_gap(layers) ? depths : depths.xwww;
}

// Counts how many of those four lie in front of a view depth, or gives -1 where there is no glass. A search waits for
// this at every step, so it compares the inverse depths as they are, without a division.
float count_surfaces(ivec2 texel, float view_depth) {
    vec4 layers = layers_at(texel);
    vec4 is_in_front = vec4(step(1.0, layers.xy * view_depth), step(layers.zw, vec2(view_depth)));
    // An open sheet is given its least thickness, as in `slabs_at`.
    is_in_front[FARTHEST] *= step(1.0, layers[NEAREST] * (view_depth - object.interior.min_thickness));
    // Without a gap, the last three surfaces all lie at the farthest.
    float far_count = has_gap(layers) ? dot(is_in_front.yzw, vec3(1.0)) : 3.0 * is_in_front[FARTHEST];
    return layers[FARTHEST] > 0.0 ? is_in_front[NEAREST] + far_count : -1.0;
}

// The first surface that a pixel sees. From inside the glass, that is the nearest exit.
vec3 first_surface_of(ivec2 pixel, vec4 slabs) { return view_point(pixel, slabs.x == 0.0 ? slabs.y : slabs.x); }

// The distance at which a ray has left the box round the mesh.
float distance_out_of_box(vec3 origin, vec3 direction) {
    vec3 mesh_origin = object.eye + object.to_mesh * (frame.axes * origin) / object.size;
    vec3 inverse_direction = reciprocal(object.to_mesh * (frame.axes * direction));
    float exit = min3(-mesh_origin * inverse_direction + abs(inverse_direction) * (object.interior.half_extent + 0.01));
    return max(object.size * exit, 0.0) + object.interior.min_thickness;
}

// Returns two distances along a ray, on either side of the first place where it changes medium. The second is T_MAX if
// there is no such place. The search strides until it has passed one, and then bisects.
vec2 bracket_crossing(vec3 origin, vec3 direction, bool is_inside, float tolerance) {
    // Strides start short, for thin walls and grazing chords, and grow.
    const float FIRST_STRIDE_SHARE = 1.0 / 8.0;
    const float STRIDE_GROWTH = 1.3;
    const int MAX_READS = 24;
    float max_distance = distance_out_of_box(origin, direction) + tolerance;
    float stride = max(FIRST_STRIDE_SHARE * max_distance, 2.0 * tolerance);
    float before = 0.0;
    float after = is_convex() ? max_distance : T_MAX;
    // This counts the surfaces between `before` and the camera. It is odd in glass, and -1 beside the object.
    float count_before = -1.0;
    bool has_crossed = is_convex();
    ProjectedRay projected = project_ray(origin, direction);
    int reads_left = MAX_READS;
    do {
        float distance = after < T_MAX ? 0.5 * (before + after) : before + stride;
        vec3 point = projected.start + distance * projected.slope;
        float count = count_surfaces(layer_texel(point.xy * (1.0 / max(point.z, frame.near))), point.z);
        bool changes_medium = (count == 1.0 || count == 3.0) != is_inside;
        // In air, a change of two means a thin wall, or only that the ray has passed behind a silhouette. The
        // bisection tells which.
        bool skips_two = !is_convex() && !is_inside && min(count_before, count) >= 0.0 && count != count_before;
        bool is_past = changes_medium || skips_two;
        after = is_past ? distance : after;
        before = is_past ? before : distance;
        count_before = is_past ? count_before : count;
        has_crossed = is_past ? changes_medium : has_crossed;
        stride *= after < T_MAX ? 1.0 : STRIDE_GROWTH;

        // If the bisection has closed in on a silhouette, the strides go on from there.
        bool was_silhouette = !has_crossed && after - before <= tolerance;
        before = was_silhouette ? after : before;
        after = was_silhouette ? T_MAX : after;
        count_before = was_silhouette ? -1.0 : count_before;
        reads_left--;
    } while (reads_left > 0 && after - before > tolerance && before < max_distance);
    float entry = has_crossed ? after : T_MAX;
    return vec2(before, is_inside ? min(after, max_distance) : entry);
}

// One texel of one of the layers.
struct LayerTexel {
    ivec2 texel;
    int layer;
};

vec2 tilt_at(ivec2 texel, int layer) {
    return unpack_tilt(packed_normals_at(clamp(texel, object.pixel_start, object.pixel_end - 1))[layer]);
}

// Even layers are entries, whose normals point out as they are stored.
vec3 outward_normal(vec2 tilt, int layer) { return (layer % 2 == 0 ? 1.0 : -1.0) * normal_from_tilt(tilt); }

// How the tilt changes from one texel to the next. Taking the smoother side keeps creases and silhouettes out of it
// (Harten et al. 1987, "Uniformly High Order Accurate Essentially Non-oscillatory Schemes").
vec2 tilt_slope(LayerTexel surface, vec2 tilt, ivec2 axis) {
    const float MAX_SLOPE = 0.3;
    vec2 forward = tilt_at(surface.texel + axis, surface.layer) - tilt;
    vec2 backward = tilt - tilt_at(surface.texel - axis, surface.layer);
    vec2 slope = dot(forward, forward) < dot(backward, backward) ? forward : backward;
    return dot(slope, slope) < square(MAX_SLOPE) ? slope : vec2(0.0);
}

// The distance at which a ray crosses a texel's tangent plane, outwards if it is inside and inwards if not, or T_MAX.
// `slabs` and `packed_normals` are what the layers hold at that texel.
float intersect_tangent_plane(
    LayerTexel surface, vec4 slabs, vec4 packed_normals, vec3 origin, vec3 direction, bool is_inside
) {
    float view_depth = slabs[surface.layer];
    vec3 normal = outward_normal(unpack_tilt(packed_normals[surface.layer]), surface.layer);
    float along_normal = dot(direction, normal);
    bool crosses = view_depth > 0.0 && (is_inside ? along_normal : -along_normal) > 0.0;
    return crosses ? dot(view_point(surface.texel, view_depth) - origin, normal) / along_normal : T_MAX;
}

// The distance along a ray to the next surface, or T_MAX. `surface` is where the ray starts, and becomes where it ends.
float find_surface(vec3 origin, vec3 direction, bool is_inside, inout LayerTexel surface) {
    float tolerance = max(1.5 * frame.pixel_angle * origin.z, object.size / 1024.0);
    vec2 bracket = bracket_crossing(origin, direction, is_inside, tolerance);
    is_in_doubt = true;
    if (bracket.y == T_MAX) return T_MAX;

    // The end of the bracket that lies in the glass has the right slab, whatever is in front of the other or behind it.
    // In a corner neither end does, and the ray's next texel is the best guess.
    vec3 end = origin + (is_inside && bracket.x > 0.0 ? bracket.x : bracket.y) * direction;
    if (layers_at(layer_texel_at(end))[FARTHEST] > 0.0) surface.texel = layer_texel_at(end);
    vec4 slabs = slabs_at(surface.texel);
    bool has_two_slabs = slabs.y < slabs.w;
    bool is_second_slab = has_two_slabs && end.z > 0.5 * (slabs.y + slabs.z);
    LayerTexel front = LayerTexel(surface.texel, is_second_slab ? FARTHEST_ENTRY : NEAREST);
    LayerTexel back = LayerTexel(surface.texel, has_two_slabs && !is_second_slab ? NEAREST_EXIT : FARTHEST);

    // Tangent planes tell which side of the slab is crossed, and where, more finely than the texels can.
    vec4 packed_normals = packed_normals_at(surface.texel);
    float to_front = intersect_tangent_plane(front, slabs, packed_normals, origin, direction, is_inside);
    float to_back = intersect_tangent_plane(back, slabs, packed_normals, origin, direction, is_inside);
    float middle = 0.5 * (bracket.x + bracket.y);
    bool is_front = abs(to_front - middle) < abs(to_back - middle);
    float distance = is_front ? to_front : to_back;
    surface.layer = is_front ? front.layer : back.layer;

    vec2 pixel = screen_position(end);
    bool is_guess = (is_inside && distance == T_MAX) || pixel != clamp(pixel, vec2(0.0), frame.size);
    has_guessed = has_guessed || is_guess;
    is_in_doubt = is_guess || has_two_slabs || abs(distance - middle) > 0.5 * (bracket.y - bracket.x) + tolerance;
    if (distance == T_MAX) return is_inside ? bracket.y : T_MAX;
    return clamp(distance, max(bracket.x - 4.0 * tolerance, 0.0), bracket.y + 4.0 * tolerance);
}

// Whether a crease or an outline lies within two texels of a surface, so that a ray there may have the wrong side of
// it.
bool is_near_crease(LayerTexel surface) {
    const float MAX_BEND = 0.04;
    vec2 tilt = tilt_at(surface.texel, surface.layer);
    float bend = 0.0;
    [[unroll]] for (int axis = 0; axis < 2; axis++) {
        ivec2 offset = 2 * ivec2(1 - axis, axis);
        vec2 ahead = tilt_at(surface.texel + offset, surface.layer);
        vec2 mean = 0.5 * (ahead + tilt_at(surface.texel - offset, surface.layer));
        bend = max(bend, distance(mean, tilt));
    }
    return bend > MAX_BEND;
}
