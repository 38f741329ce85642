// What all of one picture's draws share. It mirrors FrameBlock in draw/frame.hpp.
layout(std140) uniform Frame {
    mat4 model_to_world;  // The world is right-handed, with Y up, in metres.
    mat4 world_to_clip;
    mat4 world_to_shadow;
    vec4 eye;     // w: the height of a pixel, one metre away.
    vec4 target;  // w: its distance from the eye.
    vec4 key;     // Towards the light. w: the width of a shadow texel, or 0 for no shadows.
    vec4 fill;
};
