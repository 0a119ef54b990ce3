// Shades a sprite as premultiplied colour, so that one blend state serves additive and solid layers, and the views.
#version 460
#include "particles/shade.glsl"

layout(location = 0) out vec4 color;

vec3 layer_color() {
    // Hues a golden angle apart stay distinct for any number of layers.
    return 0.5 + 0.5 * cos(2.39996 * float(style.layer) + vec3(0.0, 1.0, 2.0) * TAU / 3.0);
}

void main() {
    Fragment fragment = shade();
    float coverage = visible_coverage(fragment);
    color = vec4(fragment.radiance * coverage, coverage);
    // Additive sprites are drawn after the smoke, and solids before it.
    if (style.blend == BLEND_ADDITIVE) color = vec4(color.rgb * unveiled_share(), 0.0);

    float visibility = float(coverage > 0.02);
    if (style.diagnostic == VIEW_LAYER) color = visibility * vec4(layer_color(), 1.0);
    if (style.diagnostic == VIEW_AGE) color = visibility * vec4(vec3(fragment.age), 1.0);
    if (style.diagnostic == VIEW_OVERDRAW) color = vec4(1.0, 1.0, 1.0, 0.0);
    if (style.diagnostic == VIEW_MOTION) color = float(style.blend != BLEND_DISTORT) * coverage * vec4(tint.rgb, 1.0);

    color.rgb = pre_expose(color.rgb);
}
