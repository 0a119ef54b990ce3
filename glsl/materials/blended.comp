// A glTF material that is blended, or is a clear wall too thin to bend light. What shows through counts as its emission.
#version 460
#define COLOR_ACCESS
#include "lib/brdf.glsl"
#include "materials/pbr.glsl"

MaterialInputs evaluate_material(SurfacePoint point) {
    MaterialInputs inputs = gltf_inputs(point);
    float footprint = uv_footprint(point.texture.across, point.texture.down);
    float alpha = mix(1.0, alpha_at(point.texture.uv, footprint, point.vertex_color.a), material.is_blended);
    float clearness = material.transmission * (1.0 - inputs.metalness);
    vec3 passed = clearness * inputs.albedo * (1.0 - schlick(DIELECTRIC_F0, dot(inputs.normal, point.to_eye)));
    vec3 behind = imageLoad(color, point.pixel).rgb;
    inputs.emission = mix(behind, inputs.emission + passed * behind, alpha);
    inputs.albedo *= 1.0 - clearness;
    inputs.unlit = mix(1.0, inputs.unlit, alpha);
    return inputs;
}

#include "opaque/material_main.glsl"
