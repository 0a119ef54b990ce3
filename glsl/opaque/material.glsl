// What every material is given. A material's shader includes this, declares its table as binding 0 of set 3 with a
// global `material` to hold one row, defines `MaterialInputs evaluate_material(SurfacePoint point)`, and then includes
// `opaque/material_main.glsl`. Its own textures start at binding 4.
#include "lib/frame.glsl"
#include "opaque/gbuffer.glsl"
#include "opaque/tile_lists.glsl"
#include "world/moss.glsl"
#include "world/tables.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform usampler2D visibility;
layout(set = 1, binding = 1) readonly buffer Tiles { uint tiles[]; };
layout(set = 1, binding = 2, rgba32ui) uniform writeonly uimage2DArray gbuffer_material;
layout(set = 1, binding = 3, rg32ui) uniform writeonly uimage2D gbuffer_normals;
// A material that also loads the colour defines COLOR_ACCESS as nothing.
#ifndef COLOR_ACCESS
#define COLOR_ACCESS writeonly
#endif
layout(set = 1, binding = 4, rgba16f) uniform COLOR_ACCESS image2D color;
// Only a frosted material samples this. `opaque/blur_first.comp` describes it.
layout(set = 1, binding = 5) uniform sampler2D blurred_scene;

layout(push_constant, scalar) uniform MaterialPush {
    TileLists lists;
    uint group;
    uint first_tile;  // of the group's list
    float eye_height;
    uint view;
} shading;

// Where a point lies on its textures.
struct TextureFrame {
    vec2 uv;
    vec2 across;  // the change of `uv` from this sample to the next
    vec2 down;
    vec3 tangent;      // the direction in which u grows
    float handedness;  // the sign that takes the cross product of the tangent and the normal to where v grows
};

// The point that a pixel sees. Directions are in the model's axes, and so is the normal that the material gives back.
struct SurfacePoint {
    ivec2 pixel;
    bool is_for_cache;  // it is a texel of the surface cache, which no camera looks at and nothing is behind
    vec3 model;  // in metres, at the size that the object starts with
    vec3 local;  // the same, times the scale of the instance
    vec3 normal;
    vec3 up;
    vec3 to_eye;
    float world_height;
    vec3 across;  // the change of `local` from this sample to the next
    vec3 down;
    float footprint;  // the width of a sample, in the units of `local`
    vec4 vertex_color;
    TextureFrame texture;
    TextureFrame second_texture;  // these two mean something only in a glTF material
    vec4 given_tangent;           // its w is the sign of the bitangent, or 0 if the file has no tangents
    Instance instance;
    vec3 half_size;  // of the mesh, in the units of `model`
    mat3 to_world;   // a rotation, perhaps with a mirror
    vec3 position;   // relative to the camera
    vec3 world_normal;
    vec3 world_face_normal;
};

// A material offers a value for each of its diagnostic views, and the one that is shown is kept.
vec3 diagnostic = vec3(0.0);
void offer_view(uint view, vec3 value) { diagnostic = shading.view == view ? value : diagnostic; }
void offer_view(uint view, float value) { offer_view(view, vec3(value)); }

// A material that displaces its mesh leaves here what moss has to follow: its slope, and its fall at the rim.
vec3 ground_slope = vec3(0.0);
vec3 moss_taper = vec3(1.0, 0.0, 0.0);

// A material with holes leaves here the share of the point that is there. Only the surface cache keeps it.
float coverage = 1.0;

// A dielectric with no clear coat and no emission.
MaterialInputs matte(vec3 albedo, vec3 normal, float roughness) {
    MaterialInputs inputs;
    inputs.albedo = albedo;
    inputs.metalness = 0.0;
    inputs.normal = normal;
    inputs.roughness = roughness;
    inputs.specular = 1.0;
    inputs.occlusion = 1.0;
    inputs.wrap = 0.0;
    inputs.clearcoat = 0.0;
    inputs.clearcoat_roughness = 0.0;
    inputs.emission = vec3(0.0);
    inputs.unlit = 0.0;
    inputs.has_extra_lobes = false;
    inputs.extra = plain_lobes(albedo, normal);
    return inputs;
}
