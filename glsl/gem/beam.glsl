// A beam: light of up to four neighbouring wavelengths, followed backwards from the eye.
//
// The wavelengths meet the same surfaces, which are found once for their mean direction. Each keeps its own direction
// and Fresnel terms, so the direction in which each leaves is exact. They share only the points where they meet facets.
#include "transmissive/traced_body.glsl"

// The most wavelengths in a beam.
layout(constant_id = 4) const int BANDS = 1;

// The wavelengths of a beam, one to a component or a column.
struct BeamBands {
    vec4 ior;
    mat4x3 weights;  // each band's share of white
};

// The number of wavelengths in this invocation's beam. Its other components repeat the last, and have no power.
uint beam_band_count;

BeamBands load_bands(uint first, uint count) {
    beam_band_count = count;
    BeamBands bands = BeamBands(vec4(1.0), mat4x3(0.0));
    [[unroll]] for (uint band = 0; band < BANDS; band++) {
        SpectralBand loaded = band_at(first + min(band, max(count, 1) - 1));
        bands.ior[band] = loaded.ior;
        bands.weights[band] = float(band < count) * loaded.weight;
    }
    return bands;
}

struct Beam {
    mat4x3 directions;
    vec4 power;          // what the Fresnel terms have left of each band
    vec3 transmittance;  // what absorption has left of each colour
    float cone_angle;    // the width of its ray cone, in radians
};

Beam beam_from_eye(vec3 ray) {
    vec4 power = vec4(lessThan(uvec4(0, 1, 2, 3), uvec4(beam_band_count)));
    return Beam(mat4x3(ray, ray, ray, ray), power, vec3(1.0), frame.sample_angle);
}

vec3 mean_direction(Beam beam) {
    vec3 sum = vec3(0.0);
    [[unroll]] for (int band = 0; band < BANDS; band++) {
        // The offset keeps the mean defined for a beam that has no power left.
        sum += (beam.power[band] + 1e-12) * beam.directions[band];
    }
    return normalize(sum);
}

float max_power(Beam beam) {
    float largest = 0.0;
    [[unroll]] for (int band = 0; band < BANDS; band++) largest = max(largest, beam.power[band]);
    return largest;
}

// The largest share of any band and any colour that the beam still carries.
float max_throughput(Beam beam) { return max_power(beam) * max3(beam.transmittance); }

// Splits a beam at a surface whose `normal` faces it. `beam` becomes the reflected part, and the refracted part is
// returned.
Beam split(inout Beam beam, vec3 normal, vec4 eta) {
    vec4 along_normal = normal * beam.directions;
    vec4 cos_in = clamp(-along_normal, MIN_COSINE, 1.0);
    vec4 cos_out = refracted_cosine(cos_in, eta);
    vec4 reflectance = fresnel(cos_in, cos_out, eta);

    Beam refracted = beam;
    refracted.power *= 1.0 - reflectance;
    // A flat interface conserves n² cos θ dω, which sets how the cone widens. Near the critical angle that grows
    // without bound while the power vanishes, so it is capped.
    refracted.cone_angle *= eta[BANDS / 2] * sqrt(cos_in[BANDS / 2] / max(cos_out[BANDS / 2], 0.05));
    beam.power *= reflectance;
    [[unroll]] for (int band = 0; band < BANDS; band++) {
        refracted.directions[band] = bend(beam.directions[band], normal, eta[band], along_normal[band], cos_out[band]);
        beam.directions[band] -= 2.0 * along_normal[band] * normal;
    }
    return refracted;
}

// The beam's weight as a path, which has one wavelength. Its light is later multiplied by `color_of_bands`.
vec3 path_weight(Beam beam) {
    float sum = 0.0;
    [[unroll]] for (int band = 0; band < BANDS; band++) sum += beam.power[band];
    return sum / float(max(beam_band_count, 1)) * beam.transmittance;
}

vec3 color_of_bands(BeamBands bands) { return bands.weights * vec4(1.0); }

// The radiance that the surroundings send down a beam that has left the stone for good, and has found `world_hit`.
vec3 shade_escaped_beam(Beam beam, vec3 origin, WorldHit world_hit, BeamBands bands) {
    ScreenHit hit = resolve_exit(origin, mean_direction(beam), world_hit, path_weight(beam), beam.cone_angle);
    float level = environment_level_for(beam.cone_angle);
    vec3 radiance = vec3(0.0);
    [[unroll]] for (int band = 0; band < BANDS; band++) {
        radiance += beam.power[band] * bands.weights[band] * shade_hit(hit, origin, beam.directions[band], level);
    }
    return radiance * beam.transmittance;
}

// An estimate of the radiance for a beam that is followed no further.
vec3 shade_unfinished_beam(Beam beam, vec3 origin, BeamBands bands) {
    if (HAS_NEIGHBOURS) {
        queue_path(trapped_path(origin, beam.directions[BANDS / 2], path_weight(beam)));
        return vec3(0.0);
    }
    return bands.weights * beam.power * beam.transmittance * shade_unfinished_path(origin, beam.directions[BANDS / 2]);
}
