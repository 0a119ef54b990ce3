// Soap bubbles, from the farthest: for each, its rear membrane and then its front one, over what is behind them.
#version 460
#include "transmissive/object.glsl"
#include "lib/simplex.glsl"
#include "lib/wave_optics.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

struct Bubble {
    vec3 centre;
    mat3 unstretch;  // into the space where it is nearly the unit sphere
    float radius;
    vec3 axis;
    float lobe;
    float thickness;  // in nanometres
    float drained;
    float age;
    uint number;
    vec3 hole;
    float burst_for;  // seconds; negative while it is whole
    float rim_speed;
    vec4 neighbours[2];  // centre and radius
};

struct FilmBand {
    vec3 weight;
    float wavelength;
    float ior;
};

struct BubbleSwarm {
    Bubble bubbles[32];
    FilmBand bands[16];
    // Each column and each row of a grid over the screen has a bit for every bubble that reaches into it.
    uvec2 reach[64];
};

layout(set = 1, binding = 2, rgba32f) uniform writeonly image2D canvas;
layout(set = 3, binding = 0) uniform SwarmBlock { BubbleSwarm swarm; };

layout(push_constant, scalar) uniform BubblesPush {
    float drop_seconds;
    uint view;
} drawing;

const uint VIEW_THICKNESS = 1, VIEW_NORMAL = 2, VIEW_MEMBRANE = 3;

// Over 16 nm of wavelength the fringes of a thick film blur, as they do for the eye, and it turns white.
vec3 film_color(float cosine, float thickness) {
    vec3 sum = vec3(0.0);
    [[unroll]] for (int i = 0; i < 16; i++) {
        FilmBand band = swarm.bands[i];
        float blur = 2.0 * TAU * band.ior * thickness * 16.0 / square(band.wavelength);
        sum += band.weight * film(cosine, thickness, band.wavelength, band.ior, 1.0 / (1.0 + square(blur) / 24.0 + square(square(blur)) / 60.0)).x;
    }
    return max(sum, 0.0);
}

// The water runs down, and eddies in the film stir the layers that it makes.
float thickness_at(Bubble bubble, vec3 direction) {
    vec3 p = rotation_about(vec3(0.0, 1.0, 0.0), bubble.age * (0.35 + 0.1 * direction.y)) * direction, drift = vec3(0.0, 0.13 * bubble.age, 0.0);
    p += 0.075 * cross(p, simplex(1.1 * p - drift, 3 * bubble.number).yzw);
    p += 0.028 * cross(p, simplex(2.7 * p + drift, 3 * bubble.number + 1).yzw);
    p += 0.007 * cross(p, simplex(6.0 * p - drift, 3 * bubble.number + 2).yzw);
    float low = saturate(0.5 - 0.5 * normalize(p).y);
    return bubble.thickness * mix(0.65 + 0.7 * low, 1.8 * pow(low + 1e-6, 0.8), bubble.drained);
}

float radius_towards(Bubble bubble, vec3 direction) {
    float c = dot(direction, bubble.axis);
    return 1.0 + bubble.lobe * (2.5 * c * c - 1.5) * c;
}

vec3 normal_at(Bubble bubble, vec3 direction) {
    float c = dot(direction, bubble.axis);
    return normalize((radius_towards(bubble, direction) * direction - bubble.lobe * (7.5 * c * c - 1.5) * (bubble.axis - c * direction)) * bubble.unstretch);
}

// One bounce more, off the nearer of its two neighbours that the ray meets.
vec3 surroundings(Bubble bubble, vec3 position, vec3 direction, float level) {
    vec3 bounced = direction;
    float share = 0.0;
    [[unroll]] for (int i = 1; i >= 0; i--) {
        vec3 to = (bubble.neighbours[i].xyz - position) / max(bubble.neighbours[i].w, 1e-9), aside = dot(to, direction) * direction - to;
        float cosine = sqrt(saturate(1.0 - dot(aside, aside))) * float(dot(to, direction) > 0.0);
        bounced = cosine > 0.0 ? reflect(direction, aside - cosine * direction) : bounced;
        share = cosine > 0.0 ? schlick(vec3(0.08), cosine).x : share;
    }
    return mix(shade_miss(position, direction, level), shade_miss(position, bounced, level + 2.0), share);
}

