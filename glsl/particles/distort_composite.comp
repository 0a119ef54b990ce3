// Puts the pixels that `distort.comp` has stored back into the picture. The rest of that image holds nothing.
#version 460

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform sampler2D thickness;
layout(set = 0, binding = 1) uniform sampler2D distorted;
layout(set = 0, binding = 2, rgba16f) uniform writeonly image2D color;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(color)))) return;
    // The margin keeps a rounding from taking a pixel that the other shader left out.
    float visible_thickness = textureLod(thickness, (vec2(pixel) + 0.5) / vec2(imageSize(color)), 0.0).g;
    if (visible_thickness > 1e-6) imageStore(color, pixel, texelFetch(distorted, pixel, 0));
}
