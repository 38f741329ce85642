/* The meshkiln runtime for C99, and for any language that calls C. Link kiln::c, the shared library kiln_c.
 *
 * Each struct and function mirrors the C++ one of that name, whose header in kiln/ gives its meaning.
 *
 * - A function that makes a handle returns NULL on failure, and fills `error` unless that is NULL. Destroying NULL does
 *   nothing, and handles may be destroyed in any order.
 * - Other functions that can fail return a kiln_status, and then write nothing. No index stops the program.
 * - A pointer in a struct leads into the opened file, and is valid while the file's handle lives. Text is UTF-8, ends
 *   with a zero byte, and is never NULL. Paths are UTF-8 on every system.
 * - Enumerations and flags are uint32_t, so that every compiler lays the structs out alike.
 * - Any number of threads may use a handle through const pointers at once. Only making a handle and the
 *   kiln_assets functions allocate.
 */
#ifndef KILN_H
#define KILN_H

/* NOLINTBEGIN(modernize-use-using): this header is C. */
#include <stddef.h>
#include <stdint.h>

#if !defined(_WIN32)
#define KILN_API __attribute__((visibility("default")))
#elif defined(KILN_BUILDING_C)
#define KILN_API __declspec(dllexport)
#else
#define KILN_API __declspec(dllimport)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Grows whenever a struct or a signature changes. A binding should compare it with kiln_abi_version(). */
#define KILN_ABI_VERSION 1
KILN_API uint32_t kiln_abi_version(void);

/* ---- Errors */

typedef uint32_t kiln_status;
enum kiln_error_code {
    KILN_OK,
    KILN_ERROR_UNREADABLE,
    KILN_ERROR_MISALIGNED,
    KILN_ERROR_NOT_COOKED,
    KILN_ERROR_WRONG_KIND,
    KILN_ERROR_UNSUPPORTED,
    KILN_ERROR_TRUNCATED,
    KILN_ERROR_CORRUPT,
    KILN_ERROR_MISMATCH,
    KILN_ERROR_COMPRESSED,
    KILN_ERROR_NO_ROOM,
    KILN_ERROR_NOT_FOUND = 100 /* There is nothing at that index, or of that name. */
};

typedef struct kiln_error {
    kiln_status code;
    uint64_t offset;
    char message[496]; /* "FILE: SUBJECT: cause", as far as those are known. */
} kiln_error;

/* ---- Values */

/* clang-format off */
typedef struct kiln_float2 { float x, y; } kiln_float2;
typedef struct kiln_float3 { float x, y, z; } kiln_float3;
typedef struct kiln_float4 { float x, y, z, w; } kiln_float4;
typedef struct kiln_double3 { double x, y, z; } kiln_double3;
typedef struct kiln_transform { kiln_float4 rotation; kiln_float3 translation, scale; } kiln_transform;
typedef struct kiln_matrix { kiln_float4 x, y, z; } kiln_matrix; /* Three rows. */
typedef struct kiln_bounds { kiln_float3 lower, upper; } kiln_bounds;

