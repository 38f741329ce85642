// Turns each vertex into its tangent (red), bitangent (green) and normal (blue).
layout(points) in;
layout(line_strip, max_vertices = 6) out;

in Vertex {
    VERTEX_FIELDS
} vertex[];
out vec4 color;

void line(vec3 direction, float pixels, vec3 tint) {
    float size = pixels * eye.w * distance(eye.xyz, vertex[0].position);
    for (int end = 0; end < 2; ++end) {
        color = vec4(tint, 1.0);
        gl_Position = world_to_clip * vec4(vertex[0].position + direction * size * float(end), 1.0);
        EmitVertex();
    }
    EndPrimitive();
}

void main() {
    line(vertex[0].tangent, 8.0, vec3(1.0, 0.08, 0.08));
    line(vertex[0].bitangent, 8.0, vec3(0.1, 0.9, 0.1));
    line(vertex[0].normal, 16.0, vec3(0.1, 0.4, 1.0));
}
