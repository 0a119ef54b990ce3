// Lets the tests evaluate `lib/wave_optics.glsl` on the device. Each invocation answers one question.
#version 460
#include "lib/wave_optics.glsl"

layout(local_size_x = 64) in;

struct WaveProbe {
    vec2 film;    // a film of water, with the question as the cosine, the thickness and the wavelength
    vec3 bessel;  // the orders 1, 2 and 3, at the question's x
};

layout(set = 1, binding = 0) readonly buffer Questions { vec3 questions[]; };
layout(set = 1, binding = 1) writeonly buffer Answers { WaveProbe answers[]; };

void main() {
    const float WATER_IOR = 1.33;
    vec3 question = questions[gl_GlobalInvocationID.x];
    WaveProbe answer;
    answer.film = film(question.x, question.y, question.z, WATER_IOR, 1.0);
    answer.bessel = vec3(bessel(1, question.x), bessel(2, question.x), bessel(3, question.x));
    answers[gl_GlobalInvocationID.x] = answer;
}