enum kiln_space { KILN_SPACE_D3D, KILN_SPACE_D3D_Z_UP, KILN_SPACE_GLTF, KILN_SPACE_OPENGL };
enum kiln_semantic {
    KILN_SEMANTIC_POSITION, KILN_SEMANTIC_NORMAL, KILN_SEMANTIC_TANGENT, KILN_SEMANTIC_UV, KILN_SEMANTIC_COLOR,
    KILN_SEMANTIC_JOINTS, KILN_SEMANTIC_WEIGHTS, KILN_SEMANTIC_BITANGENT
};
enum kiln_vertex_format {
    KILN_VERTEX_FLOAT2, KILN_VERTEX_FLOAT3, KILN_VERTEX_FLOAT4, KILN_VERTEX_UINT8X4, KILN_VERTEX_UINT16X4,
    KILN_VERTEX_UNORM16X4, KILN_VERTEX_UNORM16X2, KILN_VERTEX_UNORM8X4, KILN_VERTEX_SNORM8X4, KILN_VERTEX_SNORM16X4,
    KILN_VERTEX_HALF2, KILN_VERTEX_HALF4, KILN_VERTEX_UINT32X4
};
enum kiln_texture_role {
    KILN_ROLE_DIFFUSE, KILN_ROLE_SPECULAR, KILN_ROLE_NORMAL, KILN_ROLE_EMISSIVE, KILN_ROLE_OPACITY,
    KILN_ROLE_TRANSPARENCY, KILN_ROLE_METALLIC, KILN_ROLE_ROUGHNESS, KILN_ROLE_GLOSSINESS, KILN_ROLE_OCCLUSION,
    KILN_ROLE_AMBIENT, KILN_ROLE_BUMP, KILN_ROLE_DISPLACEMENT, KILN_ROLE_REFLECTION, KILN_ROLE_METALLIC_ROUGHNESS
};
enum kiln_wrap { KILN_WRAP_REPEAT, KILN_WRAP_CLAMP, KILN_WRAP_MIRROR };
enum kiln_mip_filter { KILN_FILTER_LINEAR, KILN_FILTER_NEAREST, KILN_FILTER_NONE /* Only between mips. */ };
enum kiln_color_space { KILN_COLOR_LINEAR, KILN_COLOR_SRGB };
enum kiln_channel {
    KILN_CHANNEL_RED, KILN_CHANNEL_GREEN, KILN_CHANNEL_BLUE, KILN_CHANNEL_ALPHA, KILN_CHANNEL_AUTOMATIC
};
enum kiln_alpha_mode { KILN_ALPHA_OPAQUE, KILN_ALPHA_MASK, KILN_ALPHA_BLEND };
enum kiln_texture_alpha { KILN_TEXELS_STRAIGHT, KILN_TEXELS_PREMULTIPLIED, KILN_TEXELS_OPAQUE };
enum kiln_property_type {
    KILN_PROPERTY_NULL, KILN_PROPERTY_BOOLEAN, KILN_PROPERTY_INTEGER, KILN_PROPERTY_NUMBER, KILN_PROPERTY_VECTOR,
    KILN_PROPERTY_TEXT, KILN_PROPERTY_LIST, KILN_PROPERTY_TABLE
};
enum kiln_light_type { KILN_LIGHT_POINT, KILN_LIGHT_SPOT, KILN_LIGHT_DIRECTIONAL };
enum kiln_projection { KILN_PROJECTION_PERSPECTIVE, KILN_PROJECTION_ORTHOGRAPHIC };
enum kiln_collider_shape { KILN_SHAPE_BOX, KILN_SHAPE_SPHERE, KILN_SHAPE_CAPSULE, KILN_SHAPE_HULL, KILN_SHAPE_MESH };
enum kiln_repeat { KILN_REPEAT_LOOP, KILN_REPEAT_ONCE };
/* clang-format on */

/* ---- Handles */

typedef struct kiln_assets kiln_assets;
typedef struct kiln_pack kiln_pack;
typedef struct kiln_file kiln_file;
typedef struct kiln_texture_file kiln_texture_file;
typedef struct kiln_model kiln_model;
typedef struct kiln_clip_set kiln_clip_set;
typedef struct kiln_animation kiln_animation; /* Belongs to a clip set. */
typedef struct kiln_blend_space kiln_blend_space;
typedef struct kiln_bone_texture kiln_bone_texture;
typedef struct kiln_mask kiln_mask;
typedef struct kiln_player kiln_player; /* A player or a layer. */
typedef struct kiln_pose kiln_pose;
typedef struct kiln_two_bone_ik kiln_two_bone_ik;
typedef struct kiln_aim_ik kiln_aim_ik;

/* ---- Packs and folders */

KILN_API kiln_assets* kiln_assets_create(void);
KILN_API void kiln_assets_destroy(kiln_assets* assets);
/* A later mount overrides an earlier one. */
KILN_API kiln_status kiln_assets_mount(kiln_assets* assets, const char* folder_or_pack, kiln_error* error);
KILN_API void kiln_assets_mount_pack(kiln_assets* assets, const kiln_pack* pack);
KILN_API uint32_t kiln_assets_contains(const kiln_assets* assets, const char* name);
/* Writes the name that `path` leads to, with a zero byte, and opens nothing. `from` is as below. Fails with
 * KILN_ERROR_NO_ROOM if that takes more than `size` bytes. */
