// Fills the map that `surroundings.glsl` reads. The scene's own tables are visible to compute shaders only.
#version 460
#include "lib/lighting.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0, rgba32f) uniform writeonly image2D surroundings;

layout(push_constant, scalar) uniform SurroundingsPush {
    vec3 place;  // where the sunlight is taken
} probe;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    vec2 uv = (vec2(texel) + 0.5) / vec2(imageSize(surroundings)) * vec2(1.0, 2.0);
    vec3 direction = panorama_direction(fract(uv)), diffuse = ambient(direction);
    if (HAS_SUN) diffuse += sun_at(probe.place) * saturate(dot(direction, frame.sun.axes[2])) / PI;
    vec3 mirrored = environment(direction, level_for(TAU / float(imageSize(surroundings).x)));
    imageStore(surroundings, texel, vec4(uv.y < 1.0 ? mirrored : diffuse, 1.0));
}
