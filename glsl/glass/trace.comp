// Follows a ray differential from each pixel through glass, and splits it by the Fresnel equations at every surface.
//
// The first surface always comes from the depth layers. In image space the others do too, and the scene round the glass
// is the picture so far. Otherwise rays leave through the BVHs, and the mesh's own BVH finds the surfaces inside that
// the layers are in doubt about, or all of them.
#version 460
#define FRAME_IS_HOT
#include "transmissive/trace_tiles.glsl"
#include "glass/ray_differential.glsl"

layout(constant_id = 9) const bool IS_DIAGNOSTIC = false;

const uint VIEW_THICKNESS = 1;
const uint VIEW_BACK_NORMAL = 2;
const uint VIEW_FRESNEL = 3;
const uint VIEW_SEGMENTS = 4;
const uint VIEW_FALLBACK = 5;
const uint VIEW_METHOD = 6;

const uint MAX_BANDS_PER_RAY = 8;
layout(constant_id = 6) const uint BANDS_PER_RAY = MAX_BANDS_PER_RAY;
// A ray with less throughput than this is followed no further.
const float MIN_THROUGHPUT = 0.004;
// A ray with less than this is not worth a search for more of the object, or for things that are set in it.
const float MIN_SEARCH_THROUGHPUT = 0.03;
// A ray of which the Fresnel terms have left this much has gone straight through, and is no stray reflection.
const float MIN_MAIN_POWER = 0.25;

// The wavelengths that one ray differential stands for.
struct RayBands {
    uint count;
    vec2 iors;                      // the refractive indices at the violet end and at the red end
    mat2x3 weights;                 // the colour that follows the power at each end
    vec4 bands[MAX_BANDS_PER_RAY];  // each one's weight, and its place from 0 at the violet end to 1 at the red
};

RayBands spectrum;
vec3 radiance = vec3(0.0);
// This says where in the roughness cone this sample looks.
vec3 scatter_offset;
uint segment_count = 0;
uint traced_segment_count = 0;
// This is the strongest ray that has arrived at a surface, and has not been followed further.
RayDifferential pending;
// This sums the throughput of the rays that are left unfinished.
vec3 dropped_throughput;

void load_bands(uint first) {
    spectrum.count = min(BANDS_PER_RAY, object.band_count - first);
    spectrum.iors = vec2(band_at(first).ior, band_at(first + spectrum.count - 1).ior);
    spectrum.weights = mat2x3(0.0);
    [[unroll]] for (uint index = 0; index < MAX_BANDS_PER_RAY; index++) {
        SpectralBand band = band_at(first + index);
        float place = (spectrum.iors.x - band.ior) / max(spectrum.iors.x - spectrum.iors.y, 1e-9);
        vec4 entry = index < spectrum.count ? vec4(band.weight, place) : vec4(0.0);
        spectrum.bands[index] = entry;
        spectrum.weights += outerProduct(entry.rgb, vec2(1.0 - entry.w, entry.w));
    }
}

vec3 throughput(RayDifferential ray) { return spectrum.weights * ray.power * ray.transmittance; }
vec3 world_origin(RayDifferential ray) { return frame.axes * ray.point; }
vec3 world_direction(RayDifferential ray) { return frame.axes * mean_direction(ray); }

// The ray's weight as a path, which has one wavelength.
vec3 path_weight(RayDifferential ray) { return 0.5 * (ray.power.x + ray.power.y) * ray.transmittance; }

// Takes the light of a ray that the budget leaves unfinished. Among other things it goes on as a path.
void drop(RayDifferential ray) {
    if (TRACES_SCENE) {
        Path path = sharp_path(world_origin(ray), world_direction(ray), path_weight(ray), cone_angle(ray));
        if (ray.is_inside || !IS_CLOSED) path = trapped_path(path.origin, path.direction, path.weight);
        queue_path(path);
    } else {
        dropped_throughput += throughput(ray);
    }
}

// The picture has no mip levels, so there roughness scatters a ray from sample to sample.
vec3 scattered_direction(RayDifferential ray) {
    return normalize(world_direction(ray) + object.interior.roughness_cone * scatter_offset);
}

