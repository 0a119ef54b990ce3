// Sends sunlight at each part of the floor. What meets the jelly is taken from there, and laid down where it comes out, in red,
// green and blue (Arvo 1986, "Backward Ray Tracing"). Sums of integers are the same in any order.
#version 460
#include "lib/frame.glsl"
#include "jelly/surface.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// Four squares in a row: the three colours, and what is blocked.
layout(set = 1, binding = 0, r32ui) uniform uimage2D sums;

void lay(vec2 place, int channel, float power) {
    vec2 texel = FIELD * place - 0.5, within = fract(texel);
    if (any(lessThan(texel, vec2(0.0))) || !all(lessThan(texel, vec2(FIELD - 1)))) return;
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 side = ivec2(i & 1, i >> 1);
        vec2 weights = mix(1.0 - within, within, vec2(side));
        imageAtomicAdd(sums, ivec2(texel) + side + ivec2(channel * FIELD, 0), uint(QUANTA * power * weights.x * weights.y));
    }
}

void main() {
    vec2 place = (vec2(gl_GlobalInvocationID.xy) + 0.5) / (FIELD * PHOTONS), aim = jelly.field_centre + jelly.field_reach * (2.0 * place - 1.0);
    vec3 ray = -frame.sun.axes[2], start = vec3(aim.x, jelly.floor_y, aim.y);
    start -= (dot(start, ray) + 1.1) * ray;
    Hit hit = trace(start, ray, ENTERING);
    if (hit.distance == T_MAX) return;
    lay(place, 3, 1.0);

    vec3 entry = start + hit.distance * ray, inward;
    float entered = 1.0 - split(ray, shell_at(hit, entry).xyz, 1.0 / jelly.iors.g, inward);
    const bool has_floor = true;  // The field shows only where a floor is drawn.
    Passage passage = pass_through(entry, inward, 3, has_floor);
    vec3 power = entered * float(passage.is_out) * exp(-(jelly.extinction + jelly.scattering) * passage.distance);
    [[unroll]] for (int channel = 0; channel < 3; channel++) {
        vec3 outward;
        float reflectance = split(passage.direction, -passage.normal, jelly.iors[channel], outward);
        vec3 landing = passage.point + (passage.is_wetting ? 0.0 : (jelly.floor_y - passage.point.y) / min(outward.y, -1e-6)) * outward;
        lay(field_place(landing), channel, power[channel] * (passage.is_wetting ? 1.0 : 1.0 - reflectance));
    }
}
