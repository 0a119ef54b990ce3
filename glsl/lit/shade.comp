// Lights the nearest surface of an opaque object.
#version 460
#include "body/body.glsl"
#include "body/layers.glsl"
#include "lib/lighting.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 2, rgba32f) uniform writeonly image2D canvas;
layout(set = 3, binding = 0) uniform sampler2D distances;
layout(set = 3, binding = 1) uniform usampler2D normals;

layout(push_constant, scalar) uniform LitPush {
    vec3 albedo;
    float roughness;
    uint view;
} paint;

vec4 shade(ivec2 pixel) {
    float ahead = texelFetch(distances, pixel, 0)[NEAREST];
    vec3 position = camera_point(pixel, ahead);
    if (ahead == 0.0 || !is_seen(pixel, position)) return NOTHING;
    vec3 normal = frame.axes * normal_of(unpack_tilt(texelFetch(normals, pixel, 0)[NEAREST]));
    vec3 mirrored = afar(position, reflect(camera_ray(pixel), normal), lobe_level(paint.roughness));
    vec3 radiance = lit(position, normal, paint.albedo, paint.roughness, mirrored);
    return vec4(paint.view == VIEW_PICTURE ? radiance : vec3(0.0), depth_of(position));
}

void main() {
    ivec2 pixel = body_pixel();
    if (all(lessThan(pixel, body.end))) imageStore(canvas, pixel, shade(pixel));
}