KILN_API kiln_status kiln_assets_resolve(const kiln_model* from, const char* path, char* name, size_t size,
                                         kiln_error* error);

/* `path` is relative to the model `from`, or to the mounted root if `from` is NULL. The result keeps its own bytes,
 * which are decompressed. */
KILN_API kiln_file* kiln_assets_read(const kiln_assets* assets, const kiln_model* from, const char* path,
                                     kiln_error* error);
KILN_API kiln_model* kiln_assets_model(const kiln_assets* assets, const kiln_model* from, const char* path,
                                       kiln_error* error);
KILN_API kiln_texture_file* kiln_assets_texture(const kiln_assets* assets, const kiln_model* from, const char* path,
                                                kiln_error* error);
KILN_API kiln_clip_set* kiln_assets_clips(const kiln_assets* assets, const kiln_model* model, kiln_error* error);
/* `path` is relative to the set's model. */
KILN_API kiln_status kiln_assets_add_clip(const kiln_assets* assets, kiln_clip_set* clips, const char* path,
                                          kiln_error* error);

KILN_API const void* kiln_file_bytes(const kiln_file* file);
KILN_API size_t kiln_file_size(const kiln_file* file);
KILN_API void kiln_file_destroy(kiln_file* file);

/* Every function that takes `bytes` uses them in place. They must start at a multiple of 8, and must outlive the
 * result and all that is made from it. */
KILN_API kiln_status kiln_verify(const void* bytes, size_t size, kiln_error* error);

typedef struct kiln_pack_entry {
    const char* name;
    uint64_t size, stored_size, hash;
    uint32_t compressed;
} kiln_pack_entry;

KILN_API kiln_pack* kiln_pack_open(const void* bytes, size_t size, kiln_error* error);
KILN_API void kiln_pack_destroy(kiln_pack* pack);
KILN_API uint32_t kiln_pack_entry_count(const kiln_pack* pack);
KILN_API kiln_status kiln_pack_get_entry(const kiln_pack* pack, uint32_t index, kiln_pack_entry* out);
KILN_API kiln_status kiln_pack_verify(const kiln_pack* pack, kiln_error* error);

/* ---- Texture files */

typedef struct kiln_texture_info {
    uint32_t width, height, level_count, face_count, color_space, alpha, is_bottom_up;
} kiln_texture_info;

typedef struct kiln_gpu_format {
    const char* name;
    const char* gl_extension; /* Empty if OpenGL 3.3 needs none. */
    uint32_t block_width, block_height, block_bytes, dxgi, vulkan, gl_internal_format, gl_format, gl_type;
} kiln_gpu_format;

typedef struct kiln_texture_level {
    const void* bytes; /* row_pitch * row_count of them. */
    uint32_t width, height, row_pitch, row_count;
} kiln_texture_level;

KILN_API kiln_texture_file* kiln_texture_open(const void* bytes, size_t size, kiln_error* error);
KILN_API void kiln_texture_destroy(kiln_texture_file* texture);
KILN_API void kiln_texture_get_info(const kiln_texture_file* texture, kiln_texture_info* out);
KILN_API void kiln_texture_get_format(const kiln_texture_file* texture, uint32_t color_space, kiln_gpu_format* out);
KILN_API kiln_status kiln_texture_get_level(const kiln_texture_file* texture, uint32_t level, uint32_t face,
                                            kiln_texture_level* out);

/* ---- Properties */

/* A view, which may be copied. One that is all zero is empty. */
typedef struct kiln_properties {
    uint64_t view[6];
} kiln_properties;

/* A member that does not fit the type is zero or empty. A whole number fills both `integer` and `number`. */
typedef struct kiln_property {
    const char* name;
    uint32_t type, boolean;
    int64_t integer;
    double number;
    kiln_float4 vector;
    const char* text;
    size_t text_size; /* Text may hold zero bytes. */
    kiln_properties items;
} kiln_property;

