// Shades water round the top of its mesh. The same five waves give its height, its normal, what it reflects and
// refracts, the light on its bed and the foam on its crests.
#version 460
#include "transmissive/layer_images.glsl"
#include "transmissive/screen_trace.glsl"
#include "lib/fresnel.glsl"
#include "water/surface.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(constant_id = 3) const bool IS_SUBMERGED = false;

const uint VIEW_HEIGHT = 1;
const uint VIEW_NORMAL = 2;
const uint VIEW_REFLECTION = 3;
const uint VIEW_REFRACTION = 4;
const uint VIEW_ABSORPTION = 5;
const uint VIEW_FOAM = 6;

// Water with no bed in sight is taken to be this many metres deep.
const float MAX_DEPTH = 200.0;

// A screen-space reflection of what stands out of the water. Where the camera does not see that, it gives the sky.
vec3 trace_reflection(vec3 origin, vec3 direction, float roughness) {
    const int STEPS = 9;
    float last_miss = 0.0;
    float first_hit = T_MAX;
    float distance = 0.02 * length(origin);
    for (int i = 0; i < STEPS; i++) {
        vec3 point = origin + distance * direction;
        vec3 surface = scene_point_at(point);
        float behind = dot(point - surface, frame.axes[2]);
        bool is_hit = behind > 0.0 && behind < 0.8 * distance && surface.y > water.level;
        first_hit = is_hit ? distance : first_hit;
        last_miss = is_hit ? last_miss : distance;
        // The steps grow until the first hit, and then bisect.
        distance = first_hit < T_MAX ? 0.5 * (last_miss + first_hit) : 1.9 * distance;
    }
    vec3 hit_point = origin + min(first_hit, 1e9) * direction;
    float confidence = first_hit < T_MAX ? screen_fade(hit_point) : 0.0;
    vec3 radiance = mix(environment(direction, lobe_level(0.6 * roughness)), scene_color_at(hit_point), confidence);
    return blend_particles(particles_along(origin, direction, first_hit), radiance);
}

// All the light that the surface reflects: the scene, and the highlights of the sun and the lamps.
vec3 shade_reflection(vec3 position, vec3 ray, RippledSurface surface, float reflectance, vec3 sun_irradiance) {
    // A ray that a steep ripple sends down would be reflected up again by the next.
    vec3 direction = reflect(ray, surface.normal);
    direction.y = abs(direction.y);
    vec3 radiance = reflectance * trace_reflection(position, direction, surface.roughness);

    vec3 f0 = vec3(square((water.ior - 1.0) / (water.ior + 1.0)));
    radiance += sun_irradiance * ggx(f0, surface.roughness, surface.normal, -ray, frame.sun.axes[2]);
    FOR_EACH_LIGHT(i, position) {
        vec3 to_light;
        vec3 received = light_at(lights[i], position, to_light);
        radiance += received * ggx(f0, surface.roughness, surface.normal, -ray, to_light);
    }
    return radiance;
}

// A factor on the bed's light. Ripples focus the sun into a net of bright lines, which is sharpest about a metre down.
float caustics(vec2 position, float water_depth, float footprint) {
    vec3 point = vec3(position + water.eye, 0.5 * frame.time);
    float net = 1.0 - min(abs(simplex(1.1 * point, 5).x), abs(simplex(1.7 * point.yxz, 6).x));
    float contrast = water.ripples * resolved(5.0 * footprint) * saturate(2.0 * water_depth) * exp(-0.35 * water_depth);
    return 1.0 + contrast * (1.1 * pow(saturate(net), 14.0) - 0.25);
}

// What lies under one point of the surface.
struct Bed {
    vec3 radiance;
    float refracted_depth;  // the depth of the water where the refracted ray lands
    float straight_depth;   // the depth where the camera's ray would land, which is zero at the shore
};

