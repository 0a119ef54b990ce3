// The air round a planet: sunlight scattered once in a shell that thins with height, over the planet and past its limb.
#version 460
#include "lib/lighting.glsl"
#include "lib/phase.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D depth;
layout(set = 1, binding = 1, rgba32f) uniform image2D color;

// Lengths are in radii of the planet.
layout(push_constant, scalar) uniform HazePush {
    ivec2 corner;
    ivec2 end;
    mat3 to_ball;
    vec3 eye;
    vec3 depth;  // optical, straight up
    float height;
} air;

const float SCALE_HEIGHTS = 5.0;

// The air from a point to the sun, over that from the ground straight up, by Schüler's form of Chapman's function
// (Schüler 2012, "An Approximation to the Chapman Grazing-Incidence Function for Atmospheric Scattering").
float air_to_sun(float radius, float altitude, float cosine) {
    float c = sqrt(radius + altitude), direct = c / (c * abs(cosine) + 1.0) * exp(-altitude);
    float lowest = (radius + altitude) * sqrt(saturate(1.0 - cosine * cosine));
    return cosine >= 0.0 ? direct : 2.0 * sqrt(lowest) * exp(min(radius - lowest, 30.0)) - direct;
}

void main() {
    const int STEPS = 10;
    ivec2 pixel = air.corner + ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, air.end))) return;
    vec3 through_pixel = air.to_ball * camera_point(pixel, 1.0), ray = normalize(through_pixel);
    vec3 sun = normalize(air.to_ball * frame.sun.axes[2]);
    float nearest = -dot(air.eye, ray), scale_height = air.height / SCALE_HEIGHTS;
    vec3 closest = air.eye + nearest * ray;
    float half_chord = sqrt(max(square(1.0 + air.height) - dot(closest, closest), 0.0));
    float surface = min(view_depth_at(texelFetch(depth, pixel, 0).r), 1e18) * length(through_pixel);
    float start = max(-half_chord, -nearest), stride = max(min(half_chord, surface - nearest) - start, 0.0) / STEPS;

    vec3 scattered = vec3(0.0), clear = vec3(1.0);
    for (int i = 0; i < STEPS; i++) {
        vec3 point = closest + (start + (float(i) + 0.5) * stride) * ray;
        float altitude = max(length(point) - 1.0, 0.0) / scale_height;
        vec3 passed = exp(-air.depth * max(exp(-altitude) - exp(-SCALE_HEIGHTS), 0.0) * stride / scale_height);
        float sun_cosine = dot(safe_normalize(point), sun);
        scattered += clear * (1.0 - passed) * exp(-air.depth * air_to_sun(1.0 / scale_height, altitude, sun_cosine));
        clear *= passed;
    }
    // The light that is scattered more than once is taken as an even share on top.
    const float MULTIPLE = 0.35 / (4.0 * PI);
    vec3 sunlit = (rayleigh_phase(dot(ray, sun)) + MULTIPLE) * sun_at(vec3(0.0));
    imageStore(color, pixel, imageLoad(color, pixel) * vec4(clear, 1.0) + vec4(scattered * sunlit, 0.0));
}
