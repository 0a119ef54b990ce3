// Sums each chunk of `splat_bins.glsl` in shared memory, and adds the sums to the image.
#version 460
#include "particles/splat_bins.glsl"
#include "particles/splat_shape.glsl"

layout(local_size_x = 128) in;

// The dispatch has at most this many workgroups, which take the chunks in turns.
layout(constant_id = 2) const uint MAX_WORKGROUPS = 1;

layout(set = 3, binding = 1) readonly buffer Totals { BinTotals totals; };
layout(set = 3, binding = 2) readonly buffer BinChunks { BinChunk chunks[]; };
layout(set = 3, binding = 3) readonly buffer SortedSlots { uint sorted_slots[]; };

// The sums are for a square window round the bin's tile, with one plane for each channel. It is as wide as fits the
// 16 KiB of shared memory that every device has.
shared uint window[4096];
const int WINDOW_SIDE = CHANNELS == 1 ? 64 : 36;
const int WINDOW_AREA = WINDOW_SIDE * WINDOW_SIDE;

ivec2 window_corner;

// The end of a long streak may reach out of the window, and is then added straight to the image.
void add_to_pixel(ivec2 pixel, int first_layer, uvec3 added) {
    uvec2 place = uvec2(pixel - window_corner);
    if (max(place.x, place.y) >= WINDOW_SIDE) {
        add_to_image(pixel, first_layer, added);
        return;
    }
    [[unroll]] for (int channel = 0; channel < CHANNELS; channel++) {
        atomicAdd(window[channel * WINDOW_AREA + place.y * WINDOW_SIDE + place.x], added[channel]);
    }
}

void sum_chunk(BinChunk chunk) {
    int lane = int(gl_LocalInvocationIndex);
    int lanes = int(gl_WorkGroupSize.x);
    int columns = bin_grid(frame.size).x;
    window_corner = BIN_SIDE * ivec2(chunk.bin % columns, chunk.bin / columns) - (WINDOW_SIDE - BIN_SIDE) / 2;

    for (int index = lane; index < CHANNELS * WINDOW_AREA; index += lanes) window[index] = 0;
    barrier();
    for (uint entry = chunk.first + lane; entry < chunk.end; entry += lanes) {
        const bool is_in_batch = true;
        scan(project(sprite_at(sorted_slots[entry]), is_in_batch), ivec2(0), 1, 0);
    }
    barrier();
    // Windows overlap, so these additions are atomic too. No splat has added to a place that lies off the screen.
    for (int index = lane; index < CHANNELS * WINDOW_AREA; index += lanes) {
        ivec2 pixel = window_corner + ivec2(index % WINDOW_SIDE, index / WINDOW_SIDE % WINDOW_SIDE);
        if (window[index] != 0) imageAtomicAdd(counts, ivec3(pixel, index / WINDOW_AREA), window[index]);
    }
}

void main() {
    for (uint chunk = gl_WorkGroupID.x; chunk < totals.chunks; chunk += MAX_WORKGROUPS) sum_chunk(chunks[chunk]);
}
