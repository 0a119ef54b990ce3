// The last of the three passes on the screen is a temporal upsampler. At every pixel it blends this frame's samples
// into the reprojected history, and composites the result over the scene.
#version 460
#include "clouds/screen.glsl"
#include "clouds/views.glsl"
#include "lib/catmull_rom.glsl"
#include "lib/planet.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const bool HAS_OCCLUDERS = false;
layout(constant_id = 1) const bool IS_DIAGNOSTIC = false;

layout(set = 1, binding = 0) uniform sampler2D depth;
layout(set = 1, binding = 1) uniform sampler2D marched;
layout(set = 1, binding = 2) uniform sampler2D foreground;
layout(set = 1, binding = 3) uniform usampler2D clip_box;
layout(set = 1, binding = 4) uniform usampler2D dilated_ray_info;
layout(set = 1, binding = 5) uniform sampler2D old_history;
// Red holds how many samples a pixel of the history is worth, and green holds the `limit_km` of their rays.
layout(set = 1, binding = 6) uniform sampler2D old_history_info;
layout(set = 1, binding = 7, rgba16f) uniform writeonly image2D new_history;
layout(set = 1, binding = 8, rg16f) uniform writeonly image2D new_history_info;
layout(set = 1, binding = 9, rgba16f) uniform image2D color;
layout(set = 1, binding = 10) uniform sampler2D lag_correction;

// What the two earlier passes found near one pixel.
struct Current {
    ivec2 cell;    // This cell has the marched pixel that is nearest.
    vec2 cell_uv;  // A bilinear read here interpolates between the marched pixels.
    vec4 cloud;
    RayInfo info;
    ClipBox box;
};

Current current_at(ivec2 pixel) {
    ivec2 cell_count = textureSize(marched, 0);
    vec2 in_cells = vec2(pixel - screen.marched_offset) / screen.cell_size + 0.5;
    Current current;
    current.cell = clamp(ivec2(in_cells), ivec2(0), cell_count - 1);
    current.cell_uv = in_cells / vec2(cell_count);
    current.cloud = textureLod(marched, current.cell_uv, 0.0);
    current.info = unpack_ray_info(texelFetch(dilated_ray_info, current.cell, 0));
    current.box = unpack_clip_box(texelFetch(clip_box, current.cell, 0));
    return current;
}

// What earlier frames found for one pixel.
struct History {
    vec2 uv;
    vec4 cloud;
    float sample_count;
    bool is_valid;
    bool is_clipped;
};

History history_at(vec3 direction, Current current) {
    History history;
    history.uv = reproject(direction, current.info);
    vec2 old_info = textureLod(old_history_info, history.uv, 0.0).rg;
    float old_sample_count = old_info.r;
    float old_limit_km = old_info.g;

    float limit_change = abs(old_limit_km - current.info.limit_km);
    bool is_disoccluded = limit_change > screen.disocclusion_threshold * max(old_limit_km, current.info.limit_km);
    bool is_off_screen = history.uv != clamp(history.uv, 0.0, 1.0);
    history.is_valid = screen.max_history_samples > 0.0 && !is_off_screen && !is_disoccluded;

    // A history that has just been reset holds anything, NaNs included, so a weight of zero would not be enough.
    vec4 cloud = current.cloud;
    if (history.is_valid) {
        cloud = catmull_rom(old_history, history.uv, frame.size) + textureLod(lag_correction, current.cell_uv, 0.0);
    }

    // All four channels are clipped towards the box's centre together, or the light would not fit the transmittance.
    vec4 centre = 0.5 * (current.box.low + current.box.high);
    vec4 offset_in_box = abs(cloud - centre) / (0.5 * (current.box.high - current.box.low) + 1e-3);
    float overshoot = max(max3(offset_in_box.rgb), offset_in_box.a);
    history.cloud = centre + (cloud - centre) / max(overshoot, 1.0);
    history.is_clipped = overshoot > 1.0;

    // Each read between pixels blurs the history a little, and so makes it worth fewer samples.
    vec2 between_pixels = fract(history.uv * frame.size - 0.5);
    history.sample_count = history.is_valid ? min(old_sample_count, screen.max_history_samples) : 0.0;
    history.sample_count *= 1.0 - 0.25 * dot(between_pixels, 1.0 - between_pixels);
    return history;
}

