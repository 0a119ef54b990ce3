// The depth of a solid sprite. The blend keeps the greatest, which is the nearest.
#version 460
#include "particles/shade.glsl"

layout(location = 0) out float nearness;

void main() {
    Fragment fragment = shade();
    nearness = is_solid(fragment) ? frame.near / fragment.ahead : 0.0;
}
