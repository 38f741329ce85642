layout(location = 0) in vec3 in_position;
layout(location = 1) in vec4 in_color;
uniform mat4 model_to_world = mat4(1.0);
out vec4 color;

void main() {
    color = in_color;
    gl_Position = world_to_clip * (model_to_world * vec4(in_position, 1.0));
}
