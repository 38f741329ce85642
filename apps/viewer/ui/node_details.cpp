// The inspector's page for the selected node.
#include <fmt/core.h>

#include <glm/trigonometric.hpp>

#include "stage/look_through.hpp"
#include "ui/panels.hpp"

namespace kiln::viewer {
namespace {

class PropertyTree {
public:
    PropertyTree(Session& session, std::optional<std::uint32_t> node) : session_(session), node_(node) {}

    /// `prefix` starts the names of the properties' curves. The depth is at most kiln::max_property_depth.
    void draw(const Properties& properties, const std::string& prefix, bool numbered) {
        constexpr std::size_t max_rows = 1000;
        for (std::size_t i = 0; i < std::min(properties.size(), max_rows); ++i) {
            const Property property = properties[i];
            const std::string name = numbered ? std::to_string(i) : std::string(property.name());
            session_.request_glyphs(name);
            if (property.type() != PropertyType::list && property.type() != PropertyType::table) {
                stat_row(name.c_str(), text_of(property, prefix + name));
                continue;
            }
            const Properties items = property.items();
            ImGui::PushID(static_cast<int>(i));
            if (ImGui::TreeNodeEx("items", items.size() <= 8 ? ImGuiTreeNodeFlags_DefaultOpen : 0, "%s",
                                  name.c_str())) {
                draw(items, prefix + name + ".", property.type() == PropertyType::list);
                ImGui::TreePop();
            }
            ImGui::PopID();
        }
        if (properties.size() > max_rows) wrapped(theme::faint, with_commas(properties.size() - max_rows) + " more");
    }

private:
    std::string text_of(const Property& property, const std::string& curve) {
        if (const std::optional<std::string_view> text = property.text()) {
            session_.request_glyphs(*text);
            return fmt::format("\"{}\"", offline::printable(*text));
        }
        if (property.type() == PropertyType::vector) {
            std::string text;
            for (std::size_t i = 0; i < property.items().size(); ++i)
                text += (i == 0 ? "" : ", ") + text_of(property.items()[i], fmt::format("{}.{}", curve, i));
            return text;
        }
        if (property.type() == PropertyType::null) return "null";
        const bool is_boolean = property.type() == PropertyType::boolean;
        const double stored = is_boolean ? (property.boolean() == true ? 1 : 0) : property.number().value_or(0);
        const auto rest = static_cast<float>(stored);
        const float now = node_ ? session_.shown->actor.curve(*node_, curve, rest) : rest;
        if (is_boolean) return now >= 0.5F ? "true" : "false";
        if (now == rest && property.type() == PropertyType::integer)
            return std::to_string(property.integer().value_or(0));
        return fmt::format("{:.6g}", now == rest ? stored : double{now});
    }

