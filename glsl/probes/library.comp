// Lets the tests evaluate functions of `glsl/lib` on the device. Each invocation answers one question.
#version 460
#include "lib/fresnel.glsl"
#include "lib/noise.glsl"
#include "lib/panorama.glsl"
#include "lib/phase.glsl"

layout(local_size_x = 64) in;

struct LibraryProbe {
    float reflectance;  // Fresnel's, with the question's x as the cosine and its y as eta
    vec2 panorama_uv;   // with the question as a direction
    vec3 curl;          // with the question as a position
    vec2 phases;        // those of air and of droplets, with x as the cosine and y as the sharpness
};

layout(set = 1, binding = 0) readonly buffer Questions { vec3 questions[]; };
layout(set = 1, binding = 1) writeonly buffer Answers { LibraryProbe answers[]; };

void main() {
    vec3 question = questions[gl_GlobalInvocationID.x];
    vec4 cos_in = question.xxxx;
    vec4 eta = question.yyyy;
    LibraryProbe answer;
    answer.reflectance = fresnel(cos_in, refracted_cosine(cos_in, eta), eta).x;
    answer.panorama_uv = panorama_uv(question);
    answer.curl = curl_noise(question);
    answer.phases = vec2(rayleigh_phase(question.x), droplet_phase(question.x, question.y));
    answers[gl_GlobalInvocationID.x] = answer;
}
