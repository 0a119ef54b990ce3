// Filters the reflected paths over as many pixels as a lobe's roughness blurs, and adds their light to the picture.
// What escaped the scene is taken from the prefiltered environment map, which has no noise.
#version 460
#define FRAME_IS_HOT
#include "lib/lighting.glsl"
#include "lib/sampling.glsl"

layout(set = 1, binding = 0, rgba16f) uniform image2D color;
layout(set = 1, binding = 1) uniform sampler2D depth;

#include "light/glossy_pixel.glsl"

layout(set = 1, binding = 5) uniform usampler2D path_samples;

layout(push_constant, scalar) uniform ResolveReflectionsPush {
    float width;  // a factor on the filter's radius, which falls as samples add up
} kernel;

void main() {
    const int TAPS = 14;
    const float GOLDEN_ANGLE = 2.39996;
    const float MAX_RADIUS = 9.0;
    const float MIN_NOISY_RADIUS = 4.0;
    ivec2 pixel;
    if (!find_glossy_pixel(pixel)) return;
    Lobe lobe = unpack_lobe(texelFetch(lobes, pixel, 0));
    vec3 position = position_at(pixel);
    CellSurface own = CellSurface(position, lobe.normal, lobe.face_normal);

    // Two pixels may share their paths if their normals differ by less than the lobe is wide. A noisy path is worth
    // some blur even in a mirror.
    PathSample sum = unpack_path_sample(texelFetch(path_samples, pixel, 0));
    float alpha = max(square(lobe.roughness), sum.is_noisy ? 0.15 : 0.0);
    float lobe_radius = min(0.12 * square(lobe.roughness) / frame.pixel_angle, MAX_RADIUS);
    float radius = kernel.width * max(lobe_radius, sum.is_noisy ? MIN_NOISY_RADIUS : 0.0);
    float normal_falloff = -1.0 / square(kernel.width * alpha + 1e-3);
    float turn = TAU * fract(0.618034 * float(frame.rays.sample_index + uint(pixel.x + 2 * pixel.y)));
    float total_weight = 1.0;
    for (int i = 0; i < (radius >= 0.5 ? TAPS : 0); i++) {
        float angle = turn + GOLDEN_ANGLE * float(i);
        vec2 offset = radius * sqrt((float(i) + 0.5) / TAPS) * vec2(cos(angle), sin(angle));
        ivec2 tap = clamp(pixel + ivec2(round(offset)), ivec2(0), ivec2(frame.size) - 1);
        uvec4 bits = texelFetch(lobes, tap, 0);
        Lobe other = unpack_lobe(bits);
        float weight = likeness(own, CellSurface(position_at(tap), other.normal, other.face_normal));
        weight *= exp(normal_falloff * dot(other.normal - lobe.normal, other.normal - lobe.normal));
        // A pixel with no lobe has no sample, and holds anything.
        PathSample path = unpack_path_sample(texelFetch(path_samples, tap, 0));
        if (has_lobe(bits) && (path.is_noisy || length(offset) < kernel.width * lobe_radius)) {
            add_path(sum, path, weight);
            total_weight += weight;
        }
    }

    vec3 to_eye = -normalize(position);
    vec3 direction = above_face(lobe_direction(lobe.normal, to_eye, lobe.roughness), lobe.face_normal);
    vec3 sharp = environment(direction, lobe_level(lobe.roughness));
    vec3 prefiltered = mix(sharp, ambient(lobe.normal), diffuse_share_of_lobe(lobe.roughness));
    vec3 reflected = lobe.weight * (prefiltered * sum.arrived / sum.sent + sum.radiance / total_weight);
    vec4 behind = imageLoad(color, pixel);
    imageStore(color, pixel, vec4(pre_expose(undo_pre_exposure(behind.rgb) + reflected), behind.a));
}
