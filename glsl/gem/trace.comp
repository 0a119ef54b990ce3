// Follows one beam from each pixel through a faceted stone, splitting it by Fresnel's law at every facet.
// A stone takes one dispatch for each group of wavelengths, and they add up in the colour target.
#version 460
#include "lib/beam.glsl"
#include "gem/bvh.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// Directions stay in the world, where angles are true under any scaling. Points are in the mesh's unit ball.
struct Stone {
    mat3 to_mesh;     // for a direction whose length is `size`
    vec3 eye;         // in the mesh
    float size;       // in metres: the unit of distance along rays
    vec3 extinction;  // per `size`
    uint bounces;
    uint view;
};

layout(set = 1, binding = 0, rgba32f) uniform image2D color;
layout(set = 1, binding = 1, r32f) uniform image2D depth;
layout(set = 2, binding = 2) uniform StoneBlock { Stone stone; };

layout(push_constant, scalar) uniform GemPush {
    Bands bands;
    ivec2 corner;
    ivec2 end;
    uint is_first;
    uint is_last;
} path;

const uint VIEW_NORMAL = 1, VIEW_BOUNCES = 2, VIEW_NODES = 3;

// A weaker beam is left to the residual.
const float LEAST_STRENGTH = 0.004;
// How often light may enter a concave stone.
const int PASSAGES = CONVEX ? 1 : 3;

// A beam that has arrived at a facet.
struct Arrival {
    Beam beam;
    vec3 point;
    vec3 normal;  // in the world, outwards
};

vec3 radiance = vec3(0.0);
int bounces = 0;
// The strongest beam that has left the stone and met it again.
Arrival returning;

vec3 world_normal(Hit hit) { return normalize(hit.normal * stone.to_mesh); }

// Takes a beam outside the stone to the environment, or keeps it for another passage.
void escape(Beam beam, vec3 point) {
    if (!CONVEX && strength(beam) > max(LEAST_STRENGTH, strength(returning.beam))) {
        vec3 direction = stone.to_mesh * mean_direction(beam);
        Hit hit = trace(point, direction, ENTERING);
        if (hit.distance < MISS) {
            Beam weaker = returning.beam;
            returning = Arrival(beam, point + hit.distance * direction, world_normal(hit));
            beam = weaker;
        }
    }
    if (strength(beam) > 0.0) radiance += gather(beam, path.bands);
}

// Bounces a beam inside the stone, letting its share out at each facet.
void wander(Beam beam, vec3 point) {
    for (uint left = stone.bounces; left > 0 && strength(beam) > LEAST_STRENGTH;) {
        vec3 direction = stone.to_mesh * mean_direction(beam);
        Hit hit = trace(point, direction, LEAVING);
        left = hit.distance < MISS ? left - 1 : 0;
        if (hit.distance < MISS) {
            point += hit.distance * direction;
            beam.transmittance *= exp(-stone.extinction * max(hit.distance, 0.0));
            escape(split(beam, -world_normal(hit), path.bands.ior), point);
            bounces++;
        }
    }
    radiance += residual(beam, path.bands);
}

void shade(Arrival arrival, vec3 eye, bool starts_inside) {
    for (int passage = 0; passage < PASSAGES && strength(arrival.beam) > 0.0; passage++) {
        returning = arrival;
        returning.beam.power = vec4(0.0);
        Beam inner = arrival.beam;
        if (!starts_inside) {
            inner = split(arrival.beam, arrival.normal, 1.0 / path.bands.ior);
            escape(arrival.beam, arrival.point);
        }
        wander(inner, starts_inside ? eye : arrival.point);
        arrival = returning;
        starts_inside = false;
    }
    if (!CONVEX) radiance += gather(arrival.beam, path.bands);
}

void main() {
    ivec2 pixel = path.corner + ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, path.end))) return;

    // A distant eye would cost the hit its precision, so the ray starts just short of the unit ball.
    vec3 ray = camera_ray(pixel), direction = stone.to_mesh * ray;
    float skipped = max((-dot(stone.eye, normalize(direction)) - 1.5) / length(direction), 0.0);
    vec3 start = stone.eye + skipped * direction;
    Hit hit = trace(start, direction, dot(stone.eye, stone.eye) > 1.0 ? ENTERING : EITHER_WAY);
    float nearness = depth_of((skipped + hit.distance) * stone.size * ray);
    if (hit.distance == MISS || nearness < imageLoad(depth, pixel).r) return;

    vec3 normal = world_normal(hit);
    shade(Arrival(beam_from_eye(ray), start + hit.distance * direction, normal), start, dot(normal, ray) > 0.0);

    if (path.is_first == 0) radiance += imageLoad(color, pixel).rgb;
    // A pure colour lies outside sRGB. Only the sum over all bands may be clipped, or white would not stay white.
    if (path.is_last != 0) radiance = max(radiance, 0.0);
    if (stone.view == VIEW_NORMAL) radiance = normal;
    if (stone.view == VIEW_BOUNCES) radiance = vec3(bounces);
    if (stone.view == VIEW_NODES) radiance = vec3(work);
    if (stone.view == VIEW_OF_ANOTHER_EFFECT) radiance = vec3(0.0);
    imageStore(color, pixel, vec4(radiance, 0.0));
    // Depth is written last, so that every group of wavelengths meets the same test.
    if (path.is_last != 0) imageStore(depth, pixel, vec4(nearness));
}
