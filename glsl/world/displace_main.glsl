// The main function of a shader that displaces a mesh. See `world/displace.glsl`.

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= mesh.vertex_count) return;
    moss = mosses[mesh.material];
    vec3 model = vertices[index].position * mesh.to_model;
    Relief relief = relief_at(model);
    float moss_height = HAS_MOSS ? moss_at(model.xz, relief.taper, mesh.spacing).height.x : 0.0;
    vertices[index].uv_or_displacement = vec2(relief.height, moss_height);
}
