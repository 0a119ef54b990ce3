// Writes the reversed depth of a solid sprite. The blend keeps the greatest, which is the nearest.
#version 460
#include "particles/shade.glsl"

layout(location = 0) out float reversed_depth;

void main() {
    Fragment fragment = shade();
    reversed_depth = passes_alpha_test(fragment) ? frame.near / fragment.view_depth : 0.0;
}
