// Rebuilds the clouds at every pixel from this frame's samples and the history, and lays them over the scene.
#version 460
#include "clouds/screen.glsl"
#include "lib/catmull_rom.glsl"
#include "lib/planet.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const bool OCCLUDERS = false;
layout(constant_id = 1) const bool INSPECTED = false;

layout(set = 1, binding = 0) uniform sampler2D depth;
layout(set = 1, binding = 1) uniform sampler2D marched;
layout(set = 1, binding = 2) uniform sampler2D foreground;
layout(set = 1, binding = 3) uniform usampler2D range;
layout(set = 1, binding = 4) uniform usampler2D motion;
layout(set = 1, binding = 5) uniform sampler2D old_history;
// How many samples each pixel of the history is worth, and the limit of their rays.
layout(set = 1, binding = 6) uniform sampler2D old_ledger;
layout(set = 1, binding = 7, rgba16f) uniform writeonly image2D new_history;
layout(set = 1, binding = 8, rg16f) uniform writeonly image2D new_ledger;
layout(set = 1, binding = 9, rgba32f) uniform image2D color;
layout(set = 1, binding = 10) uniform sampler2D lag;

const uint VIEW_TRANSMITTANCE = 1, VIEW_DEPTH = 2, VIEW_VELOCITY = 3, VIEW_HISTORY_UV = 4, VIEW_VARIANCE = 5, VIEW_REJECTION = 6;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), cells = textureSize(marched, 0);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    vec2 among_cells = vec2(pixel - screen.offset) / screen.cell + 0.5;
    ivec2 cell = clamp(ivec2(among_cells), ivec2(0), cells - 1);
    vec4 fresh = textureLod(marched, among_cells / vec2(cells), 0.0);
    Guide guide = unpack_guide(texelFetch(motion, cell, 0));
    Range allowed = unpack_range(texelFetch(range, cell, 0));

    vec3 ray = steady_ray(pixel);
    vec2 uv = history_uv(ray, guide);
    vec2 ledger = textureLod(old_ledger, uv, 0.0).xy;
    bool is_outside = uv != clamp(uv, 0.0, 1.0);
    bool is_uncovered = abs(ledger.y - guide.limit) > screen.disocclusion * max(ledger.y, guide.limit);
    // A history that has just been reset holds anything, not-a-numbers included.
    bool is_kept = screen.memory > 0.0 && !is_outside && !is_uncovered;
    vec4 old = is_kept ? catmull_rom(old_history, uv, frame.size) + textureLod(lag, among_cells / vec2(cells), 0.0) : fresh;
    // All four channels are drawn back together, or the light would no longer fit the transmittance.
    vec4 middle = 0.5 * (allowed.low + allowed.high);
    vec4 excess = abs(old - middle) / (0.5 * (allowed.high - allowed.low) + 1e-3);
    float overshoot = max(max3(excess.rgb), excess.a);
    vec4 held = middle + (old - middle) / max(overshoot, 1.0);

    // The pixel that was marched counts as one sample, and those round it as less. Where nothing better is
    // known, the others fill in from the samples on either side.
    vec2 away = vec2(pixel - screen.offset - cell * screen.cell);
    // In motion fewer samples survive, and each is spread wider against grain.
    float sharpness = mix(3.0, 1.7, saturate(distance(uv * frame.size, vec2(pixel) + 0.5)));
    float weight = max(exp(-sharpness * dot(away, away)), 0.002), worth = is_kept ? min(ledger.x, screen.memory) : 0.0;
    // Each reading between pixels blurs the history a little, and so makes it worth less.
    vec2 between = fract(uv * frame.size - 0.5);
    worth *= 1.0 - 0.25 * dot(between, 1.0 - between);
    vec4 cloud = mix(held, fresh, weight / (worth + weight));
    cloud.a = saturate(cloud.a);
    imageStore(new_history, pixel, cloud);
    imageStore(new_ledger, pixel, vec4(worth + weight, guide.limit, 0.0, 0.0));

    if (OCCLUDERS) {
        // If the samples reached past this pixel's own surface, the history holds cloud that the surface hides. The
        // pixel then shows only the foreground. The planet's ground hides nothing, since every ray ends there anyway.
        float surface = distance_along(ray, texelFetch(depth, pixel, 0).r);
        bool is_ground = surface > 0.98 * distance_to_ground(frame.sky.altitude, dot(ray, frame.sky.up));
        float history_share = is_ground ? 1.0 : smoothstep(0.97, 1.0, surface / max(1e3 * guide.reach, 1e-6));
        // With no cloud in front, only the light shafts remain, which take light away.
        if (allowed.low.a == 1.0) cloud = vec4(min(cloud.rgb, 0.0), 1.0);
        cloud = mix(textureLod(foreground, among_cells / vec2(cells), 0.0), cloud, history_share);
    }
    vec4 shown = imageLoad(color, pixel);
    shown.rgb = max(shown.rgb * cloud.a + cloud.rgb * frame.panorama_scale, 0.0);
    if (INSPECTED) {
        float is_cloud = float(cloud.a < 0.999);
        shown = vec4(0.0);
        if (screen.view == VIEW_TRANSMITTANCE) shown.rgb = cloud.aaa;
        if (screen.view == VIEW_DEPTH) shown.rgb = vec3(is_cloud * 1e3 * guide.distance);
        if (screen.view == VIEW_VELOCITY) shown.rg = is_cloud * (vec2(pixel) + 0.5 - clamp(uv, -1.0, 2.0) * frame.size);
        if (screen.view == VIEW_HISTORY_UV) shown.rg = clamp(uv, -1.0, 2.0);
        if (screen.view == VIEW_VARIANCE) shown = (allowed.high - allowed.low) * vec4(vec3(frame.panorama_scale), 1.0);
        if (screen.view == VIEW_REJECTION) shown.rgb = vec3(!is_kept, overshoot > 1.0, weight / (worth + weight));
    }
    imageStore(color, pixel, shown);
}
