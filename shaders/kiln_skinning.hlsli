// Skinning for kiln's models, in HLSL shader model 5: the twin of kiln_skinning.glsl. MIT licence.
//
// A kiln::Matrix is three rows of four floats, and so is a float3x4.
//
//     float3x4 skin = kiln_skin(palette, joints, weights);     // or (bones, state, joints, weights)
//     float3 position = kiln_point(skin, input.position);
//     float3 normal = kiln_normal(skin, input.normal);
//     float4 tangent = kiln_tangent(skin, input.tangent, normal);
//
// A vertex has Mesh::influence_sets() sets of joints and weights: add up the kiln_skin() of all of them.
// A rigid mesh takes kiln_joint() of its Instance::joint.
#ifndef KILN_SKINNING_HLSLI
#define KILN_SKINNING_HLSLI

// ---- One character: Pose::palette() in a buffer viewed as R32G32B32A32_FLOAT, with room for any number of joints.

float3x4 kiln_joint(Buffer<float4> palette, uint joint) {
    int x = 3 * int(joint);
    return float3x4(palette.Load(x), palette.Load(x + 1), palette.Load(x + 2));
}

float3x4 kiln_skin(Buffer<float4> palette, uint4 joints, float4 weights) {
    float3x4 sum = (float3x4)0.0;
    [unroll] for (int i = 0; i < 4; ++i) {
        if (weights[i] != 0.0) sum += kiln_joint(palette, joints[i]) * weights[i];
    }
    return sum;
}

// ---- Rotations, for the fades and the dual quaternions below.

float4 kiln_quaternion_product(float4 a, float4 b) {
    return float4(cross(a.xyz, b.xyz) + a.xyz * b.w + b.xyz * a.w, a.w * b.w - dot(a.xyz, b.xyz));
}

float3x3 kiln_rotation_matrix(float4 q) {
    float3 d = 2.0 * q.xyz;
    return float3x3(1.0 - d.y * q.y - d.z * q.z, d.x * q.y - d.z * q.w, d.x * q.z + d.y * q.w,
                    d.x * q.y + d.z * q.w, 1.0 - d.x * q.x - d.z * q.z, d.y * q.z - d.x * q.w,
                    d.x * q.z - d.y * q.w, d.y * q.z + d.x * q.w, 1.0 - d.x * q.x - d.y * q.y);
}

// Scales a matrix to half the Frobenius norm of a rotation.
float3x3 kiln_half_norm(float3x3 m) {
    float square = dot(m[0], m[0]) + dot(m[1], m[1]) + dot(m[2], m[2]);
    return m * (square > 1e-30 ? 0.8660254 * rsqrt(square) : 0.0);
}

// Returns the rotation of the polar decomposition as a quaternion, by Newton's iteration. A mirror is left out.
// One step is exact for a uniform scale.
float4 kiln_polar_rotation(float3x3 m, int steps) {
    if (dot(cross(m[1], m[2]), m[0]) < 0.0) m = -m;
    for (int i = 0; i < steps; ++i) {
        m = kiln_half_norm(m) + kiln_half_norm(float3x3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])));
    }
    float3 x = m[0], y = m[1], z = m[2];
    return normalize(z.z < 0.0 ? (x.x > y.y ? float4(1.0 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, z.y - y.z)
                                            : float4(x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, x.z - z.x))
                               : (x.x < -y.y ? float4(x.z + z.x, y.z + z.y, 1.0 - x.x - y.y + z.z, y.x - x.y)
                                             : float4(z.y - y.z, x.z - z.x, y.x - x.y, 1.0 + x.x + y.y + z.z)));
}

// ---- A crowd: BoneTexture::texels() in a R32G32B32A32_FLOAT 2D texture array.

// The 48 bytes of a kiln::BoneState. Each uint4 is a clip, a row, the next row and the bits of a float ratio.
struct KilnBoneState {
    uint4 current;
    uint4 next;
    float fade;
};

float3x4 kiln_baked_row(Texture2DArray<float4> bones, uint row, uint joint) {
    uint width, height, layers;
    bones.GetDimensions(width, height, layers);
    int4 at = int4(3 * joint, row % height, row / height, 0);
    return float3x4(bones.Load(at), bones.Load(at + int4(1, 0, 0, 0)), bones.Load(at + int4(2, 0, 0, 0)));
}

float3x4 kiln_baked_frames(Texture2DArray<float4> bones, uint4 frames, uint joint) {
    float3x4 first = kiln_baked_row(bones, frames.y, joint);
    return first + (kiln_baked_row(bones, frames.z, joint) - first) * asfloat(frames.w);
}

float3x3 kiln_linear(float3x4 m) {
    return float3x3(m[0].xyz, m[1].xyz, m[2].xyz);
}

