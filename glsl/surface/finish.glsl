// The main function of a material.
#include "surface/maps.glsl"
#include "surface/tiles.glsl"

// After the material's own.
const uint VIEW_MOSS = 100;

Point point_at(ivec2 pixel, uvec4 known) {
    vec4 place = texelFetch(places, pixel, 0);
    Point point;
    point.pixel = pixel;
    point.index = instance_of(known);
    point.instance = instances[point.index];
    mat3 linear = point.instance.linear;
    point.to_world = shading.rotation * mat3(normalize(linear[0]), normalize(linear[1]), normalize(linear[2]));
    point.model = place.xyz;
    point.local = place.xyz * point.instance.scale;
    point.normal = normalize(unpack_direction(known.x) * point.to_world);
    point.up = vec3(0.0, 1.0, 0.0) * point.to_world;
    point.paint = unpackUnorm4x8(known.z);

    // Where the rays of the next samples meet the triangle's plane (Igehy 1999, "Tracing Ray Differentials").
    vec3 ray = camera_point(pixel, 1.0), facing = unpack_direction(known.w);
    vec3 slide = ray / min(dot(ray, facing), -1e-3);
    float spacing = frame.sample_angle * place.w / shading.growth;
    point.across = spacing * (frame.axes[0] - slide * dot(frame.axes[0], facing)) * point.to_world;
    point.down = spacing * (slide * dot(frame.axes[1], facing) - frame.axes[1]) * point.to_world;
    point.footprint = sqrt(length(cross(point.across, point.down)));
    point.to_eye = -normalize(ray) * point.to_world;
    point.world_height = shading.eye_height + place.w * ray.y;
    return point;
}

// `slope` is in the model's axes.
Texel moss_texel(Point point, out vec3 slope) {
    vec3 p = object.moss.texture_scale * point.local, weights = pow(abs(point.normal) + 1e-6, vec3(6.0));
    weights /= weights.x + weights.y + weights.z;
    Texel sum = Texel(vec3(0.0), 0.0, vec2(0.0), 0.0);
    slope = vec3(0.0);
    [[unroll]] for (int axis = 0; axis < 3; axis++) {
        if (MOSS == ON_GROUND && axis != 1) continue;
        mat2x3 axes = mat2x3(mat3(1.0)[axis == 0 ? 2 : 0], mat3(1.0)[axis == 1 ? 2 : 1]);
        Texel texel = read_maps(moss_color, moss_relief, p * axes, object.moss.texture_scale * point.footprint);
        float weight = MOSS == ON_GROUND ? 1.0 : weights[axis];
        sum = Texel(sum.albedo + weight * texel.albedo, sum.occlusion + weight * texel.occlusion, sum.slope, sum.roughness + weight * texel.roughness);
        slope += weight * (axes * texel.slope);
    }
    return sum;
}

Finish under_moss(Finish bare, Point point) {
    MossCover moss = object.moss;
    Cushion cushion = moss_at(point.model.xz, moss_taper, point.footprint / point.instance.scale);
    vec3 tilt;
    Texel texel = moss_texel(point, tilt);
    float footing = moss_footing(dot(point.up, moss.upward == -1.0 ? point.normal : normalize(point.normal + 0.5 * bare.normal)));
    // Its edge is ragged, since the highest tufts are the last to give out.
    float mask = cushion.mask.x * footing, cover = smoothstep(0.0, 0.3, mask * (0.3 + 1.1 * texel.occlusion) - 0.22) * saturate(8.0 * mask);
    show(VIEW_MOSS, mask);

    vec3 slope = ground_slope + footing * vec3(cushion.height.y, 0.0, cushion.height.z) / point.instance.scale + moss.normal_strength * tilt;
    Finish mossy = matte(moss.tint * texel.albedo, bumped(point.normal, slope), moss.roughness * texel.roughness);
    // Thin moss is starved and yellow, and the ground beside it is stained.
    mossy.albedo *= mix(vec3(1.15, 0.85, 0.8), vec3(1.0), smoothstep(0.3, 0.9, mask));
    bare.albedo *= mix(vec3(1.0), vec3(0.62, 0.7, 0.5), saturate(3.0 * mask));
    return Finish(
        mix(bare.albedo, mossy.albedo, cover), bare.metalness * (1.0 - cover), normalize(mix(bare.normal, mossy.normal, cover)),
        mix(bare.roughness, mossy.roughness, cover), mix(bare.occlusion, mix(1.0, texel.occlusion, moss.occlusion), cover),
        mix(bare.wrap, 0.3, cover), bare.clearcoat * (1.0 - cover), bare.clearcoat_roughness, bare.emission * (1.0 - cover), 0.0);
}

void main() {
    ivec2 pixel = listed_pixel(shading.lists, shading.object);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    uvec4 known = texelFetch(facts, pixel, 0);
    if (object_of(known) != shading.object) return;
    Point point = point_at(pixel, known);
    Finish finish = finish_of(point);
    finish.albedo *= point.instance.tint;
    if (HAS_MOSS) finish = under_moss(finish, point);
    finish.normal = point.to_world * finish.normal;
    imageStore(finishes, pixel, pack_finish(finish));
    imageStore(color, pixel, vec4(shading.view == VIEW_PICTURE ? finish.emission : shown, 0.0));
}
