// A procedural star field. A cube round the camera is divided into cells, and each cell holds at most one star.
#include "lib/simplex.glsl"

// The radiance of the stars along a unit ray. `spread` is the angle that a sample covers.
vec3 stars(vec3 ray, float spread) {
    const float CELLS_PER_HALF_FACE = 44.0;
    const float MIN_WIDTH = 4e-4;
    const vec3 GALACTIC_POLE = vec3(0.55, 0.75, 0.37);
    const vec3 RED_STAR = vec3(1.0, 0.75, 0.55);
    const vec3 BLUE_STAR = vec3(0.65, 0.8, 1.0);
    const vec3 GALAXY_COLOR = vec3(0.8, 0.82, 1.0);

    // `face` is the normal of the cube's face that the ray meets.
    float major_axis = max3(abs(ray));
    vec3 face = step(major_axis, abs(ray)) * sign(ray);
    vec3 on_cube = CELLS_PER_HALF_FACE * ray / major_axis;
    vec3 cell = mix(floor(on_cube), CELLS_PER_HALF_FACE * face, abs(face));

    // A star keeps away from its cell's border, so no neighbouring cell needs to be tested.
    vec3 in_cell = 0.2 + 0.6 * random(uvec3(ivec3(cell)));
    vec3 to_star = normalize(cell + (1.0 - abs(face)) * in_cell);

    // Stars crowd towards the plane of the galaxy, and there are many more faint ones than bright.
    vec3 chance = random(uvec3(ivec3(cell) + 999));
    float galaxy = exp(-14.0 * square(dot(ray, GALACTIC_POLE)));
    float has_star = step(chance.z, 0.3 + 0.7 * galaxy);
    float brightness = has_star * 0.012 / (0.004 + chance.x);
    vec3 star_color = mix(RED_STAR, BLUE_STAR, chance.y);

    // A star is a Gaussian that is never much narrower than a sample. A wider one is dimmer, and gives the same light.
    float width = max(0.6 * spread, MIN_WIDTH);
    float gaussian = exp(-dot(ray - to_star, ray - to_star) / square(width));
    vec3 star = brightness * star_color * square(MIN_WIDTH / width) * gaussian;

    // The stars that are too faint to be told apart make a mottled glow.
    float mottle = 1.0 + 0.7 * simplex(4.0 * ray, 1).x + 0.4 * simplex(13.0 * ray, 2).x;
    vec3 glow = 0.004 * galaxy * mottle * GALAXY_COLOR;
    return glow + star;
}
