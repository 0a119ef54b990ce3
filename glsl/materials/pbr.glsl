// glTF's metallic-roughness material.
#include "surface/material.glsl"
#include "surface/textures.glsl"

// A bit for each map that it has.
layout(constant_id = 1) const uint MAPS = 0;

#define MAP(name, which) ((MAPS >> which & 1) != 0 ? read_map(name, which, point.model.xy, chart.footprint) : vec4(1.0))

vec3 mapped_normal(Point point, Chart chart) {
    vec3 stored = (255.0 * MAP(normal_map, NORMAL).xyz - 127.5) / 127.5, along_u = chart.tangent * point.to_world;
    vec3 along_v = chart.handedness * cross(along_u, point.normal) * sign(determinant(point.to_world));
    along_v *= inversesqrt(max(dot(along_v, along_v), 1e-6));
    along_u -= point.normal * dot(along_u, point.normal);
    // Green points up the image, where v falls. A map that is turned or mirrored takes its slopes along.
    MapLookup how = material.lookups[NORMAL];
    vec2 tilt = material.normal_scale * vec2(stored.x, -stored.y);
    tilt = vec2(dot(tilt, how.along_u) / max(length(how.along_u), 1e-9), dot(tilt, how.along_v) / max(length(how.along_v), 1e-9));
    return normalize(tilt.x * along_u + tilt.y * along_v + max(stored.z, 0.02) * point.normal);
}

Finish surface_of(Point point, Chart chart) {
    vec3 root = MAP(color_map, COLOR).rgb * point.paint.rgb, glow = MAP(emission_map, EMISSION).rgb;
    vec4 factors = MAP(finish_map, FINISH);
    Finish finish = matte(material.color.rgb * root * root, point.normal, material.roughness * factors.g);
    if ((MAPS >> NORMAL & 1) != 0) finish.normal = mapped_normal(point, chart);
    finish.metalness = material.metalness * factors.b;
    finish.occlusion = mix(1.0, MAP(occlusion_map, OCCLUSION).r, material.occlusion);
    finish.clearcoat = material.clearcoat;
    finish.clearcoat_roughness = material.clearcoat_roughness;
    finish.emission = mix(material.emission * glow * glow, finish.albedo, material.is_unlit);
    finish.absence = material.is_unlit;
    return finish;
}
