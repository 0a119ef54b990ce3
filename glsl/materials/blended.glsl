// A glTF material that is alpha blended, or that transmits light through a wall too thin to refract it.
// What lies behind is already lit and in the colour target, and what shows through of it is returned as emission.
// The includer defines `transmitted_radiance`.
#define COLOR_ACCESS
#include "materials/pbr.glsl"

// The wall lies on a body of glass, which is already drawn. It adds what that cannot show, such as a label.
layout(constant_id = 5) const bool COVERS_GLASS = false;

// The light that comes through the wall. `behind` is what the colour target has at this pixel.
vec3 transmitted_radiance(vec3 behind, MaterialInputs inputs, SurfacePoint point);

// A ray goes through the surface by itself, and has one transmission for the whole object. It takes a rough metal to be
// matte and opaque, so that stands in where the map lets less light through.
MaterialInputs inputs_for_rays(MaterialInputs inputs, float transmission_texel) {
    float opacity = 1.0 - transmission_texel;
    if (COVERS_GLASS) {
        // Rays find the glass itself, and need only what hides it.
        opacity = 1.0 - material.transmission * transmission_texel;
        coverage *= mix(opacity, 1.0, inputs.metalness);
    }
    if (opacity > inputs.metalness) inputs.roughness = 1.0;
    inputs.metalness = COVERS_GLASS ? 1.0 : mix(inputs.metalness, 1.0, opacity);
    return inputs;
}

MaterialInputs evaluate_material(SurfacePoint point) {
    MaterialInputs inputs = gltf_inputs(point);
    float transmission_texel = map_at(TRANSMISSION_MAP, point).r;
    if (point.is_for_cache) return inputs_for_rays(inputs, transmission_texel);
    vec3 behind = undo_pre_exposure(imageLoad(color, point.pixel).rgb);

    // Transmission takes the place of the diffuse reflection. A metal transmits nothing.
    float transmission = material.transmission * transmission_texel * (1.0 - inputs.metalness);
    vec3 transmittance;
    if (COVERS_GLASS) {
        // The glass already has the base colour's factor, and its own reflection. What is taken from that is put back.
        transmittance = transmission * color_pattern;
        inputs.specular *= max(1.0 - luminance(transmittance), film_strength);
    } else {
        vec3 reflectance = inputs.specular * schlick(inputs.extra.dielectric_f0, dot(inputs.normal, point.to_eye));
        transmittance = transmission * inputs.albedo * (1.0 - max3(reflectance));
    }
    inputs.emission += transmittance * transmitted_radiance(behind, inputs, point);
    inputs.albedo *= 1.0 - transmission;

    // Alpha is coverage. The share of the pixel that is not covered shows what lies behind, and is not lit again.
    Footprint footprint = Footprint(point.texture.uv, point.texture.across, point.texture.down);
    float alpha = mix(1.0, alpha_at(footprint, point.vertex_color.a), material.is_blended);
    inputs.emission = mix(behind, inputs.emission, alpha);
    inputs.unlit = mix(1.0, inputs.unlit, alpha);
    return inputs;
}
