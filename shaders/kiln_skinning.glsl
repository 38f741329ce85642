// Skinning for kiln's models, in GLSL 3.30 and later. Paste it after your #version line. MIT licence.
//
// A kiln::Matrix is three rows of four floats. Here those are the three columns of a mat3x4.
//
//     mat3x4 skin = kiln_skin(palette, joints, weights);     // or (bones, state, joints, weights)
//     vec3 position = kiln_point(skin, in_position);
//     vec3 normal = kiln_normal(skin, in_normal);
//     vec4 tangent = kiln_tangent(skin, in_tangent, normal);
//
// A vertex has Mesh::influence_sets() sets of joints and weights: add up the kiln_skin() of all of them.
// A rigid mesh takes kiln_joint() of its Instance::joint.

// ---- One character: Pose::palette() in a GL_RGBA32F buffer texture, which has room for any number of joints.

mat3x4 kiln_joint(samplerBuffer palette, uint joint) {
    int x = 3 * int(joint);
    return mat3x4(texelFetch(palette, x), texelFetch(palette, x + 1), texelFetch(palette, x + 2));
}

mat3x4 kiln_skin(samplerBuffer palette, uvec4 joints, vec4 weights) {
    mat3x4 sum = mat3x4(0.0);
    for (int i = 0; i < 4; ++i) {
        if (weights[i] != 0.0) sum += kiln_joint(palette, joints[i]) * weights[i];
    }
    return sum;
}

// ---- Rotations, for the fades and the dual quaternions below.

vec4 kiln_quaternion_product(vec4 a, vec4 b) {
    return vec4(cross(a.xyz, b.xyz) + a.xyz * b.w + b.xyz * a.w, a.w * b.w - dot(a.xyz, b.xyz));
}

// As in a mat3x4, the columns of the result are the rows of the rotation matrix.
mat3 kiln_rotation_matrix(vec4 q) {
    vec3 d = 2.0 * q.xyz;
    return mat3(1.0 - d.y * q.y - d.z * q.z, d.x * q.y - d.z * q.w, d.x * q.z + d.y * q.w,
                d.x * q.y + d.z * q.w, 1.0 - d.x * q.x - d.z * q.z, d.y * q.z - d.x * q.w,
                d.x * q.z - d.y * q.w, d.y * q.z + d.x * q.w, 1.0 - d.x * q.x - d.y * q.y);
}

// Scales a matrix to half the Frobenius norm of a rotation.
mat3 kiln_half_norm(mat3 m) {
    float square = dot(m[0], m[0]) + dot(m[1], m[1]) + dot(m[2], m[2]);
    return m * (square > 1e-30 ? 0.8660254 * inversesqrt(square) : 0.0);
}

// Returns the rotation of the polar decomposition as a quaternion, by Newton's iteration. A mirror is left out.
// One step is exact for a uniform scale.
vec4 kiln_polar_rotation(mat3 m, int steps) {
    if (dot(cross(m[1], m[2]), m[0]) < 0.0) m = -m;
    for (int i = 0; i < steps; ++i) {
        m = kiln_half_norm(m) + kiln_half_norm(mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])));
    }
    vec3 x = m[0], y = m[1], z = m[2];
    return normalize(z.z < 0.0 ? (x.x > y.y ? vec4(1.0 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, z.y - y.z)
                                            : vec4(x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, x.z - z.x))
                               : (x.x < -y.y ? vec4(x.z + z.x, y.z + z.y, 1.0 - x.x - y.y + z.z, y.x - x.y)
                                             : vec4(z.y - y.z, x.z - z.x, y.x - x.y, 1.0 + x.x + y.y + z.z)));
}

// ---- A crowd: BoneTexture::texels() in a GL_RGBA32F 2D array texture with GL_NEAREST filters.

// The 48 bytes of a kiln::BoneState. Each uvec4 is a clip, a row, the next row and the bits of a float ratio.
struct KilnBoneState {
    uvec4 current;
    uvec4 next;
    float fade;
};

mat3x4 kiln_baked_row(sampler2DArray bones, uint row, uint joint) {
    uint height = uint(textureSize(bones, 0).y);
    ivec3 at = ivec3(3u * joint, row % height, row / height);
    return mat3x4(texelFetch(bones, at, 0), texelFetch(bones, at + ivec3(1, 0, 0), 0),
                  texelFetch(bones, at + ivec3(2, 0, 0), 0));
}

mat3x4 kiln_baked_frames(sampler2DArray bones, uvec4 frames, uint joint) {
    mat3x4 first = kiln_baked_row(bones, frames.y, joint);
    return first + (kiln_baked_row(bones, frames.z, joint) - first) * uintBitsToFloat(frames.w);
}

mat3 kiln_linear(mat3x4 m) {
    return mat3(m);
}

