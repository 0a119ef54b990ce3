// A small copy of the scene's light, for the raster stages: two panoramas, one above the other.
#include "lib/panorama.glsl"

const float MIRRORED = 0.0, DIFFUSE = 1.0;

vec3 surrounding(sampler2D map, vec3 direction, float which) {
    vec2 uv = panorama_uv(direction);
    float margin = 1.0 / float(textureSize(map, 0).y);
    return textureLod(map, vec2(uv.x, 0.5 * (which + clamp(uv.y, margin, 1.0 - margin))), 0.0).rgb;
}
