// The uniforms that all draws of a frame share. The block mirrors FrameBlock in draw/frame.hpp.
layout(std140) uniform Frame {
    mat4 world_to_clip;  // The world is right-handed, with Y up, in metres.
    mat4 world_to_shadow;
    vec4 eye;     // w: the height of a pixel, one metre away.
    vec4 target;  // w: the target's distance from the eye.
    vec4 key;     // The direction to the key light. w: the width of a shadow texel, or 0 for no shadows.
    vec4 fill;    // The direction to the fill light. w: the exposure for the model's own lights.
};