float3x4 kiln_translation(float3 t) {
    return float3x4(0.0, 0.0, 0.0, t.x, 0.0, 0.0, 0.0, t.y, 0.0, 0.0, 0.0, t.z);
}

// Returns the transform that applies `inner`, then `outer`.
float3x4 kiln_compose(float3x4 outer, float3x4 inner) {
    return mul(kiln_linear(outer), inner) + kiln_translation(float3(outer[0].w, outer[1].w, outer[2].w));
}

// Returns whether both matrices can be inverted without losing most of a float's digits.
bool kiln_invertible(float3x3 a, float3x3 b) {
    float size = max(dot(a[0], a[0]) + dot(a[1], a[1]) + dot(a[2], a[2]),
                     dot(b[0], b[0]) + dot(b[1], b[1]) + dot(b[2], b[2]));
    return min(abs(determinant(a)), abs(determinant(b))) > 1e-6 * size * sqrt(size) + 1e-30;
}

// Returns inverse(parent) * child.
float3x4 kiln_relative(float3x4 parent, float3x4 child) {
    float3 x = parent[0].xyz, y = parent[1].xyz, z = parent[2].xyz;
    float3x3 inverted = transpose(float3x3(cross(y, z), cross(z, x), cross(x, y))) * (1.0 / dot(cross(y, z), x));
    return mul(inverted, child - kiln_translation(float3(parent[0].w, parent[1].w, parent[2].w)));
}

// Interpolates the rotation, the stretch and the place of the pivot separately.
float3x4 kiln_blend_about(float3x4 a, float3x4 b, float3 pivot, float ratio) {
    float4 from = kiln_polar_rotation(kiln_linear(a), 1), to = kiln_polar_rotation(kiln_linear(b), 1);
    float3x3 stretch = mul(transpose(kiln_rotation_matrix(from)), kiln_linear(a)) * (1.0 - ratio) +
                       mul(transpose(kiln_rotation_matrix(to)), kiln_linear(b)) * ratio;
    float3x3 m = mul(kiln_rotation_matrix(normalize(lerp(from, dot(from, to) < 0.0 ? -to : to, ratio))), stretch);
    float3 t = lerp(mul(a, float4(pivot, 1.0)), mul(b, float4(pivot, 1.0)), ratio) - mul(m, pivot);
    return float3x4(float4(m[0], t.x), float4(m[1], t.y), float4(m[2], t.z));
}

// Returns a joint's matrix, interpolated between frames and clips as BoneTexture::mix() does. A fade blends the joint
// and each of its ancestors relative to the parent, so that limbs keep their length.
// Software renderers run that code even where the fade is zero. Draw such characters with a shader that sets
// state.fade to the constant 0.0, from which the compiler removes the code.
float3x4 kiln_joint(Texture2DArray<float4> bones, KilnBoneState state, uint joint) {
    float3x4 mixed = kiln_baked_frames(bones, state.current, joint);
    if (state.fade != 0.0) {
        float3x4 from = mixed, to = kiln_baked_frames(bones, state.next, joint);
        uint width, height, layers;
        bones.GetDimensions(width, height, layers);
        // The last row has a mark, unless the texture is of format version 1.
        bool linked = bones.Load(int4(1, height - 1, layers - 1, 0)).x < -1e38;
        mixed = from + (to - from) * state.fade;
        if (linked) mixed = float3x4(1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0);
        int at = linked ? int(joint) : -1;
        [loop] while (at >= 0) {
            float4 link = bones.Load(int4(3 * at, height - 1, layers - 1, 0));  // The pivot and the parent.
            float3x4 a = from, b = to;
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
            mixed = kiln_compose(kiln_blend_about(a, b, link.xyz, state.fade), mixed);
        }
    }
    return mixed;
}

// Not unrolled: Wine's compiler refuses to unroll a loop around another loop.
float3x4 kiln_skin(Texture2DArray<float4> bones, KilnBoneState state, uint4 joints, float4 weights) {
    float3x4 sum = (float3x4)0.0;
    [loop] for (int i = 0; i < 4; ++i) {
        if (weights.x != 0.0) sum += kiln_joint(bones, state, joints.x) * weights.x;
        joints = joints.yzwx;
        weights = weights.yzwx;
    }
    return sum;
}

// ---- Dual-quaternion skins, for an instance whose Instance::dual_quaternion is set. The matrices are the same.
//
//     KilnDualSum sum = kiln_dual_zero();
//     sum = kiln_dual_skin(sum, palette, joints, weights);   // for each set; or (sum, bones, state, joints, weights)
//     float3x4 skin = kiln_dual_matrix(sum);
//
// Each matrix is split into a stretch, which is blended linearly, and a rigid motion: Kavan, Collins, Zara and
// O'Sullivan, "Geometric Skinning with Approximate Dual Quaternion Blending", 2008.

