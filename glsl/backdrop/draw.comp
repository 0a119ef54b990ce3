// Starts the frame: writes the background or the floor to every pixel of colour and depth, so neither needs a clear.
#version 460
#include "backdrop/background.glsl"
#include "backdrop/floor.glsl"

layout(STREAMING_WORKGROUP) in;

// A floor that takes traced light gets only its depth here. `backdrop/traced_floor.comp` shades it later.
layout(constant_id = 3) const bool SHADES_FLOOR = true;

layout(set = 1, binding = 0, rgba16f) uniform writeonly image2D color;
layout(set = 1, binding = 1, r32f) uniform writeonly image2D depth;

void main() {
    // An invocation past the edge repeats a pixel and stores nothing. An early return would slow lavapipe's uniforms.
    ivec2 place = ivec2(gl_GlobalInvocationID.xy) + ivec2(0, backdrop.rows.x);
    ivec2 pixel = min(place, ivec2(frame.size.x, backdrop.rows.y) - 1);
    vec3 ray = camera_ray(pixel);
    Background seen = background(ray);

    float distance = distance_to_floor(vec3(0.0), ray);
    if (FLOOR_TAKES_LIGHT && !LOOKS_UP && distance > 0.0 && distance < T_MAX) {
        seen.depth = depth_of(distance * ray);
        if (HAS_DIFFUSE_FLOOR && SHADES_FLOOR) {
            FloorPoint point = floor_point(ray, distance);
            vec3 radiance = lit(point.position, point.normal, point.albedo, point.roughness, point.mirrored);
            seen.radiance = mix(seen.radiance, radiance, floor_opacity(point.position));
        }
    }

    // The backdrop is black in every diagnostic view.
    vec3 radiance = backdrop.view == VIEW_PICTURE ? seen.radiance : vec3(0.0);
    vec3 pre_exposed = pre_expose(radiance);
    if (pixel == place) {
        imageStore(color, pixel, vec4(pre_exposed, 0.0));
        imageStore(depth, pixel, vec4(seen.depth));
    }
}
