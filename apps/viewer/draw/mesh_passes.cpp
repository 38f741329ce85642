#include "draw/mesh_passes.hpp"

#include <glm/gtc/matrix_inverse.hpp>

#include "draw/gizmos.hpp"

namespace kiln::viewer {
namespace {

/// The opaque pass draws a blended material's opaque texels, so that they hide each other in any order. The others are
/// blended.
constexpr float nearly_opaque = 0.99F;
constexpr float nearly_transparent = 0.004F;
constexpr float no_alpha_limit = 1e30F;

}  // namespace

MeshPasses::MeshPasses(GpuModels& models, Programs& programs, const FrameInput& input, glm::vec2 size,
                       LightBuffer* lights)
    : models_(models), programs_(programs), input_(input), lights_(lights), list_(list_draws(input, size)) {
    for (auto& [asset, gpu] : models) {
        if (asset != input.placements[0].asset) {
            gpu.upload_pose(asset->rest_pose, {}, {});
        } else {
            gpu.upload_pose(input.actor.pose(), input.crowd ? input.crowd->members : std::span<const BoneState>(),
                            input.display.node);
        }
    }
}

void MeshPasses::select_program(Pass pass, const DrawItem& item) {
    const DisplayOptions& display = input_.display;
    const GpuModel& gpu = gpu_of(item);
    const bool uses_alpha = item.alpha_mode != AlphaMode::opaque;
    const bool textured =
        pass == Pass::surface ? display.lit() : uses_alpha && (pass == Pass::shadow || pass == Pass::pick);
    ShaderVariant variant{.pass = pass,
                          .view = pass == Pass::surface ? display.view : ViewMode::lit,
                          .skinning = gpu.skinning(item.instance),
                          .baked = gpu.baked(),
                          .fading = gpu.baked() && item.copies.fading,
                          .own_lights = lights_ && pass == Pass::surface,
                          .uses_alpha = textured && uses_alpha,
                          .v_from_top = item.placement->model().space() != Space::opengl};
    if (textured) variant.material = gpu.material(item.material).defines;
    program_ = &programs_.for_meshes(variant);
    program_->use();
    gpu.bind();
    if (textured) gpu.material(item.material).bind(*program_, item.values(), display.green_down);
    program_->set("phong_colors", gpu.asset().preview.phong_colors);
    program_->set("world_to_stored", axes_of(input_.actor.model().space()));
}

Program& MeshPasses::use_program(Pass pass, const DrawItem& item) {
    const Placement& placement = *item.placement;
    const GpuModel& gpu = gpu_of(item);
    const std::tuple state(pass, placement.asset, item.material, gpu.skinning(item.instance), item.copies.fading);
    if (!program_ || state != program_state_) select_program(pass, item);
    program_state_ = state;

    const glm::mat3 linear(placement.to_world);
    const bool mirrored = gpu.baked()
                              ? item.instance.mirrored
                              : (placement.owner ? *placement.pose : input_.actor.pose()).mirrored(item.instance);
    glFrontFace(mirrored != (glm::determinant(linear) < 0) ? GL_CW : GL_CCW);
    program_->set("model_to_world", placement.to_world);
    program_->set("normal_to_world", glm::inverseTranspose(linear));
    return *program_;
}

bool MeshPasses::has_data(const Mesh& mesh) const {
    const DisplayOptions& display = input_.display;
    if (display.view == ViewMode::meshlets) return !mesh.meshlets.empty();
    if (display.view == ViewMode::normals) return mesh.attribute(Semantic::normal).has_value();
    if (display.view == ViewMode::tangents) return mesh.attribute(Semantic::tangent).has_value();
    if (display.view == ViewMode::checker || display.view == ViewMode::uv)
        return mesh.attribute(Semantic::uv, display.set).has_value();
    return display.view != ViewMode::colors || mesh.attribute(Semantic::color, display.set);
}

void MeshPasses::count(std::size_t indices, Copies copies) {
    ++counts_.calls;
    counts_.triangles += indices / 3 * copies.count;
}

void MeshPasses::draw_meshlets(Program& program, const DrawItem& item) {
    const Placement& placement = *item.placement;
    GpuModel& gpu = gpu_of(item);
    const Mesh& mesh = gpu.mesh(item.instance).mesh();
    const glm::mat4 to_mesh = glm::inverse(placement.to_world * to_glm(placement.pose->palette()[item.instance.joint]));
    const Float3 eye = to_float3(apply(to_mesh, input_.camera.eye()));
    for (const Meshlet& meshlet : mesh.meshlets_of(item.section)) {
        if (!input_.crowd && !item.values().double_sided && meshlet.faces_away(eye)) continue;
        program.set("meshlet", static_cast<GLuint>(&meshlet - mesh.meshlets.data()));
        gpu.draw(program, item.instance, {meshlet.first_index, meshlet.index_count, {}}, {}, item.copies);
        count(meshlet.index_count, item.copies);
    }
}

void MeshPasses::draw_surface(const DrawItem& item, glm::vec2 alpha_range, std::span<const std::uint32_t> reordered) {
    if (!item.in_view) return;
    const DisplayOptions& display = input_.display;
    GpuModel& gpu = gpu_of(item);
    const bool present = has_data(gpu.mesh(item.instance).mesh());
    Program& program = use_program(Pass::surface, item);
    if (display.lit()) {
        program.set("alpha_range", alpha_range);
        if (lights_) program.set("light_count", lights_->select(item.bounds));
    } else {
        program.set("has_data", present);
        program.set("line_color", glm::vec4(1));
    }
    if (display.view == ViewMode::meshlets && present) return draw_meshlets(program, item);
    const VertexSets sets = display.lit() ? gpu.material(item.material).sets : VertexSets{{display.set}, display.set};
    reordered.empty() ? gpu.draw(program, item.instance, item.section, sets, item.copies)
                      : gpu.draw_reordered(program, item.instance, reordered, sets);
    count(item.section.index_count, item.copies);
}

void MeshPasses::draw_silhouette(Pass pass, const DrawItem& item, float least_alpha) {
    GpuModel& gpu = gpu_of(item);
    Program& program = use_program(pass, item);
    program.set("least_alpha", least_alpha);
    program.set("identity", identity_color(item.placement->selects(item.instance.node)));
    gpu.draw(program, item.instance, item.section, gpu.material(item.material).sets, item.copies);
}

void MeshPasses::draw_shadow_casters() {
    for (const DrawItem& item : list_.all) draw_silhouette(Pass::shadow, item, 0.5F);
}

void MeshPasses::draw_identities() {
    for (const DrawItem& item : list_.all) {
        set_enabled(GL_CULL_FACE, input_.display.view != ViewMode::backfaces && !item.values().double_sided);
        if (item.in_view) draw_silhouette(Pass::pick, item, nearly_transparent);
    }
    glDisable(GL_CULL_FACE);
}

void MeshPasses::draw_opaque() {
    program_ = nullptr;
    const bool shows_backs = input_.display.view == ViewMode::backfaces;
    if (shows_backs) glPolygonOffset(0, 0);
    for (const DrawItem& item : list_.all) {
        set_enabled(GL_CULL_FACE, shows_backs || !item.values().double_sided);
        if (!item.blended() || item.values().opacity >= nearly_opaque)
            draw_surface(item, {nearly_opaque, no_alpha_limit});
    }
    if (shows_backs) {
        // Without a depth offset, a closed mesh's back faces would show along its silhouette.
        glCullFace(GL_FRONT);
        glPolygonOffset(4, 6);
        for (const DrawItem& item : list_.all) draw_surface(item, {nearly_opaque, no_alpha_limit});
        glCullFace(GL_BACK);
    }
    glDisable(GL_CULL_FACE);
}

void MeshPasses::draw_transparent() {
    constexpr glm::vec2 translucent{nearly_transparent, nearly_opaque};
    program_ = nullptr;
    for (const DrawItem& item : list_.blended) {
        set_enabled(GL_CULL_FACE, input_.crowd || !item.values().double_sided);
        if (!input_.crowd) {
            draw_surface(item, translucent, back_to_front(item, input_.camera));
            continue;
        }
        // Only the GPU knows a member's pose. At least the back faces of a closed shape lie behind its front faces.
        if (item.values().double_sided) {
            glCullFace(GL_FRONT);
            draw_surface(item, translucent);
            glCullFace(GL_BACK);
        }
        draw_surface(item, translucent);
    }
    glDisable(GL_CULL_FACE);
}

void MeshPasses::draw_overlays() {
    const DisplayOptions& display = input_.display;
    program_ = nullptr;
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    for (const DrawItem& item : list_.all) {
        const bool selected = item.placement->selects(item.instance.node) == display.node && !input_.crowd;
        if (!item.in_view || (!selected && !display.wireframe)) continue;
        Program& program = use_program(Pass::wireframe, item);
        program.set("has_data", true);
        program.set("line_color", selected ? glm::vec4(selection_color, 0.6F) : glm::vec4(0.02F, 0.03F, 0.05F, 0.8F));
        gpu_of(item).draw(program, item.instance, item.section, {}, item.copies);
    }
    glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    if (!display.vectors) return;
    const Copies everyone{0, input_.crowd ? input_.crowd->steady.count + input_.crowd->fading.count : 1};
    for (const Placement& placement : input_.placements) {
        for (const Instance& instance : placement.model().instances()) {
            if (!placement.shows(display, instance.node)) continue;
            const DrawItem item{&placement, instance};
            gpu_of(item).draw_points(use_program(Pass::vectors, item), instance, everyone);
        }
    }
}

}  // namespace kiln::viewer
