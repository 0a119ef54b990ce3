// The alpha test of a glTF material.
#define VARYING in
#include "opaque/mask_varyings.glsl"
#include "world/gltf_material.glsl"

// `sample_width` is in pixels of the target.
bool is_masked(float sample_width) {
    material = materials[mask_material];
    vec2 uv = mask_uv_and_alpha.xy;
    float alpha = alpha_at(uv, sample_width * uv_footprint(dFdx(uv), dFdy(uv)), mask_uv_and_alpha.z);
    return alpha < material.alphas.x || alpha >= material.alphas.y;
}
