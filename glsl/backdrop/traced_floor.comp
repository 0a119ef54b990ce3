// Shades the floor in the traced light, wherever no object hides it. The colour target still has the background there.
#version 460
#include "backdrop/floor.glsl"
#include "world/receive_light.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0, rgba16f) uniform image2D color;
layout(set = 1, binding = 1) uniform sampler2D depth;

vec4 shade_floor(ivec2 pixel, FloorPoint point, Illumination light, vec3 background) {
    float opacity = floor_opacity(point.position);
    float traced = traced_share(point.roughness, 0.0);
    vec3 lobe_weight = opacity * traced * lobe_reflectance(point.position, point.normal, point.roughness);
    imageStore(lobes, pixel, pack_lobe(Lobe(lobe_weight, point.roughness, point.normal, UP)));
    vec3 untraced = (1.0 - traced) * occluded_lobe(point.mirrored, light);
    vec3 radiance = lit(point.position, point.normal, point.albedo, point.roughness, untraced, light);
    return vec4(mix(background, radiance, opacity), 0.0);
}

// A shadow catcher shows the background, changed by as much as the scene changes the light on a matte floor.
// Its alpha is minus the share of the light that is lost, which `backdrop/cut_out.comp` makes the shadow's opacity.
vec4 catch_shadows(vec3 position, Illumination light, vec3 background) {
    vec3 open = light.open_diffuse + 1e-30;
    vec3 shaded = light.diffuse + 1e-30;
    if (HAS_SUN) {
        vec3 sun = sun_at(position) * max(frame.sun.axes[2].y, 0.0) / PI;
        open += sun;
        shaded += sun * light.sun_share * sun_visibility(position, UP);
    }
    float lost = saturate(1.0 - luminance(shaded) / luminance(open));
    return vec4(background * shaded / max(open, 0.05 * max3(open)), -lost);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy) + ivec2(0, backdrop.rows.x);
    if (pixel.x >= int(frame.size.x) || pixel.y >= backdrop.rows.y) return;
    vec3 ray = camera_ray(pixel);
    float distance = distance_to_floor(vec3(0.0), ray);
    // The allowance is for the rounding of two shaders that work out the same depth.
    bool is_hidden = texelFetch(depth, pixel, 0).r > (1.0 + 2e-6) * depth_of(min(distance, 1e15) * ray);
    if (distance == 0.0 || distance == T_MAX || is_hidden) return;

    FloorPoint point = floor_point(ray, distance);
    TracedLight traced = traced_light_at(pixel, CellSurface(point.position, UP, UP));
    Illumination light = illumination_from(traced, point.normal, 1.0);
    vec3 background = undo_pre_exposure(imageLoad(color, pixel).rgb);
    vec4 shaded;
    if (FLOOR == SHADOW_CATCHER) {
        shaded = catch_shadows(point.position, light, background);
    } else {
        shaded = shade_floor(pixel, point, light, background);
    }
    if (backdrop.view != VIEW_PICTURE) shaded = vec4(light_view(backdrop.view, traced), 0.0);
    imageStore(color, pixel, vec4(pre_expose(shaded.rgb), shaded.a));
}