// The bed is known only where the camera sees it. So the refraction of a flat sea is left out, and the waves' is kept.
Bed find_bed(ivec2 pixel, vec3 position, vec3 ray, vec3 refracted_ray, vec3 sun_irradiance, float footprint) {
    vec3 straight_point = scene_point_at(position);
    float straight_depth = clamp(position.y - straight_point.y, 0.0, MAX_DEPTH);
    vec3 deflection = refracted_ray - refract(ray, WORLD_UP, 1.0 / water.ior);
    vec3 lookup = straight_point + deflection * min(straight_depth / max(-refracted_ray.y, 1e-6), 3.0);

    // The lookup may land off the screen, or on something that stands out of the water.
    vec3 point = scene_point_at(lookup);
    bool is_submerged = point.y < position.y && screen_fade(lookup) > 0.0 && straight_depth < MAX_DEPTH;
    point = is_submerged ? point : straight_point;
    float refracted_depth = clamp(position.y - point.y, 0.0, MAX_DEPTH);
    vec3 radiance = is_submerged ? scene_color_at(lookup) : scene_color_in(pixel);

    vec2 caustic_position = mix(position.xz, point.xz, float(refracted_depth < MAX_DEPTH));
    radiance *= mix(1.0, caustics(caustic_position, refracted_depth, footprint), saturate(luminance(sun_irradiance)));
    return Bed(radiance, refracted_depth, straight_depth);
}

// The radiance of water with no bed, which is the daylight that it scatters back.
vec3 deep_water_radiance(vec3 daylight) {
    const float BACKSCATTER_SHARE = 0.05;
    float backscatter = BACKSCATTER_SHARE * water.scattering;
    return backscatter / max(water.absorption + backscatter + 0.03, 1e-6) * daylight;
}

// The radiance just under the surface: the bed, the daylight that the water scatters back, and sunken particles.
vec3 shade_underwater(vec3 position, vec3 ray, Bed bed, vec3 bed_transmittance, vec3 daylight) {
    vec3 radiance = mix(deep_water_radiance(daylight), bed.radiance, bed_transmittance);

    vec4 particles = particles_along(position, ray, MAX_DEPTH / -ray.y);
    float depth_to_go = particle_depths_at(screen_uv(position), 0.0).x - dot(position, frame.axes[2]);
    float depth_per_metre = max(dot(ray, frame.axes[2]), 1e-3);
    float particle_distance = HAS_PARTICLES ? clamp(depth_to_go / depth_per_metre, 0.0, MAX_DEPTH) : 0.0;
    vec3 particle_transmittance = exp(-(water.absorption + water.scattering) * particle_distance);
    return mix(radiance, blend_particles(particles, radiance), particle_transmittance);
}

vec4 shade(ivec2 pixel) {
    vec3 ray = camera_ray(pixel);
    if (nearest_view_depth(pixel) == 0.0 || ray.y >= 0.0 || water.level >= 0.0) return NO_HIT;
    float footprint = frame.sample_angle * water.level / ray.y * inversesqrt(-ray.y);
    float max_wavelength = TAU / length(water.waves[0].wave_vector);
    vec2 on_flat_sea = water.eye + water.level / ray.y * ray.xz;
    domain_warp = 0.16 * max_wavelength * simplex(on_flat_sea / (22.0 * max_wavelength), 11).yz;
    vec2 rest_position;
    vec3 position = intersect_waves(ray, footprint, rest_position) * ray;
    if (!is_visible(pixel, position)) return NO_HIT;

    WaveSample waves = sample_waves(water.waves, rest_position, footprint);
    vec2 ripple_position = rest_position + water.eye;
    RippledSurface surface = add_ripples(waves, ripple_position, ray, footprint);

    float eta = 1.0 / water.ior;
    float along_normal = dot(ray, surface.normal);
    vec4 cos_in = vec4(max(-along_normal, MIN_COSINE));
    vec4 cos_out = refracted_cosine(cos_in, vec4(eta));
    float reflectance = fresnel(cos_in, cos_out, vec4(eta)).x;
    vec3 refracted_ray = bend(ray, surface.normal, eta, along_normal, cos_out.x);

    vec3 sun_irradiance = HAS_SUN ? sun_at(position) * sun_visibility(position, WORLD_UP) : vec3(0.0);
    vec3 daylight = ambient(WORLD_UP) + sun_irradiance * saturate(dot(frame.sun.axes[2], waves.normal)) / PI;
    vec3 reflected = shade_reflection(position, ray, surface, reflectance, sun_irradiance);

    // Light goes down to the bed and comes up again, and the Beer-Lambert law holds on both ways.
    Bed bed = find_bed(pixel, position, ray, refracted_ray, sun_irradiance, footprint);
    float path_per_depth = 1.0 / max(-refracted_ray.y, 0.1) + 1.2;
    vec3 bed_transmittance = exp(-(water.absorption + water.scattering) * bed.refracted_depth * path_per_depth);
    vec3 refracted = (1.0 - reflectance) * shade_underwater(position, ray, bed, bed_transmittance, daylight);

    // The water fades out over its last few centimetres of depth, so that the shore has no hard edge.
    vec3 radiance = mix(scene_color_in(pixel), reflected + refracted, saturate(25.0 * bed.straight_depth));
    float foam = foam_coverage(waves, ripple_position, bed.straight_depth, footprint);
    radiance = mix(radiance, 0.85 * daylight, 0.9 * foam);

    uint view = water.view;
    vec3 diagnostic = view == VIEW_HEIGHT ? vec3(waves.displacement.y, position.y - water.level, -waves.displacement.y)
        : view == VIEW_NORMAL ? waves.normal
        : view == VIEW_REFLECTION ? reflected
        : view == VIEW_REFRACTION ? refracted
        : view == VIEW_ABSORPTION ? bed_transmittance
        : view == VIEW_FOAM ? vec3(foam)
        : vec3(0.0);
    return vec4(view == VIEW_PICTURE ? radiance : diagnostic, depth_of(position));
}

