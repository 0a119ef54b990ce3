// Light of up to four neighbouring wavelengths, followed backwards from the eye.
//
// The wavelengths meet the same surfaces, which are found once for their mean direction. Each keeps its
// own direction and Fresnel terms, so where each leaves for is exact, and only the place where a beam
// changes facet is shared.
#include "transmissive/screen_trace.glsl"
#include "lib/fresnel.glsl"

layout(constant_id = 4) const int BANDS = 1;

struct Bands {
    vec4 ior;
    mat4x3 weights;  // each band's share of white
};

Bands bands_from(uint first) {
    Bands bands = Bands(vec4(1.0), mat4x3(0.0));
    [[unroll]] for (int band = 0; band < BANDS; band++) {
        bands.ior[band] = band_at(first + band).ior;
        bands.weights[band] = band_at(first + band).weight;
    }
    return bands;
}

struct Beam {
    mat4x3 directions;
    vec4 power;
    vec3 transmittance;  // what absorption has left
    float spread;        // the width of its cone, in radians
};

Beam beam_from_eye(vec3 ray) { return Beam(mat4x3(ray, ray, ray, ray), vec4(1.0), vec3(1.0), frame.sample_angle); }

vec3 mean_direction(Beam beam) {
    vec3 sum = vec3(0.0);
    // The offset keeps the mean defined for a beam that has no power left.
    [[unroll]] for (int band = 0; band < BANDS; band++) sum += (beam.power[band] + 1e-12) * beam.directions[band];
    return normalize(sum);
}

float strength(Beam beam) {
    float most = 0.0;
    [[unroll]] for (int band = 0; band < BANDS; band++) most = max(most, beam.power[band]);
    return most * max3(beam.transmittance);
}

// Splits a beam at a surface whose `normal` faces it. `beam` becomes the reflected part, and the refracted
// part is returned.
Beam split(inout Beam beam, vec3 normal, vec4 eta) {
    vec4 along = normal * beam.directions;
    vec4 cos_in = clamp(-along, MIN_COSINE, 1.0), cos_out = refracted_cosine(cos_in, eta);
    vec4 reflectance = fresnel(cos_in, cos_out, eta);

    Beam refracted = beam;
    refracted.power *= 1.0 - reflectance;
    // A flat interface conserves n² cos θ dω, which sets how the cone widens. Near the critical angle
    // that grows without bound while the power vanishes, so it is capped.
    refracted.spread *= eta[BANDS / 2] * sqrt(cos_in[BANDS / 2] / max(cos_out[BANDS / 2], 0.05));
    beam.power *= reflectance;
    [[unroll]] for (int band = 0; band < BANDS; band++) {
        refracted.directions[band] = bend(beam.directions[band], normal, eta[band], along[band], cos_out[band]);
        beam.directions[band] -= 2.0 * along[band] * normal;
    }
    return refracted;
}

// What the surroundings send down a beam that has left for good.
vec3 gather(Beam beam, vec3 origin, Bands bands) {
    Sight sight = look(origin, mean_direction(beam));
    float level = level_for(beam.spread);
    vec3 radiance = vec3(0.0);
    [[unroll]] for (int band = 0; band < BANDS; band++) {
        radiance += beam.power[band] * bands.weights[band] * see(sight, origin, beam.directions[band], level);
    }
    return radiance * beam.transmittance;
}

vec3 residual(Beam beam, vec3 origin, Bands bands) {
    vec3 weight = vec3(0.0);
    [[unroll]] for (int band = 0; band < BANDS; band++) weight += beam.power[band] * bands.weights[band];
    return weight * beam.transmittance * residual(origin, beam.directions[BANDS / 2]);
}
