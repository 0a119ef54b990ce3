// A temporal upsampler. At every pixel it blends this frame's samples into the reprojected history, and composites the
// result over the scene.
//
// An invocation takes a column of pixels as tall as a cell, all of which have the same marched pixel nearest. They
// move together, so they share their reprojection and most of the texels that they read.
#version 460
#include "clouds/screen.glsl"
#include "clouds/views.glsl"
#include "lib/catmull_rom.glsl"
#include "lib/planet.glsl"

layout(local_size_x = 16, local_size_y = 4) in;
layout(constant_id = 0) const bool HAS_OCCLUDERS = false;
layout(constant_id = 1) const bool IS_DIAGNOSTIC = false;
layout(constant_id = 2) const int CELL_SIZE = 4;
const int MAX_CELL_SIZE = 4;

layout(set = 1, binding = 0) uniform sampler2D depth;
layout(set = 1, binding = 1) uniform sampler2D marched;
layout(set = 1, binding = 2) uniform sampler2D foreground;
layout(set = 1, binding = 3) uniform usampler2D clip_box;
layout(set = 1, binding = 4) uniform sampler2D dilated_ray_info;
layout(set = 1, binding = 5) uniform sampler2D lag_correction;
layout(set = 1, binding = 6, rgba16f) uniform readonly image2D old_history;
layout(set = 1, binding = 7) uniform sampler2D old_sample_counts;
layout(set = 1, binding = 8) uniform sampler2D old_limits;
layout(set = 1, binding = 9, rgba16f) uniform writeonly image2D new_history;
layout(set = 1, binding = 10, r8) uniform writeonly image2D new_sample_counts;
layout(set = 1, binding = 11) uniform sampler2D new_limits;
layout(set = 1, binding = 12, rgba16f) uniform image2D color;

// A byte holds the square root of a count's share of the most that it can be, which keeps small counts apart.
float encode_count(float count) { return sqrt(count / (screen.max_history_samples + 1.0)); }
float decode_count(float code) { return square(code) * (screen.max_history_samples + 1.0); }

// Returns a pixel's position among the marched pixels of a frame, which are at the whole numbers.
vec2 in_cells(vec2 pixel, ivec2 marched_offset) { return (pixel - vec2(marched_offset)) / CELL_SIZE; }

ivec2 clamp_to_cells(ivec2 cell) { return clamp(cell, ivec2(0), textureSize(marched, 0) - 1); }

ivec2 clamp_to_screen(ivec2 pixel) { return clamp(pixel, ivec2(0), ivec2(frame.size) - 1); }

// What all the pixels of a column share.
struct Column {
    ivec2 top;
    ivec2 cell;  // This cell has the marched pixel that is nearest.
    RayInfo info;
    ClipBox box;
    vec2 motion;  // The history holds a pixel's cloud this many pixels away.
};

Column column_at(ivec2 invocation) {
    Column column;
    int first_row = (screen.marched_offset.y + (CELL_SIZE + 1) / 2) % CELL_SIZE - CELL_SIZE;
    column.top = ivec2(invocation.x, first_row + CELL_SIZE * invocation.y);
    vec2 middle = vec2(column.top) + vec2(0.0, 0.5 * (CELL_SIZE - 1));
    column.cell = clamp_to_cells(ivec2(in_cells(middle, screen.marched_offset) + 0.5));
    float limit_km = HAS_OCCLUDERS ? texelFetch(new_limits, column.cell, 0).r : UNLIMITED_KM;
    column.info = unpack_dilated(texelFetch(dilated_ray_info, column.cell, 0), limit_km);
    column.box = unpack_clip_box(texelFetch(clip_box, column.cell, 0));
    column.motion = reproject(unjittered_direction(middle), column.info) * frame.size - (middle + 0.5);
    return column;
}

// Interpolates an image of cells bilinearly, at each pixel of a column. They lie among three rows of cells.
vec4[MAX_CELL_SIZE] upsample(sampler2D cells, Column column) {
    vec2 position = in_cells(vec2(column.top), screen.marched_offset);
    ivec2 first = ivec2(floor(position));
    vec2 between = position - vec2(first);
    vec4 rows[3];
    [[unroll]] for (int row = 0; row < 3; row++) {
        vec4 left = texelFetch(cells, clamp_to_cells(first + ivec2(0, row)), 0);
        vec4 right = texelFetch(cells, clamp_to_cells(first + ivec2(1, row)), 0);
        rows[row] = mix(left, right, between.x);
    }
    vec4 values[MAX_CELL_SIZE];
    [[unroll]] for (int row = 0; row < MAX_CELL_SIZE; row++) {
        // A column starts half a cell above its marched pixel.
        float down = float(CELL_SIZE / 2 + row) / CELL_SIZE;
        values[row] = down < 1.0 ? mix(rows[0], rows[1], down) : mix(rows[1], rows[2], down - 1.0);
    }
    return values;
}

