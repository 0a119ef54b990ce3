// Paints a photographic studio into an environment map: a gradient from the floor to the ceiling, and its lamps.
#version 460
#include "lib/panorama.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

struct StudioLamp {
    mat3 axes;       // the lamp's right and up directions, and the direction to it
    vec2 half_size;  // measured on a plane one unit away
    vec3 radiance;
    uint is_spot;  // a spot is a round Gaussian, and any other lamp is a rectangular softbox
};

struct StudioRig {
    vec3 zenith;
    vec3 horizon;
    vec3 nadir;
    uint lamp_count;
    StudioLamp lamps[128];
};

layout(set = 1, binding = 0) uniform RigBlock { StudioRig rig; };
layout(set = 1, binding = 1, rgba16f) uniform writeonly image2D baked;

// The share of a lamp's radiance that is seen in a direction.
float lamp_profile(StudioLamp lamp, vec3 direction) {
    vec3 local = direction * lamp.axes;
    if (local.z <= 0.0) return 0.0;
    // The lamp's edges are at 1 in these coordinates.
    vec2 from_centre = abs(local.xy) / (local.z * lamp.half_size);
    float radius_squared = dot(from_centre, from_centre);
    if (lamp.is_spot != 0) return exp(-2.5 * radius_squared);

    // A softbox is brightest in front of its bulb, and falls to nothing over the width of its frame.
    vec2 inside_frame = 1.0 - smoothstep(0.92, 1.0, from_centre);
    return inside_frame.x * inside_frame.y / (1.0 + 0.9 * radius_squared);
}

// The walls change most quickly at the horizon.
vec3 wall_radiance(vec3 direction) {
    vec3 pole = direction.y > 0.0 ? rig.zenith : rig.nadir;
    float height = min(abs(direction.y), 0.999);
    return mix(rig.horizon, pole, 1.0 - pow(1.0 - height, 3.0));
}

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    ivec2 size = imageSize(baked);
    if (any(greaterThanEqual(texel, size))) return;
    vec3 direction = panorama_direction((vec2(texel) + 0.5) / vec2(size));

    vec3 radiance = wall_radiance(direction);
    for (uint i = 0; i < rig.lamp_count; i++) {
        radiance += rig.lamps[i].radiance * lamp_profile(rig.lamps[i], direction);
    }
    // Anything greater would be stored as infinity.
    imageStore(baked, texel, vec4(min(radiance, MAX_HALF_FLOAT), 1.0));
}
