// Follows one beam from each pixel through a faceted stone, splitting it by Fresnel's law at every facet.
// A stone takes one dispatch for each group of wavelengths, and they add up in the canvas.
// Directions stay in the world, where angles are true under any scaling. Points are in the mesh's unit ball.
#version 460
#define FRAME_IS_HOT
#include "gem/beam.glsl"
#include "gem/facets.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 2, rgba32f) uniform image2D canvas;

layout(push_constant, scalar) uniform GemPush {
    mat3 to_world;  // from the mesh's unit ball
    vec3 centre;
    uint first_band;
    uint bounces;
    uint view;
} stone;

const uint VIEW_NORMAL = 1, VIEW_BOUNCES = 2, VIEW_NODES = 3;

// A weaker beam is left to the residual.
const float MIN_STRENGTH = 0.004;
// How strong light must be to enter a concave stone again, and how often it may.
const float MIN_RETURNING = 0.02;
const int PASSAGES = CONVEX ? 1 : 3;

// A beam that has arrived at a facet.
struct Arrival {
    Beam beam;
    vec3 point;
    vec3 normal;  // in the world, outwards
};

Bands bands;
vec3 radiance = vec3(0.0);
int bounces = 0;
// The strongest beam that has left the stone and met it again.
Arrival returning;

vec3 world_point(vec3 point) { return stone.centre + stone.to_world * point; }
vec3 world_normal(Hit hit) { return normalize(hit.normal * body.to_mesh); }

// Takes a beam outside the stone to the surroundings, or keeps it for another passage.
void escape(Beam beam, vec3 point) {
    if (!CONVEX && strength(beam) > max(MIN_RETURNING, strength(returning.beam))) {
        vec3 direction = body.to_mesh * mean_direction(beam);
        Hit hit = trace(point, direction, ENTERING);
        if (hit.distance < T_MAX) {
            Beam weaker = returning.beam;
            returning = Arrival(beam, point + hit.distance * direction, world_normal(hit));
            beam = weaker;
        }
    }
    if (strength(beam) > 0.0) radiance += gather(beam, world_point(point), bands);
}

// The longer a beam has been trapped, the finer the pattern that it makes, and the stronger it must be to go on.
float least_strength_after(uint bounces) { return MIN_STRENGTH * (1.0 + square(float(bounces) / 10.0)); }

// Bounces a beam inside the stone, letting its share out at each facet.
void wander(Beam beam, vec3 point) {
    for (uint left = LOOP_BOUND(stone.bounces); left > 0 && strength(beam) > least_strength_after(stone.bounces - left);) {
        vec3 direction = body.to_mesh * mean_direction(beam);
        Hit hit = trace_out(point, direction);
        left = hit.distance < T_MAX ? left - 1 : 0;
        if (hit.distance < T_MAX) {
            point += hit.distance * direction;
            beam.transmittance *= exp(-body.extinction * body.size * max(hit.distance, 0.0));
            escape(split(beam, -world_normal(hit), bands.ior), point);
            bounces++;
        }
    }
    radiance += residual(beam, world_point(point), bands);
}

void follow(Arrival arrival, vec3 eye, bool starts_inside) {
    for (int passage = 0; passage < PASSAGES && strength(arrival.beam) > 0.0; passage++) {
        returning = arrival;
        returning.beam.power = vec4(0.0);
        Beam inner = arrival.beam;
        if (!starts_inside) {
            inner = split(arrival.beam, arrival.normal, 1.0 / bands.ior);
            escape(arrival.beam, arrival.point);
        }
        wander(inner, starts_inside ? eye : arrival.point);
        arrival = returning;
        starts_inside = false;
    }
    if (!CONVEX) radiance += residual(arrival.beam, world_point(arrival.point), bands);
}

vec4 shade(ivec2 pixel) {
    // A distant eye would cost the hit its precision, so the ray starts just short of the unit ball.
    vec3 ray = camera_ray(pixel), direction = body.to_mesh * ray;
    float skipped = max((-dot(body.eye, normalize(direction)) - 1.5) / length(direction), 0.0);
    vec3 start = body.eye + skipped * direction;
    Hit hit = trace(start, direction, dot(body.eye, body.eye) > 1.0 ? ENTERING : EITHER_WAY);
    vec3 position = (skipped + hit.distance) * body.size * ray;
    if (hit.distance == T_MAX || !is_seen(pixel, position)) return NO_HIT;

    vec3 normal = world_normal(hit);
    if (HAS_SKY) sun_in_view = sunlight(position);
    bands = bands_from(stone.first_band);
    follow(Arrival(beam_from_eye(ray), start + hit.distance * direction, normal), start, dot(normal, ray) > 0.0);

    if (stone.first_band > 0) radiance += imageLoad(canvas, pixel).rgb;
    // A pure colour lies outside sRGB. Only the sum over all bands may be clipped, or white would not stay white.
    if (stone.first_band + BANDS == body.band_count) radiance = max(radiance, 0.0);
    if (stone.view == VIEW_NORMAL) radiance = normal;
    if (stone.view == VIEW_BOUNCES) radiance = vec3(bounces);
    if (stone.view == VIEW_NODES) radiance = vec3(work);
    if (stone.view == VIEW_OF_ANOTHER_EFFECT) radiance = vec3(0.0);
    return vec4(radiance, depth_of(position));
}

void main() {
    ivec2 pixel = body_pixel();
    if (all(lessThan(pixel, body.end))) imageStore(canvas, pixel, shade(pixel));
}
