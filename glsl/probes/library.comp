// For tests: evaluates the functions of glsl/lib at given points.
#version 460
#include "lib/fresnel.glsl"
#include "lib/noise.glsl"
#include "lib/panorama.glsl"
#include "lib/phase.glsl"

layout(local_size_x = 64) in;

struct LibraryProbe {
    float reflectance;  // at the cosine x and the index ratio y
    vec2 panorama_uv;
    vec3 curl;
    vec2 phases;  // of air, and of droplets with the sharpness y, at the cosine x
};

layout(set = 1, binding = 0) readonly buffer Questions { vec3 questions[]; };
layout(set = 1, binding = 1) writeonly buffer Answers { LibraryProbe answers[]; };

void main() {
    vec3 p = questions[gl_GlobalInvocationID.x];
    float reflectance = fresnel(p.xxxx, refracted_cosine(p.xxxx, p.yyyy), p.yyyy).x;
    vec2 phases = vec2(rayleigh_phase(p.x), droplet_phase(p.x, p.y));
    answers[gl_GlobalInvocationID.x] = LibraryProbe(reflectance, panorama_uv(p), curl_noise(p), phases);
}
