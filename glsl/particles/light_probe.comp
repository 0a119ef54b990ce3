// Fills the probe that `light_probe.glsl` samples. The scene's own light maps are visible only to compute shaders.
#version 460
#include "lib/lighting.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0, rgba32f) uniform writeonly image2D light_probe;

layout(push_constant, scalar) uniform SpriteProbePush {
    vec3 position;  // where the sunlight is taken, relative to the camera
} push;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    // The specular map has v from 0 to 1, and the diffuse map from 1 to 2.
    vec2 uv = (vec2(texel) + 0.5) / vec2(imageSize(light_probe)) * vec2(1.0, 2.0);
    vec3 direction = panorama_direction(fract(uv));
    vec3 diffuse = ambient(direction);
    if (HAS_SUN) diffuse += sun_at(push.position) * saturate(dot(direction, frame.sun.axes[2])) / PI;
    vec3 specular = environment(direction, environment_level_for(TAU / float(imageSize(light_probe).x)));
    imageStore(light_probe, texel, vec4(uv.y < 1.0 ? specular : diffuse, 1.0));
}
