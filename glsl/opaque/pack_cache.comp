// Packs what the material shaders made of the cache's points into the surface cache that rays read.
#version 460
#include "lib/frame.glsl"
#include "opaque/gbuffer.glsl"
#include "world/surface_cache.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform usampler2DArray gbuffer_material;
// This has the pre-exposed emission, and in alpha the coverage.
layout(set = 1, binding = 1) uniform sampler2D color;
layout(set = 1, binding = 2) uniform usampler2D visibility;
layout(set = 1, binding = 3) writeonly buffer SurfaceCache { uvec4 surface_cache[]; };

// The cache's texels run through one tile after another, and each workgroup takes a tile.
void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    vec4 emission = texelFetch(color, texel, 0);
    emission.rgb = undo_pre_exposure(emission.rgb);
    MaterialInputs inputs = unpack_material(texelFetch(gbuffer_material, ivec3(texel, 0), 0), emission.rgb);
    CachedSurface surface;
    surface.albedo = inputs.albedo;
    surface.metalness = inputs.metalness;
    surface.roughness = inputs.roughness;
    surface.specular = inputs.specular;
    surface.coverage = emission.a;
    surface.unlit = inputs.unlit;
    surface.emission = inputs.emission;

    uint tile = gl_WorkGroupID.y * uint(textureSize(color, 0).x / 8) + gl_WorkGroupID.x;
    bool is_used = texelFetch(visibility, texel, 0).x != 0;
    surface_cache[64 * tile + gl_LocalInvocationIndex] = is_used ? pack_surface(surface) : uvec4(0);
}
