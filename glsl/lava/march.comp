// Lava, marched as a height field under its mesh. The land says where it is molten, the skin that the flow carries says where
// that has crusted, and the heat that is left gives the light, the glow on the banks and in the fumes, and the embers.
#version 460
#include "transmissive/object.glsl"
#include "transmissive/depth_layers.glsl"
#include "lib/simplex.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// A level mesh takes the fields from above, and has air over it. Any other takes them along three axes.
layout(constant_id = 2) const bool IS_LEVEL = true;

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

layout(set = 1, binding = 2, rgba32f) uniform writeonly image2D canvas;
layout(set = 3, binding = 0) uniform sampler2D distances;
layout(set = 3, binding = 1) uniform usampler2D normals;
layout(set = 3, binding = 2) uniform MaterialBlock { LavaControls lava; };
layout(set = 3, binding = 3) uniform sampler2D land_map;
layout(set = 3, binding = 4) uniform sampler2D skin_map;

// The lava's own axes are the object's, in units of its `size`.
layout(push_constant, scalar) uniform LavaPush {
    mat3 rotation;
    vec3 eye;
    vec3 half_size;
    float time;
    uint view;
} placing;

const uint VIEW_HEIGHT = 1, VIEW_NORMAL = 2, VIEW_CRUST = 3, VIEW_TEMPERATURE = 4, VIEW_EMISSION = 5, VIEW_GLOW = 6, VIEW_EMBERS = 7;
const float LAND_TILE = 30.0, SKIN_TILE = 5.5, FUME_HEIGHT = 2.5;

vec3 weights = vec3(0.0, 1.0, 0.0);

vec4 field(sampler2D map, vec3 p, float level) {
    if (IS_LEVEL) return textureLod(map, p.xz, level);
    return weights.x * textureLod(map, p.zy + 0.3, level) + weights.y * textureLod(map, p.xz, level) + weights.z * textureLod(map, p.xy + 0.6, level);
}

float level_of(sampler2D map, float tiles) { return log2(max(tiles * float(textureSize(map, 0).x), 1.0)); }

// Planck's law at 610, 550 and 465 nm, over its value in red for the hottest melt.
vec3 radiance_at(float kelvins) {
    const vec3 MICRONS = vec3(0.61, 0.55, 0.465), FIFTH_POWERS = vec3(1.0, 1.678, 3.885), TO_DISPLAY = vec3(1.0, 0.62, 0.3);
    const float SECOND_CONSTANT = 14388.0;
    return lava.emission * TO_DISPLAY * FIFTH_POWERS * exp(SECOND_CONSTANT * (1.0 / (MICRONS.r * lava.temperature) - 1.0 / (MICRONS * kelvins)));
}

struct Cause {
    float height;  // from 0 at the melt to 1 at the mesh
    float molten;
    float crust;
    float heat;
    float glow;
    float grain;
};

Cause cause_at(vec3 p, float footprint) {
    vec4 land = field(land_map, p / LAND_TILE, level_of(land_map, footprint / LAND_TILE));
    // The skin lags along the banks, and so is drawn out and torn there.
    vec3 carried = p - placing.time / lava.size * lava.flow - 1.1 * land.y * normalize(lava.flow + 1e-9);
    vec4 skin = field(skin_map, carried / SKIN_TILE, level_of(skin_map, footprint / SKIN_TILE));
    float molten = smoothstep(0.0, 0.12, land.y) * (1.0 - smoothstep(0.0, 0.06, land.x));
    float age = saturate(lava.crust + 1.5 * (skin.z - 0.5) + 0.45 * (0.75 - land.y) - 1.2 * square(saturate(1.0 - 3.0 * land.y)));
    float gap = 0.42 * square(1.0 - age) * (1.0 - age) + 0.012, blur = 3.0 * footprint / SKIN_TILE;
    float plate = smoothstep(gap - 0.03 - blur, gap + 0.05 + blur, skin.x + 0.05 * (skin.w - 0.5));
    float craze = (1.0 - smoothstep(0.0, 0.09 + 4.0 * blur, skin.y)) * (1.0 - 0.75 * age) * 0.09 / (0.09 + 2.0 * blur);
    float melt = 0.74 + 0.45 * (skin.w - 0.5) - 0.3 * (skin.z - 0.5) - 0.3 * smoothstep(0.0, gap + 0.02, skin.x) + 0.24 * (1.0 - smoothstep(0.0, 0.25, skin.y));
    float heat = molten * mix(melt, 0.42 * (1.0 - age) + 0.42 * craze + 0.2 * exp(-14.0 * max(skin.x - gap, 0.0)), plate);
    float height = land.x + molten * (0.03 * plate + 0.012 * plate * skin.w + 0.05 * skin.z);
    return Cause(height, molten, molten * plate, saturate(heat), land.z, mix(land.w, skin.w, molten));
}

