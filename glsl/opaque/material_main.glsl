// The main function of a material's shader, which fills the G-buffer for one material group.
// See `opaque/material.glsl`. The same pipeline fills the surface cache, from images that the host has laid out.
#include "opaque/change_cover.glsl"
#include "opaque/moss_cover.glsl"
#include "opaque/surface_point.glsl"

// With one object in the group its row is known, and the controls are the same for every invocation.
layout(constant_id = 12) const bool HAS_ONE_MATERIAL = false;
layout(constant_id = 18) const bool IS_CHANGING = false;

void main() {
    ivec2 pixel = pixel_in_tile(shading.lists, tiles[shading.first_tile + gl_WorkGroupID.x]);
    if (any(greaterThanEqual(pixel, textureSize(visibility, 0)))) return;
    uvec4 seen = texelFetch(visibility, pixel, 0);
    if (seen.x == NO_INSTANCE) return;
    Instance instance = load_instance(seen.x - 1);
    if (instance.material_group != shading.group) return;

    Object object = load_object(instance.object);
    uint row = HAS_ONE_MATERIAL ? 0 : object.material;
    material = materials[row];
    moss = mosses[row];
    // All the instances of an object share its place in the cache, so a ray applies the tint itself.
    if (is_cache_texel(seen)) instance.tint = vec3(1.0);
    SurfacePoint point = surface_point(pixel, seen, object, instance);

    MaterialInputs inputs = evaluate_material(point);
    inputs.albedo *= instance.tint;
    if (HAS_MOSS) inputs = cover_with_moss(inputs, point);
    inputs.normal = point.to_world * inputs.normal;
    // The cache holds the unchanged surface, and a ray applies the changes itself.
    if (IS_CHANGING) {
        uint end_row = point.is_for_cache ? 0 : end_of_changes(object.changes);
        for (uint row = first_change(object.changes); row < end_row; row++) {
            inputs = cover_with_change(inputs, changes[row], point, object.growth);
        }
    }

    uvec2 normals = uvec2(pack_direction(point.world_normal), pack_direction(point.world_face_normal));
    uvec4 packed_material = pack_material(inputs);
    imageStore(gbuffer_material, ivec3(pixel, 0), packed_material);
    if (inputs.has_extra_lobes && !point.is_for_cache) {
        ExtraLobes extra = inputs.extra;
        extra.metal_f0 *= instance.tint;
        extra.anisotropy_direction = point.to_world * extra.anisotropy_direction;
        extra.coat_normal = point.to_world * extra.coat_normal;
        imageStore(gbuffer_material, ivec3(pixel, 1), pack_extra_lobes(extra, unpack_direction(packed_material.y)));
    }
    imageStore(gbuffer_normals, pixel, uvec4(normals, 0, 0));
    vec3 shown = shading.view == VIEW_PICTURE ? inputs.emission : diagnostic;
    imageStore(color, pixel, vec4(pre_expose(shown), point.is_for_cache ? coverage : 0.0));
}