    Session& session_;
    std::optional<std::uint32_t> node_;
};

std::string metres_text(float length, const Model& model) {
    return length == 0 ? "none" : fmt::format("{:.4g} m", length * model.metres_per_unit());
}

void draw_instance(Session& session, const Model& model, const Instance& instance) {
    const Mesh mesh = model.meshes()[instance.mesh];
    heading("Mesh");
    stat_row("Name", fmt::format("{}{}{}", mesh.name,
                                 instance.dual_quaternion ? ", dual-quaternion skin"
                                 : instance.skinned       ? ", skinned"
                                                          : "",
                                 instance.mirrored ? ", mirrored" : ""));
    stat_row("Triangles", with_commas(mesh.index_count / 3));
    stat_row("Vertices", fmt::format("{} of {} bytes", with_commas(mesh.vertex_count), mesh.vertex_stride));
    if (!mesh.meshlets.empty()) stat_row("Meshlets", with_commas(mesh.meshlets.size()));
    for (const std::uint32_t material : instance.materials)
        stat_row("Material", std::string(model.materials()[material].name));
    draw_properties(session, "The mesh's properties", mesh.properties());
}

void draw_light(const Model& model, const Light& light) {
    const bool is_spot = light.type == LightType::spot, is_directional = light.type == LightType::directional;
    heading(is_spot ? "Spot light" : is_directional ? "Directional light" : "Point light");
    stat_row("Colour", triple_text(light.color.x, light.color.y, light.color.z));
    stat_row("Intensity", fmt::format("{:.6g} {}", light.intensity, is_directional ? "lux" : "candela"));
    if (!is_directional) stat_row("Range", metres_text(light.range, model));
    if (is_spot)
        stat_row("Cone",
                 fmt::format("{:.4g}° to {:.4g}°", glm::degrees(light.inner_cone), glm::degrees(light.outer_cone)));
}

void draw_camera(Session& session, const Model& model, const kiln::Camera& camera) {
    const bool orthographic = camera.projection == Projection::orthographic;
    heading(orthographic ? "Orthographic camera" : "Perspective camera");
    stat_row("Height",
             orthographic ? metres_text(camera.height, model) : fmt::format("{:.4g}°", glm::degrees(camera.yfov)));
    stat_row("Aspect", camera.aspect > 0 ? fmt::format("{:.4g}", camera.aspect) : "the viewport's");
    stat_row("Near plane", metres_text(camera.near_plane, model));
    stat_row("Far plane", metres_text(camera.far_plane, model));
    if (ImGui::Button("Look through")) session.look_through(camera.node);
}

void draw_collider(const Model& model, const Collider& collider) {
    const glm::vec3 size = to_glm(collider.half_extents) * 2.0F * model.metres_per_unit();
    const std::string radius = "radius " + metres_text(collider.radius, model);
    switch (collider.shape) {
        case ColliderShape::box:
            return stat_row("Box", triple_text(size.x, size.y, size.z, " × ") + " m");
        case ColliderShape::sphere:
            return stat_row("Sphere", radius);
        case ColliderShape::capsule:
            return stat_row("Capsule",
                            radius + ", length " + metres_text(2 * (collider.half_height + collider.radius), model));
        case ColliderShape::hull:
            return stat_row("Convex hull", with_commas(collider.vertices.size()) + " vertices");
        case ColliderShape::mesh:
            return stat_row("Mesh", with_commas(collider.indices.size() / 3) + " triangles");
    }
}

}  // namespace

void draw_properties(Session& session, const char* title, const Properties& properties,
                     std::optional<std::uint32_t> node) {
    if (properties.empty()) return;
    heading(title);
    ImGui::PushID(title);
    PropertyTree(session, node).draw(properties, "", false);
    ImGui::PopID();
}

void draw_node_details(Session& session, const LoadedModel& shown) {
    const Model& model = shown.model();
    if (!session.display.node) {
        heading("Click a node in the view or in the list.");
        return draw_properties(session, "The scene's properties", model.properties());
    }
    const std::uint32_t node = *session.display.node;
    const auto& [rotation, translation, scale] = shown.actor.pose().transforms()[node];
    ImGui::Spacing();
    wrapped(theme::accent,
            fmt::format("{}{}", model.nodes()[node].name, model.nodes()[node].socket ? "  (socket)" : ""));
    stat_row("Translation", triple_text(translation.x, translation.y, translation.z));
    stat_row("Rotation", fmt::format("{:.3f}, {:.3f}, {:.3f}, {:.3f}", rotation.x, rotation.y, rotation.z, rotation.w));
    stat_row("Scale", triple_text(scale.x, scale.y, scale.z));
    for (const Reference& reference : model.references()) {
        if (reference.node != node) continue;
        session.request_glyphs(reference.path);
        stat_row("Stands for", std::string(reference.path));
    }
    draw_properties(session, "Properties", model.nodes()[node].properties(), node);
    for (const Light& light : model.lights()) {
        if (light.node == node) draw_light(model, shown.actor.animated(light));
    }
    if (const std::optional<kiln::Camera> camera = camera_at(model, node))
        draw_camera(session, model, shown.actor.animated(*camera));
    bool first_collider = true;
    for (const Collider& collider : model.colliders()) {
        if (collider.node != node) continue;
        if (std::exchange(first_collider, false)) heading("Colliders");
        draw_collider(model, collider);
    }
    for (const Instance& instance : model.instances()) {
        if (instance.node == node) draw_instance(session, model, instance);
    }
}

}  // namespace kiln::viewer
