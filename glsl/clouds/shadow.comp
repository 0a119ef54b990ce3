// The Beer shadow map: for each ray from the sun, where its cloud starts and how dense and how deep it is.
// The cascades lie side by side.
#version 460
#include "clouds/density.glsl"
#include "clouds/structure.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0, rgba16f) uniform writeonly image2D map;

layout(push_constant, scalar) uniform ShadowPush {
    float spacing;  // of the planes
    uint steps;
    float deepest;  // the optical depth at which a ray stops
} shadow;

void main() {
    ivec2 texel = blocked_invocation();
    int side = imageSize(map).y;
    if (any(greaterThanEqual(texel, imageSize(map)))) return;
    clouds = model;
    clouds.layers.rain = vec4(0.0);
    Cascade cascade = frame.sky.cascades[texel.x / side];
    vec2 at = (vec2(texel % side) + 0.5) / side - 0.5;
    vec3 sun = frame.sky.light_axes[2];
    vec3 origin = frame.sky.light_axes * vec3(at / cascade.inverse_size - cascade.offset, -frame.sky.light_depth);

    // Heights along the ray count towards the sun. A low sun's ray may pass under the layers and enter them again.
    float altitude = altitude_at(origin), mu = dot(up_at(origin), sun), reach = 0.5 / cascade.inverse_size.x + 20e3;
    vec2 outer = under_shell(altitude, mu, clouds.shadow_altitudes.y), inner = under_shell(altitude, mu, clouds.shadow_altitudes.x);
    float top = min(outer.y, reach), bottom = max(max(outer.x, -reach), inner.x < -2.0 * reach ? inner.y : -T_MAX);

    vec3 normal = structure_normal(texel % side + cascade.corner);
    float step = shadow.spacing / dot(normal, sun);
    float height = top - step * fract(dot(normal, origin + top * sun + frame.sky.eye_in_air) / shadow.spacing);
    float depth = 0.0, thickness = 0.0, front = 0.0;
    for (uint left = LOOP_BOUND(shadow.steps); left > 0 && height > bottom && depth < shadow.deepest; left--) {
        vec3 position = origin + height * sun;
        Cover cover = cover_at(position, weather_at(position));
        cover.density *= clouds.layers.shadow;
        float added = step * cloud_at(position, cover, vec3(0.0), T_MAX, false).extinction;
        front += (exp(-depth) - exp(-depth - added)) * (height + 0.5 * step);
        thickness += step * min(added, 1.0);
        depth += added;
        height -= step;
    }
    // An empty ray gets a front among its neighbours', so that filtering does not drag theirs away.
    float absorbed = 1.0 - exp(-depth), extinction = depth / max(thickness, step);
    front = absorbed > 1e-3 ? front / absorbed : clamp(0.5 * (top + bottom), -reach, reach);
    float tail = depth < shadow.deepest ? 0.0 : 0.25 * extinction * max(height - bottom, 0.0);
    imageStore(map, texel, vec4(1e-3 * front, 1e3 * extinction, depth, min(tail, 1e3)));
}
