// The transmittance LUT holds the share of light that passes between space and each altitude, in each direction.
#version 460
#include "sky/air.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0, rgba16f) uniform writeonly image2D lut;

void main() {
    const uint STEPS = 40;
    // These lines invert the mapping of `sun_transmittance`. The row gives the distance to the horizon, and so the
    // altitude. The column gives the distance to the top of the air, and so the direction.
    vec2 uv = vec2(gl_GlobalInvocationID.xy) / (TRANSMITTANCE_SIZE - 1.0);
    float horizon_to_top = sqrt(excess_at(AIR_HEIGHT));
    float to_horizon = uv.y * horizon_to_top;
    float altitude = altitude_of(square(to_horizon));
    float to_top = max(mix(AIR_HEIGHT - altitude, to_horizon + horizon_to_top, uv.x), 1.0);
    float radius = PLANET_RADIUS + altitude;
    float mu = (square(horizon_to_top) - square(to_horizon) - square(to_top)) / (2.0 * radius * to_top);
    mu = clamp(mu, -1.0, 1.0);

    vec3 optical_depth = vec3(0.0);
    for (uint index = 0; index < STEPS; index++) {
        Segment segment = segment_of(vec2(0.0, to_top), index, STEPS);
        float segment_altitude = max(altitude_along(altitude, mu, segment.middle), 0.0);
        optical_depth += segment.size * medium_at(segment_altitude).extinction;
    }
    imageStore(lut, ivec2(gl_GlobalInvocationID.xy), vec4(exp(-optical_depth), 1.0));
}