KILN_API uint32_t kiln_properties_count(const kiln_properties* properties);
KILN_API kiln_status kiln_properties_get(const kiln_properties* properties, uint32_t index, kiln_property* out);
KILN_API kiln_status kiln_properties_find(const kiln_properties* properties, const char* name, kiln_property* out);
/* These return `otherwise` if the property is missing or has another type. */
KILN_API double kiln_properties_number(const kiln_properties* properties, const char* name, double otherwise);
KILN_API const char* kiln_properties_text(const kiln_properties* properties, const char* name, const char* otherwise);

/* ---- Models */

typedef struct kiln_joint {
    kiln_matrix inverse_bind;
    uint32_t node;
} kiln_joint;

typedef struct kiln_model_info {
    const char* name; /* The path from the mounted root, or empty. A key for a cache. */
    uint32_t space;
    float metres_per_unit;
    kiln_bounds bounds;
    kiln_double3 origin;
    const kiln_transform* rest_pose; /* One for each node. */
    const kiln_joint* joints;
    uint32_t node_count, joint_count, mesh_count, instance_count, material_count, morph_count, clip_count;
    uint32_t light_count, camera_count, collider_count, reference_count;
    kiln_properties properties;
} kiln_model_info;

typedef struct kiln_node {
    const char* name;
    int32_t parent;
    uint32_t helper, hidden, socket;
    kiln_properties properties;
} kiln_node;

typedef struct kiln_instance {
    const uint32_t* materials; /* One for each of the mesh's sections. */
    uint32_t node, mesh, joint, mirrored, skinned, dual_quaternion;
} kiln_instance;

typedef struct kiln_morph {
    const char* name;
    uint32_t node;
    float default_weight;
} kiln_morph;

typedef struct kiln_clip_file {
    const char* name;
    const char* path;
} kiln_clip_file;

KILN_API kiln_model* kiln_model_open(const void* bytes, size_t size, kiln_error* error);
KILN_API void kiln_model_destroy(kiln_model* model);
KILN_API void kiln_model_get_info(const kiln_model* model, kiln_model_info* out);
KILN_API kiln_status kiln_model_get_node(const kiln_model* model, uint32_t index, kiln_node* out);
KILN_API kiln_status kiln_model_get_instance(const kiln_model* model, uint32_t index, kiln_instance* out);
KILN_API kiln_status kiln_model_get_morph(const kiln_model* model, uint32_t index, kiln_morph* out);
KILN_API kiln_status kiln_model_get_clip_file(const kiln_model* model, uint32_t index, kiln_clip_file* out);
/* These match as kiln::find_joint() does, and may allocate. */
KILN_API kiln_status kiln_model_find_node(const kiln_model* model, const char* name, uint32_t* index);
KILN_API kiln_status kiln_model_find_morph(const kiln_model* model, const char* name, uint32_t* index);

/* ---- Meshes */

typedef struct kiln_section {
    uint32_t first_index, index_count;
    kiln_bounds bounds;
} kiln_section;

typedef struct kiln_meshlet {
    kiln_float3 center;
    float radius;
    kiln_float3 cone_axis;
    float cone_cutoff;
    uint32_t first_index, index_count, first_vertex, vertex_count;
} kiln_meshlet;

typedef struct kiln_mesh {
    const char* name;
    const void* vertex_bytes;
    const void* index_bytes; /* The full mesh's indices, then those of its levels of detail. */
    size_t vertex_bytes_size, index_bytes_size;
    const kiln_section* sections;
    const kiln_meshlet* meshlets;
    const uint32_t* meshlet_vertices;
    const uint8_t* meshlet_indices;
    uint32_t vertex_count, lod_vertex_count, vertex_stride, index_count, index_size;
    uint32_t attribute_count, section_count, lod_count, target_count, influence_sets;
    uint32_t meshlet_count, meshlet_vertex_count, meshlet_index_count;
    kiln_bounds bounds;
    kiln_properties properties;
} kiln_mesh;

typedef struct kiln_attribute {
    const char* name;
    uint32_t semantic, set, format, offset;
    kiln_float3 scale, bias;
    float error;
} kiln_attribute;

typedef struct kiln_lod {
    const kiln_section* sections; /* As many as the mesh has. */
    float error;
} kiln_lod;

