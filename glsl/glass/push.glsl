layout(push_constant, scalar) uniform GlassPush {
    vec3 half_extent;  // of the mesh, in its unit ball
    float least_wall;  // the thickness of an open sheet, in metres
    float frost;       // the cone that roughness scatters into, in radians
    float ior;         // at the d line
    uint segments;
    uint view;
} glass;
