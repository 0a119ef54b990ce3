// Worn paving. Colour, roughness and normal all follow from where the joints run and how each stone lies.
#include "lib/noise.glsl"

struct Surface {
    float tone;  // multiplies the floor's colour
    float roughness_gain;
    vec3 normal;
};

// `p` and the pixel's `footprint` are in stones. Detail fades out before it can alias.
Surface flagstones(vec2 p, float footprint) {
    const uint PERIOD = 1024;
    vec3 wear = value_noise(3.0 * p, PERIOD, 1), pits = value_noise(13.0 * p + wear.yz, PERIOD, 2);
    vec3 grain = value_noise(41.0 * p, PERIOD, 3);
    float coarse_seen = 1.0 - smoothstep(0.15, 0.7, footprint);
    float pits_seen = 1.0 - smoothstep(0.02, 0.09, footprint), grain_seen = 1.0 - smoothstep(0.006, 0.03, footprint);

    Cells stone = cellular_noise(p, PERIOD, 4, 0.75);
    vec2 to_joint = normalize(stone.second - stone.nearest);
    float from_joint = dot(0.5 * (stone.nearest + stone.second), to_joint) + 0.03 * (wear.x - 0.5) + 0.012 * (pits.x - 0.5);
    const float JOINT = 0.022, BEVEL = 0.075;
    float width = max(JOINT, footprint);
    float joint = (1.0 - smoothstep(0.3 * width, 1.2 * width, from_joint)) * JOINT / width;
    float bevel = square(1.0 - saturate(from_joint / max(BEVEL, footprint))) * BEVEL / max(BEVEL, footprint);

    vec2 tilt = 0.07 * (fract(stone.key * vec2(37.0, 91.0)) - 0.5);
    vec2 slope = coarse_seen * (tilt - 0.7 * bevel * to_joint + 0.045 * wear.yz);
    slope += 0.05 * pits_seen * pits.yz + 0.04 * grain_seen * grain.yz;
    float mottle = coarse_seen * (0.6 * (stone.key - 0.5) + 0.5 * (wear.x - 0.5));
    mottle += 0.35 * pits_seen * (pits.x - 0.5) + 0.3 * grain_seen * (grain.x - 0.5);
    return Surface((1.0 + mottle) * (1.0 - 0.85 * joint), 1.0 - 0.35 * mottle + joint, normalize(vec3(-slope.x, 1.0, -slope.y)));
}
