// Worn paving, whose stones are Voronoi cells. Colour, roughness and normal all follow from where the joints run and
// how each stone lies.
#include "lib/noise.glsl"

struct PavingSurface {
    float albedo_gain;     // a factor on the floor's colour
    float roughness_gain;  // a factor on the floor's roughness
    vec3 normal;
};

// `position` and the sample's `footprint` are in stones.
PavingSurface flagstones(vec2 position, float footprint) {
    const uint PERIOD = 1024;
    const float JOINT_WIDTH = 0.022;
    const float BEVEL_WIDTH = 0.075;

    // Each noise has its value in x, and its gradient in yz.
    vec3 wear = value_noise(3.0 * position, PERIOD, 1);
    vec3 pits = value_noise(13.0 * position + wear.yz, PERIOD, 2);
    vec3 grain = value_noise(41.0 * position, PERIOD, 3);
    WorleyCells stone = cellular_noise(position, PERIOD, 4, 0.75);

    // Each scale of detail fades out before it can alias.
    float stone_fade = 1.0 - smoothstep(0.15, 0.7, footprint);
    float pits_fade = 1.0 - smoothstep(0.02, 0.09, footprint);
    float grain_fade = 1.0 - smoothstep(0.006, 0.03, footprint);

    // The joint runs halfway between the two nearest feature points, and the noises chip its edge.
    vec2 to_joint = normalize(stone.second - stone.nearest);
    float from_joint = dot(0.5 * (stone.nearest + stone.second), to_joint);
    from_joint += 0.03 * (wear.x - 0.5);
    from_joint += 0.012 * (pits.x - 0.5);

    // A joint or a bevel that is thinner than a sample is drawn wider and fainter.
    float joint_width = max(JOINT_WIDTH, footprint);
    float joint = (1.0 - smoothstep(0.3 * joint_width, 1.2 * joint_width, from_joint)) * JOINT_WIDTH / joint_width;
    float bevel_width = max(BEVEL_WIDTH, footprint);
    float bevel = square(1.0 - saturate(from_joint / bevel_width)) * BEVEL_WIDTH / bevel_width;

    vec2 stone_tilt = 0.07 * (fract(stone.key * vec2(37.0, 91.0)) - 0.5);
    vec2 slope = stone_fade * (stone_tilt - 0.7 * bevel * to_joint + 0.045 * wear.yz);
    slope += 0.05 * pits_fade * pits.yz + 0.04 * grain_fade * grain.yz;

    float mottle = stone_fade * (0.6 * (stone.key - 0.5) + 0.5 * (wear.x - 0.5));
    mottle += 0.35 * pits_fade * (pits.x - 0.5) + 0.3 * grain_fade * (grain.x - 0.5);

    // The pale, high parts are worn smooth, and the joints are dark and rough.
    PavingSurface surface;
    surface.albedo_gain = (1.0 + mottle) * (1.0 - 0.85 * joint);
    surface.roughness_gain = 1.0 - 0.35 * mottle + joint;
    surface.normal = normalize(vec3(-slope.x, 1.0, -slope.y));
    return surface;
}
