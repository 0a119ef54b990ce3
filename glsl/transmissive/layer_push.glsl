// From the mesh's unit ball to the camera's axes.
layout(push_constant, scalar) uniform LayerPush {
    mat3 to_view;
    mat3 normal_to_view;
    vec3 centre;
    uint may_enclose_eye;
} layer;
