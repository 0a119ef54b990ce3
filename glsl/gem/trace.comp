// Follows beams from each pixel through faceted stones, and splits them by the Fresnel equations at every facet.
//
// Directions stay in the world, where angles are true under any scaling. A place is kept both in the mesh's unit ball
// and in the world, since a transform between the two would fill twelve more scalar registers.
#version 460
#define FRAME_IS_HOT
#include "gem/beam.glsl"
#include "gem/facets.glsl"
#include "transmissive/trace_tiles.glsl"

const uint VIEW_NORMAL = 1;
const uint VIEW_BOUNCES = 2;
const uint VIEW_NODES = 3;

// A beam with less throughput than this is followed no further.
const float MIN_THROUGHPUT = 0.004;
// A beam needs this much throughput for its way to be searched for what is set in the stone.
const float MIN_INCLUSION_THROUGHPUT = 0.03;
// A path crosses the stone at most this many times.
const int MAX_CROSSINGS = CONVEX_BODIES == ALL_BODIES ? 1 : 8;

struct Place {
    vec3 in_mesh;
    vec3 in_world;
};

// A beam that has arrived at a facet from outside.
struct Entry {
    Beam beam;
    Place place;
    vec3 normal;  // points outwards, in the world's axes
};

BeamBands bands;
MeshBvh bvh;
vec3 radiance = vec3(0.0);
int bounce_count = 0;
// This is the strongest beam that has left the stone and met it again.
Entry reentry;

Place moved(Place place, vec3 direction, float metres) {
    vec3 in_mesh = place.in_mesh + object.to_mesh * direction * (metres / object.size);
    return Place(in_mesh, place.in_world + metres * direction);
}

vec3 world_normal(vec3 mesh_normal) { return normalize(mesh_normal * object.to_mesh); }

// Shades a beam that is outside the stone, or keeps it for another crossing and shades the one that it displaces.
void trace_exterior(Beam beam, Place place) {
    vec3 origin = place.in_world;
    vec3 direction = mean_direction(beam);
    WorldHit hit = WorldHit(distance_to_floor(origin, direction), MISSED, 0);
    if ((HAS_NEIGHBOURS || !is_convex()) && max_throughput(beam) > 0.0) {
        hit = trace_exit(origin, direction, max_power(beam), !is_convex());
    }
    if (!is_convex() && hit.instance == object.instance && max_throughput(beam) > max_throughput(reentry.beam)) {
        Entry weaker = reentry;
        reentry = Entry(beam, moved(place, direction, hit.distance), world_normal(triangle_plane(hit.triangle).xyz));
        // The displaced beam stands just before its facet.
        beam = weaker.beam;
        origin = weaker.place.in_world;
        hit.distance = 0.0;
    }
    if (max_throughput(beam) > 0.0) radiance += shade_escaped_beam(beam, origin, hit, bands);
}

// The longer a beam has been trapped, the finer the pattern that it makes, and the stronger it must be to go on.
bool is_worth_following(Beam beam, uint bounces) {
    return max_throughput(beam) > MIN_THROUGHPUT * (1.0 + square(float(bounces) / 10.0));
}

// Bounces a beam inside the stone, and lets its refracted share out at each facet.
void trace_interior(Beam beam, Place place) {
    Path included = NO_PATH;
    uint bounces_left = object.interior.max_segments;
    do {
        vec3 direction = object.to_mesh * mean_direction(beam);
        FacetHit hit = trace_out(bvh, place.in_mesh, direction, is_convex());
        if (may_have_inclusions() && hit.distance < T_MAX && max_throughput(beam) > MIN_INCLUSION_THROUGHPUT) {
            if (meets_inclusion(place.in_world, mean_direction(beam), object.size * hit.distance)) {
                included = interior_path(place.in_world, mean_direction(beam), path_weight(beam), beam.cone_angle);
                beam.power = vec4(0.0);
                hit.distance = T_MAX;
            }
        }
        bounces_left = hit.distance < T_MAX ? bounces_left - 1 : 0;
        if (hit.distance < T_MAX) {
            place.in_mesh += hit.distance * direction;
            place.in_world += object.size * hit.distance * mean_direction(beam);
            beam.transmittance *= exp(-object.extinction * object.size * max(hit.distance, 0.0));
            Beam refracted = split(beam, -world_normal(hit.normal), bands.ior);
            trace_exterior(refracted, place);
            bounce_count++;
        }
    } while (bounces_left > 0 && is_worth_following(beam, object.interior.max_segments - bounces_left));
    if (may_have_inclusions()) queue_path(included);
    radiance += shade_unfinished_beam(beam, place.in_world, bands);
}

// Follows a pixel's beam from its first facet. If that facet is seen from inside, the beam starts at the eye.
void trace_path(Entry entry, bool starts_inside) {
    for (int crossing = 0; crossing < MAX_CROSSINGS && max_throughput(entry.beam) > 0.0; crossing++) {
        reentry = entry;
        reentry.beam.power = vec4(0.0);
        Beam interior = entry.beam;
        if (!starts_inside) {
            interior = split(entry.beam, entry.normal, 1.0 / bands.ior);
            trace_exterior(entry.beam, entry.place);
        }
        trace_interior(interior, starts_inside ? Place(object.eye, vec3(0.0)) : entry.place);
        entry = reentry;
        starts_inside = false;
    }
    if (!is_convex()) radiance += shade_unfinished_beam(entry.beam, entry.place.in_world, bands);
}

bool queues_paths() { return HAS_NEIGHBOURS; }

// A diagnostic view shows the first group alone.
PixelTrace trace_body(ivec2 pixel, uint group) {
    uint view = LOOP_BOUND(push.view);
    vec3 ray = camera_ray(pixel);
    EyeRay eye = eye_ray(ray);
    bvh = load_ray_instance(object.instance).bvh;
    choose_cut(object.interior.first_plane);
    FacetHit hit = trace_in(bvh, eye.in_mesh);
    vec3 in_mesh = eye.in_mesh.origin + min(hit.distance, 1e9) * eye.in_mesh.direction;
    Place first_hit = Place(in_mesh, position_along(eye, ray, hit.distance));
    if (hit.distance == T_MAX || !is_nearest(pixel, first_hit.in_world)) return NO_TRACE;
    if (view != VIEW_PICTURE && group != 0) return NO_TRACE;

    // The groups share the wavelengths out evenly, and the first is never the smaller.
    uint first_band = (group * object.band_count + GROUPS - 1) / GROUPS;
    uint end_band = ((group + 1) * object.band_count + GROUPS - 1) / GROUPS;
    bands = load_bands(min(first_band, object.band_count - 1), end_band - first_band);
    if (HAS_SKY) sun_in_view = sunlight(first_hit.in_world);
    if (HAS_NEIGHBOURS) begin_paths(pixel, first_hit.in_world);

    vec3 normal = world_normal(hit.normal);
    bool starts_inside = dot(normal, ray) > 0.0;
    trace_path(Entry(beam_from_eye(ray), first_hit, normal), starts_inside);

    if (view == VIEW_NORMAL) radiance = normal;
    if (view == VIEW_BOUNCES) radiance = vec3(bounce_count);
    if (view == VIEW_OF_ANOTHER_EFFECT) radiance = vec3(0.0);
    vec3 path_color = float(view == VIEW_PICTURE) * color_of_bands(bands);
    return PixelTrace(pixel, depth_of(first_hit.in_world), radiance, path_color);
}

// The work is known only once the paths have been followed too.
vec3 diagnostic_value(vec3 found) { return mix(found, vec3(work), bvec3(LOOP_BOUND(push.view) == VIEW_NODES)); }
