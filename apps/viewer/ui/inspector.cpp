#include <fmt/core.h>
#include <imgui_stdlib.h>

#include <glm/gtc/color_space.hpp>

#include "common/print.hpp"
#include "material/fields.hpp"
#include "material/xml.hpp"
#include "ui/panels.hpp"

namespace kiln::viewer {
namespace {

std::string bytes_text(std::size_t bytes) {
    const auto count = static_cast<double>(bytes);
    return count < 1e6 ? fmt::format("{:.1f} kB", count / 1e3) : fmt::format("{:.1f} MB", count / 1e6);
}

void draw_swatch(ImVec2 at, float side, ImTextureID image, const glm::vec3& linear) {
    const glm::vec3 tint = glm::convertLinearToSRGB(linear);
    const ImU32 color = ImGui::ColorConvertFloat4ToU32({tint.r, tint.g, tint.b, 1});
    const ImVec2 end(at.x + side, at.y + side);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    image ? list.AddImageRounded(image, at, end, {0, 0}, {1, 1}, color, px(4))
          : list.AddRectFilled(at, end, color, px(4));
}

void draw_material_list(LoadedModel& shown) {
    const std::vector<offline::SceneMaterial>& materials = shown.preview().materials;
    const float height = px(32), pitch = height + ImGui::GetStyle().ItemSpacing.y;
    ImGui::BeginChild("materials", {0, std::min(static_cast<float>(materials.size()), 5.5F) * pitch + px(2)});
    ImGui::SetCursorPosY(px(3));
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(materials.size()), pitch);
    while (clipper.Step()) {
        for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
            const auto index = static_cast<std::size_t>(row);
            const offline::SceneMaterial& material = materials[index];
            const auto map = std::ranges::find(material.textures, TextureRole::diffuse, &TextureValues::role);
            const ImVec2 at = ImGui::GetCursorScreenPos();
            ImGui::PushID(row);
            if (ImGui::Selectable("##material", index == shown.material, 0, {0, height})) shown.material = index;
            ImGui::PopID();
            draw_swatch({at.x + px(3), at.y}, height,
                        map != material.textures.end() ? shown.thumbnail(shown.preview().path_of(*map)) : nullptr,
                        to_glm(material.diffuse));
            ImGui::GetWindowDrawList()->AddText({at.x + height + px(12), at.y + px(7)}, theme::text,
                                                material.name.c_str());
        }
    }
    ImGui::EndChild();
}

/// The controls for one material. A change shows at once, and is saved when its control is released.
class MaterialEditor {
public:
    MaterialEditor(Session& session, LoadedModel& shown)
        : session_(session), shown_(shown), material_(shown.preview().materials[shown.material]) {}

    void draw() {
        for (const Field& field : offline::material_fields()) control(field);
        heading("Maps");
        std::map<TextureRole, std::size_t> layers;
        for (const offline::SceneTexture& texture : material_.textures)
            map(texture.role, layers[texture.role]++, shown_.preview().path_of(texture));
        for (const TextureRole role : {TextureRole::diffuse, TextureRole::specular, TextureRole::normal}) {
            if (!layers.contains(role)) map(role, 0, "");
        }
        ImGui::Spacing();
        wrapped(theme::faint, "Edits are saved to " + offline::to_text(shown_.preview().material_file.filename()));
    }

private:
    using Field = offline::Field<MaterialValues>;

    void control(const Field& field) {
        std::string label(field.key);
        std::ranges::replace(label, '_', ' ');
        label[0] = static_cast<char>(std::toupper(label[0]));
        row_label(label);
        std::array<float, 3> value{};
        for (std::size_t i = 0; i < field.components(); ++i) value[i] = field.get(material_, i);
        ImGui::PushID(label.c_str());
        const bool changed = edit(field, value);
        ImGui::PopID();
        for (std::size_t i = 0; i < field.components() && changed; ++i) {
            field.set(material_, i, value[i]);
            session_.edit_material(field.xml_name(i), field.text(material_, i));
        }
    }

    /// Draws the widget for a field's type. Returns whether the user changed the value.
    static bool edit(const Field& field, std::array<float, 3>& value) {
        if (field.type == offline::FieldType::color) {
            return ImGui::ColorEdit3("##color", value.data(), ImGuiColorEditFlags_Float | ImGuiColorEditFlags_HDR);
        }
        if (!field.words.empty()) return choose_word(field.words, value[0]);
        const bool is_wide = field.maximum > 1;
        return ImGui::SliderFloat("##number", value.data(), 0, field.maximum, is_wide ? "%.1f" : "%.2f",
                                  is_wide ? ImGuiSliderFlags_Logarithmic : ImGuiSliderFlags_AlwaysClamp);
    }

    static bool choose_word(std::span<const std::string_view> words, float& value) {
        std::string items;
        for (const std::string_view word : words) items.append(word).push_back('\0');
        int index = static_cast<int>(value);
        const bool changed = ImGui::Combo("##word", &index, items.c_str());
        value = static_cast<float>(index);
        return changed;
    }

