// Draws a range of small additive capsules without the rasteriser, by one atomic addition for each pixel of each.
#version 460
#include "particles/splat_shape.glsl"
#include "particles/splat.glsl"
