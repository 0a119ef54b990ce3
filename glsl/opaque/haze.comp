// The atmosphere of a planet that is an object of the scene. It marches each ray through a shell of air that thins with
// height, over the planet and past its limb, and sums the sunlight that is scattered once.
#version 460
#include "lib/lighting.glsl"
#include "lib/phase.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D depth;
layout(set = 1, binding = 1, rgba16f) uniform image2D color;

// Positions and lengths are in the space where the planet is the unit ball.
layout(push_constant, scalar) uniform HazePush {
    ivec2 corner;  // the first pixel of the rectangle that the air covers
    ivec2 end;     // the pixel just past its last
    mat3 to_ball;  // takes a vector from the world to that space
    vec3 eye;
    vec3 depth;    // the optical depth of the air, straight up
    float height;  // the thickness of the shell
} air;

// The density falls by a factor of e over one scale height, and the shell is this many of them thick.
const float SCALE_HEIGHTS = 5.0;
const int STEP_COUNT = 10;

// The optical depth from a point to the sun, over that from the ground straight up. Lengths are in scale heights, and
// `cosine` is that of the sun's zenith angle. This is Schüler's form of Chapman's function
// (Schüler 2012, "An Approximation to the Chapman Grazing-Incidence Function for Atmospheric Scattering").
float air_mass_to_sun(float radius, float altitude, float cosine) {
    float horizontal_mass = sqrt(radius + altitude);
    float upward_mass = horizontal_mass / (horizontal_mass * abs(cosine) + 1.0) * exp(-altitude);
    if (cosine >= 0.0) return upward_mass;

    // A ray that starts downwards has the air of its whole line, less that of the part behind its start.
    float lowest_radius = (radius + altitude) * sqrt(saturate(1.0 - cosine * cosine));
    float whole_line_mass = 2.0 * sqrt(lowest_radius) * exp(min(radius - lowest_radius, 30.0));
    return whole_line_mass - upward_mass;
}

void main() {
    ivec2 pixel = air.corner + ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, air.end))) return;
    vec3 unit_depth_point = air.to_ball * camera_point(pixel, 1.0);
    vec3 ray = normalize(unit_depth_point);
    vec3 to_sun = normalize(air.to_ball * frame.sun.axes[2]);

    // Distances along the ray count from its closest point to the planet's centre, which keeps them small.
    float eye_to_closest = -dot(air.eye, ray);
    vec3 closest = air.eye + eye_to_closest * ray;
    float half_chord = sqrt(max(square(1.0 + air.height) - dot(closest, closest), 0.0));

    // The march covers the chord through the shell, but nothing behind the camera or behind the surface that it sees.
    float view_depth = min(view_depth_at(texelFetch(depth, pixel, 0).r), 1e18);
    float eye_to_surface = view_depth * length(unit_depth_point);
    float start = max(-half_chord, -eye_to_closest);
    float end = min(half_chord, eye_to_surface - eye_to_closest);
    float step_length = max(end - start, 0.0) / STEP_COUNT;

    float scale_height = air.height / SCALE_HEIGHTS;
    vec3 inscattered = vec3(0.0);
    vec3 view_transmittance = vec3(1.0);
    for (int i = 0; i < STEP_COUNT; i++) {
        vec3 point = closest + (start + (float(i) + 0.5) * step_length) * ray;
        float altitude = max(length(point) - 1.0, 0.0) / scale_height;
        // The density is lowered to reach zero at the top of the shell, so the shell shows no edge.
        float density = max(exp(-altitude) - exp(-SCALE_HEIGHTS), 0.0);
        vec3 step_transmittance = exp(-air.depth * density * step_length / scale_height);

        float sun_cosine = dot(safe_normalize(point), to_sun);
        vec3 sun_share = exp(-air.depth * air_mass_to_sun(1.0 / scale_height, altitude, sun_cosine));
        inscattered += view_transmittance * (1.0 - step_transmittance) * sun_share;
        view_transmittance *= step_transmittance;
    }

    // An isotropic share on top of the phase function stands in for the light that is scattered more than once.
    const float MULTIPLE_SCATTERING = 0.35 / (4.0 * PI);
    float phase = rayleigh_phase(dot(ray, to_sun)) + MULTIPLE_SCATTERING;
    vec3 air_radiance = inscattered * (phase * sun_at(vec3(0.0)));
    vec4 behind = imageLoad(color, pixel);
    vec3 radiance = undo_pre_exposure(behind.rgb) * view_transmittance + air_radiance;
    imageStore(color, pixel, vec4(pre_expose(radiance), behind.a));
}
