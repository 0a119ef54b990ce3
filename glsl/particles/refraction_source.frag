// Blends a sprite into the images that gems, glass and water look at.
#version 460
#include "particles/shade.glsl"

// Premultiplied.
layout(location = 0) out vec4 light;
// The sums of a weight, and of that times the distance ahead and its square.
layout(location = 1) out vec4 depths;

void main() {
    Fragment fragment = shade();
    float coverage = seen_coverage(fragment) * float(style.stride), hiding = style.blend == ADDITIVE ? 0.0 : coverage;
    light = vec4(fragment.radiance * coverage, hiding);
    depths = (max3(light.rgb) + hiding) * vec4(1.0, fragment.ahead, square(fragment.ahead), 0.0);
}
