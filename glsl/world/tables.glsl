// Set 2: the scene's tables. `src/world/tables.rs` and `src/world/arena.rs` write them.
//
// They are texel buffers, for two reasons. A storage buffer may be limited to 128 MiB, which a large mesh passes. And
// neighbouring pixels read different rows, which the texture unit does well.
#ifndef TABLES_GLSL
#define TABLES_GLSL

#include "lib/octahedral.glsl"

layout(set = 2, binding = 0) uniform usamplerBuffer vertices;
layout(set = 2, binding = 1) uniform usamplerBuffer indices;
layout(set = 2, binding = 2) uniform usamplerBuffer instances;
layout(set = 2, binding = 3) uniform usamplerBuffer objects;

// A vertex of the mesh arena.
struct Vertex {
    vec3 position;  // in the mesh's unit ball
    vec3 normal;
    // A textured mesh has its texture coordinates here. A displaced mesh has the metres by which its material and its
    // moss raise it. No mesh is both.
    vec2 uv_or_displacement;
    vec4 color;
    vec3 outward;  // the direction of the displacement
};

// One copy of an object's mesh. It does not change while the scene plays.
struct Instance {
    mat3 linear;  // from the mesh's unit ball to the object's axes
    vec3 offset;  // from the centre of the object's bounding box
    vec3 tint;
    float scale;
    uint object;
    uint index;  // among the instances of its object
    uint material_group;
    uint vertex_to_triangle;  // added to a provoking vertex's index, this gives its triangle's
    float accent;
    float removal_time;
};

// An object as it stands in this frame and view.
struct Object {
    mat3 linear;  // from its own axes to the world
    vec3 centre;  // of its bounding box, relative to the camera
    // From the unit ball to model space, which is the mesh in metres at the size that the object starts with. Patterns
    // are laid out there, so they move with the object.
    vec3 to_model;
    float growth;    // its size over the size that it starts with
    vec3 half_size;  // of the mesh, in model space
    uint material;   // its row in its material group's table
    float moss_upward;
};

Vertex load_vertex(uint index) {
    uvec4 first = texelFetch(vertices, int(2 * index));
    uvec4 second = texelFetch(vertices, int(2 * index + 1));
    Vertex vertex;
    vertex.position = uintBitsToFloat(first.xyz);
    vertex.normal = unpack_direction(first.w);
    vertex.uv_or_displacement = uintBitsToFloat(second.xy);
    vertex.color = unpackUnorm4x8(second.z);
    vertex.outward = unpack_direction(second.w);
    return vertex;
}

Vertex load_corner(uint triangle, uint corner) {
    return load_vertex(texelFetch(indices, int(3 * triangle + corner)).x);
}

// A compiler drops the fetches whose fields are not used, so a caller that needs one field pays for one texel.
Instance load_instance(uint row) {
    int first = int(5 * row);
    vec4 x = uintBitsToFloat(texelFetch(instances, first));
    vec4 y = uintBitsToFloat(texelFetch(instances, first + 1));
    vec4 z = uintBitsToFloat(texelFetch(instances, first + 2));
    uvec4 links = texelFetch(instances, first + 3);
    uvec4 state = texelFetch(instances, first + 4);
    Instance instance;
    instance.linear = mat3(x.xyz, y.xyz, z.xyz);
    instance.offset = vec3(x.w, y.w, z.w);
    instance.object = links.x;
    instance.material_group = links.y;
    instance.vertex_to_triangle = links.z;
    instance.scale = uintBitsToFloat(links.w);
    instance.index = state.x;
    instance.removal_time = uintBitsToFloat(state.y);
    vec4 tint_and_accent = vec4(unpackUnorm2x16(state.z), unpackUnorm2x16(state.w));
    instance.tint = tint_and_accent.rgb;
    instance.accent = tint_and_accent.a;
    return instance;
}

Object load_object(uint row) {
    int first = int(6 * row);
    vec4 x = uintBitsToFloat(texelFetch(objects, first));
    vec4 y = uintBitsToFloat(texelFetch(objects, first + 1));
    vec4 z = uintBitsToFloat(texelFetch(objects, first + 2));
    uvec4 model = texelFetch(objects, first + 3);
    vec4 displacement = uintBitsToFloat(texelFetch(objects, first + 4));
    Object object;
    object.linear = mat3(x.xyz, y.xyz, z.xyz);
    object.centre = vec3(x.w, y.w, z.w);
    object.to_model = uintBitsToFloat(model.xyz);
    object.material = model.w;
    object.growth = displacement.x;
    object.moss_upward = displacement.y;
    object.half_size = uintBitsToFloat(texelFetch(objects, first + 5).xyz);
    return object;
}

#endif
