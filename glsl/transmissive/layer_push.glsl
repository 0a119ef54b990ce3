// The push constants of the depth layers' pipelines. They take the mesh's unit ball to view space.
layout(push_constant, scalar) uniform LayerPush {
    mat3 to_view;
    mat3 normal_to_view;
    vec3 centre;           // the ball's centre in view space
    uint may_enclose_eye;  // set only for the nearest layer of a closed mesh whose box holds the eye
} push;
