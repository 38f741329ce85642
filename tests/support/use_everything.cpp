#include "support/use_everything.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <kiln/player.hpp>
#include <limits>
#include <set>
#include <stdexcept>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "shared/vertex.hpp"

namespace kiln::test {
namespace {

/// Instances may all show one large mesh, and a file's size does not bound that product.
constexpr std::size_t max_instances = 8;

void require(bool holds, const char* promise) {
    if (!holds) throw std::logic_error(promise);
}

/// A sanitizer then sees every byte.
template <class T>
void touch(std::span<const T> values) {
    offline::hash_bytes({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

void touch(std::string_view text) {
    require(offline::is_utf8(text) && std::span(text.data(), text.size() + 1).back() == 0,
            "a string is UTF-8 and ends in a zero");
}

class Walk {
public:
    Walk(const Model& model, std::span<const std::byte> file) : model_(model), file_(file) {}

    void visit_all() const {
        require(model_.space() <= Space::opengl && model_.metres_per_unit() > 0, "the space and unit are real");
        require(std::isfinite(model_.bounds().lower.x) && std::isfinite(model_.bounds().upper.z), "bounds are finite");
        require(inside(model_.rest_pose()).size() == model_.nodes().size(), "each node has a rest pose");
        std::int32_t index = 0;
        for (const Node& node : model_.nodes()) {
            text(node.name);
            visit(node.properties());
            require(node.parent >= -1 && node.parent < index++, "a parent comes first");
            require(model_.find_node(node.name).has_value(), "a node is found by its name");
        }
        for (const Mesh& mesh : model_.meshes()) visit(mesh);
        for (const Instance& instance : model_.instances()) visit(instance);
        for (const Material& material : model_.materials()) visit(material);
        for (const Joint& joint : model_.joints()) require(joint.node < model_.nodes().size(), "a joint has a node");
        for (const Morph& morph : model_.morphs()) {
            text(morph.name);
            require(morph.node < model_.nodes().size(), "a morph has a node");
        }
        for (const ClipFile& clip : model_.clips()) {
            text(clip.name);
            text(clip.path);
        }
        visit(model_.properties());
        visit_level();
    }

private:
    template <class T>
    std::span<const T> inside(std::span<const T> values) const {
        const std::uintptr_t offset =
            reinterpret_cast<std::uintptr_t>(values.data()) - reinterpret_cast<std::uintptr_t>(file_.data());
        require(values.empty() || (offset % alignof(T) == 0 && offset <= file_.size() &&
                                   values.size_bytes() <= file_.size() - offset),
                "a view is aligned and lies in the file");
        return values;
    }

    void text(std::string_view view) const {
        if (!view.empty()) inside(std::span(view.data(), view.size() + 1));
        touch(view);
    }

    void visit(const Properties& properties, std::uint32_t depth = 1) const {
        require(properties.empty() || depth <= max_property_depth, "properties nest no deeper than the limit");
        for (const Property& property : properties) {
            text(property.name());
            text(property.text().value_or(""));
            require(property.type() <= PropertyType::table && std::isfinite(property.number().value_or(0)) &&
                        std::isfinite(property.vector().value_or(Float4{}).w),
                    "a property is of a known type, and finite");
            require(!property.integer() || property.number(), "an integer is a number");
            const bool is_vector = property.type() == PropertyType::vector;
            require(!is_vector || property.vector(), "a vector has two to four numbers");
            visit(property.items(), is_vector ? depth : depth + 1);
        }
        require(properties.empty() || properties.find(properties[properties.size() - 1].name()),
                "a property is found by its name");
    }

    void visit_level() const {
        const std::size_t nodes = model_.nodes().size();
        for (const Light& light : model_.lights()) {
            require(light.node < nodes && light.type <= LightType::directional && std::isfinite(light.direction.z),
                    "a light has a node and a type");
            require(model_.find_curve(light.node, curve_names::light_range).value().rest == light.range,
                    "a light is found by its node");
        }
        for (const Camera& camera : model_.cameras()) {
            require(camera.node < nodes && camera.projection <= Projection::orthographic && std::isfinite(camera.up.z),
                    "a camera has a node and a projection");
        }
        std::set<std::uint32_t> geometries;
        for (const Collider& collider : model_.colliders()) {
            require(collider.node < nodes && collider.shape <= ColliderShape::mesh && std::isfinite(collider.radius) &&
                        inside(collider.vertices).empty() == (collider.shape < ColliderShape::hull),
                    "a collider has a node and a shape");
            if (collider.vertices.empty() || !geometries.insert(collider.geometry).second) continue;
            require(inside(collider.indices).size() % 3 == 0, "a collider has whole triangles");
            for (const std::uint32_t index : collider.indices)
                require(index < collider.vertices.size(), "a collider's index names a vertex");
        }
        for (const Reference& reference : model_.references()) {
            require(reference.node < nodes, "a reference has a node");
            text(reference.path);
        }
        model_.find_curve(0, "stats.tint.0");
    }

    void visit(const Mesh& mesh) const {
        text(mesh.name);
        visit(mesh.properties());
        require(inside(mesh.vertex_bytes).size() == std::size_t{mesh.vertex_count} * mesh.vertex_stride,
                "the vertices are whole");
        require(mesh.attribute(Semantic::position).has_value(), "a mesh has positions");
        for (std::uint32_t i = 0; i < inside(mesh.index_bytes).size() / mesh.index_size; ++i) {
            require(mesh.index(i) < mesh.vertex_count, "an index names a vertex");
        }
        for (const VertexAttribute& attribute : mesh.layout) visit(mesh, attribute);
        visit(mesh, mesh.sections, mesh.index_count);
        const std::size_t all_indices = mesh.index_bytes.size() / mesh.index_size;
        for (const Lod& lod : mesh.lods) visit(mesh, lod.sections, all_indices);
        visit(mesh, mesh.choose_lod(pixels_per_unit(mesh.bounds, Matrix(), {5, 5, 5}, 500)).sections, all_indices);
        for (const Meshlet& meshlet : inside(mesh.meshlets)) visit(mesh, meshlet);
        for (const MorphTarget& target : mesh.targets) {
            require(target.morph < model_.morphs().size(), "a blend shape has a morph");
            for (const MorphDelta& delta : inside(target.deltas)) {
                require(delta.vertex < mesh.vertex_count, "a delta has a vertex");
            }
        }
    }

    void visit(const Mesh& mesh, const VertexAttribute& attribute) const {
        text(attribute.name);
        require(std::uint64_t{attribute.offset} + format::size_of(attribute.format) <= mesh.vertex_stride,
                "an attribute lies in its vertex");
        require(std::isfinite(attribute.scale.x) && std::isfinite(attribute.error), "scales and errors are finite");
        for (std::uint32_t i = 0; i < mesh.vertex_count; ++i) {
            const Float4 value = mesh.read(attribute, i);
            if (attribute.semantic != Semantic::joints) continue;
            for (const float joint : {value.x, value.y, value.z, value.w}) {
                require(joint >= 0 && joint < static_cast<float>(model_.joints().size()), "a vertex's joint exists");
            }
        }
    }

    void visit(const Mesh& mesh, std::span<const Section> sections, std::size_t index_count) const {
        require(sections.size() == mesh.sections.size(), "every level has the mesh's sections");
        for (const Section& section : inside(sections)) {
            require(std::uint64_t{section.first_index} + section.index_count <= index_count,
                    "a section lies in the index buffer");
            inside(mesh.meshlets_of(section));
        }
    }

    void visit(const Mesh& mesh, const Meshlet& meshlet) const {
        const std::uint64_t end = std::uint64_t{meshlet.first_index} + meshlet.index_count;
        require(end <= inside(mesh.meshlet_indices).size() && end * mesh.index_size <= mesh.index_bytes.size() &&
                    std::uint64_t{meshlet.first_vertex} + meshlet.vertex_count <= inside(mesh.meshlet_vertices).size(),
                "a meshlet lies in its tables");
        require(meshlet.vertex_count <= 64 && meshlet.index_count <= 3 * 124 && std::isfinite(meshlet.radius),
                "a meshlet is small");
        meshlet.faces_away({1, 2, 3});
        for (const std::uint8_t corner : mesh.meshlet_indices.subspan(meshlet.first_index, meshlet.index_count)) {
            require(corner < meshlet.vertex_count &&
                        mesh.meshlet_vertices[meshlet.first_vertex + corner] < mesh.vertex_count,
                    "a meshlet's corner is a vertex");
        }
    }

    void visit(const Instance& instance) const {
        require(instance.node < model_.nodes().size() && instance.mesh < model_.meshes().size() &&
                    instance.joint < model_.joints().size(),
                "an instance has a node, a mesh and a joint");
        require(inside(instance.materials).size() == model_.meshes()[instance.mesh].sections.size(),
                "a section has a material");
        for (const std::uint32_t material : instance.materials) {
            require(material < model_.materials().size(), "an instance's material exists");
        }
    }

    void visit(const Material& material) const {
        text(material.name);
        visit(material.properties());
        require(std::isfinite(material.ambient.x) && std::isfinite(material.roughness), "a material is finite");
        for (const Texture& texture : material.textures) {
            text(texture.path);
            require(material.texture(texture.role) && texture.wrap_u <= Wrap::mirror &&
                        texture.wrap_v <= Wrap::mirror && texture.blend <= BlendMode::overlay &&
                        std::isfinite(texture.strength),
                    "a texture's settings are known ones");
        }
    }

    const Model& model_;
    std::span<const std::byte> file_;
};

void skin(const Model& model, const Pose& pose) {
    for (std::size_t i = 0; i < std::min(model.instances().size(), max_instances); ++i) {
        const Instance instance = model.instances()[i];
        std::vector<PosedVertex> vertices(model.meshes()[instance.mesh].vertex_count);
        pose.mirrored(instance);
        pose.deform(instance, vertices);
    }
}

std::array<float, 6> times_in(float duration) {
    return {-1, 0, duration / 3, duration, std::numeric_limits<float>::max(), std::numeric_limits<float>::quiet_NaN()};
}

}  // namespace

void read_everything(const Model& model, std::span<const std::byte> file) {
    Walk(model, file).visit_all();
}

void use_everything(const Model& model, std::span<const std::byte> file) {
    read_everything(model, file);
    Pose pose(model);
    pose.matrix("no such node");
    std::ranges::fill(pose.morph_weights(), 0.7F);
    skin(model, pose);
}

void use_everything(const Model& model, const Clip& clip) {
    touch(clip.name());
    touch(clip.take());
    touch(clip.root_joint());
    for (const Event& event : clip.events()) touch(event.name);
    for (const Track& track : clip.tracks()) touch(track.name);
    for (const WeightTrack& track : clip.weight_tracks()) {
        touch(track.name);
        touch(track.node);
    }
    for (const VisibilityTrack& track : clip.visibility_tracks()) {
        touch(track.name);
        touch(std::as_bytes(track.toggles));
    }
    for (const Curve& curve : clip.curves()) {
        touch(curve.name);
        touch(curve.node);
        for (const float time : times_in(clip.duration())) require(std::isfinite(curve.at(time)), "a curve is finite");
    }
    touch(std::as_bytes(clip.key_times()));
    for (const float time : times_in(clip.duration())) clip.root_motion(0, time);

    const Result<Animation> animation = Animation::bind(model, clip);
    if (!animation) return;
    Pose pose(model);
    for (const float time : times_in(clip.duration())) require(animation->sample(time, pose), "a bound clip plays");
    const PoseSpans spans{pose.transforms(), pose.morph_weights()};
    const std::vector<float> mask(model.nodes().size(), 0.5F);
    const std::array<Animation::Weighted, 2> both{{{&*animation, 0, 1}, {&*animation, clip.duration() / 2, 2}}};
    require(Animation::mix(both, spans), "a bound clip mixes");
    require(animation->blend(clip.duration(), spans, 0.7F, mask), "a bound clip blends");
    require(bool(animation->add(clip.duration(), spans, 0.7F, mask)) == clip.additive(), "an additive clip adds");
    Player player;
    player.play(*animation);
    player.advance(1e6F);
    player.fade_to(*animation, 1, Repeat::once);
    player.advance(0.4F);
    require(player.sample(pose), "a player plays");
    for (std::size_t i = 0; i < std::min(clip.curves().size(), max_instances); ++i) {
        const auto node = static_cast<std::uint32_t>(animation->curve_nodes()[i]);
        const std::optional<CurveId> id = model.find_curve(node, clip.curves()[i].name);
        if (!id) continue;
        require(animation->curve(*id, 0).has_value(), "a bound curve is found");
        player.curve(*id);
    }
    const std::string_view sync = clip.events().empty() ? "" : clip.events()[0].name;
    if (const Result<BlendSpace> space = BlendSpace::make({{*animation, 0}, {*animation, 1}}, sync)) {
        Layer layer;
        layer.set_position(0.3F);
        layer.fade_to(*space, 1);
        for (const float loops : {2.5F, -1.25F}) {
            layer.advance(loops * clip.duration(), [](const PlayedEvent& event) { touch(event.name); });
        }
        require(player.sample(pose, {&layer}), "a layer plays");
    }
    skin(model, pose);
}

void use_everything(const TextureFile& file) {
    require(file.gpu_format().gl_internal_format != 0, "a texture's format is a known one");
    for (std::uint32_t face = 0; face < file.face_count(); ++face) {
        for (std::uint32_t index = 0; index < file.level_count(); ++index) {
            const TextureLevel level = file.level(index, face);
            require(level.row_count * file.gpu_format().block_height >= level.height, "a level's rows cover it");
            touch(level.bytes);
        }
    }
}

void use_everything(const Pack& pack, std::span<const std::byte> file) {
    for (const PackEntry& entry : pack.entries()) {
        touch(entry.name);
        touch(entry.stored);
        const std::ptrdiff_t offset = entry.stored.data() - file.data();
        require(offset > 0 && offset % 16 == 0 && std::ssize(entry.stored) <= std::ssize(file) - offset,
                "an entry is aligned, and lies in the pack");
        require(entry.compressed || entry.size == entry.stored.size(), "a plain entry is stored whole");
        const std::optional<PackEntry> found = pack.find(entry.name);
        require(found && found->name.data() == entry.name.data(), "an entry is found by its name");
    }
}

void use_everything(const Model& model, const BoneTexture& texture) {
    require(!texture.fits(model) || texture.width() == 3 * model.joints().size(), "a texture that fits has the joints");
    touch(texture.texels());
    require(texture.texels().size() == std::size_t{16} * texture.width() * texture.height() * texture.layers(),
            "the texels fill the texture");
    std::vector<Matrix> palette(texture.width() / 3);
    Player player;
    for (const BakedClip& clip : texture.clips()) {
        touch(clip.name);
        for (const float time : times_in(clip.duration)) {
            const BoneFrames frames = texture.frames(clip.index, time);
            require(std::max(frames.row, frames.next_row) < std::uint64_t{texture.height()} * texture.layers(),
                    "a frame's row lies in the texture");
        }
        player.fade_to(clip, 1);
        player.advance(0.4F);
        texture.mix(player.state(texture), palette);
    }
}

}  // namespace kiln::test