typedef struct kiln_morph_delta {
    uint32_t vertex;
    kiln_float3 position, normal;
} kiln_morph_delta;

typedef struct kiln_morph_target {
    const kiln_morph_delta* deltas;
    uint32_t delta_count, morph;
    float full_weight;
} kiln_morph_target;

KILN_API kiln_status kiln_model_get_mesh(const kiln_model* model, uint32_t index, kiln_mesh* out);
KILN_API kiln_status kiln_mesh_get_attribute(const kiln_model* model, uint32_t mesh, uint32_t index,
                                             kiln_attribute* out);
KILN_API kiln_status kiln_mesh_get_lod(const kiln_model* model, uint32_t mesh, uint32_t index, kiln_lod* out);
KILN_API kiln_status kiln_mesh_choose_lod(const kiln_model* model, uint32_t mesh, float pixels_per_unit,
                                          float max_pixels, kiln_lod* out);
KILN_API kiln_status kiln_mesh_get_target(const kiln_model* model, uint32_t mesh, uint32_t index,
                                          kiln_morph_target* out);
KILN_API float kiln_pixels_per_unit(const kiln_bounds* bounds, const kiln_matrix* to_world, const kiln_float3* eye,
                                    float focal_pixels);

/* ---- Materials */

typedef struct kiln_material {
    const char* name;
    kiln_float3 ambient, diffuse, specular, emissive;
    float shininess, opacity, metallic, roughness, reflectance, alpha_cutoff;
    uint32_t alpha_mode, double_sided, unlit, texture_count;
    kiln_properties properties;
} kiln_material;

typedef struct kiln_texture {
    const char* path;
    uint32_t role, blend; /* `blend` is FBX's number for a layer's blend mode. */
    uint32_t wrap_u, wrap_v, mag_filter, min_filter, mip_filter, color_space, channel, uv_set;
    kiln_float2 offset, scale;
    float rotation, strength;
} kiln_texture;

KILN_API kiln_status kiln_model_get_material(const kiln_model* model, uint32_t index, kiln_material* out);
KILN_API kiln_status kiln_material_get_texture(const kiln_model* model, uint32_t material, uint32_t index,
                                               kiln_texture* out);
KILN_API kiln_status kiln_material_find_texture(const kiln_model* model, uint32_t material, uint32_t role,
                                                kiln_texture* out);

/* ---- Levels */

typedef struct kiln_light {
    uint32_t node, type;
    kiln_float3 color, direction;
    float intensity, range, inner_cone, outer_cone;
} kiln_light;

typedef struct kiln_camera {
    uint32_t node, projection;
    kiln_float3 direction, up;
    float yfov, height, aspect, near_plane, far_plane;
} kiln_camera;

typedef struct kiln_collider {
    const kiln_float3* vertices;
    const uint32_t* indices;
    uint32_t node, shape, geometry, vertex_count, index_count;
    kiln_float3 position;
    kiln_float4 rotation;
    kiln_matrix offset;
    kiln_float3 half_extents;
    float radius, half_height;
} kiln_collider;

typedef struct kiln_reference {
    const char* path;
    uint32_t node;
} kiln_reference;

KILN_API kiln_status kiln_model_get_light(const kiln_model* model, uint32_t index, kiln_light* out);
KILN_API kiln_status kiln_model_get_camera(const kiln_model* model, uint32_t index, kiln_camera* out);
KILN_API kiln_status kiln_model_get_collider(const kiln_model* model, uint32_t index, kiln_collider* out);
KILN_API kiln_status kiln_model_get_reference(const kiln_model* model, uint32_t index, kiln_reference* out);

/* ---- Clips */

typedef struct kiln_clip_info {
    const char* name;
    float duration, frame_rate, error, distance, speed, turn;
    uint32_t loops, additive, has_root_motion, event_count;
    kiln_bounds bounds;
} kiln_clip_info;

typedef struct kiln_event {
    const char* name;
    float time;
} kiln_event;

typedef struct kiln_curve_id {
    uint32_t node;
    float rest;
    uint64_t name_hash;
} kiln_curve_id;

