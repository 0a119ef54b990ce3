// How much light passes from each altitude and direction to space.
#version 460
#include "sky/air.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0, rgba16f) uniform writeonly image2D baked;

void main() {
    const uint STEPS = 40;
    vec2 at = vec2(gl_GlobalInvocationID.xy) / (TRANSMITTANCE_SIZE - 1.0);
    float beyond = sqrt(excess_at(AIR_HEIGHT)), to_horizon = at.y * beyond, altitude = altitude_of(square(to_horizon));
    float length = max(mix(AIR_HEIGHT - altitude, to_horizon + beyond, at.x), 1.0);
    float mu = clamp((square(beyond) - square(to_horizon) - square(length)) / (2.0 * (PLANET_RADIUS + altitude) * length), -1.0, 1.0);
    vec3 depth = vec3(0.0);
    for (uint index = 0; index < STEPS; index++) {
        vec2 step = step_of(vec2(0.0, length), index, STEPS);
        depth += (step.y - step.x) * air_at(max(altitude_along(altitude, mu, 0.5 * (step.x + step.y)), 0.0)).extinction;
    }
    imageStore(baked, ivec2(gl_GlobalInvocationID.xy), vec4(exp(-depth), 1.0));
}
