// The surface of lava. The land map says where it is molten, and the crust map, which the flow carries along, says
// where that has cooled. Points are in the object's own axes, in units of the lava's `size`.
#ifndef LAVA_SURFACE_GLSL
#define LAVA_SURFACE_GLSL

#include "lib/common.glsl"

// A level mesh takes the maps from above, and has fumes over it. Any other takes them by triplanar mapping.
layout(constant_id = 2) const bool IS_LEVEL = true;

// `Lava` in `src/scene` documents these.
struct LavaControls {
    float size;
    float depth;
    float crust;
    vec3 flow;
    float temperature;
    float emission;
    vec3 rock;
    float roughness;
    float grain;
    float glow;
    float embers;
    float fog;
};

layout(set = 3, binding = 2) uniform MaterialBlock { LavaControls lava; };
// `lava/field.comp` says what the channels of these hold.
layout(set = 3, binding = 3) uniform sampler2D land_map;
layout(set = 3, binding = 4) uniform sampler2D crust_map;

layout(push_constant, scalar) uniform LavaPush {
    mat3 rotation;  // takes the object's axes to the world's
    vec3 eye;
    vec3 half_size;  // half the size of the mesh's box
    float time;      // in seconds
    uint view;
    uint object_row;
} push;

// Each map repeats after this length.
const float LAND_TILE = 30.0;
const float CRUST_TILE = 5.5;

vec3 triplanar_weights = vec3(0.0, 1.0, 0.0);

vec4 sample_map(sampler2D map, vec3 uvw, float level) {
    if (IS_LEVEL) return textureLod(map, uvw.xz, level);
    return triplanar_weights.x * textureLod(map, uvw.zy + 0.3, level)
        + triplanar_weights.y * textureLod(map, uvw.xz, level)
        + triplanar_weights.z * textureLod(map, uvw.xy + 0.6, level);
}

// `footprint` is in tiles of the map.
float mip_level(sampler2D map, float footprint) { return log2(max(footprint * float(textureSize(map, 0).x), 1.0)); }

// The distance from the mesh down to the melt.
float relief_depth() { return lava.depth / lava.size; }

// Planck's law at 610, 550 and 465 nm in Wien's approximation, relative to the red of the hottest melt.
vec3 thermal_radiance(float kelvins) {
    const vec3 MICRONS = vec3(0.61, 0.55, 0.465);
    const vec3 INVERSE_FIFTH_POWERS = vec3(1.0, 1.678, 3.885);
    const vec3 TO_DISPLAY = vec3(1.0, 0.62, 0.3);
    // The second radiation constant is in micrometre kelvins.
    const float SECOND_CONSTANT = 14388.0;
    vec3 exponent = SECOND_CONSTANT * (1.0 / (MICRONS.r * lava.temperature) - 1.0 / (MICRONS * kelvins));
    return lava.emission * TO_DISPLAY * INVERSE_FIFTH_POWERS * exp(exponent);
}

// The state of the surface at one point. Each member runs from 0 to 1.
struct LavaSurface {
    float height;  // 0 at the melt, and 1 at the mesh
    float molten;  // the share that is river
    float crust;   // the share that is river under a plate
    float heat;
    float glow;  // the light of the melt nearby
    float grain;
};

LavaSurface lava_surface(vec3 point, float footprint) {
    vec4 land = sample_map(land_map, point / LAND_TILE, mip_level(land_map, footprint / LAND_TILE));
    float land_height = land.x;
    float midstream = land.y;
    float molten = smoothstep(0.0, 0.12, midstream) * (1.0 - smoothstep(0.0, 0.06, land_height));

    // The crust lags along the banks, and so is drawn out and torn there.
    vec3 carried = point - push.time / lava.size * lava.flow - 1.1 * midstream * normalize(lava.flow + 1e-9);
    vec4 crust = sample_map(crust_map, carried / CRUST_TILE, mip_level(crust_map, footprint / CRUST_TILE));
    float to_plate_edge = crust.x;
    float to_crack = crust.y;
    float broad = crust.z;
    float folds = crust.w;

    // The older the crust, the narrower the gaps between its plates.
    float torn_at_bank = square(saturate(1.0 - 3.0 * midstream));
    float age = saturate(lava.crust + 1.5 * (broad - 0.5) + 0.45 * (0.75 - midstream) - 1.2 * torn_at_bank);
    float gap = 0.42 * square(1.0 - age) * (1.0 - age) + 0.012;
    float blur = 3.0 * footprint / CRUST_TILE;
    float plate = smoothstep(gap - 0.03 - blur, gap + 0.05 + blur, to_plate_edge + 0.05 * (folds - 0.5));
    float in_crack = 1.0 - smoothstep(0.0, 0.09 + 4.0 * blur, to_crack);
    float cracks = in_crack * (1.0 - 0.75 * age) * 0.09 / (0.09 + 2.0 * blur);

    float melt_heat = 0.74 + 0.45 * (folds - 0.5) - 0.3 * (broad - 0.5)
        - 0.3 * smoothstep(0.0, gap + 0.02, to_plate_edge)
        + 0.24 * (1.0 - smoothstep(0.0, 0.25, to_crack));
    float plate_heat = 0.42 * (1.0 - age) + 0.42 * cracks + 0.2 * exp(-14.0 * max(to_plate_edge - gap, 0.0));
    float heat = molten * mix(melt_heat, plate_heat, plate);
    float height = land_height + molten * (0.03 * plate + 0.012 * plate * folds + 0.05 * broad);
    return LavaSurface(height, molten, molten * plate, saturate(heat), land.z, mix(land.w, folds, molten));
}

// The distance from `entry`, on the mesh, to the surface. `descent` is how fast the ray goes down, in relief depths.
float march_height_field(vec3 entry, vec3 ray, float descent, float footprint) {
    const int STEPS = 14;
    // The hit lies between these two depths, at which the ray has these heights over the land.
    float depth_above = 0.0;
    float depth_below = 1.0;
    float gap_above = 1.0;
    float gap_below = 0.0;
    for (int i = 0; i < STEPS; i++) {
        // After the first hit, the steps that are left bisect the stretch that holds it.
        bool has_hit = gap_below < 0.0;
        float down = has_hit ? 0.5 * (depth_above + depth_below) : min(depth_above + max(0.3 * gap_above, 0.075), 1.0);
        float land_height = sample_map(land_map, (entry + down / descent * ray) / LAND_TILE, 0.0).x;
        float gap = 0.96 - down - land_height * 0.96;
        depth_above = gap >= 0.0 ? down : depth_above;
        gap_above = gap >= 0.0 ? gap : gap_above;
        depth_below = gap < 0.0 ? down : depth_below;
        gap_below = gap < 0.0 ? gap : gap_below;
    }
    float down = mix(depth_above, depth_below, gap_above / max(gap_above - gap_below, 1e-6));
    // The swell and the plates of the river are low, so one step finds them.
    LavaSurface surface = lava_surface(entry + down / descent * ray, footprint);
    return mix(down, 1.0 - surface.height, surface.molten) / descent;
}

#endif
