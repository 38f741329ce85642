#include "draw/mesh_passes.hpp"

#include <algorithm>

#include "draw/guides.hpp"

namespace kiln::viewer {
namespace {

/// The solid pass takes a map's opaque texels, so that they hide each other whatever the order. The rest is blended.
constexpr float nearly_opaque = 0.99F;
constexpr float nearly_clear = 0.004F;
constexpr float beyond_opaque = 1e30F;

Float3 to_float3(const glm::vec3& v) {
    return {v.x, v.y, v.z};
}

/// In the model's space. A crowd takes one draw, so its nearest member decides for all.
glm::vec3 eye_in_model(const Shot& shot) {
    const glm::vec3 eye = shot.camera.eye();
    return apply(glm::inverse(shot.to_world()), shot.crowd ? eye - shot.crowd->nearest_to(eye) : eye);
}

}  // namespace

MeshPasses::MeshPasses(GpuModel& gpu, Programs& programs, const Shot& shot, int height)
    : gpu_(gpu), programs_(programs), shot_(shot), eye_(eye_in_model(shot)) {
    const Model& model = shot.actor.model();
    const Pose& pose = shot.actor.pose();
    const bool left_handed = model.space() == Space::d3d || model.space() == Space::d3d_z_up;
    const glm::mat4 to_world = shot.to_world();
    const glm::vec3 eye = shot.camera.eye();
    const float focal_pixels = static_cast<float>(height) / Camera::span();
    for (const Instance& instance : model.instances()) {
        if (!shot.look.shows(model, instance)) continue;
        const bool mirrored = gpu.baked() ? instance.mirrored : pose.mirrored(instance);
        const Mesh& mesh = gpu.mesh(instance).mesh();
        const Matrix& matrix = pose.palette()[instance.joint];
        const float pixels = pixels_per_unit(mesh.bounds, matrix, to_float3(eye_), focal_pixels);
        const std::span<const Section> sections =
            shot.look.lod ? sections_at(mesh, *shot.look.lod) : mesh.choose_lod(pixels).sections;
        for (std::size_t i = 0; i < sections.size(); ++i) {
            if (sections[i].index_count == 0) continue;
            const std::uint32_t material = instance.materials[i];
            const bool see_through = shot.look.lit() && (gpu.material(material).has_alpha_map ||
                                                         gpu.asset().preview.materials[material].values.opacity < 1);
            const glm::vec3 centre = apply(to_glm(matrix), to_box(sections[i].bounds).centre());
            const float depth = glm::distance(eye, apply(to_world, centre));
            parts_.push_back({instance, sections[i], material, left_handed != mirrored, see_through, depth});
        }
    }
    // What shows through comes last, which a crowd's coverage does not need but does not mind.
    std::ranges::stable_sort(parts_, {}, [](const Part& part) {
        return std::tuple(part.see_through, part.see_through && part.depth >= 0 ? -part.depth : 0, part.material);
    });
}

Program& MeshPasses::use(Pass pass, const Part& part) {
    glFrontFace(part.clockwise ? GL_CW : GL_CCW);
    const std::tuple wanted(pass, part.material, gpu_.skinning(part.instance));
    if (program_ && wanted == in_use_) return *program_;
    in_use_ = wanted;

    const Look& look = shot_.look;
    const Space space = shot_.actor.model().space();
    const bool textured = pass == Pass::surface ? look.lit() : pass == Pass::shadow && part.see_through;
    Variant variant{.pass = pass,
                    .view = pass == Pass::surface ? look.view : View::lit,
                    .skinning = gpu_.skinning(part.instance),
                    .baked = gpu_.baked(),
                    .see_through = textured && part.see_through,
                    .v_from_top = space != Space::opengl};
    if (textured) variant.material = gpu_.material(part.material).defines;
    program_ = &programs_.for_meshes(variant);
    program_->use();
    if (textured) gpu_.material(part.material).bind(*program_, gpu_.asset().preview.materials[part.material].values);
    program_->set("green", look.green_down ? 1.0F : -1.0F);
    program_->set("world_to_stored", axes_of(space));
    return *program_;
}

bool MeshPasses::has_data(const Mesh& mesh) const {
    const Look& look = shot_.look;
    if (look.view == View::meshlets) return !mesh.meshlets.empty();
    if (look.view == View::normals) return mesh.attribute(Semantic::normal).has_value();
    if (look.view == View::tangents) return mesh.attribute(Semantic::tangent).has_value();
    if (look.view == View::checker || look.view == View::uv) return mesh.attribute(Semantic::uv, look.set).has_value();
    return look.view != View::colors || mesh.attribute(Semantic::color, look.set);
}

void MeshPasses::draw_counted(Program& program, const Part& part, const Section& range) {
    const Look& look = shot_.look;
    gpu_.draw(program, part.instance, range,
              look.lit() ? gpu_.material(part.material).sets : VertexSets{{look.set}, look.set});
    ++counts_.calls;
    counts_.triangles += range.index_count / 3 * (shot_.crowd ? shot_.crowd->members.size() : 1);
}

void MeshPasses::draw_meshlets(Program& program, const Part& part) {
    const Mesh& mesh = gpu_.mesh(part.instance).mesh();
    const glm::mat4 to_mesh = glm::inverse(to_glm(shot_.actor.pose().palette()[part.instance.joint]));
    const Float3 eye = to_float3(apply(to_mesh, eye_));
    for (const Meshlet& meshlet : mesh.meshlets_of(part.section)) {
        if (!shot_.crowd && meshlet.faces_away(eye)) continue;
        program.set("meshlet", static_cast<GLuint>(&meshlet - mesh.meshlets.data()));
        draw_counted(program, part, {meshlet.first_index, meshlet.index_count, {}});
    }
}

void MeshPasses::surface(const Part& part, glm::vec2 alpha_range) {
    const Look& look = shot_.look;
    const bool present = has_data(gpu_.mesh(part.instance).mesh());
    Program& program = use(Pass::surface, part);
    if (look.lit()) {
        program.set("alpha_range", alpha_range);
    } else {
        program.set("has_data", present);
        program.set("line_color", glm::vec4(1));
    }
    if (look.view == View::meshlets && present) return draw_meshlets(program, part);
    draw_counted(program, part, part.section);
}

void MeshPasses::shadows() {
    for (const Part& part : parts_)
        gpu_.draw(use(Pass::shadow, part), part.instance, part.section, gpu_.material(part.material).sets);
}

void MeshPasses::solid() {
    program_ = nullptr;
    glEnable(GL_CULL_FACE);
    if (shot_.look.view == View::backfaces) glPolygonOffset(0, 0);
    for (const Part& part : parts_) {
        // One draw cannot sort a crowd's members, so there alpha decides how many of a pixel's samples are covered.
        const bool by_coverage = shot_.crowd && part.see_through;
        set_enabled(GL_SAMPLE_ALPHA_TO_COVERAGE, by_coverage);
        if (by_coverage) {
            surface(part, {nearly_clear, beyond_opaque});
        } else if (!part.see_through || gpu_.asset().preview.materials[part.material].values.opacity >= nearly_opaque) {
            surface(part, {nearly_opaque, beyond_opaque});
        }
    }
    glDisable(GL_SAMPLE_ALPHA_TO_COVERAGE);
    if (shot_.look.view == View::backfaces) {
        // Pushed back, or those of a closed mesh would show along its outlines, where they meet the front ones.
        glCullFace(GL_FRONT);
        glPolygonOffset(4, 6);
        for (const Part& part : parts_) surface(part, {nearly_opaque, beyond_opaque});
        glCullFace(GL_BACK);
    }
    glDisable(GL_CULL_FACE);
}

void MeshPasses::see_through() {
    program_ = nullptr;
    glEnable(GL_CULL_FACE);
    for (const Part& part : parts_) {
        if (part.see_through && !shot_.crowd) surface(part, {nearly_clear, nearly_opaque});
    }
    glDisable(GL_CULL_FACE);
}

void MeshPasses::overlays() {
    const Look& look = shot_.look;
    program_ = nullptr;
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    for (const Part& part : parts_) {
        const bool selected = part.instance.node == look.node && !shot_.crowd;
        if (!selected && !look.wireframe) continue;
        Program& program = use(Pass::wireframe, part);
        program.set("has_data", true);
        program.set("line_color", selected ? glm::vec4(selection_color, 0.6F) : glm::vec4(0.02F, 0.03F, 0.05F, 0.8F));
        gpu_.draw(program, part.instance, part.section, {});
    }
    glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    const Model& model = shot_.actor.model();
    for (const Instance& instance : model.instances()) {
        if (look.vectors && look.shows(model, instance)) gpu_.draw_points(use(Pass::vectors, {instance}), instance);
    }
}

}  // namespace kiln::viewer
