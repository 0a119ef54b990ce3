// A glTF material whose roughness blurs what is seen through it.
#version 460
#include "materials/blended.glsl"

// Four taps hide the texels of a coarse level. Alpha is the share of a texel that lies behind the object.
vec4 sample_blurred(vec2 uv, float radius_pixels) {
    float level = log2(max(0.5 * radius_pixels, 1.0));
    vec2 texel = exp2(level + 1.0) / frame.size;
    // The sampler repeats, so the taps keep away from the edges.
    vec2 margin = min(texel, 0.5);
    vec4 sum = vec4(0.0);
    [[unroll]] for (int tap = 0; tap < 4; tap++) {
        vec2 offset = (vec2(tap & 1, tap >> 1) - 0.5) * texel;
        sum += 0.25 * textureLod(blurred_scene, clamp(uv + offset, margin, 1.0 - margin), level);
    }
    return vec4(undo_pre_exposure(sum.rgb), sum.a);
}

// The way, in pixels, by which the bumps of a normal map move what is seen through a body of glass.
vec2 bump_shift(MaterialInputs inputs, SurfacePoint point) {
    float thickness = 2.0 * min3(point.half_size) * point.instance.scale;
    vec3 shift = thickness * (1.0 - 1.0 / max(material.lobes.ior, 1.0)) * (point.normal - inputs.normal);
    vec3 in_view = (point.to_world * shift) * frame.axes;
    float pixel_width = min(length(point.across), length(point.down)) * frame.pixel_angle / frame.sample_angle;
    return vec2(in_view.x, -in_view.y) / max(pixel_width, 1e-30);
}

vec3 transmitted_radiance(vec3 behind, MaterialInputs inputs, SurfacePoint point) {
    // The blur is a share of the picture, as if what is behind were far away. An index of 1 bends no light at all.
    float bending = saturate(2.0 * (material.lobes.ior - 1.0));
    float radius_pixels = 0.5 * frame.size.y * square(inputs.roughness) * bending;
    vec2 shift = vec2(0.0);
    if (COVERS_GLASS && has_map(NORMAL_MAP)) shift = bump_shift(inputs, point);

    vec4 blurred = sample_blurred((vec2(point.pixel) + 0.5 + shift) / frame.size, radius_pixels);
    // The finest level is already blurred by about two pixels, so a smaller blur fades to the sharp picture.
    float share = saturate(0.5 * max(radius_pixels, length(shift)));
    const float SHARP_WEIGHT = 1e-4;
    return mix(behind, (blurred.rgb + SHARP_WEIGHT * behind) / (blurred.a + SHARP_WEIGHT), share);
}

#include "opaque/material_main.glsl"