struct KilnDualSum {
    float4 real;
    float4 dual;  // Twice the dual part.
    float3x3 stretch;
};

KilnDualSum kiln_dual_zero() {
    KilnDualSum sum;
    sum.real = sum.dual = float4(0.0, 0.0, 0.0, 0.0);
    sum.stretch = (float3x3)0.0;
    return sum;
}

KilnDualSum kiln_dual_add(KilnDualSum sum, float3x4 joint, float weight) {
    float3x3 upper = kiln_linear(joint);
    float4 q = kiln_polar_rotation(upper, 4);
    sum.stretch += mul(transpose(kiln_rotation_matrix(q)), upper) * weight;
    if (dot(sum.real, q) < 0.0) weight = -weight;  // The shorter way round.
    sum.real += q * weight;
    sum.dual += kiln_quaternion_product(float4(joint[0].w, joint[1].w, joint[2].w, 0.0), q) * weight;
    return sum;
}

KilnDualSum kiln_dual_skin(KilnDualSum sum, Buffer<float4> palette, uint4 joints, float4 weights) {
    [unroll] for (int i = 0; i < 4; ++i) {
        if (weights[i] != 0.0) sum = kiln_dual_add(sum, kiln_joint(palette, joints[i]), weights[i]);
    }
    return sum;
}

KilnDualSum kiln_dual_skin(KilnDualSum sum, Texture2DArray<float4> bones, KilnBoneState state, uint4 joints,
                           float4 weights) {
    [loop] for (int i = 0; i < 4; ++i) {
        if (weights.x != 0.0) sum = kiln_dual_add(sum, kiln_joint(bones, state, joints.x), weights.x);
        joints = joints.yzwx;
        weights = weights.yzwx;
    }
    return sum;
}

float3x4 kiln_dual_matrix(KilnDualSum sum) {
    float scale = rsqrt(dot(sum.real, sum.real));
    float4 q = sum.real * scale;
    float4 t = kiln_quaternion_product(sum.dual * scale, float4(-q.xyz, q.w));
    float3x3 m = mul(kiln_rotation_matrix(q), sum.stretch);
    return float3x4(float4(m[0], t.x), float4(m[1], t.y), float4(m[2], t.z));
}

// ---- Applying a matrix, as Pose::deform() does.

float3 kiln_point(float3x4 skin, float3 position) {
    return mul(skin, float4(position, 1.0));
}

// Normalises `v`, or returns zero for zero. Dividing first keeps a tiny vector's squares from underflowing.
float3 kiln_direction(float3 v) {
    float largest = max(abs(v.x), max(abs(v.y), abs(v.z)));
    return largest > 0.0 ? normalize(v / largest) : float3(0.0, 0.0, 0.0);
}

// Returns -1 if the matrix mirrors, or else 1.
float kiln_handedness(float3x4 skin) {
    return dot(cross(skin[1].xyz, skin[2].xyz), skin[0].xyz) < 0.0 ? -1.0 : 1.0;
}

// Transforms a normal so that it stays perpendicular to the surface under any scale. The cofactor matrix is the
// inverse transpose times the determinant.
float3 kiln_normal(float3x4 skin, float3 normal) {
    float3 x = skin[0].xyz, y = skin[1].xyz, z = skin[2].xyz;
    return kiln_direction(mul(float3x3(cross(y, z), cross(z, x), cross(x, y)), normal)) * kiln_handedness(skin);
}

// Transforms a tangent. `normal` is the result of kiln_normal(). The bitangent is w * cross(normal, xyz).
float4 kiln_tangent(float3x4 skin, float4 tangent, float3 normal) {
    float3 moved = mul(skin, float4(tangent.xyz, 0.0));
    return float4(kiln_direction(moved - normal * dot(moved, normal)), tangent.w * kiln_handedness(skin));
}

// ---- Packed data.

// Applies a VertexAttribute's scale and bias to a position or UV. Call it before blend shapes and skinning. It changes
// nothing in a float format. Packed normals and tangents need only kiln_normal() and kiln_tangent().
float3 kiln_unpack(float3 stored, float3 scale, float3 bias) {
    return stored * scale + bias;
}

float2 kiln_unpack_uv(float2 stored, float2 scale, float2 bias) {
    return stored * scale + bias;
}

// Returns the tangent with its sign in w, for a layout that stores a bitangent instead.
float4 kiln_signed_tangent(float3 normal, float3 tangent, float3 bitangent) {
    return float4(tangent, dot(cross(normal, tangent), bitangent) < 0.0 ? -1.0 : 1.0);
}

// Reconstructs the tangent-space normal of a BC5 map, which --textures dds stores without its z.
float3 kiln_map_normal(float2 red_and_green) {
    float2 xy = red_and_green * 2.0 - 1.0;
    return float3(xy, sqrt(max(1.0 - dot(xy, xy), 0.0)));
}

#endif
