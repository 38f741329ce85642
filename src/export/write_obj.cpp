#include <fmt/compile.h>

#include <glm/matrix.hpp>
#include <iterator>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "export/obj.hpp"
#include "placement.hpp"
#include "scene/limits.hpp"
#include "scene/origin.hpp"
#include "scene/srgb.hpp"
#include "scene/values.hpp"

namespace kiln::offline {
namespace {

/// From a model's own space and unit to OBJ's. Stated apart from convert_space(), so that each checks the other.
Matrix to_obj_space(const Model& model) {
    const float s = model.metres_per_unit();
    if (model.space() == Space::d3d) return {{s, 0, 0, 0}, {0, s, 0, 0}, {0, 0, -s, 0}};
    if (model.space() == Space::d3d_z_up) return {{s, 0, 0, 0}, {0, 0, s, 0}, {0, s, 0, 0}};
    return {{s, 0, 0, 0}, {0, s, 0, 0}, {0, 0, s, 0}};
}

/// A final backslash would continue the line.
std::string obj_name(std::string_view name) {
    std::string text = printable(name);
    text.erase(text.find_last_not_of(' ') + 1);
    if (text.empty() || text.ends_with('\\')) text += '_';
    return text;
}

glm::dmat4 widened(const Matrix& m) {
    return glm::transpose(glm::mat4(loaded(m.x), loaded(m.y), loaded(m.z), {0, 0, 0, 1}));
}

/// Places far instances in doubles. Pose::deform() would round their vertices to the floats of model space.
class FarPlacer {
public:
    FarPlacer(const Model& model, const Pose& pose, const Matrix& world)
        : model_(model), unplaced_(pose), world_(widened(world)), metres_(shortest_decimal(model.metres_per_unit())) {
        for (const Node& node : model.nodes()) {
            const glm::dmat4 local = to_precise_matrix(loaded(pose.transforms()[matrices_.size()]));
            matrices_.push_back(node.parent < 0 ? local : matrices_[static_cast<std::size_t>(node.parent)] * local);
        }
        std::ranges::fill(unplaced_.transforms(), Transform());
        unplaced_.update();
    }

    /// Returns the instance's positions in OBJ's space. `posed` has them in model space.
    std::vector<glm::dvec3> place(const Instance& instance, std::vector<PosedVertex> posed) const {
        glm::dmat4 matrix = world_;
        if (!instance.skinned) {
            unplaced_.deform(instance, posed);
            matrix *= matrices_[model_.joints()[instance.joint].node];
        }
        const glm::dvec3 origin = exported_origin(model_);
        std::vector<glm::dvec3> positions;
        positions.reserve(posed.size());
        for (const PosedVertex& vertex : posed)
            positions.push_back(origin +
                                to_y_up(model_.space(), matrix * glm::dvec4(loaded(vertex.position), 1)) * metres_);
        return positions;
    }

private:
    const Model& model_;
    Pose unplaced_;
    glm::dmat4 world_;
    double metres_;
    std::vector<glm::dmat4> matrices_;
};

class ObjText {
public:
    ObjText(const Model& model, const Pose& pose, const Matrix& world)
        : model_(model), pose_(pose), world_(world), placement_(to_obj_space(model) * world) {}

    void add(const Instance& instance) {
        const Mesh mesh = model_.meshes()[instance.mesh];
        fmt::format_to(out(), "o {}\n", obj_name(model_.nodes()[instance.node].name));
        const Counts before = counts_;
        std::vector<PosedVertex> vertices(mesh.vertex_count);
        pose_.deform(instance, vertices);
        vertices.resize(mesh.vertex_count - mesh.lod_vertex_count);
        add_vertices(mesh, vertices, far_positions(instance, vertices));
        const bool mirrored = pose_.mirrored(instance);
        const bool left_handed = model_.space() == Space::d3d || model_.space() == Space::d3d_z_up;
        for (std::size_t i = 0; i < mesh.sections.size(); ++i) {
            if (mesh.sections[i].index_count == 0) continue;
            fmt::format_to(out(), "usemtl {}\n", obj_name(model_.materials()[instance.materials[i]].name));
            add_faces(mesh, mesh.sections[i], before, left_handed != mirrored);
        }
    }

