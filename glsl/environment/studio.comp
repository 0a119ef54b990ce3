// Paints a studio's gradient and lamps into a panorama.
#version 460
#include "lib/panorama.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

struct StudioLamp {
    mat3 axes;       // right, up, and towards the lamp
    vec2 half_size;  // on the plane one unit away
    vec3 radiance;
    uint is_spot;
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

float brightness(StudioLamp lamp, vec3 direction) {
    vec3 local = direction * lamp.axes;
    if (local.z <= 0.0) return 0.0;
    vec2 at = abs(local.xy) / (local.z * lamp.half_size);
    if (lamp.is_spot != 0) return exp(-2.5 * dot(at, at));
    // The diffuser is brightest in front of the bulb, and falls to nothing over the frame's width.
    vec2 inside = 1.0 - smoothstep(0.92, 1.0, at);
    return inside.x * inside.y / (1.0 + 0.9 * dot(at, at));
}

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(baked);
    if (any(greaterThanEqual(texel, size))) return;
    vec3 direction = panorama_direction((vec2(texel) + 0.5) / vec2(size));
    vec3 radiance = mix(rig.horizon, direction.y > 0.0 ? rig.zenith : rig.nadir, 1.0 - pow(1.0 - min(abs(direction.y), 0.999), 3.0));
    for (uint i = 0; i < rig.lamp_count; i++) {
        radiance += rig.lamps[i].radiance * brightness(rig.lamps[i], direction);
    }
    const float LARGEST_HALF = 65504.0;
    imageStore(baked, texel, vec4(min(radiance, LARGEST_HALF), 1.0));
}
