// Sends a photon of sunlight at each part of the floor. One that meets the jelly is taken from there, and is splatted
// where it lands, in red, green and blue (Arvo 1986, "Backward Ray Tracing").
#version 460
#include "lib/frame.glsl"
#include "jelly/surface.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// This has four squares in a row: the three colours, and the light that is blocked. Integers are used because their
// sums are the same in any order.
layout(set = 1, binding = 0, r32ui) uniform uimage2D sums;
const int BLOCKED_CHANNEL = 3;

// `src/passes/jelly/caustics.rs` has the same three numbers.
const int MAP_SIDE = 128;
const int PHOTONS_PER_TEXEL_SIDE = 2;
const float PHOTON_POWER = 4096.0;

// Adds `power` to the four texels round `uv`, with bilinear weights.
void splat(vec2 uv, int channel, float power) {
    vec2 texel = MAP_SIDE * uv - 0.5;
    vec2 fraction = fract(texel);
    if (any(lessThan(texel, vec2(0.0))) || !all(lessThan(texel, vec2(MAP_SIDE - 1)))) return;
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1);
        vec2 weights = mix(1.0 - fraction, fraction, vec2(corner));
        uint amount = uint(PHOTON_POWER * power * weights.x * weights.y);
        imageAtomicAdd(sums, ivec2(texel) + corner + ivec2(channel * MAP_SIDE, 0), amount);
    }
}

void main() {
    const int MAX_SEGMENTS = 3;
    vec2 uv = (vec2(gl_GlobalInvocationID.xy) + 0.5) / (MAP_SIDE * PHOTONS_PER_TEXEL_SIDE);
    vec2 aim = jelly.map_centre + jelly.map_half_side * (2.0 * uv - 1.0);
    vec3 ray = -frame.sun.axes[2];
    // The photon starts on the line to its aim, just short of the unit ball.
    vec3 origin = vec3(aim.x, jelly.floor_y, aim.y);
    origin -= (dot(origin, ray) + 1.1) * ray;
    Hit hit = trace(origin, ray, ENTERING);
    if (hit.distance == T_MAX) return;
    splat(uv, BLOCKED_CHANNEL, 1.0);

    vec3 entry = origin + hit.distance * ray;
    vec3 inward;
    float entered = 1.0 - split(ray, interpolate_surface(hit, entry).xyz, 1.0 / jelly.iors.g, inward);
    // The map shows only where a floor is drawn.
    const bool has_floor = true;
    InteriorPath path = trace_interior(entry, inward, MAX_SEGMENTS, has_floor);
    vec3 power = entered * float(path.has_exit) * exp(-(jelly.extinction + jelly.scattering) * path.distance);

    // The colours share the path inside, and part only where they leave.
    [[unroll]] for (int channel = 0; channel < 3; channel++) {
        vec3 outward;
        float reflectance = split(path.direction, -path.normal, jelly.iors[channel], outward);
        float to_floor = path.ends_on_floor ? 0.0 : (jelly.floor_y - path.point.y) / min(outward.y, -1e-6);
        float transmitted = path.ends_on_floor ? 1.0 : 1.0 - reflectance;
        splat(caustic_map_uv(path.point + to_floor * outward), channel, power[channel] * transmitted);
    }
}