// Adds the radiance that the surroundings send down a ray that has left the object for good.
void shade_escaped_ray(RayDifferential ray, WorldHit world_hit) {
    vec3 origin = world_origin(ray);
    vec3 direction = world_direction(ray);
    vec3 violet = frame.axes * ray.directions[VIOLET];
    vec3 violet_to_red = frame.axes * ray.directions[RED] - violet;
    vec3 scattered = scattered_direction(ray);
    float cone = cone_angle(ray) + object.interior.roughness_cone;
    ScreenHit hit;
    if (TRACES_SCENE) {
        hit = resolve_exit(origin, scattered, world_hit, path_weight(ray), cone);
    } else {
        hit = trace_screen(origin, scattered);
    }
    if (hit.confidence > 0.0) violet += scattered - direction;

    // Wavelengths that fan out by less than the pixel takes in share one lookup, and in a weak ray more of them do.
    // Each lookup is blurred to meet the next, so that a small lamp gives a rainbow and not a row of dots.
    const float WEAK_THROUGHPUT = 0.1;
    float band_spacing = length(violet_to_red) / float(spectrum.count);
    float max_fan = 1.4 * cone * WEAK_THROUGHPUT / clamp(max_throughput(ray), 1e-9, WEAK_THROUGHPUT);
    uint bands_per_lookup = 1u << uint(min(log2(max(max_fan / (band_spacing + 1e-9), 1.0)), 3.0));
    float level = environment_level_for(max(cone, 0.7 * band_spacing * float(bands_per_lookup)));
    uint first = 0;
    do {
        uint end = min(first + bands_per_lookup, spectrum.count);
        // The sum has the weights in RGB, and the places in the spectrum in alpha.
        vec4 sum = vec4(0.0);
        [[unroll]] for (uint index = 0; index < MAX_BANDS_PER_RAY; index++) {
            vec4 band = spectrum.bands[index];
            float power = mix(ray.power.x, ray.power.y, band.w);
            sum += float(index >= first && index < end) * vec4(band.rgb * power, band.w);
        }
        vec3 lookup_direction = violet + sum.w / float(end - first) * violet_to_red;
        radiance += sum.rgb * ray.transmittance * shade_hit(hit, origin, lookup_direction, level);
        first += bands_per_lookup;
    } while (first < spectrum.count);
}

// Takes a ray to the next surface. On the way it may meet particles, or an object that is set in the glass or stands
// in its hollow.
void travel(inout RayDifferential ray, float distance) {
    if (METHOD == IMAGE_SPACE && HAS_NEIGHBOURS && max_throughput(ray) > MIN_SEARCH_THROUGHPUT) {
        vec3 origin = world_origin(ray);
        vec3 direction = world_direction(ray);
        // The last stretch is left out, or what the glass stands on would seem to be inside it.
        ScreenHit hit = trace_objects(origin, direction, distance - object.size / 32.0);
        if (hit.confidence > 0.0) {
            vec3 unabsorbed = exp(-object.extinction * (ray.is_inside ? hit.distance : 0.0));
            vec3 incoming = scene_color_at(origin + hit.distance * direction) * unabsorbed;
            radiance += hit.confidence * throughput(ray) * incoming;
            ray.power *= 1.0 - hit.confidence;
        }
    }
    if (HAS_PARTICLES) {
        vec4 particles = particles_within(world_origin(ray), world_direction(ray), distance);
        radiance += throughput(ray) * particles.rgb;
        ray.power *= 1.0 - particles.a;
    }
    advance(ray, distance);
}

// The distance to where a ray leaves the glass, by the mesh's BVH. A ray that the layers have put just outside finds
// nothing, and keeps the surface that they gave it.
float trace_to_surface(inout RayDifferential ray, float distance_by_layers, bool is_wanted) {
    MeshBvh bvh = load_ray_instance(object.instance).bvh;
    bvh.node_count = is_wanted ? bvh.node_count : 0;
    vec3 origin = mesh_point(world_origin(ray));
    MeshRay local = MeshRay(origin, object.to_mesh * world_direction(ray), LEAVING, 0.0, is_convex());
    MeshHit hit = trace_mesh(bvh, local, T_MAX);
    ray.triangle = hit.triangle;
    traced_segment_count += uint(hit.triangle != NO_TRIANGLE);
    return hit.triangle != NO_TRIANGLE ? object.size * max(hit.distance, 0.0) : distance_by_layers;
}

void trace_interior(inout RayDifferential ray) {
    const bool is_inside = true;
    float distance = 0.0;
    if (METHOD != TRACED || !TRACES_ITSELF) {
        distance = find_surface(ray.point, mean_direction(ray), is_inside, ray.surface);
    }
    if (TRACES_ITSELF) {
        bool is_wanted = METHOD == TRACED || is_in_doubt || is_near_crease(ray.surface);
        distance = trace_to_surface(ray, distance, is_wanted);
    }
    if (TRACES_SCENE && may_have_inclusions() && max_throughput(ray) > MIN_SEARCH_THROUGHPUT) {
        vec3 origin = world_origin(ray);
        if (meets_inclusion(origin, world_direction(ray), distance)) {
            Path path = interior_path(origin, scattered_direction(ray), path_weight(ray), cone_angle(ray));
            if (!IS_CLOSED) path.media = IN_AIR;
            queue_path(path);
            ray.power = vec2(0.0);
        }
    }
    travel(ray, distance);
    segment_count++;
}