mat3x4 kiln_translation(vec3 t) {
    return mat3x4(vec4(0.0, 0.0, 0.0, t.x), vec4(0.0, 0.0, 0.0, t.y), vec4(0.0, 0.0, 0.0, t.z));
}

// Returns the transform that applies `inner`, then `outer`.
mat3x4 kiln_compose(mat3x4 outer, mat3x4 inner) {
    return inner * kiln_linear(outer) + kiln_translation(vec3(outer[0].w, outer[1].w, outer[2].w));
}

// Returns whether both matrices can be inverted without losing most of a float's digits.
bool kiln_invertible(mat3 a, mat3 b) {
    float size = max(dot(a[0], a[0]) + dot(a[1], a[1]) + dot(a[2], a[2]),
                     dot(b[0], b[0]) + dot(b[1], b[1]) + dot(b[2], b[2]));
    return min(abs(determinant(a)), abs(determinant(b))) > 1e-6 * size * sqrt(size) + 1e-30;
}

// Returns inverse(parent) * child.
mat3x4 kiln_relative(mat3x4 parent, mat3x4 child) {
    return (child - kiln_translation(vec3(parent[0].w, parent[1].w, parent[2].w))) * inverse(kiln_linear(parent));
}

// Interpolates the rotation, the stretch and the place of the pivot separately.
mat3x4 kiln_blend_about(mat3x4 a, mat3x4 b, vec3 pivot, float ratio) {
    vec4 from = kiln_polar_rotation(mat3(a), 1), to = kiln_polar_rotation(mat3(b), 1);
    mat3 stretch = mat3(a) * transpose(kiln_rotation_matrix(from)) * (1.0 - ratio) +
                   mat3(b) * transpose(kiln_rotation_matrix(to)) * ratio;
    mat3 m = stretch * kiln_rotation_matrix(normalize(mix(from, dot(from, to) < 0.0 ? -to : to, ratio)));
    vec3 t = mix(vec4(pivot, 1.0) * a, vec4(pivot, 1.0) * b, ratio) - pivot * m;
    return mat3x4(vec4(m[0], t.x), vec4(m[1], t.y), vec4(m[2], t.z));
}

// Returns a joint's matrix, interpolated between frames and clips as BoneTexture::mix() does. A fade blends the joint
// and each of its ancestors relative to the parent, so that limbs keep their length.
// Software renderers run that code even where the fade is zero. Draw such characters with a shader that sets
// state.fade to the constant 0.0, from which the compiler removes the code.
mat3x4 kiln_joint(sampler2DArray bones, KilnBoneState state, uint joint) {
    mat3x4 from = kiln_baked_frames(bones, state.current, joint);
    if (state.fade == 0.0) return from;
    mat3x4 to = kiln_baked_frames(bones, state.next, joint);
    ivec2 links = textureSize(bones, 0).yz - 1;  // The last row has a mark, unless the texture is of format version 1.
    if (!(texelFetch(bones, ivec3(1, links), 0).x < -1e38)) return from + (to - from) * state.fade;

    mat3x4 matrix = mat3x4(1.0);
    for (int at = int(joint); at >= 0;) {
        vec4 link = texelFetch(bones, ivec3(3 * at, links), 0);  // The pivot and the parent.
        mat3x4 a = from, b = to;
        at = -1;
        if (link.w >= 0.0) {
            from = kiln_baked_frames(bones, state.current, uint(link.w));
            to = kiln_baked_frames(bones, state.next, uint(link.w));
            if (kiln_invertible(kiln_linear(from), kiln_linear(to))) {
                a = kiln_relative(from, a);
                b = kiln_relative(to, b);
                at = int(link.w);
            }
        }
        matrix = kiln_compose(kiln_blend_about(a, b, link.xyz, state.fade), matrix);
    }
    return matrix;
}

mat3x4 kiln_skin(sampler2DArray bones, KilnBoneState state, uvec4 joints, vec4 weights) {
    mat3x4 sum = mat3x4(0.0);
    for (int i = 0; i < 4; ++i) {
        if (weights[i] != 0.0) sum += kiln_joint(bones, state, joints[i]) * weights[i];
    }
    return sum;
}

// ---- Dual-quaternion skins, for an instance whose Instance::dual_quaternion is set. The matrices are the same.
//
//     KilnDualSum sum = kiln_dual_zero();
//     sum = kiln_dual_skin(sum, palette, joints, weights);   // for each set; or (sum, bones, state, joints, weights)
//     mat3x4 skin = kiln_dual_matrix(sum);
//
// Each matrix is split into a stretch, which is blended linearly, and a rigid motion: Kavan, Collins, Zara and
// O'Sullivan, "Geometric Skinning with Approximate Dual Quaternion Blending", 2008.

