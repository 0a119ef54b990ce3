// Makes TAA's reactive mask, which says how far each pixel must ignore its history. Sprites move on their own, so they
// have none to reproject. This runs before they are drawn and again after, and marks the pixels that they have changed.
#version 460
#include "lib/frame.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D color;
// Red is the mask, from 0 to 1, and green is the pre-exposed luminance before the sprites.
layout(set = 1, binding = 1, rg16f) uniform image2D reactive_mask;

layout(push_constant, scalar) uniform ReactiveMaskPush {
    uint has_marks;  // whether an earlier view of this frame, a mirror floor's, has marked the mask
    uint is_after_sprites;
} push;

// A pixel whose luminance has changed by this share ignores its history altogether.
const float FULL_CHANGE = 0.125;
// A change is measured against at least this luminance, since it cannot be seen in a pixel that stays darker.
const float MIN_LUMINANCE = 0.01;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    float now = min(luminance(texelFetch(color, pixel, 0).rgb), MAX_HALF_FLOAT);
    vec2 stored = imageLoad(reactive_mask, pixel).rg;
    float mask = push.has_marks != 0 ? stored.r : 0.0;
    if (push.is_after_sprites != 0) {
        float before = stored.g;
        float change = abs(now - before) / max(before, MIN_LUMINANCE * frame.pre_exposure);
        mask = max(mask, saturate(change / FULL_CHANGE));
    }
    imageStore(reactive_mask, pixel, vec4(mask, now, 0.0, 0.0));
}
