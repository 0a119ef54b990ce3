// A glTF material that is blended, or is a clear wall too thin to bend light. What shows through counts as its emission.
#version 460
#define COLOR_ACCESS
#include "lib/brdf.glsl"
#include "materials/pbr.glsl"

Finish finish_of(Point point) {
    Chart chart = unpack_chart(point.model.z);
    Finish finish = surface_of(point, chart);
    float alpha = mix(1.0, alpha_at(point.model.xy, chart.footprint, point.paint.a), material.is_blended);
    float clearness = material.transmission * (1.0 - finish.metalness);
    vec3 passed = clearness * finish.albedo * (1.0 - schlick(DIELECTRIC_F0, dot(finish.normal, point.to_eye)));
    vec3 behind = imageLoad(color, point.pixel).rgb;
    finish.emission = mix(behind, finish.emission + passed * behind, alpha);
    finish.albedo *= 1.0 - clearness;
    finish.absence = mix(1.0, finish.absence, alpha);
    return finish;
}

#include "surface/finish.glsl"
