// The light probe is a small copy of the scene's light for the raster stages. It holds two equirectangular maps, one
// above the other.
#include "lib/panorama.glsl"

const float PROBE_SPECULAR = 0.0;
const float PROBE_DIFFUSE = 1.0;

vec3 sample_probe(sampler2D probe, vec3 direction, float map) {
    vec2 uv = panorama_uv(direction);
    // The margin keeps the bilinear filter from reaching into the other map.
    float margin = 1.0 / float(textureSize(probe, 0).y);
    return textureLod(probe, vec2(uv.x, 0.5 * (map + clamp(uv.y, margin, 1.0 - margin))), 0.0).rgb;
}
