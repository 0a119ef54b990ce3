// For tests: evaluates the film at a cosine, a thickness and a wavelength, and Bessel's functions at the first of those.
#version 460
#include "lib/wave_optics.glsl"

layout(local_size_x = 64) in;

struct WaveProbe {
    vec2 film;
    vec3 bessel;
};

layout(set = 1, binding = 0) readonly buffer Questions { vec3 questions[]; };
layout(set = 1, binding = 1) writeonly buffer Answers { WaveProbe answers[]; };

void main() {
    vec3 p = questions[gl_GlobalInvocationID.x];
    answers[gl_GlobalInvocationID.x] = WaveProbe(film(p.x, p.y, p.z, 1.33, 1.0), vec3(bessel(1, p.x), bessel(2, p.x), bessel(3, p.x)));
}