// Returns how many samples this frame is worth at a pixel. The pixel that was marched counts as one, and those round it
// count as less. The weight never reaches zero, so a pixel with no history fills in from the samples on either side.
float current_weight(ivec2 pixel, ivec2 cell, vec2 history_uv) {
    vec2 from_marched = vec2(pixel - screen.marched_offset - cell * screen.cell_size);
    // In motion fewer samples survive, so each is spread wider against grain.
    float pixels_moved = distance(history_uv * frame.size, vec2(pixel) + 0.5);
    float sharpness = mix(3.0, 1.7, saturate(pixels_moved));
    return max(exp(-sharpness * dot(from_marched, from_marched)), 0.002);
}

// If the samples reached past this pixel's own surface, `cloud` holds some that the surface hides. The pixel then shows
// only the foreground.
vec4 cloud_before_surface(ivec2 pixel, vec3 direction, Current current, vec4 cloud) {
    float surface_distance = distance_at_depth(direction, texelFetch(depth, pixel, 0).r);
    // The planet's ground hides nothing, since every ray ends there anyway.
    bool is_ground = surface_distance > 0.98 * distance_to_ground(frame.sky.altitude, dot(direction, frame.sky.up));
    float reach = max(1e3 * current.info.reach_km, 1e-6);
    float visibility = is_ground ? 1.0 : smoothstep(0.97, 1.0, surface_distance / reach);
    // With no cloud in front, only the light shafts remain, and those only take light away.
    if (current.box.low.a == 1.0) cloud = vec4(min(cloud.rgb, 0.0), 1.0);
    return mix(textureLod(foreground, current.cell_uv, 0.0), cloud, visibility);
}

vec4 diagnostic_view(ivec2 pixel, Current current, History history, float blend, float transmittance) {
    float has_cloud = float(transmittance < 0.999);
    vec2 uv = clamp(history.uv, -1.0, 2.0);
    vec4 box_size = current.box.high - current.box.low;
    vec4 shown = vec4(0.0);
    if (screen.diagnostic == VIEW_TRANSMITTANCE) shown.rgb = vec3(transmittance);
    if (screen.diagnostic == VIEW_CLOUD_DEPTH) shown.rgb = vec3(has_cloud * 1e3 * current.info.cloud_km);
    if (screen.diagnostic == VIEW_VELOCITY) shown.rg = has_cloud * (vec2(pixel) + 0.5 - uv * frame.size);
    if (screen.diagnostic == VIEW_HISTORY_UV) shown.rg = uv;
    if (screen.diagnostic == VIEW_VARIANCE) shown = box_size * vec4(vec3(frame.panorama_scale), 1.0);
    if (screen.diagnostic == VIEW_REJECTION) shown.rgb = vec3(!history.is_valid, history.is_clipped, blend);
    return shown;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    vec3 direction = unjittered_direction(pixel);
    Current current = current_at(pixel);
    History history = history_at(direction, current);

    // The blend is a weighted running mean.
    float weight = current_weight(pixel, current.cell, history.uv);
    float sample_count = history.sample_count + weight;
    float blend = weight / sample_count;
    vec4 cloud = mix(history.cloud, current.cloud, blend);
    cloud.a = saturate(cloud.a);
    imageStore(new_history, pixel, cloud);
    imageStore(new_history_info, pixel, vec4(sample_count, current.info.limit_km, 0.0, 0.0));

    if (HAS_OCCLUDERS) cloud = cloud_before_surface(pixel, direction, current, cloud);
    vec4 composited = imageLoad(color, pixel);
    composited.rgb = max(undo_pre_exposure(composited.rgb) * cloud.a + cloud.rgb * frame.panorama_scale, 0.0);
    if (IS_DIAGNOSTIC) composited = diagnostic_view(pixel, current, history, blend, cloud.a);
    imageStore(color, pixel, vec4(pre_expose(composited.rgb), composited.a));
}