// The weights sum to 1. Weighting only the differences keeps a clear sky exactly clear, however they are rounded.
vec4 weighted_mean(mat4 values, vec4 weights) {
    vec4 base = values[1];
    return base + (weights[0] * (values[0] - base) + weights[2] * (values[2] - base) + weights[3] * (values[3] - base));
}

// Reads the history for each pixel of a column, with a bicubic Catmull-Rom filter. That stays sharp however often it is
// applied. It is separable, so each row of texels is filtered once, for all the pixels.
vec4[MAX_CELL_SIZE] read_history(Column column) {
    vec2 whole_pixels = floor(column.motion);
    ivec2 first = column.top + ivec2(clamp(whole_pixels, -frame.size, frame.size)) - 1;
    vec4 across = catmull_rom_weights(column.motion.x - whole_pixels.x);
    vec4 down = catmull_rom_weights(column.motion.y - whole_pixels.y);
    vec4 rows[MAX_CELL_SIZE + 3];
    [[unroll]] for (int row = 0; row < MAX_CELL_SIZE + 3; row++) {
        mat4 texels;
        [[unroll]] for (int tap = 0; tap < 4; tap++) {
            texels[tap] = imageLoad(old_history, clamp_to_screen(first + ivec2(tap, row)));
        }
        rows[row] = weighted_mean(texels, across);
    }
    vec4 values[MAX_CELL_SIZE];
    [[unroll]] for (int row = 0; row < MAX_CELL_SIZE; row++) {
        values[row] = weighted_mean(mat4(rows[row], rows[row + 1], rows[row + 2], rows[row + 3]), down);
    }
    return values;
}

// What earlier frames found for one pixel.
struct History {
    vec4 cloud;
    float sample_count;
    bool is_valid;
    bool is_clipped;
};

// Whether a surface has come or gone since the history was drawn at this pixel.
bool is_disoccluded(ivec2 old_pixel, float limit_km) {
    ivec2 old_cell = clamp_to_cells(ivec2(in_cells(vec2(old_pixel), screen.old_marched_offset) + 0.5));
    float old_limit_km = texelFetch(old_limits, old_cell, 0).r;
    return abs(old_limit_km - limit_km) > screen.disocclusion_threshold * max(old_limit_km, limit_km);
}

History history_at(ivec2 pixel, Column column, vec4 old_cloud, vec4 current_cloud) {
    History history;
    vec2 old_position = vec2(pixel) + 0.5 + column.motion;
    vec2 on_screen = clamp(old_position, vec2(0.0), frame.size);
    ivec2 old_pixel = clamp_to_screen(ivec2(on_screen));
    history.is_valid = screen.has_history != 0 && old_position == on_screen;
    if (HAS_OCCLUDERS && is_disoccluded(old_pixel, column.info.limit_km)) history.is_valid = false;

    // A history that has just been reset holds anything, NaNs included, so a weight of zero would not be enough.
    vec4 cloud = history.is_valid ? old_cloud : current_cloud;

    // All four channels are clipped towards the box's centre together, or the light would not fit the transmittance.
    vec4 centre = 0.5 * (column.box.low + column.box.high);
    vec4 inverse_half_size = 1.0 / (0.5 * (column.box.high - column.box.low) + 1e-3);
    vec4 offset_in_box = abs(cloud - centre) * inverse_half_size;
    float overshoot = max(max3(offset_in_box.rgb), offset_in_box.a);
    history.cloud = centre + (cloud - centre) * (1.0 / max(overshoot, 1.0));
    history.is_clipped = overshoot > 1.0;

    // Each read between pixels blurs the history a little, and so makes it worth fewer samples.
    vec2 between_pixels = fract(column.motion);
    float old_count = decode_count(texelFetch(old_sample_counts, old_pixel, 0).r);
    float kept_share = 1.0 - 0.25 * dot(between_pixels, 1.0 - between_pixels);
    history.sample_count = history.is_valid ? kept_share * min(old_count, screen.max_history_samples) : 0.0;
    return history;
}

