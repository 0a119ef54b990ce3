// Lists the tiles that a batch of stones covers.
#version 460
#include "transmissive/list_tiles.glsl"
#include "gem/facets.glsl"

float visible_depth(ivec2 pixel) {
    // A convex cut fills most of its rectangle, so with no other stone a test would cost more than it saves.
    if (HAS_ONE_OBJECT && BODIES_WITH_PLANES == ALL_BODIES) return 1.0;
    vec3 ray = camera_ray(pixel);
    EyeRay eye = eye_ray(ray);
    choose_cut(object.interior.first_plane);
    float distance = trace_in(load_ray_instance(object.instance).bvh, eye.in_mesh).distance;
    vec3 position = position_along(eye, ray, distance);
    return distance < T_MAX && is_visible(pixel, position) ? depth_of(position) : 0.0;
}
