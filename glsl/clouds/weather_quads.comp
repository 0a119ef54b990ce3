// Rearranges the weather map for the march, which reads only one channel at each place. Each channel gets a layer of an
// array, in which a texel holds the four values that are interpolated between. One fetch then takes the place of four.
#version 460

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D weather;
layout(set = 1, binding = 1, rgba8) uniform writeonly image2DArray baked;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    mat4 corners;
    for (int corner = 0; corner < 4; corner++) {
        ivec2 offset = ivec2(corner % 2, corner / 2);
        corners[corner] = texelFetch(weather, (texel + offset) % textureSize(weather, 0), 0);
    }
    mat4 by_channel = transpose(corners);
    for (int channel = 0; channel < 4; channel++) imageStore(baked, ivec3(texel, channel), by_channel[channel]);
}