// How far along the ray the surface is. `sink` is how fast the ray goes down, in depths of the field.
float march(vec3 entry, vec3 ray, float sink, float footprint) {
    const int STEPS = 14;
    float above = 0.0, clearance = 1.0, below = 1.0, overshoot = 0.0;
    for (int i = 0; i < STEPS; i++) {
        // After the first hit, the steps that are left halve the stretch that holds it.
        bool has_hit = overshoot < 0.0;
        float down = has_hit ? 0.5 * (above + below) : min(above + max(0.3 * clearance, 0.075), 1.0);
        float gap = 0.96 - down - field(land_map, (entry + down / sink * ray) / LAND_TILE, 0.0).x * 0.96;
        above = gap >= 0.0 ? down : above;
        clearance = gap >= 0.0 ? gap : clearance;
        below = gap < 0.0 ? down : below;
        overshoot = gap < 0.0 ? gap : overshoot;
    }
    float down = mix(above, below, clearance / max(clearance - overshoot, 1e-6));
    // The swell and the plates of the river are low, so one step finds them.
    Cause cause = cause_at(entry + down / sink * ray, footprint);
    return mix(down, 1.0 - cause.height, cause.molten) / sink;
}

// The stretch of a ray that is in the air over a level mesh, or in the field under it if it came in by the mesh.
vec2 span_in_fumes(vec3 ray, bool came_in) {
    vec3 rate = reciprocal(ray), low = (-placing.half_size - vec3(0.0, came_in ? lava.depth / lava.size : 0.0, 0.0) - placing.eye) * rate;
    vec3 high = (placing.half_size + vec3(0.0, FUME_HEIGHT, 0.0) - placing.eye) * rate;
    return vec2(max(max3(min(low, high)), 0.0), min3(max(low, high)));
}

// The light that the fumes scatter, and what they let through.
vec4 fumes(vec3 ray, vec2 span) {
    const int STEPS = 6;
    vec4 sum = vec4(0.0, 0.0, 0.0, 1.0);
    vec3 warm = 0.07 * lava.glow * radiance_at(0.93 * lava.temperature), cool = 0.5 * ambient(vec3(0.0, 1.0, 0.0));
    for (int i = 0; i < STEPS; i++) {
        // The steps lengthen, so that the near ones are not skipped on a ray to the horizon.
        vec3 shares = (float(i) + vec3(0.0, 0.5, 1.0)) / STEPS, along = mix(span.xxx, span.yyy, shares * shares);
        vec3 p = placing.eye + along.y * ray;
        float altitude = saturate((p.y + lava.depth / lava.size) / (FUME_HEIGHT + lava.depth / lava.size));
        float glow = mix(textureLod(land_map, p.xz / LAND_TILE, 3.0).z, 0.45, saturate(0.04 * (along.z - along.x) + altitude));
        float passed = exp(-3.0 * lava.fog * lava.size * square(1.0 - altitude) * (0.5 + glow) * (along.z - along.x));
        sum = vec4(sum.rgb + sum.a * (1.0 - passed) * (cool + glow * warm), sum.a * passed);
    }
    return sum;
}

// One ember at a time rises from each square of the melt. The ray visits the squares that it crosses, nearest first
// (Amanatides and Woo 1987, "A Fast Voxel Traversal Algorithm for Ray Tracing").
vec3 embers(vec3 ray, vec2 span) {
    const int SQUARES = 16;
    const float SQUARE = 0.55, RADIUS = 0.005;
    vec2 rate = reciprocal(ray).xz, square_at = floor((placing.eye + span.x * ray).xz / SQUARE);
    vec3 light = vec3(0.0);
    for (int i = 0; i < SQUARES; i++) {
        vec3 chance = random(uvec3(ivec2(square_at), 1));
        float age = fract(placing.time * (0.22 + 0.25 * chance.x) + 7.0 * chance.y), turn = 5.0 * age + TAU * chance.z;
        vec2 place = SQUARE * (square_at + 0.5 + 0.5 * (chance.yz - 0.5) + 0.2 * age * vec2(cos(turn), sin(turn)));
        vec3 to = vec3(place.x, (FUME_HEIGHT * (0.3 + 0.6 * chance.x)) * age * (1.5 - 0.5 * age) - lava.depth / lava.size, place.y) - placing.eye;
        float along = dot(to, ray), drawn = max(RADIUS, 0.7 * frame.pixel_angle * along);
        vec3 miss = (to - along * ray) / drawn * vec3(1.0, 0.45, 1.0);
        float source = textureLod(land_map, SQUARE * (square_at + 0.5) / LAND_TILE, 0.0).y * float(along > span.x && along < span.y);
        float fade = saturate(0.25 * float(SQUARES - i)) * (1.0 - age) * saturate(12.0 * age);
        light += source * fade * square(RADIUS / drawn) * exp(-dot(miss, miss)) * radiance_at(lava.temperature * (1.08 - 0.16 * age));
        vec2 leaves = (SQUARE * (square_at + step(0.0, ray.xz)) - placing.eye.xz) * rate;
        square_at += (leaves.x < leaves.y ? vec2(1.0, 0.0) : vec2(0.0, 1.0)) * sign(ray.xz);
    }
    return 3.0 * lava.embers * light;
}

