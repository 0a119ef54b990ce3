// The main function of a material's shader, which fills the G-buffer for one material group.
// See `opaque/material.glsl`.
#include "opaque/moss_cover.glsl"
#include "opaque/surface_point.glsl"

// With one object in the group its row is known, and the controls are the same for every invocation.
layout(constant_id = 12) const bool HAS_ONE_MATERIAL = false;

void main() {
    uint list = shading.group + 1;
    ivec2 pixel = pixel_in_tile(shading.lists, tiles[list * shading.lists.capacity + gl_WorkGroupID.x]);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    uvec2 seen = texelFetch(visibility, pixel, 0).xy;
    if (seen.x == NO_INSTANCE) return;
    Instance instance = load_instance(seen.x - 1);
    if (instance.material_group != shading.group) return;

    Object object = load_object(instance.object);
    uint row = HAS_ONE_MATERIAL ? 0 : object.material;
    material = materials[row];
    moss = mosses[row];
    SurfacePoint point = surface_point(pixel, seen.y, object, instance);

    MaterialInputs inputs = evaluate_material(point);
    inputs.albedo *= instance.tint;
    if (HAS_MOSS) inputs = cover_with_moss(inputs, point);
    inputs.normal = point.to_world * inputs.normal;

    uvec2 normals = uvec2(pack_direction(point.world_normal), pack_direction(point.world_face_normal));
    imageStore(gbuffer_material, pixel, pack_material(inputs));
    imageStore(gbuffer_normals, pixel, uvec4(normals, 0, 0));
    imageStore(color, pixel, vec4(shading.view == VIEW_PICTURE ? inputs.emission : diagnostic, 0.0));
}
