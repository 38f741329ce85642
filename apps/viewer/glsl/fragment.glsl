// What every fragment shader for meshes gets.
in Vertex {
    VERTEX_FIELDS
} vertex;

// The face's own, if the layout has no normals.
vec3 surface_normal() {
    vec3 of_face = cross(kiln_direction(dFdx(vertex.position)), kiln_direction(dFdy(vertex.position)));
    return kiln_direction(vertex.normal == vec3(0.0) ? of_face : vertex.normal);
}
