// Places a vertex in one cascade of the sun's shadow map.
#include "opaque/vertex.glsl"

layout(push_constant, scalar) uniform ShadowMapPush {
    uint cascade;
} shadow_map;

void place_before_sun() {
    gl_Position = vec4(shadow_map_position(place_vertex(), frame.sun.cascades[shadow_map.cascade]), 1.0);
}