// The rim sheds each drop as it passes. The drop flies on, until the air has stopped it and it only falls.
// Gives the share of the pixel that they cover.
float drops(Bubble bubble, vec3 ray, float behind) {
    const float RADIUS = 0.006;
    float cover = 0.0;
    for (int i = 0; i < (bubble.burst_for > 0.0 ? 96 : 0); i++) {
        vec3 chance = random(uvec3(i, bubble.number, 7));
        float c = 2.0 * chance.x - 1.0, s = sqrt(1.0 - c * c), stopping = 0.02 + 0.1 * chance.z;
        vec3 outwards = basis_around(bubble.hole) * vec3(cos(TAU * chance.y), sin(TAU * chance.y), 0.0);
        float flown = bubble.burst_for - bubble.radius * acos(c) / bubble.rim_speed, slowed = 1.0 - exp(-max(flown, 0.0) / stopping);
        vec3 place = bubble.centre + bubble.radius * (c * bubble.hole + s * outwards + 1.2 * chance.z * slowed * (c * outwards - s * bubble.hole));
        place.y -= 0.3 * 9.81 * stopping * (flown - stopping * slowed);
        float along = dot(place, ray), size = RADIUS * bubble.radius * (1.0 + 2.0 * chance.z), drawn = max(size, 0.7 * frame.pixel_angle * along);
        vec3 miss = (place - along * ray) / drawn;
        cover += float(flown > 0.0 && along > 0.0 && along < behind) * square(size / drawn) * exp(-dot(miss, miss));
    }
    return saturate(cover * (1.0 - square(bubble.burst_for / drawing.drop_seconds)));
}

vec4 shade(ivec2 pixel) {
    ivec2 cell = 64 * pixel / ivec2(frame.size);
    uint pending = swarm.reach[cell.x].x & swarm.reach[cell.y].y;
    if (pending == 0) return NO_HIT;
    vec3 ray = camera_ray(pixel), seen = texelFetch(color, pixel, 0).rgb, shown = vec3(0.0);
    float behind = view_depth_at(texelFetch(depth, pixel, 0).r) / dot(ray, frame.axes[2]);
    for (; pending != 0; pending &= pending - 1) {
        Bubble bubble = swarm.bubbles[findLSB(pending)];
        vec3 stretched = bubble.unstretch * ray, way = normalize(stretched), start = bubble.unstretch * -bubble.centre;
        vec3 nearest = start - dot(start, way) * way;
        float miss = length(nearest), outline = radius_towards(bubble, nearest / max(miss, 1e-9));
        float footprint = frame.sample_angle * length(bubble.centre) / bubble.radius, cover = saturate((outline - miss) / footprint);
        if (HAS_SKY) sun_in_view = sunlight(bubble.centre);
        for (float side = 1.0; side >= -1.0 && cover > 0.0; side -= 2.0) {
            vec3 guess = normalize(nearest + side * sqrt(max(outline * outline - miss * miss, 0.0)) * way);
            float past = side * sqrt(max(square(mix(radius_towards(bubble, guess), outline, square(miss / outline))) - miss * miss, 0.0));
            vec3 direction = normalize(nearest + past * way), normal = normal_at(bubble, direction);
            float along = (past - dot(start, way)) / length(stretched), cosine = max(abs(dot(normal, ray)), 0.02);
            bool is_torn = bubble.radius * acos(clamp(dot(direction, bubble.hole), -1.0, 1.0)) < bubble.rim_speed * bubble.burst_for;
            float there = cover * float(along > 0.0 && along < behind && along * ray.y >= frame.lowest_seen && !is_torn), thickness = thickness_at(bubble, direction);
            vec3 mirrored = surroundings(bubble, along * ray, reflect(ray, normal), level_for(2.0 * footprint * inversesqrt(cosine)));
            seen = mix(seen, mirrored, there * film_color(cosine, thickness));
            vec3 own = drawing.view == VIEW_THICKNESS ? vec3(thickness) : drawing.view == VIEW_NORMAL ? normal
                : drawing.view == VIEW_MEMBRANE ? shown + vec3(side < 0.0, 0.0, side > 0.0) * 0.5 : vec3(0.0);
            shown = there > 0.0 ? own : shown;
        }
        seen = mix(seen, 1.5 * ambient(vec3(0.0, 1.0, 0.0)) + 0.3 * sun_in_view, drops(bubble, ray, behind));
    }
    return vec4(drawing.view == VIEW_PICTURE ? seen : shown, ONLY_COLOR);
}

void main() {
    ivec2 pixel = body_pixel();
    if (all(lessThan(pixel, body.end))) imageStore(canvas, pixel, shade(pixel));
}