vec4 shade(ivec2 pixel) {
    vec3 world_ray = camera_ray(pixel), ray = world_ray * placing.rotation;
    float ahead = texelFetch(distances, pixel, 0)[NEAREST], per_ahead = 1.0 / (lava.size * dot(world_ray, frame.axes[2]));
    float behind = view_depth_at(texelFetch(depth, pixel, 0).r) * per_ahead, entered = ahead * per_ahead;
    vec3 up = frame.axes * normal_of(unpack_tilt(texelFetch(normals, pixel, 0)[NEAREST])) * placing.rotation;
    if (!IS_LEVEL) weights = up * up * up * up / dot(up * up, up * up);

    float relief = lava.depth / lava.size, cosine = max(-dot(ray, up), IS_LEVEL ? 0.01 : 0.3);
    float footprint = frame.sample_angle * (entered + relief / cosine) * inversesqrt(cosine);
    float along = entered + march(placing.eye + entered * ray, ray, cosine / relief, footprint);
    vec3 p = placing.eye + along * ray, position = along * lava.size * world_ray;
    bool is_hit = ahead > 0.0 && along <= behind && position.y >= frame.lowest_seen;

    Cause cause = cause_at(p, footprint);
    mat3 axes = basis_around(up);
    float apart = max(footprint, 0.008);
    vec2 slope = relief / apart * (vec2(cause_at(p + apart * axes[0], footprint).height, cause_at(p + apart * axes[1], footprint).height) - cause.height);
    vec4 grit = lava.grain * (noise_at(p, 16.0, footprint, 1) + 0.4 * noise_at(p, 55.0, footprint, 2));
    float solid = 1.0 - cause.molten + cause.crust;
    vec3 normal = bumped(up, mat2x3(axes) * slope + 0.006 * solid * grit.yzw), world_normal = placing.rotation * normal;

    float kelvins = mix(700.0, lava.temperature, sqrt(saturate(cause.heat + 0.05 * cause.heat * grit.x)));
    vec3 emission = radiance_at(kelvins) * cause.molten, albedo = lava.rock * (0.55 + 0.8 * cause.grain + 0.25 * grit.x) * (1.0 - 0.45 * cause.molten);
    // A bank is lit by the melt that it faces.
    float facing = 0.05 + 1.3 * saturate(length(slope) * inversesqrt(1.0 + dot(slope, slope)) - 0.2) * square(1.0 - cause.height);
    vec3 glow = lava.glow * albedo * cause.glow * (facing + 0.03 * cause.molten) * 0.8 * radiance_at(0.95 * lava.temperature);
    float roughness = saturate(mix(0.9, lava.roughness * (1.0 - 0.2 * cause.molten), solid) + 0.15 * grit.x);
    vec3 mirrored = shade_miss(position, reflect(world_ray, world_normal), lobe_level(roughness));
    vec3 radiance = lit(position, world_normal, albedo, roughness, mirrored) * (0.45 + 0.55 * max(cause.height, cause.molten)) + emission + glow;

    vec2 span = min(span_in_fumes(ray, ahead > 0.0), is_hit ? along : behind);
    span.y = max(span.x, span.y);
    bool has_air = IS_LEVEL && span.x < span.y;
    vec4 air = IS_LEVEL ? fumes(ray, span) : vec4(0.0, 0.0, 0.0, 1.0);
    vec3 sparks = IS_LEVEL ? embers(ray, span) : vec3(0.0);
    vec3 seen = air.rgb + sparks + air.a * (is_hit ? radiance : texelFetch(color, pixel, 0).rgb);

    uint view = placing.view;
    vec3 shown = view == VIEW_HEIGHT ? vec3(cause.height) : view == VIEW_NORMAL ? world_normal : view == VIEW_TEMPERATURE ? vec3(kelvins)
        : view == VIEW_CRUST ? vec3(cause.molten - cause.crust, cause.crust, 1.0 - cause.molten) : view == VIEW_EMISSION ? emission
        : view == VIEW_GLOW ? glow + air.rgb : view == VIEW_EMBERS ? sparks : vec3(0.0);
    if (view != VIEW_PICTURE) return is_hit ? vec4(shown, depth_of(position)) : NO_HIT;
    return is_hit ? vec4(seen, depth_of(position)) : has_air ? vec4(seen, ONLY_COLOR) : NO_HIT;
}

void main() {
    ivec2 pixel = body_pixel();
    if (all(lessThan(pixel, body.end))) imageStore(canvas, pixel, shade(pixel));
}