    std::string take() { return std::move(text_); }

private:
    struct Counts {
        std::size_t positions = 0, uvs = 0, normals = 0;
    };

    std::back_insert_iterator<std::string> out() { return std::back_inserter(text_); }

    /// Empty for an instance that floats place well enough.
    std::vector<glm::dvec3> far_positions(const Instance& instance, const std::vector<PosedVertex>& vertices) {
        const Float3 place = transform_point(placement_ * pose_.palette()[instance.joint], {});
        if (exported_origin(model_) == glm::dvec3(0) && largest_coordinate(loaded(place)) < far_distance) return {};
        if (!far_placer_) far_placer_.emplace(model_, pose_, world_);
        return far_placer_->place(instance, vertices);
    }

    void add_vertices(const Mesh& mesh, std::span<const PosedVertex> vertices, std::span<const glm::dvec3> precise) {
        const std::optional<VertexAttribute> color = mesh.attribute(Semantic::color);
        for (std::uint32_t i = 0; i < vertices.size(); ++i, ++counts_.positions) {
            if (precise.empty()) {
                const Float3 p = transform_point(placement_, vertices[i].position);
                fmt::format_to(out(), FMT_COMPILE("v {} {} {}"), p.x, p.y, p.z);
            } else {
                fmt::format_to(out(), FMT_COMPILE("v {:.6f} {:.6f} {:.6f}"), precise[i].x, precise[i].y, precise[i].z);
            }
            if (color) {
                const Float4 c = mesh.read(*color, i);
                fmt::format_to(out(), FMT_COMPILE(" {} {} {}"), linear_to_srgb(c.x), linear_to_srgb(c.y),
                               linear_to_srgb(c.z));
            }
            text_ += '\n';
        }
        if (const auto uv = mesh.attribute(Semantic::uv)) {
            for (std::uint32_t i = 0; i < vertices.size(); ++i, ++counts_.uvs) {
                const Float4 t = mesh.read(*uv, i);
                fmt::format_to(out(), FMT_COMPILE("vt {} {}\n"), t.x, model_.space() == Space::opengl ? t.y : 1 - t.y);
            }
        }
        if (mesh.attribute(Semantic::normal)) {
            for (std::uint32_t i = 0; i < vertices.size(); ++i, ++counts_.normals) {
                const Float3 n = transform_normal(placement_, vertices[i].normal);
                fmt::format_to(out(), FMT_COMPILE("vn {} {} {}\n"), n.x, n.y, n.z);
            }
        }
    }

    void add_faces(const Mesh& mesh, const Section& section, const Counts& before, bool reverse) {
        const bool has_uvs = counts_.uvs != before.uvs;
        const bool has_normals = counts_.normals != before.normals;
        for (std::uint32_t first = section.first_index; first < section.first_index + section.index_count; first += 3) {
            text_ += 'f';
            for (const std::uint32_t corner : {0U, reverse ? 2U : 1U, reverse ? 1U : 2U}) {
                const std::size_t number = std::size_t{mesh.index(first + corner)} + 1;
                fmt::format_to(out(), FMT_COMPILE(" {}"), before.positions + number);
                if (has_uvs || has_normals) text_ += '/';
                if (has_uvs) fmt::format_to(out(), FMT_COMPILE("{}"), before.uvs + number);
                if (has_normals) fmt::format_to(out(), FMT_COMPILE("/{}"), before.normals + number);
            }
            text_ += '\n';
        }
    }

    const Model& model_;
    const Pose& pose_;
    Matrix world_;
    Matrix placement_;
    std::optional<FarPlacer> far_placer_;
    std::string text_ = "# Exported by kiln: metres, right-handed, Y up\n";
    Counts counts_;
};

}  // namespace

std::string write_obj(const Model& model, const Pose& pose, const Matrix& world, bool only_visible) {
    Budget placed = Budget::of_placed_vertices();
    for (const Instance& instance : model.instances()) placed.spend(model.meshes()[instance.mesh].index_count);
    ObjText text(model, pose, world);
    for (const Instance& instance : model.instances()) {
        if (!only_visible || pose.visible(instance.node)) text.add(instance);
    }
    return text.take();
}

}  // namespace kiln::offline