struct KilnDualSum {
    vec4 real;
    vec4 dual;  // Twice the dual part.
    mat3 stretch;
};

KilnDualSum kiln_dual_zero() {
    return KilnDualSum(vec4(0.0), vec4(0.0), mat3(0.0));
}

KilnDualSum kiln_dual_add(KilnDualSum sum, mat3x4 joint, float weight) {
    vec4 q = kiln_polar_rotation(mat3(joint), 4);
    sum.stretch += mat3(joint) * transpose(kiln_rotation_matrix(q)) * weight;
    if (dot(sum.real, q) < 0.0) weight = -weight;  // The shorter way round.
    sum.real += q * weight;
    sum.dual += kiln_quaternion_product(vec4(joint[0].w, joint[1].w, joint[2].w, 0.0), q) * weight;
    return sum;
}

KilnDualSum kiln_dual_skin(KilnDualSum sum, samplerBuffer palette, uvec4 joints, vec4 weights) {
    for (int i = 0; i < 4; ++i) {
        if (weights[i] != 0.0) sum = kiln_dual_add(sum, kiln_joint(palette, joints[i]), weights[i]);
    }
    return sum;
}

KilnDualSum kiln_dual_skin(KilnDualSum sum, sampler2DArray bones, KilnBoneState state, uvec4 joints, vec4 weights) {
    for (int i = 0; i < 4; ++i) {
        if (weights[i] != 0.0) sum = kiln_dual_add(sum, kiln_joint(bones, state, joints[i]), weights[i]);
    }
    return sum;
}

mat3x4 kiln_dual_matrix(KilnDualSum sum) {
    float scale = inversesqrt(dot(sum.real, sum.real));
    vec4 q = sum.real * scale;
    vec4 t = kiln_quaternion_product(sum.dual * scale, vec4(-q.xyz, q.w));
    mat3 m = sum.stretch * kiln_rotation_matrix(q);
    return mat3x4(vec4(m[0], t.x), vec4(m[1], t.y), vec4(m[2], t.z));
}

// ---- Applying a matrix, as Pose::deform() does.

vec3 kiln_point(mat3x4 matrix, vec3 point) {
    return vec4(point, 1.0) * matrix;
}

// Normalises `v`, or returns zero for zero. Dividing first keeps a tiny vector's squares from underflowing.
vec3 kiln_direction(vec3 v) {
    float largest = max(abs(v.x), max(abs(v.y), abs(v.z)));
    return largest > 0.0 ? normalize(v / largest) : vec3(0.0);
}

// Returns -1 if the matrix mirrors, or else 1.
float kiln_handedness(mat3x4 matrix) {
    return dot(cross(matrix[1].xyz, matrix[2].xyz), matrix[0].xyz) < 0.0 ? -1.0 : 1.0;
}

// Transforms a normal so that it stays perpendicular to the surface under any scale. The cofactor matrix is the
// inverse transpose times the determinant.
vec3 kiln_normal(mat3x4 matrix, vec3 normal) {
    vec3 x = matrix[0].xyz, y = matrix[1].xyz, z = matrix[2].xyz;
    return kiln_direction(normal * mat3(cross(y, z), cross(z, x), cross(x, y))) * kiln_handedness(matrix);
}

// Transforms a tangent. `normal` is the result of kiln_normal(). The bitangent is w * cross(normal, xyz).
vec4 kiln_tangent(mat3x4 matrix, vec4 tangent, vec3 normal) {
    vec3 moved = vec4(tangent.xyz, 0.0) * matrix;
    return vec4(kiln_direction(moved - normal * dot(moved, normal)), tangent.w * kiln_handedness(matrix));
}

// ---- Packed data.

// Applies a VertexAttribute's scale and bias to a position or UV. Call it before blend shapes and skinning. It changes
// nothing in a float format. Packed normals and tangents need only kiln_normal() and kiln_tangent().
vec3 kiln_unpack(vec3 stored, vec3 scale, vec3 bias) {
    return stored * scale + bias;
}

vec2 kiln_unpack_uv(vec2 stored, vec2 scale, vec2 bias) {
    return stored * scale + bias;
}

// Returns the tangent with its sign in w, for a layout that stores a bitangent instead.
vec4 kiln_signed_tangent(vec3 normal, vec3 tangent, vec3 bitangent) {
    return vec4(tangent, dot(cross(normal, tangent), bitangent) < 0.0 ? -1.0 : 1.0);
}

// Reconstructs the tangent-space normal of a BC5 map, which --textures dds stores without its z.
vec3 kiln_map_normal(vec2 red_and_green) {
    vec2 xy = red_and_green * 2.0 - 1.0;
    return vec3(xy, sqrt(max(1.0 - dot(xy, xy), 0.0)));
}