// Shades a ray that is in the air, unless it meets the object again and becomes the pending ray.
void trace_exterior(RayDifferential ray) {
    const bool is_inside = false;
    bool can_meet_itself = TRACES_ITSELF && !is_convex();
    WorldHit hit = WorldHit(T_MAX, MISSED, 0);
    if ((TRACES_SCENE || can_meet_itself) && max_throughput(ray) > 0.0) {
        hit = trace_exit(world_origin(ray), scattered_direction(ray), max(ray.power.x, ray.power.y), can_meet_itself);
    }

    float throughput_to_beat = max(TRACES_ITSELF ? 0.0 : MIN_SEARCH_THROUGHPUT, max_throughput(pending));
    if (!is_convex() && max_throughput(ray) > throughput_to_beat) {
        float distance = hit.instance == object.instance ? max(hit.distance, 0.0) : T_MAX;
        ray.triangle = TRACES_ITSELF ? hit.triangle : NO_TRIANGLE;
        if (!TRACES_ITSELF) distance = find_surface(ray.point, mean_direction(ray), is_inside, ray.surface);
        if (distance < T_MAX && distance <= max(hit.distance, 0.0)) {
            drop(pending);
            pending = ray;
            travel(pending, distance);
            ray.power = vec2(0.0);
        }
    }
    if (max_throughput(ray) > 0.0) shade_escaped_ray(ray, hit);
}

// Follows a ray from its first surface. Each round splits it there, and crosses the glass if the budget allows.
void trace_path(RayDifferential ray) {
    pending = ray;
    pending.power = vec2(0.0);
    dropped_throughput = vec3(0.0);
    // A ray that enters the object again gets back the two rounds that took it through, this many times at most.
    const uint MAX_REENTRIES = 12;
    uint reentries_left = TRACES_ITSELF ? MAX_REENTRIES : 0;
    uint left = object.interior.max_segments + 1;
    do {
        RayDifferential refracted = split(ray, spectrum.iors);
        RayDifferential exterior = refracted;
        if (refracted.is_inside) {
            exterior = ray;
            ray = refracted;
        }
        trace_exterior(exterior);
        if (left > 1 && max_throughput(ray) > MIN_THROUGHPUT) trace_interior(ray);
        if (!is_convex() && max_throughput(pending) > max_throughput(ray)) {
            RayDifferential weaker = ray;
            ray = pending;
            pending = weaker;
            bool is_main_ray = !ray.is_inside && min(ray.power.x, ray.power.y) > MIN_MAIN_POWER && reentries_left > 0;
            left += is_main_ray ? 2 : 0;
            reentries_left -= uint(is_main_ray);
        }
        left--;
    } while (left > 0 && max_throughput(ray) > MIN_THROUGHPUT);
    drop(ray);
    drop(pending);
    if (!TRACES_SCENE) radiance += dropped_throughput * shade_unfinished_path(world_origin(ray), world_direction(ray));
}

vec3 measure(ivec2 pixel, vec4 slabs) {
    vec3 to_unit_depth = view_point(pixel, 1.0);
    float thickness = (slabs.y - slabs.x + slabs.w - slabs.z) * length(to_unit_depth);
    vec3 normal = normal_from_tilt(tilt_at(pixel, NEAREST));
    vec4 cos_in = vec4(clamp(-dot(normalize(to_unit_depth), normal), MIN_COSINE, 1.0));
    vec4 eta = vec4(1.0 / object.interior.ior);
    float traced_share = float(traced_segment_count) / max(float(segment_count), 1.0);
    switch (push.view) {
        case VIEW_THICKNESS: return vec3(thickness / (2.0 * object.size), thickness, 0.0);
        case VIEW_BACK_NORMAL: return frame.axes * outward_normal(tilt_at(pixel, FARTHEST), FARTHEST);
        case VIEW_FRESNEL: return fresnel(cos_in, refracted_cosine(cos_in, eta), eta).xxx;
        case VIEW_SEGMENTS: return vec3(segment_count);
        case VIEW_FALLBACK: return has_guessed ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 0.0, 0.1);
        case VIEW_METHOD: return vec3(traced_share, 1.0 - traced_share, 0.0);
    }
    return vec3(0.0);
}

vec3 diagnostic_value(vec3 found) { return found; }

bool queues_paths() { return TRACES_SCENE && !IS_DIAGNOSTIC; }

// A diagnostic view shows the first group alone.
PixelTrace trace_body(ivec2 pixel, uint group) {
    vec4 slabs = slabs_at(pixel);
    bool starts_inside = slabs.x == 0.0;
    vec3 first_surface = first_surface_of(pixel, slabs);
    vec3 position = frame.axes * first_surface;
    uint first_band = BANDS_PER_RAY * group;
    bool has_bands = group == 0 || (!IS_DIAGNOSTIC && first_band < object.band_count);
    // The listing has made the test against the scene.
    if (!has_bands || !is_nearest_in_target(pixel, position)) return NO_TRACE;

    if (HAS_SKY) sun_in_view = sunlight(position);
    scatter_offset = random(uvec3(pixel, floatBitsToUint(frame.jitter.x + 2.0 * frame.jitter.y))) - 0.5;
    load_bands(first_band);
    if (TRACES_SCENE) begin_paths(pixel, position);
    int first_exit = slabs.y < slabs.w ? NEAREST_EXIT : FARTHEST;
    RayDifferential ray = ray_from_eye(pixel);
    ray.is_inside = starts_inside;
    ray.surface.layer = starts_inside ? first_exit : NEAREST;
    advance(ray, length(first_surface));
    trace_path(ray);
    if (IS_DIAGNOSTIC) radiance = measure(pixel, slabs);
    return PixelTrace(pixel, depth_of(position), radiance, spectrum.weights[0] + spectrum.weights[1]);
}
