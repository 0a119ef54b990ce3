// Four rays that meet the same surfaces, which are searched for once.
//
// Two are a pixel's ray at the shortest and the longest wavelength, and the others are interpolated between them
// (Elek et al. 2014, "Spectral Ray Differentials"). Two are its neighbours across and down, which tell how much
// of the surroundings the pixel takes in (Igehy 1999, "Tracing Ray Differentials").
#include "glass/slabs.glsl"
#include "lib/fresnel.glsl"

const int VIOLET = 0, RED = 1, ACROSS = 2, DOWN = 3;

struct Pencil {
    vec3 point;
    mat4x3 offsets;  // of each ray from the point
    mat4x3 directions;
    vec2 power;  // of violet and of red
    vec3 transmittance;
    bool inside;
    Site site;  // the surface that it is on
};

Pencil pencil_from_eye(ivec2 pixel) {
    vec3 ray = normalize(view_point(pixel, 1.0));
    vec3 across = normalize(ray + vec3(frame.sample_angle, 0.0, 0.0)), down = normalize(ray - vec3(0.0, frame.sample_angle, 0.0));
    return Pencil(vec3(0.0), mat4x3(0.0), mat4x3(ray, ray, across, down), vec2(1.0), vec3(1.0), false, Site(pixel, NEAREST));
}

float strength(Pencil pencil) { return max(pencil.power.x, pencil.power.y) * max3(pencil.transmittance); }

vec3 heading(Pencil pencil) { return normalize(pencil.directions[VIOLET] + pencil.directions[RED]); }

// The width of the cone that the pixel takes in. A long, thin footprint is blurred less than its length asks for.
float spread_of(Pencil pencil) {
    vec3 across = pencil.directions[ACROSS] - pencil.directions[VIOLET], down = pencil.directions[DOWN] - pencil.directions[VIOLET];
    return sqrt(max(length(cross(across, down)), 0.15 * max(dot(across, across), dot(down, down))));
}

void advance(inout Pencil pencil, float distance) {
    vec3 step = distance * heading(pencil);
    pencil.point += step;
    [[unroll]] for (int ray = 0; ray < 4; ray++) pencil.offsets[ray] += distance * pencil.directions[ray] - step;
    if (pencil.inside) pencil.transmittance *= exp(-body.extinction * distance);
}

// Splits a pencil at its site. It becomes the reflected part, and the refracted part is returned.
Pencil split(inout Pencil pencil, vec2 iors) {
    Site site = pencil.site;
    vec2 tilt = tilt_at(site.texel, site.layer);
    mat2 rate = mat2(tilt_rate(site, tilt, ivec2(1, 0)), tilt_rate(site, tilt, ivec2(0, 1)));
    float side = pencil.inside ? -1.0 : 1.0;

    // Each ray slides onto the tangent plane, and takes the normal that it finds there.
    vec3 direction = heading(pencil), normal = side * outwards(tilt, site.layer);
    vec3 slide = direction / min(dot(direction, normal), -0.1);
    mat4x3 normals;
    vec4 along;
    [[unroll]] for (int ray = 0; ray < 4; ray++) {
        const float FARTHEST_TILT = 0.3;
        pencil.offsets[ray] -= slide * dot(pencil.offsets[ray], normal);
        vec2 change = rate * (screen_position(pencil.point + pencil.offsets[ray]) - vec2(site.texel) - 0.5);
        normals[ray] = side * outwards(tilt + clamp(change, -FARTHEST_TILT, FARTHEST_TILT), site.layer);
        along[ray] = dot(normals[ray], pencil.directions[ray]);
    }

    vec4 eta = pencil.inside ? iors.xyxx : 1.0 / iors.xyxx;
    vec4 cos_in = clamp(-along, MIN_COSINE, 1.0), cos_out = refracted_cosine(cos_in, eta);
    // A wide pencil straddles the critical angle, and one ray's share on either side of it would be coloured noise.
    vec4 each = fresnel(cos_in, cos_out, eta);
    vec2 reflectance = mix(each.xy, vec2(dot(each, vec4(0.25))), smoothstep(0.02, 0.15, spread_of(pencil)));
    Pencil refracted = pencil;
    refracted.inside = !pencil.inside;
    refracted.power *= 1.0 - reflectance;
    pencil.power *= reflectance;
    [[unroll]] for (int ray = 0; ray < 4; ray++) {
        refracted.directions[ray] = bend(pencil.directions[ray], normals[ray], eta[ray], along[ray], cos_out[ray]);
        pencil.directions[ray] -= 2.0 * min(along[ray], 0.0) * normals[ray];
    }
    return refracted;
}
