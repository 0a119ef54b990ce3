// Lays moss over what a material has made of a point.
#include "world/ground_maps.glsl"
#include "world/moss_footing.glsl"

layout(set = 3, binding = 2) uniform sampler2DArray moss_color;
layout(set = 3, binding = 3) uniform sampler2DArray moss_relief;

// This view's number comes after any material's own.
const uint VIEW_MOSS = 100;

// Samples the moss's maps by triplanar projection. `slope` is in the model's axes.
GroundTexel sample_moss(SurfacePoint point, out vec3 slope) {
    vec3 place = moss.texture_scale * point.local;
    vec3 weights = pow(abs(point.normal) + 1e-6, vec3(6.0));
    weights /= weights.x + weights.y + weights.z;
    GroundTexel sum = GroundTexel(vec3(0.0), 0.0, vec2(0.0), 0.0);
    slope = vec3(0.0);
    [[unroll]] for (int axis = 0; axis < 3; axis++) {
        if (MOSS == MOSS_ON_GROUND && axis != 1) continue;
        mat2x3 plane = mat2x3(mat3(1.0)[axis == 0 ? 2 : 0], mat3(1.0)[axis == 1 ? 2 : 1]);
        GroundTexel texel = sample_ground(moss_color, moss_relief, place * plane, moss.texture_scale * point.footprint);
        float weight = MOSS == MOSS_ON_GROUND ? 1.0 : weights[axis];
        sum.albedo += weight * texel.albedo;
        sum.occlusion += weight * texel.occlusion;
        sum.roughness += weight * texel.roughness;
        slope += weight * (plane * texel.slope);
    }
    return sum;
}

MaterialInputs cover_with_moss(MaterialInputs bare, SurfacePoint point) {
    MossCushion cushion = moss_at(point.model.xz, moss_taper, point.footprint / point.instance.scale);
    vec3 map_slope;
    GroundTexel texel = sample_moss(point, map_slope);
    float footing = moss_footing(moss.upward, dot(point.up, normalize(point.normal + 0.5 * bare.normal)));
    float mask = cushion.mask.x * footing;
    offer_view(VIEW_MOSS, mask);

    // The edge of a patch is ragged, since the highest tufts are the last to give out.
    float cover = smoothstep(0.0, 0.3, mask * (0.3 + 1.1 * texel.occlusion) - 0.22) * saturate(8.0 * mask);
    vec3 cushion_slope = footing * vec3(cushion.height.y, 0.0, cushion.height.z) / point.instance.scale;
    vec3 moss_normal = bump_normal(point.normal, ground_slope + cushion_slope + moss.normal_strength * map_slope);

    // Thin moss is starved and yellow, and the ground beside it is stained.
    vec3 moss_albedo = moss.tint * texel.albedo * mix(vec3(1.15, 0.85, 0.8), vec3(1.0), smoothstep(0.3, 0.9, mask));
    vec3 stained_albedo = bare.albedo * mix(vec3(1.0), vec3(0.62, 0.7, 0.5), saturate(3.0 * mask));

    MaterialInputs covered = bare;
    covered.albedo = mix(stained_albedo, moss_albedo, cover);
    covered.metalness *= 1.0 - cover;
    covered.normal = normalize(mix(bare.normal, moss_normal, cover));
    covered.roughness = mix(bare.roughness, moss.roughness * texel.roughness, cover);
    covered.occlusion = mix(bare.occlusion, mix(1.0, texel.occlusion, moss.occlusion), cover);
    covered.wrap = mix(bare.wrap, 0.3, cover);
    covered.clearcoat *= 1.0 - cover;
    covered.emission *= 1.0 - cover;
    return covered;
}