// Returns how many samples this frame is worth at a pixel. The pixel that was marched counts as one, and those round it
// count as less. The weight never reaches zero, so a pixel with no history fills in from the samples on either side.
float current_weight(ivec2 pixel, Column column) {
    vec2 from_marched = vec2(pixel - screen.marched_offset - column.cell * CELL_SIZE);
    // In motion fewer samples survive, so each is spread wider against grain.
    float sharpness = mix(3.0, 1.7, saturate(length(column.motion)));
    return max(exp(-sharpness * dot(from_marched, from_marched)), 0.002);
}

// If the samples reached past this pixel's own surface, `cloud` holds some that the surface hides. The pixel then shows
// only the foreground.
vec4 cloud_before_surface(ivec2 pixel, Column column, vec4 cloud) {
    vec3 direction = unjittered_direction(vec2(pixel));
    float surface_distance = distance_at_depth(direction, texelFetch(depth, pixel, 0).r);
    // The planet's ground hides nothing, since every ray ends there anyway.
    bool is_ground = surface_distance > 0.98 * distance_to_ground(frame.sky.altitude, dot(direction, frame.sky.up));
    float reach = max(1e3 * column.info.reach_km, 1e-6);
    float visibility = is_ground ? 1.0 : smoothstep(0.97, 1.0, surface_distance / reach);
    // With no cloud in front, only the light shafts remain, and those only take light away.
    if (column.box.low.a == 1.0) cloud = vec4(min(cloud.rgb, 0.0), 1.0);
    vec2 cell_uv = (in_cells(vec2(pixel), screen.marched_offset) + 0.5) / vec2(textureSize(marched, 0));
    return mix(textureLod(foreground, cell_uv, 0.0), cloud, visibility);
}

vec4 diagnostic_view(ivec2 pixel, Column column, History history, float blend, float transmittance) {
    float has_cloud = float(transmittance < 0.999);
    vec2 uv = clamp((vec2(pixel) + 0.5 + column.motion) / frame.size, -1.0, 2.0);
    vec4 box_size = column.box.high - column.box.low;
    vec4 shown = vec4(0.0);
    if (screen.diagnostic == VIEW_TRANSMITTANCE) shown.rgb = vec3(transmittance);
    if (screen.diagnostic == VIEW_CLOUD_DEPTH) shown.rgb = vec3(has_cloud * 1e3 * column.info.cloud_km);
    if (screen.diagnostic == VIEW_VELOCITY) shown.rg = has_cloud * (vec2(pixel) + 0.5 - uv * frame.size);
    if (screen.diagnostic == VIEW_HISTORY_UV) shown.rg = uv;
    if (screen.diagnostic == VIEW_VARIANCE) shown = box_size * vec4(vec3(frame.panorama_scale), 1.0);
    if (screen.diagnostic == VIEW_REJECTION) shown.rgb = vec3(!history.is_valid, history.is_clipped, blend);
    return shown;
}

void resolve(ivec2 pixel, Column column, vec4 old_cloud, vec4 current_cloud) {
    History history = history_at(pixel, column, old_cloud, current_cloud);

    // The blend is a weighted running mean.
    float weight = current_weight(pixel, column);
    float sample_count = history.sample_count + weight;
    float blend = weight / sample_count;
    vec4 cloud = mix(history.cloud, current_cloud, blend);
    cloud.a = saturate(cloud.a);
    imageStore(new_history, pixel, cloud);
    imageStore(new_sample_counts, pixel, vec4(encode_count(sample_count)));

    if (HAS_OCCLUDERS) cloud = cloud_before_surface(pixel, column, cloud);
    vec4 composited = imageLoad(color, pixel);
    composited.rgb = max(undo_pre_exposure(composited.rgb) * cloud.a + cloud.rgb * frame.panorama_scale, 0.0);
    if (IS_DIAGNOSTIC) composited = diagnostic_view(pixel, column, history, blend, cloud.a);
    imageStore(color, pixel, vec4(pre_expose(composited.rgb), composited.a));
}

void main() {
    Column column = column_at(ivec2(gl_GlobalInvocationID.xy));
    vec4 old_clouds[MAX_CELL_SIZE] = read_history(column);
    vec4 corrections[MAX_CELL_SIZE] = upsample(lag_correction, column);
    vec4 current_clouds[MAX_CELL_SIZE] = upsample(marched, column);
    [[unroll]] for (int row = 0; row < MAX_CELL_SIZE; row++) {
        ivec2 pixel = column.top + ivec2(0, row);
        if (row < CELL_SIZE && pixel == clamp_to_screen(pixel)) {
            resolve(pixel, column, old_clouds[row] + corrections[row], current_clouds[row]);
        }
    }
}
