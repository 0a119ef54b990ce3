// Gerstner waves, in which each particle of the surface goes round a circle (Fournier and Reeves 1986, "A Simple Model
// of Ocean Waves"). Positions are relative to the camera.
#include "lib/simplex.glsl"

const int WAVE_COUNT = 5;

struct Wave {
    vec2 wave_vector;  // points the way that it travels, and its length is in radians a metre
    float amplitude;
    float phase;  // its present phase under the camera
};

// The sum of the waves for one particle of the surface.
struct WaveSample {
    vec3 displacement;  // from the particle's rest position
    vec3 normal;
    float jacobian;        // the level area of the surface there, over its area at rest
    float slope_variance;  // of the waves that are too fine to see
};

// Five waves alone would repeat along straight rows. So the sea is slid sideways by this, which varies slowly.
vec2 domain_warp = vec2(0.0);

// The share of a wave that is drawn, which falls to zero as a sample's footprint nears its length.
float band_limit(Wave wave, float footprint) { return resolved(2.0 * footprint * length(wave.wave_vector) / TAU); }

WaveSample sample_waves(Wave waves[WAVE_COUNT], vec2 rest_position, float footprint) {
    vec3 displacement = vec3(0.0);
    vec3 tangent_x = vec3(1.0, 0.0, 0.0);
    vec3 tangent_z = vec3(0.0, 0.0, 1.0);
    float slope_variance = 0.0;
    [[unroll]] for (int i = 0; i < WAVE_COUNT; i++) {
        Wave wave = waves[i];
        float wavenumber = length(wave.wave_vector);
        vec2 direction = wave.wave_vector / wavenumber;
        float drawn_share = band_limit(wave, footprint);
        float amplitude = drawn_share * wave.amplitude;
        float phase = dot(wave.wave_vector, rest_position + domain_warp) + wave.phase;
        float cosine = cos(phase);
        float sine = sin(phase);

        displacement += amplitude * vec3(cosine * direction.x, sine, cosine * direction.y);
        vec3 change_per_radian = amplitude * vec3(-sine * direction.x, cosine, -sine * direction.y);
        tangent_x += wave.wave_vector.x * change_per_radian;
        tangent_z += wave.wave_vector.y * change_per_radian;
        slope_variance += 0.5 * (1.0 - drawn_share * drawn_share) * square(wavenumber * wave.amplitude);
    }
    vec3 area = cross(tangent_z, tangent_x);
    return WaveSample(displacement, normalize(area), area.y, slope_variance);
}