// The underside of the surface. The whole sky shows within Snell's window, and outside that it mirrors the depths.
vec3 shade_underside(vec3 position, vec3 ray, float footprint, vec3 depths) {
    WaveSample waves = sample_waves(water.waves, position.xz, footprint);
    const vec3 FLIP = vec3(1.0, -1.0, 1.0);
    RippledSurface surface = add_ripples(waves, position.xz + water.eye, ray * FLIP, footprint);
    float along_normal = dot(ray, -surface.normal);
    vec4 cos_in = vec4(clamp(-along_normal, MIN_COSINE, 1.0));
    vec4 cos_out = refracted_cosine(cos_in, vec4(water.ior));
    vec3 direction = normalize(bend(ray, -surface.normal, water.ior, along_normal, cos_out.x));
    float level = lobe_level(0.6 * surface.roughness);
    vec3 sky = environment(direction, level) + sun_disc_radiance(direction, level);
    return mix(sky, depths, fresnel(cos_in, cos_out, vec4(water.ior)).x);
}

// What an eye under the water sees. All that was drawn is dimmed on its way down from the surface, and again on its way
// to the eye, where the water adds the daylight that it scatters.
vec4 shade_submerged(ivec2 pixel) {
    const float SLANT_OF_DAYLIGHT = 1.2;
    vec3 ray = camera_ray(pixel);
    vec3 extinction = water.absorption + water.scattering;
    vec3 sun_irradiance = HAS_SUN ? sun_at(water.level * WORLD_UP) : vec3(0.0);
    if (HAS_SKY) sun_in_view = sun_irradiance;
    vec3 daylight = ambient(WORLD_UP) + sun_irradiance * saturate(frame.sun.axes[2].y) / PI;
    // Water scatters mostly forwards, so it is brightest towards the surface.
    vec3 haze = 2.0 * exp2(1.5 * ray.y) * deep_water_radiance(daylight) * exp(-water.absorption * water.level);

    float to_scene = min(view_depth_at(texelFetch(depth, pixel, 0).r) / dot(ray, frame.axes[2]), 1e6);
    float to_surface = min(water.level / max(ray.y, 1e-9), 1e6);
    float distance = min(to_scene, to_surface);
    vec3 position = distance * ray;
    float footprint = frame.sample_angle * distance * inversesqrt(max(abs(ray.y), 0.01));
    float water_depth = clamp(water.level - position.y, 0.0, MAX_DEPTH);

    vec3 radiance = scene_color_in(pixel) * exp(-extinction * SLANT_OF_DAYLIGHT * water_depth);
    radiance *= mix(1.0, caustics(position.xz, water_depth, footprint), saturate(luminance(sun_irradiance)));
    bool sees_surface = to_surface < to_scene;
    if (sees_surface) radiance = shade_underside(position, ray, footprint, 0.7 * haze);
    vec3 transmittance = exp(-extinction * distance);
    radiance = mix(haze, radiance, transmittance);
    vec3 shown = water.view == VIEW_PICTURE ? radiance : water.view == VIEW_ABSORPTION ? transmittance : vec3(0.0);
    return vec4(shown, sees_surface ? depth_of(position) : ONLY_COLOR);
}

void main() {
    choose_object(water.object_row);
    ivec2 pixel = invocation_pixel();
    if (is_in_rectangle(pixel)) store_shaded(pixel, IS_SUBMERGED ? shade_submerged(pixel) : shade(pixel));
}
