// Set 2 of the shaders that draw: the sprites that `interpolate.glsl` stored, as two texels each.
#include "particles/sprite.glsl"

layout(set = 2, binding = 0) uniform usamplerBuffer sprites;

Sprite sprite_at(uint slot) {
    vec4 position_age = uintBitsToFloat(texelFetch(sprites, int(2 * slot)));
    uvec4 velocity_seed = texelFetch(sprites, int(2 * slot + 1));
    return Sprite(position_age.xyz, position_age.w, uintBitsToFloat(velocity_seed.xyz), velocity_seed.w);
}
