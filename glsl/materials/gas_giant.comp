// A gas giant. Its clouds are bands of latitude that storms and eddies have stirred: each pixel follows the flow back,
// and takes the colour of the latitude that it came from.
#version 460
#include "opaque/material.glsl"
#include "materials/worlds.glsl"

struct GiantControls {
    uint seed;
    float bands;
    float turbulence;
    uint storms;
    float jets;
    vec3 zone;
    vec3 belt;
    vec3 storm;
    vec3 pole;
    float roughness;
    float wrap;
    vec3 air_depth;
};

layout(set = 3, binding = 0) readonly buffer MaterialTable { GiantControls materials[]; };
GiantControls material;

const uint VIEW_COORDINATE = 1, VIEW_BANDS = 2, VIEW_STORMS = 3, VIEW_SHEAR = 4;

// From -1 in a belt to 1 in a zone, with its slope.
vec2 band_at(float sine) {
    vec3 unevenness = simplex(vec2(0.22 * material.bands * sine, 0.5), material.seed);
    float phase = 0.5 * PI * material.bands * sine + 1.7 * unevenness.x;
    return vec2(cos(phase), -sin(phase));
}

// Winds the flow round each storm. Gives how far within the nearest it is, and whether that is the great one.
vec2 wind_round_storms(inout vec3 p) {
    vec2 found = vec2(0.0);
    for (uint i = 0; i < LOOP_BOUND(material.storms); i++) {
        vec3 chance = random(uvec3(material.seed, i, 5));
        float sine = i == 0 ? -0.33 : 1.5 * chance.x - 0.75, size = i == 0 ? 0.085 : 0.022 + 0.03 * chance.z;
        float longitude = i == 0 ? 1.35 : TAU * chance.y;
        vec3 east = vec3(sin(longitude), 0.0, -cos(longitude)), centre = vec3(sqrt(1.0 - sine * sine) * vec2(-east.z, east.x), sine).xzy;
        mat2x3 oval = mat2x3(1.6 * east, cross(centre, east));
        vec2 at = (p - centre) * oval / (size * vec2(2.56, 1.0));
        float r2 = dot(at, at) + 99.0 * float(dot(p, centre) < 0.5), turn = (3.6 + 0.5 * sin(0.1 * frame.time)) * exp(-0.75 * r2);
        p += size * (oval * (mat2(cos(turn), sin(turn), -sin(turn), cos(turn)) * at - at));
        float within = 1.0 - smoothstep(0.55, 1.0, r2);
        found = within > found.x ? vec2(within, i == 0) : found;
    }
    return found;
}

MaterialInputs evaluate_material(SurfacePoint point) {
    float radius = max(length(point.model), 1e-20), footprint = point.footprint / (point.instance.scale * radius);
    vec3 direction = point.model / radius;
    // Longitude enters only as a point on a circle, so it has no seam. The jets' shear swings to and fro, or in time
    // it would comb every eddy out.
    const vec3 NORTH = vec3(0.0, 1.0, 0.0);
    vec3 p = rotation_about(NORTH, -radians(material.jets) * frame.time) * direction;
    vec2 storm = wind_round_storms(p);
    p = rotation_about(NORTH, radians(material.jets) * 12.0 * sin(frame.time / 12.0) * band_at(p.y).y) * p;
    offer_view(VIEW_COORDINATE, p);

    // Eddies grow where the jets shear, in the belts, and all over the poles.
    float polar = smoothstep(0.68, 0.92, abs(direction.y));
    vec2 here = band_at(p.y);
    float shear = material.turbulence * (0.3 + 0.55 * square(here.y) + 0.45 * saturate(-here.x) + 0.5 * polar) * (1.0 - 0.75 * storm.x);
    vec4 eddy;
    for (int octave = 0; octave < 12; octave++) {
        float frequency = 5.0 * exp2(0.55 * float(octave));
        eddy = resolved(frequency * footprint) * simplex(frequency * p * vec3(0.75, 1.2, 0.75), 16 * material.seed + octave);
        p += shear * 0.05 / frequency * cross(direction, eddy.yzw) * vec3(1.5, 0.75, 1.5);
    }
    float streaks = fbm(p * vec3(0.12, 1.0, 0.12), 16.0, 4, 1.5 * footprint, material.seed + 1).x;
    float hue = simplex(p * vec3(0.5, 7.0, 0.5), material.seed + 2).x;
    float zone = smoothstep(-0.85, 0.75, band_at(p.y).x * (1.0 - 0.7 * polar) + 1.1 * streaks + 0.3 * hue);
    offer_view(VIEW_BANDS, zone);
    offer_view(VIEW_STORMS, storm.x);
    offer_view(VIEW_SHEAR, shear);

    vec3 albedo = mix(material.belt * (1.0 + vec3(0.25, 0.45, 0.7) * hue), material.zone * (1.0 - vec3(0.08, 0.14, 0.25) * saturate(-hue)), zone);
    albedo = mix(albedo, material.pole * (0.6 + 1.3 * zone), 0.85 * polar) * (1.0 + 0.3 * streaks);
    albedo = mix(albedo, mix(material.zone, material.storm, storm.y) * (0.95 + 0.7 * streaks + 0.15 * hue), 0.88 * storm.x);
    // The zones are the high, fresh ice, and so the rougher.
    MaterialInputs inputs = matte(min(0.85 * albedo, 1.0) * sun_through_air(point, direction, material.air_depth), point.normal, material.roughness * (0.9 + 0.1 * max(zone, storm.x)));
    inputs.wrap = material.wrap;
    return inputs;
}

#include "opaque/material_main.glsl"
