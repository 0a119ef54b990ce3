// A gas giant. Its clouds are bands of latitude that storms and eddies have stirred. This is domain warping: each pixel
// follows the flow back, and takes the colour of the latitude that it came from.
#version 460
#include "materials/globe.glsl"

struct GiantControls {
    uint seed;
    float bands;  // their number, from pole to pole
    float turbulence;
    uint storms;  // their number
    float jets;   // the speed of the winds, in degrees a second
    vec3 zone;    // the colour of the pale bands
    vec3 belt;    // the colour of the dark bands
    vec3 storm;   // the colour of the great storm
    vec3 pole;
    float roughness;
    float wrap;
    vec3 air_depth;  // the optical depth of the air, straight up
};

layout(set = 3, binding = 0) readonly buffer MaterialTable { GiantControls materials[]; };
GiantControls material;

const uint VIEW_COORDINATE = 1;
const uint VIEW_BANDS = 2;
const uint VIEW_STORMS = 3;
const uint VIEW_SHEAR = 4;

struct Band {
    float value;  // from -1 in a belt to 1 in a zone
    float slope;  // greatest between a belt and a zone, where the jets blow
};

Band band_at(float latitude_sine) {
    float unevenness = simplex(vec2(0.22 * material.bands * latitude_sine, 0.5), material.seed).x;
    float phase = 0.5 * PI * material.bands * latitude_sine + 1.7 * unevenness;
    return Band(cos(phase), -sin(phase));
}

struct Storm {
    vec3 centre;
    vec3 east;
    float radius;  // from north to south, in radii of the planet
};

// Storm 0 is the great one, and has a fixed place. The others are small, and lie at random.
Storm place_storm(uint index) {
    bool is_great = index == 0;
    vec3 chance = random(uvec3(material.seed, index, 5));
    float latitude_sine = is_great ? -0.33 : 1.5 * chance.x - 0.75;
    float latitude_cosine = sqrt(1.0 - latitude_sine * latitude_sine);
    float longitude = is_great ? 1.35 : TAU * chance.y;
    Storm storm;
    storm.east = vec3(sin(longitude), 0.0, -cos(longitude));
    storm.centre = vec3(latitude_cosine * vec2(-storm.east.z, storm.east.x), latitude_sine).xzy;
    storm.radius = is_great ? 0.085 : 0.022 + 0.03 * chance.z;
    return storm;
}

struct StormMask {
    float inside;    // how far within a storm the point is, from 0 to 1
    float is_great;  // 1 if that storm is the great one, and else 0
};

// Turns `source` about the centre of each storm, the more the nearer it is, which winds the bands into a spiral.
StormMask wind_round_storms(inout vec3 source) {
    // A storm is an oval, this much wider than it is tall.
    const float ASPECT = 1.6;
    StormMask mask = StormMask(0.0, 0.0);
    for (uint index = 0; index < LOOP_BOUND(material.storms); index++) {
        Storm storm = place_storm(index);
        mat2x3 oval_axes = mat2x3(ASPECT * storm.east, cross(storm.centre, storm.east));
        // In these coordinates the oval is the unit circle.
        vec2 in_oval = (source - storm.centre) * oval_axes / (storm.radius * vec2(ASPECT * ASPECT, 1.0));
        // The far side of the planet projects onto the same oval, and must count as far away.
        bool is_far_side = dot(source, storm.centre) < 0.5;
        float distance_squared = dot(in_oval, in_oval) + 99.0 * float(is_far_side);

        float angle = (3.6 + 0.5 * sin(0.1 * frame.time)) * exp(-0.75 * distance_squared);
        mat2 rotation = mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
        source += storm.radius * (oval_axes * (rotation * in_oval - in_oval));

        float inside = 1.0 - smoothstep(0.55, 1.0, distance_squared);
        if (inside > mask.inside) mask = StormMask(inside, float(index == 0));
    }
    return mask;
}

