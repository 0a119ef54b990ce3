// Bakes what a GGX lobe reflects of an even sky, as a factor on F0 and a term beside it, by the cosine of the view across
// and the roughness down (Karis 2013, "Real Shading in Unreal Engine 4").
#version 460
#include "lib/brdf.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0, rgba16f) uniform writeonly image2D baked;

void main() {
    const uint SAMPLES = 512;
    vec2 place = vec2(gl_GlobalInvocationID.xy) / vec2(imageSize(baked) - 1), sum = vec2(0.0);
    float nv = max(place.x, 0.01), a2 = lobe_width_squared(place.y);
    vec3 to_eye = vec3(sqrt(saturate(1.0 - nv * nv)), 0.0, nv);
    for (uint i = 0; i < SAMPLES; i++) {
        float share = (float(i) + 0.5) / float(SAMPLES), azimuth = TAU * fract(0.618034 * float(i));
        float nh = sqrt((1.0 - share) / (1.0 + (a2 - 1.0) * share));
        vec3 halfway = vec3(sqrt(saturate(1.0 - nh * nh)) * vec2(cos(azimuth), sin(azimuth)), nh);
        float vh = saturate(dot(to_eye, halfway)), nl = saturate(reflect(-to_eye, halfway).z), grazing = pow(saturate(1.0 - vh), 5.0);
        sum += vec2(1.0 - grazing, grazing) * 4.0 * nl * vh / nh * ggx_visibility(a2, nl, nv);
    }
    sum /= float(SAMPLES);
    imageStore(baked, ivec2(gl_GlobalInvocationID.xy), vec4(sum / max(sum.x + sum.y, 1.0), 0.0, 0.0));
}
