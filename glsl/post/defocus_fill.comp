// Fills the gaps between the gather's taps with a second, smaller blur. Without it, a highlight in a wide circle of
// confusion would become a ring of dots.
#version 460
#include "lib/common.glsl"
#include "lib/disc.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D gathered;
layout(set = 1, binding = 1) uniform sampler2D radii;
layout(set = 1, binding = 2, rgba16f) uniform writeonly image2D color;

// The gather's taps lie about a quarter of its radius apart. In a small circle they leave no pixel out.
float gap_at(vec2 uv) { return max(0.3 * textureLod(radii, uv, 0.0).r - 0.5, 0.0); }

void main() {
    const uint TAPS = 24;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(color)))) return;
    vec2 size = vec2(imageSize(color));
    vec2 centre = (vec2(pixel) + 0.5) / size;
    float gap = gap_at(centre);

    vec4 sum = texelFetch(gathered, pixel, 0);
    float total_weight = 1.0;
    uint count = gap > 0.0 ? TAPS : 0;
    vec2 direction = vec2(1.0, 0.0);
    for (uint index = 0; index < count; index++) {
        float distance = gap * spiral_radius(index, TAPS);
        vec2 uv = centre + distance * direction / size;
        // A sharper neighbour must not bleed into this pixel.
        float weight = saturate(2.0 * gap_at(uv) / distance - 1.0);
        sum += weight * textureLod(gathered, uv, 0.0);
        total_weight += weight;
        direction = next_spiral_direction(direction);
    }
    imageStore(color, pixel, sum / total_weight);
}
