// Ray traces a jelly. It is a clear body like any other to the path tracer, which follows the eye's ray through it.
#version 460
#define FRAME_IS_HOT
#include "transmissive/traced_body.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(push_constant, scalar) uniform JellyPush {
    uint max_rays;
    uint view;
    uint object_row;
} jelly;

const uint VIEW_THICKNESS = 1;
const uint VIEW_STRAIN = 2;

// A jelly's skin is not quite smooth, which shows in its highlights.
const float ROUGHNESS = 0.12;

// The length of the refracted ray's first stretch inside.
float thickness_at(Path refracted) {
    MeshRay ray = MeshRay(mesh_point(refracted.origin), object.to_mesh * refracted.direction, LEAVING, 0.0, false);
    MeshHit hit = trace_mesh(load_ray_instance(object.instance).bvh, ray, T_MAX);
    return hit.triangle == NO_TRIANGLE ? 0.0 : object.size * max(hit.distance, 0.0);
}

vec4 shade(ivec2 pixel) {
    vec3 direction = camera_ray(pixel);
    EyeRay eye = eye_ray(direction);
    MeshHit first_hit = trace_mesh(load_ray_instance(object.instance).bvh, eye.in_mesh, T_MAX);
    vec3 position = position_along(eye, direction, first_hit.distance);
    if (first_hit.triangle == NO_TRIANGLE || !is_nearest(pixel, position)) return NO_HIT;

    if (HAS_SKY) sun_in_view = sunlight(position);
    begin_paths(pixel, position);
    WorldHit hit = WorldHit(length(position), object.instance, first_hit.triangle);
    HitPoint point = hit_point(ray_from(vec3(0.0), direction), hit);
    Path path = sharp_path(vec3(0.0), direction, vec3(1.0), frame.sample_angle + square(ROUGHNESS));
    if (point.is_back) path.media = after_entering(IN_AIR, object.instance);
    queue_path(cross_interface(path, hit, point, vec2(0.0)));
    float thickness = thickness_at(path);

    // The particles are looked up along the refracted ray, and dimmed as by one crossing of the body.
    vec4 particles = particles_along(path.origin, path.direction, T_MAX);
    vec3 radiance = path.weight * particles.rgb * exp(-load_medium(object.instance).extinction * thickness);
    path.weight *= 1.0 - particles.a;
    radiance += follow_paths(path, jelly.max_rays);

    // A sky's sun has a disc, which the paths find by themselves.
    if (HAS_SUN && !HAS_SKY) {
        float ior = load_medium(object.instance).ior;
        vec3 f0 = vec3(square((ior - 1.0) / (ior + 1.0)));
        vec3 highlight = ggx(f0, ROUGHNESS, point.normal, -direction, frame.sun.axes[2]);
        radiance += sun_at(point.position) * sun_visibility(point.position, point.normal) * highlight;
    }

    // The host keeps the strain at a triangle's corners in its owner's word.
    float strain = dot(unpack_shares(triangle_attributes(hit.triangle).w), all_weights(point.weights)) * 2.0;
    float diagnostic = jelly.view == VIEW_THICKNESS ? thickness : jelly.view == VIEW_STRAIN ? strain : 0.0;
    return vec4(jelly.view == VIEW_PICTURE ? radiance : vec3(diagnostic), depth_of(position));
}

void main() {
    choose_object(jelly.object_row);
    ivec2 pixel = invocation_pixel();
    vec4 shaded = is_in_rectangle(pixel) ? shade(pixel) : NO_HIT;
    if (shaded.a > 0.0) store_shaded(pixel, shaded);
}
