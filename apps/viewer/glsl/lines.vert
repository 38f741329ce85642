layout(location = 0) in vec3 in_position;
layout(location = 1) in vec4 in_color;
out vec4 color;

void main() {
    color = in_color;
    gl_Position = world_to_clip * vec4(in_position, 1.0);
}
