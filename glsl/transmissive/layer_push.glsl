// The push constants of the depth layers' pipelines. They take the mesh's unit ball to view space.
layout(push_constant, scalar) uniform LayerPush {
    mat3 to_view;
    mat3 normal_to_view;
    vec3 centre;         // the ball's centre in view space
    uint is_clockwise;   // whether a triangle that is seen from outside the mesh runs clockwise on the screen
    uint is_two_sided;   // whether the nearest surface may be an exit, or the farthest an entry
} push;
