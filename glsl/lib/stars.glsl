// A field of stars, one to a cell of a cube round the eye.
#include "lib/simplex.glsl"

// `spread` is the angle that a sample covers. A star is never drawn smaller, and keeps its light.
vec3 stars(vec3 ray, float spread) {
    const float CELLS = 44.0, MIN_WIDTH = 4e-4;
    vec3 size = abs(ray), face = step(max3(size), size) * sign(ray), on_cube = CELLS * ray / max3(size);
    vec3 cell = mix(floor(on_cube), CELLS * face, abs(face)), chance = random(uvec3(ivec3(cell)));
    vec3 star = normalize(cell + (1.0 - abs(face)) * (0.2 + 0.6 * chance));
    vec3 look = random(uvec3(ivec3(cell) + 999));
    // They crowd towards the plane of a galaxy, and there are many more faint ones than bright.
    float crowd = exp(-14.0 * square(dot(ray, vec3(0.55, 0.75, 0.37))));
    float light = step(look.z, 0.3 + 0.7 * crowd) * 0.012 / (0.004 + look.x), width = max(0.6 * spread, MIN_WIDTH);
    vec3 hue = mix(vec3(1.0, 0.75, 0.55), vec3(0.65, 0.8, 1.0), look.y);
    vec3 haze = 0.004 * crowd * (1.0 + 0.7 * simplex(4.0 * ray, 1).x + 0.4 * simplex(13.0 * ray, 2).x) * vec3(0.8, 0.82, 1.0);
    return haze + light * hue * square(MIN_WIDTH / width) * exp(-dot(ray - star, ray - star) / square(width));
}