KILN_API kiln_clip_set* kiln_clip_set_create(const kiln_model* model);
KILN_API void kiln_clip_set_destroy(kiln_clip_set* clips);
KILN_API kiln_status kiln_clip_set_add(kiln_clip_set* clips, const void* bytes, size_t size, kiln_error* error);
KILN_API uint32_t kiln_clip_set_count(const kiln_clip_set* clips);
/* These return NULL if there is no such clip. Every function that takes an animation refuses NULL as not found. */
KILN_API const kiln_animation* kiln_clip_set_get(const kiln_clip_set* clips, uint32_t index);
KILN_API const kiln_animation* kiln_clip_set_find(const kiln_clip_set* clips, const char* name);

KILN_API kiln_status kiln_animation_get_info(const kiln_animation* animation, kiln_clip_info* out);
KILN_API kiln_status kiln_animation_get_event(const kiln_animation* animation, uint32_t index, kiln_event* out);
/* Blends the clip into the pose by `weight`. Call kiln_pose_update() afterwards. */
KILN_API kiln_status kiln_animation_sample(const kiln_animation* animation, float time, float weight, kiln_pose* pose);
KILN_API kiln_status kiln_model_find_curve(const kiln_model* model, uint32_t node, const char* name,
                                           kiln_curve_id* out);

/* ---- Poses */

/* The pose's own arrays, which keep their addresses. The game may write the first two. */
typedef struct kiln_pose_arrays {
    kiln_transform* transforms;
    float* morph_weights;
    const uint8_t* visible;
    const kiln_matrix* matrices;
    const kiln_matrix* palette;
    uint32_t node_count, morph_count, joint_count;
} kiln_pose_arrays;

typedef struct kiln_posed_vertex {
    kiln_float3 position, normal;
    kiln_float4 tangent;
} kiln_posed_vertex;

KILN_API kiln_pose* kiln_pose_create(const kiln_model* model);
KILN_API void kiln_pose_destroy(kiln_pose* pose);
KILN_API void kiln_pose_get_arrays(kiln_pose* pose, kiln_pose_arrays* out);
KILN_API void kiln_pose_reset(kiln_pose* pose);
KILN_API void kiln_pose_update(kiln_pose* pose);
KILN_API kiln_status kiln_pose_mirrored(const kiln_pose* pose, uint32_t instance, uint32_t* mirrored);
KILN_API kiln_status kiln_pose_target_weights(const kiln_pose* pose, uint32_t mesh, float* factors, size_t capacity);
KILN_API kiln_status kiln_pose_deform(const kiln_pose* pose, uint32_t instance, kiln_posed_vertex* vertices,
                                      size_t capacity);

/* ---- Playback. A clip set, blend space or mask must live for as long as a player uses it. */

typedef struct kiln_blend_point {
    const kiln_animation* animation;
    float x, y;
} kiln_blend_point;

/* `sync_event` may be NULL. */
KILN_API kiln_blend_space* kiln_blend_space_create(const kiln_blend_point* points, uint32_t count,
                                                   const char* sync_event, kiln_error* error);
KILN_API void kiln_blend_space_destroy(kiln_blend_space* space);

KILN_API kiln_mask* kiln_mask_create(const kiln_model* model, float weight);
KILN_API void kiln_mask_destroy(kiln_mask* mask);
KILN_API kiln_status kiln_mask_set_below(kiln_mask* mask, const char* joint, float weight);

typedef struct kiln_played_event {
    const char* name;
    const kiln_animation* animation;
    float time, weight;
    uint32_t fading_out;
} kiln_played_event;

typedef void (*kiln_on_event)(void* user, const kiln_played_event* event);

typedef struct kiln_player_state {
    float time, duration, speed, fade;
    uint32_t finished;
    uint32_t active; /* Only for a layer. */
} kiln_player_state;

#define KILN_MAX_LAYERS 32

KILN_API kiln_player* kiln_player_create(void);
/* A NULL mask stands for all joints. */
KILN_API kiln_player* kiln_layer_create(const kiln_mask* mask);
KILN_API void kiln_player_destroy(kiln_player* player);

/* These cross-fade over `fade` seconds, which may be 0. */
KILN_API kiln_status kiln_player_play(kiln_player* player, const kiln_animation* animation, float fade,
                                      uint32_t repeat);
