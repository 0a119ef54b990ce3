// Follows one beam from each pixel through a faceted stone, and splits it by the Fresnel equations at every facet.
//
// A stone takes one dispatch for each group of wavelengths, and their light adds up in the transmission target.
// Directions stay in the world, where angles are true under any scaling. Points are in the mesh's unit ball.
#version 460
#define FRAME_IS_HOT
#include "gem/beam.glsl"
#include "gem/facets.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 2, rgba32f) uniform image2D target;

layout(push_constant, scalar) uniform GemPush {
    mat3 to_world;  // with `centre`, takes the mesh's unit ball to the world
    vec3 centre;
    uint first_band;
    uint bounces;
    uint view;
} push;

const uint VIEW_NORMAL = 1;
const uint VIEW_BOUNCES = 2;
const uint VIEW_NODES = 3;

// A beam with less throughput than this is followed no further.
const float MIN_THROUGHPUT = 0.004;
// A beam that has left a concave stone needs this much throughput to be traced back into it.
const float MIN_REENTRY_THROUGHPUT = 0.02;
// A path crosses the stone at most this many times.
const int MAX_CROSSINGS = CONVEX ? 1 : 3;

// A beam that has arrived at a facet from outside.
struct Entry {
    Beam beam;
    vec3 point;
    vec3 normal;  // points outwards, in the world's axes
};

BeamBands bands;
vec3 radiance = vec3(0.0);
int bounce_count = 0;
// This is the strongest beam that has left the stone and met it again.
Entry reentry;

vec3 world_point(vec3 point) { return push.centre + push.to_world * point; }
vec3 world_normal(Hit hit) { return normalize(hit.normal * object.to_mesh); }

// Shades a beam that is outside the stone, or keeps it for another crossing and shades the one that it displaces.
void trace_exterior(Beam beam, vec3 point) {
    if (!CONVEX && max_throughput(beam) > max(MIN_REENTRY_THROUGHPUT, max_throughput(reentry.beam))) {
        vec3 direction = object.to_mesh * mean_direction(beam);
        Hit hit = trace(point, direction, ENTERING);
        if (hit.distance < T_MAX) {
            Beam weaker = reentry.beam;
            reentry = Entry(beam, point + hit.distance * direction, world_normal(hit));
            beam = weaker;
        }
    }
    if (max_throughput(beam) > 0.0) radiance += shade_escaped_beam(beam, world_point(point), bands);
}

// The longer a beam has been trapped, the finer the pattern that it makes, and the stronger it must be to go on.
bool is_worth_following(Beam beam, uint bounces) {
    return max_throughput(beam) > MIN_THROUGHPUT * (1.0 + square(float(bounces) / 10.0));
}

// Bounces a beam inside the stone, and lets its refracted share out at each facet.
void trace_interior(Beam beam, vec3 point) {
    uint bounces_left = LOOP_BOUND(push.bounces);
    while (bounces_left > 0 && is_worth_following(beam, push.bounces - bounces_left)) {
        vec3 direction = object.to_mesh * mean_direction(beam);
        Hit hit = trace_out(point, direction);
        bounces_left = hit.distance < T_MAX ? bounces_left - 1 : 0;
        if (hit.distance < T_MAX) {
            point += hit.distance * direction;
            beam.transmittance *= exp(-object.extinction * object.size * max(hit.distance, 0.0));
            Beam refracted = split(beam, -world_normal(hit), bands.ior);
            trace_exterior(refracted, point);
            bounce_count++;
        }
    }
    radiance += shade_unfinished_beam(beam, world_point(point), bands);
}

// Follows a pixel's beam from its first facet. If that facet is seen from inside, the beam starts at `ray_origin`.
void trace_path(Entry entry, vec3 ray_origin, bool starts_inside) {
    for (int crossing = 0; crossing < MAX_CROSSINGS && max_throughput(entry.beam) > 0.0; crossing++) {
        reentry = entry;
        reentry.beam.power = vec4(0.0);
        Beam interior = entry.beam;
        if (!starts_inside) {
            interior = split(entry.beam, entry.normal, 1.0 / bands.ior);
            trace_exterior(entry.beam, entry.point);
        }
        trace_interior(interior, starts_inside ? ray_origin : entry.point);
        entry = reentry;
        starts_inside = false;
    }
    if (!CONVEX) radiance += shade_unfinished_beam(entry.beam, world_point(entry.point), bands);
}

vec4 shade(ivec2 pixel) {
    vec3 ray = camera_ray(pixel);
    vec3 direction = object.to_mesh * ray;
    // A distant eye would cost the hit its precision, so the ray starts just short of the unit ball.
    float skipped = max((-dot(object.eye, normalize(direction)) - 1.5) / length(direction), 0.0);
    vec3 origin = object.eye + skipped * direction;
    Hit hit = trace(origin, direction, dot(object.eye, object.eye) > 1.0 ? ENTERING : EITHER_WAY);
    vec3 position = (skipped + hit.distance) * object.size * ray;
    if (hit.distance == T_MAX || !is_visible(pixel, position)) return NO_HIT;

    vec3 normal = world_normal(hit);
    if (HAS_SKY) sun_in_view = sunlight(position);
    bands = load_bands(push.first_band);
    Entry entry = Entry(beam_from_eye(ray), origin + hit.distance * direction, normal);
    bool starts_inside = dot(normal, ray) > 0.0;
    trace_path(entry, origin, starts_inside);

    if (push.first_band > 0) radiance += imageLoad(target, pixel).rgb;
    // A pure colour lies outside sRGB. Only the sum over all bands may be clipped, or white would not stay white.
    if (push.first_band + BANDS == object.band_count) radiance = max(radiance, 0.0);

    if (push.view == VIEW_NORMAL) radiance = normal;
    if (push.view == VIEW_BOUNCES) radiance = vec3(bounce_count);
    if (push.view == VIEW_NODES) radiance = vec3(work);
    if (push.view == VIEW_OF_ANOTHER_EFFECT) radiance = vec3(0.0);
    return vec4(radiance, depth_of(position));
}

void main() {
    ivec2 pixel = invocation_pixel();
    if (is_in_rectangle(pixel)) imageStore(target, pixel, shade(pixel));
}
