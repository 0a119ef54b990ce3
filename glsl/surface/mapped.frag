// Stores where a textured surface lies on its maps.
#version 460
#include "surface/geometry.glsl"
#include "surface/textures.glsl"

void main() {
    // The tangents come from derivatives, so a file needs none (Schüler 2006, "Normal Mapping without Precomputed Tangents").
    vec2 uv = model.xy, across = dFdx(uv), down = dFdy(uv);
    vec3 facing = facing_normal(), along_u = dFdx(position) * down.y - dFdy(position) * across.y;
    // From behind, the whole frame is turned over.
    float side = sign(dot(smooth_normal, facing)), turn = sign(determinant(mat2(across, down)));
    Chart chart = Chart(side * turn * along_u, turn, footprint_of(across, down) * frame.sample_angle / frame.pixel_angle);
    if (is_hidden() || (HAS_HOLES && is_cut_out(alpha_at(uv, chart.footprint, paint.a)))) discard;
    store(vec3(uv, pack_chart(chart)), facing);
}
