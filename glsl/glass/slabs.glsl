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

// What a search finds at one point of its ray.
struct Probe {
    int surfaces_in_front;  // how many of those four lie between it and the camera, or -1 beside the object
    bool is_in_glass;       // whether that number is odd
};

// A search waits for this at every step, so it compares the inverse depths as they are, without a division.
Probe probe_at(ProjectedRay ray, float distance) {
    vec3 point = ray.start + distance * ray.slope;
    float view_depth = point.z;
    vec4 layers = layers_at(layer_texel(point.xy * (1.0 / max(view_depth, frame.near))));
    bool is_past_first = layers[NEAREST] * view_depth >= 1.0;
    // An open sheet is given its least thickness, as in `slabs_at`.
    bool is_past_sheet = layers[NEAREST] * (view_depth - object.interior.min_thickness) >= 1.0;
    bool is_past_last = is_past_sheet && view_depth >= layers[FARTHEST];
    // Without a gap, the last three surfaces all lie at the farthest.
    bool is_past_second = layers[NEAREST_EXIT] * view_depth >= 1.0;
    bool is_past_third = view_depth >= layers[FARTHEST_ENTRY];
    if (!has_gap(layers)) {
        is_past_second = is_past_last;
        is_past_third = is_past_last;
    }

    bool has_glass = layers[FARTHEST] > 0.0;
    int count = int(is_past_first) + int(is_past_second) + int(is_past_third) + int(is_past_last);
    bool is_odd = (is_past_first != is_past_second) != (is_past_third != is_past_last);
    return Probe(has_glass ? count : -1, has_glass && is_odd);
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

// What a search knows so far about where its ray changes medium.
struct Bracket {
    float before;         // the distance of the last probe on the near side
    float after;          // that of the first on the far side, or T_MAX
    int surfaces_before;  // how many surfaces were in front of the first of those two
    bool has_crossed;     // whether the second is in the other medium
};

// Moves one end of the bracket to a probe. One that the probes before it have left outside changes nothing.
void narrow(inout Bracket bracket, float distance, Probe probe, bool is_inside) {
    bool changes_medium = probe.is_in_glass != is_inside;
    // In air, a change of two means a thin wall, or only that the ray has passed behind a silhouette. The bisection
    // tells which.
    bool both_have_glass = min(bracket.surfaces_before, probe.surfaces_in_front) >= 0;
    bool changes_count = both_have_glass && probe.surfaces_in_front != bracket.surfaces_before;
    bool is_on_far_side = changes_medium || (changes_count && !is_convex() && !is_inside);
    bool is_within = distance < bracket.after;
    bool is_past = is_within && is_on_far_side;
    bool is_short = is_within && !is_on_far_side;
    bracket.before = is_short ? distance : bracket.before;
    bracket.surfaces_before = is_short ? probe.surfaces_in_front : bracket.surfaces_before;
    bracket.after = is_past ? distance : bracket.after;
    bracket.has_crossed = is_past ? changes_medium : bracket.has_crossed;
}

// Returns two distances along a ray, on either side of the first place where it changes medium. The second is T_MAX if
// there is no such place. The search strides until it has passed one, and then bisects. With several probes in a
// round, it takes as many strides at once, or cuts the bracket into more than two parts.
vec2 bracket_crossing(vec3 origin, vec3 direction, bool is_inside, float tolerance) {
    // Strides start short, for thin walls and grazing chords, and grow.
    const float FIRST_STRIDE_SHARE = 1.0 / 8.0;
    const float STRIDE_GROWTH = 1.3;
    const int MAX_ROUNDS = 24;
    float max_distance = distance_out_of_box(origin, direction) + tolerance;
    float stride = max(FIRST_STRIDE_SHARE * max_distance, 2.0 * tolerance);
    Bracket bracket = Bracket(0.0, is_convex() ? max_distance : T_MAX, -1, is_convex());
    ProjectedRay projected = project_ray(origin, direction);
    int rounds_left = MAX_ROUNDS;
    do {
        // No probe's place depends on what another of its round has found, so their loads can overlap.
        bool is_striding = bracket.after == T_MAX;
        float spacing = is_striding ? stride : (bracket.after - bracket.before) * (1.0 / (PROBES_PER_ROUND + 1));
        float distance = bracket.before;
        [[unroll]] for (int index = 0; index < PROBES_PER_ROUND; index++) {
            distance += spacing;
            narrow(bracket, distance, probe_at(projected, distance), is_inside);
            spacing *= is_striding ? STRIDE_GROWTH : 1.0;
            stride = bracket.after == T_MAX ? spacing : stride;
        }

        // If the bisection has closed in on a silhouette, the strides go on from there.
        bool was_silhouette = !bracket.has_crossed && bracket.after - bracket.before <= tolerance;
        if (was_silhouette) bracket = Bracket(bracket.after, T_MAX, -1, false);
        rounds_left--;
    } while (rounds_left > 0 && bracket.after - bracket.before > tolerance && bracket.before < max_distance);
    float entry = bracket.has_crossed ? bracket.after : T_MAX;
    return vec2(bracket.before, is_inside ? min(bracket.after, max_distance) : entry);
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
