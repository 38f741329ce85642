/* In C99: opens a model from a folder or a pack, lists what a renderer would draw, then plays one of its clips and
 * prints where a node goes.
 *
 *     example_c game.kpak Robot.kmesh Walk Hips
 */
#include <kiln.h>
#include <stdio.h>

static void list_draws(const kiln_model* model) {
    kiln_instance instance;
    for (uint32_t i = 0; kiln_model_get_instance(model, i, &instance) == KILN_OK; ++i) {
        kiln_node node;
        kiln_mesh mesh;
        kiln_model_get_node(model, instance.node, &node);
        kiln_model_get_mesh(model, instance.mesh, &mesh);
        printf("%s: %u vertices, hp %g\n", node.name, mesh.vertex_count,
               kiln_properties_number(&node.properties, "hp", 0));
        for (uint32_t s = 0; s < mesh.section_count; ++s) {
            kiln_material material;
            kiln_texture map = {.path = "no image"};
            kiln_model_get_material(model, instance.materials[s], &material);
            kiln_material_find_texture(model, instance.materials[s], KILN_ROLE_DIFFUSE, &map);
            printf("  %u triangles of %s, %s\n", mesh.sections[s].index_count / 3, material.name, map.path);
        }
    }
}

static int play(const kiln_model* model, const kiln_animation* animation, const char* node_name) {
    uint32_t node;
    if (animation == NULL || kiln_model_find_node(model, node_name, &node) != KILN_OK) {
        fputs("the model has no such clip or node\n", stderr);
        return 1;
    }
    kiln_pose* pose = kiln_pose_create(model);
    kiln_player* player = kiln_player_create();
    kiln_pose_arrays arrays;
    kiln_pose_get_arrays(pose, &arrays);
    kiln_player_play(player, animation, 0, KILN_REPEAT_ONCE);
    for (kiln_player_state state = {0}; !state.finished; kiln_player_advance(player, 0.25F, NULL, NULL, NULL)) {
        kiln_player_sample(player, NULL, 0, pose);
        kiln_player_get_state(player, &state);
        const kiln_matrix* at = &arrays.matrices[node];
        printf("%.2f s: %.3f %.3f %.3f\n", (double)state.time, (double)at->x.w, (double)at->y.w, (double)at->z.w);
    }
    kiln_player_destroy(player);
    kiln_pose_destroy(pose);
    return 0;
}

int main(int argc, char** argv) {
    if (argc != 5) {
        fputs("usage: example_c FOLDER|PACK MODEL CLIP NODE\n", stderr);
        return 2;
    }
    kiln_error error;
    kiln_assets* assets = kiln_assets_create();
    kiln_model* model = NULL;
    kiln_clip_set* clips = NULL;
    if (kiln_assets_mount(assets, argv[1], &error) == KILN_OK) model = kiln_assets_model(assets, NULL, argv[2], &error);
    if (model != NULL) clips = kiln_assets_clips(assets, model, &error);

    int status = 1;
    if (clips == NULL) {
        fprintf(stderr, "%s\n", error.message);
    } else {
        list_draws(model);
        status = play(model, kiln_clip_set_find(clips, argv[3]), argv[4]);
    }
    kiln_clip_set_destroy(clips);
    kiln_model_destroy(model);
    kiln_assets_destroy(assets);
    return status;
}
