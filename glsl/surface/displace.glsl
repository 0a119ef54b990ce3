// The main function of a shader that lifts an object's vertices, once, at load. The includer defines
// `float lift_at(vec3 model, float spacing, out vec3 taper)`, from the same function that its shading takes its normal from.
#include "surface/moss.glsl"

layout(local_size_x = 64) in;

struct SurfaceVertex {
    vec3 rest;
    vec3 normal;
    vec3 outward;
    vec2 lift;
    uint paint;
    vec2 uv;
};

layout(set = 1, binding = 0) buffer Vertices { SurfaceVertex vertices[]; };

layout(push_constant, scalar) uniform DisplacePush {
    uint count;
    float spacing;  // of the vertices, in metres. Finer relief is left to the normals
} work;

void main() {
    uint index = gl_GlobalInvocationID.x + gl_GlobalInvocationID.y * 65536;
    if (index >= work.count) return;
    vec3 model = vertices[index].rest * object.to_model, taper;
    float lift = lift_at(model, work.spacing, taper);
    vertices[index].lift = vec2(lift, HAS_MOSS ? moss_at(model.xz, taper, work.spacing).height.x : 0.0);
}