// Slides the bands past each other. The shear swings to and fro, or in time it would comb every eddy out.
vec3 shear_by_jets(vec3 source) {
    const float SECONDS_PER_RADIAN = 12.0;
    float swing = radians(material.jets) * SECONDS_PER_RADIAN * sin(frame.time / SECONDS_PER_RADIAN);
    return rotation_about(NORTH, swing * band_at(source.y).slope) * source;
}

// Eddies grow where the jets shear, in the belts and all over the poles, but little inside a storm.
float eddy_strength(vec3 source, float polar, StormMask storm) {
    Band band = band_at(source.y);
    float instability = 0.3 + 0.55 * square(band.slope) + 0.45 * saturate(-band.value) + 0.5 * polar;
    return material.turbulence * instability * (1.0 - 0.75 * storm.inside);
}

// Moves `source` by octaves of curl noise: each step is along the sphere, and across the gradient of a noise.
vec3 stir_by_eddies(vec3 source, GlobePoint globe, float strength) {
    const int OCTAVES = 12;
    for (int octave = 0; octave < OCTAVES; octave++) {
        float frequency = 5.0 * exp2(0.55 * float(octave));
        // The eddies are drawn out from east to west.
        vec4 potential = simplex(frequency * source * vec3(0.75, 1.2, 0.75), 16 * material.seed + octave);
        potential *= resolved(frequency * globe.footprint);
        vec3 curl = cross(globe.direction, potential.yzw);
        source += strength * 0.05 / frequency * curl * vec3(1.5, 0.75, 1.5);
    }
    return source;
}

MaterialInputs evaluate_material(SurfacePoint point) {
    GlobePoint globe = globe_point(point);
    float polar = smoothstep(0.68, 0.92, abs(globe.direction.y));

    // `source` is the place that the cloud at this point came from.
    vec3 source = rotation_about(NORTH, -radians(material.jets) * frame.time) * globe.direction;
    StormMask storm = wind_round_storms(source);
    source = shear_by_jets(source);
    offer_view(VIEW_COORDINATE, source);
    float stirring = eddy_strength(source, polar, storm);
    source = stir_by_eddies(source, globe, stirring);

    // Both noises change quickly with latitude, and slowly with longitude.
    float streaks = fbm(source * vec3(0.12, 1.0, 0.12), 16.0, 4, 1.5 * globe.footprint, material.seed + 1).x;
    float hue = simplex(source * vec3(0.5, 7.0, 0.5), material.seed + 2).x;
    float banding = band_at(source.y).value * (1.0 - 0.7 * polar);
    float zone = smoothstep(-0.85, 0.75, banding + 1.1 * streaks + 0.3 * hue);
    offer_view(VIEW_BANDS, zone);
    offer_view(VIEW_STORMS, storm.inside);
    offer_view(VIEW_SHEAR, stirring);

    vec3 belt_color = material.belt * (1.0 + vec3(0.25, 0.45, 0.7) * hue);
    vec3 zone_color = material.zone * (1.0 - vec3(0.08, 0.14, 0.25) * saturate(-hue));
    vec3 pole_color = material.pole * (0.6 + 1.3 * zone);
    vec3 storm_color = mix(material.zone, material.storm, storm.is_great) * (0.95 + 0.7 * streaks + 0.15 * hue);
    vec3 albedo = mix(belt_color, zone_color, zone);
    albedo = mix(albedo, pole_color, 0.85 * polar);
    albedo *= 1.0 + 0.3 * streaks;
    albedo = mix(albedo, storm_color, 0.88 * storm.inside);
    albedo = min(0.85 * albedo, 1.0);
    albedo *= sun_through_air(point, globe.direction, material.air_depth);

    // The zones and the storms are high, fresh ice, which is rougher.
    float roughness = material.roughness * (0.9 + 0.1 * max(zone, storm.inside));

    MaterialInputs inputs = matte(albedo, point.normal, roughness);
    inputs.wrap = material.wrap;
    return inputs;
}

#include "opaque/material_main.glsl"