    void map(TextureRole role, std::size_t layer, std::string_view path) {
        const std::string field = offline::file_field(role, layer);
        const ImVec2 at = ImGui::GetCursorScreenPos();
        const float side = ImGui::GetFrameHeight();
        const ImTextureID image = shown_.thumbnail(path);
        draw_swatch(at, side, image, glm::vec3(image ? 1 : 0.03F));
        if (image && ImGui::IsMouseHoveringRect(at, {at.x + side, at.y + side})) {
            const DecodedImage& decoded = shown_.asset->images.find(path)->second;
            const glm::vec2 size(decoded.pixels.width, decoded.pixels.height);
            ImGui::BeginTooltip();
            ImGui::Image(image, to_imgui(size * px(256) / std::max(size.x, size.y)));
            ImGui::TextUnformatted(
                fmt::format("{}\n{} × {}, {} on the GPU", path, size.x, size.y, bytes_text(decoded.gpu_bytes()))
                    .c_str());
            ImGui::EndTooltip();
        }
        ImGui::SetCursorScreenPos({at.x + side + px(8), at.y});
        row_label(offline::name_of(role));
        std::string text(path);
        if (ImGui::InputTextWithHint(("##" + field).c_str(), "File name, then Enter", &text,
                                     ImGuiInputTextFlags_EnterReturnsTrue))
            session_.edit_material(field, text);
    }

    Session& session_;
    LoadedModel& shown_;
    offline::SceneMaterial& material_;
};

void draw_statistics(const LoadedModel& shown) {
    const Model& model = shown.model();
    const offline::Cooked& cooked = shown.asset->preview.cooked;
    std::size_t triangles = 0, vertices = 0, sections = 0, clip_bytes = 0, image_bytes = 0, texel_bytes = 0;
    for (const Mesh& mesh : model.meshes()) {
        triangles += mesh.index_count / 3;
        vertices += mesh.vertex_count;
        sections += mesh.sections.size();
    }
    for (const auto& clip : cooked.clips) clip_bytes += clip.bytes.size();
    for (const auto& [path, bytes] : shown.asset->preview.images) image_bytes += bytes.size();
    for (const auto& [path, decoded] : shown.asset->images) texel_bytes += decoded.gpu_bytes();
    const glm::vec3 size = to_box(model.bounds()).size() * model.metres_per_unit();

    heading("Model");
    stat_row("Size", triple_text(size.x, size.y, size.z, " × ") + " m");
    stat_row("Space", std::string(cli::name_of(model.space())));
    stat_row("Unit", fmt::format("{:.4g} m", model.metres_per_unit()));
    stat_row("Triangles", with_commas(triangles));
    stat_row("Vertices", with_commas(vertices));
    stat_row("Meshes", with_commas(model.meshes().size()));
    stat_row("Sections", with_commas(sections));
    stat_row("Instances", with_commas(model.instances().size()));
    stat_row("Nodes", with_commas(model.nodes().size()));
    stat_row("Palette joints", with_commas(model.joints().size()));
    stat_row("Blend shapes", with_commas(model.morphs().size()));
    for (const auto& [label, count] : {std::pair{"Lights", model.lights().size()},
                                       {"Cameras", model.cameras().size()},
                                       {"Colliders", model.colliders().size()},
                                       {"References", model.references().size()}}) {
        if (count != 0) stat_row(label, with_commas(count));
    }
    heading("Files");
    stat_row("Model", bytes_text(cooked.model->bytes.size()));
    stat_row("Clips", fmt::format("{} in {}", bytes_text(clip_bytes), cooked.clips.size()));
    stat_row("Images", fmt::format("{} in {}; {} on the GPU", bytes_text(image_bytes),
                                   shown.asset->preview.images.size(), bytes_text(texel_bytes)));
    if (cooked.bones) stat_row("Bone texture", bytes_text(cooked.bones->bytes.size()));
    heading("Renderer");
    wrapped(theme::text, renderer_name());
}

void draw_warnings(const std::vector<offline::Diagnostic>& warnings) {
    if (warnings.empty()) heading("There are none.");
    for (const offline::Diagnostic& warning : warnings) {
        ImGui::Spacing();
        wrapped(theme::warning, fmt::format("{}{}", name_of(warning.code),
                                            warning.count > 1 ? fmt::format(" × {}", warning.count) : ""));
        if (!warning.file.empty()) wrapped(theme::faint, offline::printable(warning.file));
        wrapped(theme::text, offline::printable(warning.message));
        if (!warning.hint.empty()) wrapped(theme::faint, offline::printable(warning.hint));
    }
}

template <class Content>
void tab(const std::string& label, const Content& content, bool turn_to = false) {
    if (!ImGui::BeginTabItem(label.c_str(), nullptr, turn_to ? ImGuiTabItemFlags_SetSelected : 0)) return;
    ImGui::BeginChild("content");
    content();
    ImGui::EndChild();
    ImGui::EndTabItem();
}

}  // namespace

void draw_inspector(Session& session, LoadedModel& shown) {
    if (!ImGui::BeginTabBar("tabs")) return;
    tab("Materials", [&] {
        if (shown.preview().materials.empty()) return;
        draw_material_list(shown);
        ImGui::Separator();
        ImGui::PushID(static_cast<int>(shown.material));
        MaterialEditor(session, shown).draw();
        draw_properties(session, "Properties", shown.model().materials()[shown.material].properties());
        ImGui::PopID();
    });
    const std::optional<std::uint32_t> node = session.display.node;
    tab(
        "Node", [&] { draw_node_details(session, shown); }, std::exchange(shown.inspected, node) != node && node);
    tab("Figures", [&] { draw_statistics(shown); });
    const std::vector<offline::Diagnostic>& warnings = shown.report.diagnostics.list();
    tab(warnings.empty() ? "Warnings###warnings" : fmt::format("Warnings ({})###warnings", warnings.size()),
        [&] { draw_warnings(warnings); });
    ImGui::EndTabBar();
}

}  // namespace kiln::viewer