KILN_API void kiln_player_play_blend_space(kiln_player* player, const kiln_blend_space* space, float fade,
                                           uint32_t repeat);
KILN_API void kiln_player_set_position(kiln_player* player, float x, float y);
KILN_API void kiln_player_set_speed(kiln_player* player, float speed);
KILN_API void kiln_player_seek(kiln_player* player, float time);
/* `root_motion` and `on_event` may be NULL. */
KILN_API void kiln_player_advance(kiln_player* player, float seconds, kiln_transform* root_motion,
                                  kiln_on_event on_event, void* user);
KILN_API void kiln_player_get_state(const kiln_player* player, kiln_player_state* out);

/* A layer in the place of a player, or the reverse, is KILN_ERROR_MISMATCH from here on. */
KILN_API kiln_status kiln_player_sample(const kiln_player* player, const kiln_player* const* layers,
                                        uint32_t layer_count, kiln_pose* pose);
KILN_API kiln_status kiln_player_curve(const kiln_player* player, const kiln_player* const* layers,
                                       uint32_t layer_count, const kiln_curve_id* id, float* value);
KILN_API kiln_status kiln_layer_play_once(kiln_player* layer, const kiln_animation* animation, float fade_in,
                                          float fade_out);
KILN_API kiln_status kiln_layer_stop(kiln_player* layer, float seconds);
KILN_API kiln_status kiln_layer_set_weight(kiln_player* layer, float weight);

/* ---- Bone textures */

typedef struct kiln_bone_texture_info {
    const void* texels; /* RGBA 32-bit floats, layer by layer. */
    uint32_t width, height, layers, clip_count;
} kiln_bone_texture_info;

typedef struct kiln_baked_clip {
    const char* name;
    float duration;
    kiln_bounds bounds;
} kiln_baked_clip;

typedef struct kiln_bone_frames {
    uint32_t clip, row, next_row;
    float ratio;
} kiln_bone_frames;

typedef struct kiln_bone_state {
    kiln_bone_frames current, next;
    float fade, padding[3];
} kiln_bone_state;

/* Fails unless the texture was baked for `model`. */
KILN_API kiln_bone_texture* kiln_bone_texture_open(const kiln_model* model, const void* bytes, size_t size,
                                                   kiln_error* error);
KILN_API void kiln_bone_texture_destroy(kiln_bone_texture* bones);
KILN_API void kiln_bone_texture_get_info(const kiln_bone_texture* bones, kiln_bone_texture_info* out);
KILN_API kiln_status kiln_bone_texture_get_clip(const kiln_bone_texture* bones, uint32_t index, kiln_baked_clip* out);
KILN_API kiln_status kiln_player_play_baked(kiln_player* player, const kiln_bone_texture* bones, uint32_t clip,
                                            float fade, uint32_t repeat);
KILN_API kiln_status kiln_player_get_bone_state(const kiln_player* player, const kiln_bone_texture* bones,
                                                kiln_bone_state* out);

/* ---- Inverse kinematics, on a pose that is up to date. Goals are in model space. */

KILN_API kiln_two_bone_ik* kiln_two_bone_ik_create(const kiln_model* model, const char* upper, const char* middle,
                                                   const char* end, kiln_error* error);
KILN_API void kiln_two_bone_ik_destroy(kiln_two_bone_ik* ik);
/* `pole` and `rotation` may be NULL. */
KILN_API kiln_status kiln_two_bone_ik_solve(const kiln_two_bone_ik* ik, kiln_pose* pose, const kiln_float3* target,
                                            const kiln_float3* pole, const kiln_float4* rotation, float weight,
                                            float softness);

/* `forward` may be NULL. */
KILN_API kiln_aim_ik* kiln_aim_ik_create(const kiln_model* model, const char* const* joints, uint32_t count,
                                         const kiln_float3* forward, kiln_error* error);
KILN_API void kiln_aim_ik_destroy(kiln_aim_ik* ik);
KILN_API kiln_status kiln_aim_ik_solve(const kiln_aim_ik* ik, kiln_pose* pose, const kiln_float3* target, float weight,
                                       float max_angle);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-use-using) */

#endif
