// A ray with its differentials: four rays that meet the same surfaces, which are searched for once.
//
// Two are a pixel's ray at the shortest and the longest wavelength, and the other wavelengths are interpolated between
// them (Elek et al. 2014, "Spectral Ray Differentials"). Two are its neighbours across and down, which tell how much
// of the surroundings the pixel takes in (Igehy 1999, "Tracing Ray Differentials").
#include "glass/slabs.glsl"
#include "lib/fresnel.glsl"

// These are the columns that hold the four rays.
const int VIOLET = 0;
const int RED = 1;
const int ACROSS = 2;
const int DOWN = 3;

struct RayDifferential {
    vec3 point;
    mat4x3 offsets;  // from the point to each ray
    mat4x3 directions;
    vec2 power;          // what the Fresnel terms have left of violet and of red
    vec3 transmittance;  // what absorption has left of each colour
    bool is_inside;
    LayerTexel surface;  // the surface that it is on
};

RayDifferential ray_from_eye(ivec2 pixel) {
    vec3 direction = normalize(view_point(pixel, 1.0));
    vec3 across = normalize(direction + vec3(frame.sample_angle, 0.0, 0.0));
    vec3 down = normalize(direction - vec3(0.0, frame.sample_angle, 0.0));
    mat4x3 directions = mat4x3(direction, direction, across, down);
    return RayDifferential(vec3(0.0), mat4x3(0.0), directions, vec2(1.0), vec3(1.0), false, LayerTexel(pixel, NEAREST));
}

// The largest share of any wavelength and any colour that the ray still carries.
float max_throughput(RayDifferential ray) { return max(ray.power.x, ray.power.y) * max3(ray.transmittance); }

vec3 mean_direction(RayDifferential ray) { return normalize(ray.directions[VIOLET] + ray.directions[RED]); }

// The width of the cone that the pixel takes in. A long, thin footprint is blurred less than its length asks for.
float cone_angle(RayDifferential ray) {
    vec3 across = ray.directions[ACROSS] - ray.directions[VIOLET];
    vec3 down = ray.directions[DOWN] - ray.directions[VIOLET];
    float area = length(cross(across, down));
    return sqrt(max(area, 0.15 * max(dot(across, across), dot(down, down))));
}

void advance(inout RayDifferential ray, float distance) {
    vec3 displacement = distance * mean_direction(ray);
    ray.point += displacement;
    [[unroll]] for (int i = 0; i < 4; i++) {
        ray.offsets[i] += distance * ray.directions[i] - displacement;
    }
    if (ray.is_inside) ray.transmittance *= exp(-object.extinction * distance);
}

// Splits a ray at its surface. It becomes the reflected part, and the refracted part is returned.
// `iors` holds the refractive indices of violet and of red.
RayDifferential split(inout RayDifferential ray, vec2 iors) {
    const float MAX_TILT_CHANGE = 0.3;
    LayerTexel surface = ray.surface;
    vec2 tilt = tilt_at(surface.texel, surface.layer);
    mat2 tilt_per_texel = mat2(tilt_slope(surface, tilt, ivec2(1, 0)), tilt_slope(surface, tilt, ivec2(0, 1)));
    float side = ray.is_inside ? -1.0 : 1.0;

    // Each of the four rays slides onto the tangent plane, and takes the normal that it finds there.
    vec3 direction = mean_direction(ray);
    vec3 normal = side * outward_normal(tilt, surface.layer);
    vec3 slide = direction / min(dot(direction, normal), -0.1);
    mat4x3 normals;
    vec4 along_normal;
    [[unroll]] for (int i = 0; i < 4; i++) {
        ray.offsets[i] -= slide * dot(ray.offsets[i], normal);
        vec2 texels_away = screen_position(ray.point + ray.offsets[i]) - vec2(surface.texel) - 0.5;
        vec2 tilt_change = clamp(tilt_per_texel * texels_away, -MAX_TILT_CHANGE, MAX_TILT_CHANGE);
        normals[i] = side * outward_normal(tilt + tilt_change, surface.layer);
        along_normal[i] = dot(normals[i], ray.directions[i]);
    }

    vec4 eta = ray.is_inside ? iors.xyxx : 1.0 / iors.xyxx;
    vec4 cos_in = clamp(-along_normal, MIN_COSINE, 1.0);
    vec4 cos_out = refracted_cosine(cos_in, eta);
    // A wide cone straddles the critical angle, where one ray's reflectance would be coloured noise. It takes the mean.
    vec4 reflectances = fresnel(cos_in, cos_out, eta);
    float mean_reflectance = dot(reflectances, vec4(0.25));
    vec2 reflectance = mix(reflectances.xy, vec2(mean_reflectance), smoothstep(0.02, 0.15, cone_angle(ray)));

    RayDifferential refracted = ray;
    refracted.is_inside = !ray.is_inside;
    refracted.power *= 1.0 - reflectance;
    ray.power *= reflectance;
    [[unroll]] for (int i = 0; i < 4; i++) {
        refracted.directions[i] = bend(ray.directions[i], normals[i], eta[i], along_normal[i], cos_out[i]);
        ray.directions[i] -= 2.0 * min(along_normal[i], 0.0) * normals[i];
    }
    return refracted;
}
