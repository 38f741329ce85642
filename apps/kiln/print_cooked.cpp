#include <fmt/core.h>

#include "base/text.hpp"
#include "clip_notes.hpp"
#include "json.hpp"
#include "material/fields.hpp"
#include "print.hpp"
#include "print_images.hpp"
#include "print_meshes.hpp"
#include "print_nodes.hpp"

namespace kiln::cli {
namespace {

using cli::name_of;
using offline::name_of;
using offline::printable;

struct Totals {
    std::uint64_t triangles = 0;
    std::uint64_t vertices = 0;
    std::uint64_t placed_triangles = 0;
};

Totals totals_of(const Model& model) {
    Totals totals;
    for (const Mesh& mesh : model.meshes()) {
        totals.triangles += mesh.index_count / 3;
        totals.vertices += mesh.vertex_count;
    }
    for (const Instance& instance : model.instances())
        totals.placed_triangles += model.meshes()[instance.mesh].index_count / 3;
    return totals;
}

template <class Values>
void add_fields(const Values& values, std::span<const offline::Field<Values>> fields, Json& json) {
    using enum offline::FieldType;
    for (const offline::Field<Values>& field : fields) {
        Json& slot = json[std::string(field.key)];
        const float first = field.get(values, 0);
        if (field.type == word) {
            slot = field.text(values, 0);
        } else if (field.type == flag) {
            slot = first != 0;
        } else if (field.type == count) {
            slot = static_cast<std::uint64_t>(first);
        } else if (field.components() == 1) {
            slot = cli::number(first);
        } else {
            for (std::size_t i = 0; i < field.components(); ++i) slot.push_back(cli::number(field.get(values, i)));
        }
    }
}

Json material_json(const Material& material) {
    Json json{{"name", material.name}, {"textures", Json::object()}};
    add_fields<MaterialValues>(material, offline::material_fields(), json);
    json["properties"] = properties_json(material.properties());
    json["maps"] = Json::array();
    for (const Texture& texture : material.textures) {
        json["textures"].emplace(name_of(texture.role), texture.path);
        add_fields<TextureValues>(texture, offline::texture_fields(),
                                  json["maps"].emplace_back(Json{{"path", texture.path}}));
    }
    return json;
}

std::size_t file_size(const offline::Cooked& cooked) {
    return cooked.compressed_model.empty() ? cooked.model->bytes.size() : cooked.compressed_model.size();
}

void print_size(const offline::Cooked& cooked) {
    fmt::print("size       {} bytes{}\n", file_size(cooked),
               cooked.compressed_model.empty() ? "" : fmt::format(", compressed from {}", cooked.model->bytes.size()));
}

/// Lists the render state or sampler: each word, flag and UV set that differs from `usual`'s.
template <class Values>
std::string unusual_state(const Values& values, const Values& usual, std::span<const offline::Field<Values>> fields) {
    std::string text;
    for (const offline::Field<Values>& field : fields) {
        const bool is_state = !field.words.empty() || field.type == offline::FieldType::count;
        if (!is_state || field.get(values, 0) == field.get(usual, 0)) continue;
        text += fmt::format(", {}", field.key);
        if (field.type != offline::FieldType::flag) text += " " + field.text(values, 0);
    }
    return text;
}

void print_materials(const Model& model) {
    if (!model.materials().empty()) fmt::print("\nmaterials\n");
    for (const Material& material : model.materials()) {
        fmt::print(
            "  {}{}{}\n", printable(material.name),
            unusual_state<MaterialValues>(material, {}, offline::material_fields()),
            material.alpha_mode == AlphaMode::mask ? fmt::format(", alpha_cutoff {}", material.alpha_cutoff) : "");
        for (const Texture& texture : material.textures) {
            fmt::print("    {}: {}{}\n", name_of(texture.role), printable(texture.path),
                       unusual_state<TextureValues>(texture, {.role = texture.role}, offline::texture_fields()));
        }
        print_properties(material.properties(), 4);
    }
}

void print_model(const Model& model) {
    const Totals totals = totals_of(model);
    fmt::print("space      {}, {} m a unit\n", name_of(model.space()), model.metres_per_unit());
    fmt::print("triangles  {} stored, {} placed\n", totals.triangles, totals.placed_triangles);
    fmt::print("vertices   {}\n", totals.vertices);
    fmt::print("nodes      {}\n", model.nodes().size());
    fmt::print("joints     {}\n", model.joints().size());
    fmt::print("instances  {}\n", model.instances().size());
    print_level_counts(model);
    fmt::print("bounds     {} to {}\n", point_text(model.bounds().lower), point_text(model.bounds().upper));
    if (const Double3 origin = model.origin(); origin.x != 0 || origin.y != 0 || origin.z != 0)
        fmt::print("origin     ({}, {}, {})\n", origin.x, origin.y, origin.z);
    if (!model.properties().empty()) fmt::print("\nproperties\n");
    print_properties(model.properties(), 2);
    print_meshes(model);
    print_materials(model);
    if (!model.morphs().empty()) fmt::print("\nmorphs\n");
    for (const Morph& morph : model.morphs()) {
        fmt::print("  {}: on {}, {} at rest\n", printable(morph.name), printable(model.nodes()[morph.node].name),
                   morph.default_weight);
    }
}

Json model_json(const Model& model) {
    const Totals totals = totals_of(model);
    Json json{{"kind", "model"},
              {"space", name_of(model.space())},
              {"metres_per_unit", number(model.metres_per_unit())},
              {"triangles", totals.triangles},
              {"vertices", totals.vertices},
              {"nodes", model.nodes().size()},
              {"joints", model.joints().size()},
              {"bounds", json_of(model.bounds())},
              {"origin", {model.origin().x, model.origin().y, model.origin().z}},
              {"properties", properties_json(model.properties())},
              {"meshes", meshes_json(model)},
              {"instances", Json::array()},
              {"materials", Json::array()},
              {"morphs", Json::array()},
              {"clips", Json::array()}};
    for (const Instance& instance : model.instances()) {
        json["instances"].push_back({{"name", model.nodes()[instance.node].name},
                                     {"mesh", instance.mesh},
                                     {"materials", std::vector(instance.materials.begin(), instance.materials.end())},
                                     {"mirrored", instance.mirrored},
                                     {"skinned", instance.skinned},
                                     {"dual_quaternion", instance.dual_quaternion}});
    }
    for (const Material& material : model.materials()) json["materials"].push_back(material_json(material));
    for (const Morph& morph : model.morphs()) {
        json["morphs"].push_back({{"name", morph.name},
                                  {"node", model.nodes()[morph.node].name},
                                  {"default_weight", number(morph.default_weight)}});
    }
    for (const ClipFile& clip : model.clips()) json["clips"].push_back({{"name", clip.name}, {"path", clip.path}});
    return json;
}

void print_clip(const offline::Opened<Clip>& opened) {
    const Clip& clip = opened.view;
    const std::string keys = clip.key_times().empty() ? "" : fmt::format(" stored as {} keys", clip.key_times().size());
    const std::string visibility =
        clip.visibility_tracks().empty() ? "" : fmt::format(", {} visibility tracks", clip.visibility_tracks().size());
    fmt::print(
        "  {}: {:.4g} s, {} frames at {:.4g} a second{}, {} tracks, {} weight tracks{}, {} bytes, within {:.2g} mm{}\n",
        printable(clip.name()), clip.duration(), clip.frame_count(), clip.frame_rate(), keys, clip.tracks().size(),
        clip.weight_tracks().size(), visibility, opened.bytes.size(), 1000 * clip.error() * clip.metres_per_unit(),
        fmt::format("{}{}", clip.loops() ? ", loops" : "", clip.additive() ? ", additive" : ""));
    print_clip_notes(clip);
    for (const Curve& curve : clip.curves())
        fmt::print("    curve {} of {}: {} keys\n", printable(curve.name), printable(curve.node), curve.keys.size());
}

Json clip_json(const Clip& clip) {
    Json json{{"kind", "clip"},
              {"name", clip.name()},
              {"take", clip.take()},
              {"space", name_of(clip.space())},
              {"metres_per_unit", number(clip.metres_per_unit())},
              {"duration", number(clip.duration())},
              {"frame_rate", number(clip.frame_rate())},
              {"frames", clip.frame_count()},
              {"keys", clip.key_times().empty() ? clip.frame_count() : clip.key_times().size()},
              {"error", number(clip.error())},
              {"bounds", json_of(clip.bounds())},
              {"root_motion", clip.has_root_motion()},
              {"tracks", Json::array()},
              {"weight_tracks", Json::array()},
              {"visibility_tracks", Json::array()},
              {"curves", Json::array()}};
    add_clip_notes(clip, json);
    for (const Track& track : clip.tracks()) json["tracks"].push_back(track.name);
    for (const WeightTrack& track : clip.weight_tracks()) json["weight_tracks"].push_back(track.name);
    for (const VisibilityTrack& track : clip.visibility_tracks()) json["visibility_tracks"].push_back(track.name);
    for (const Curve& curve : clip.curves()) {
        const auto [lowest, highest] = std::ranges::minmax(curve.keys, {}, &CurveKey::value);
        json["curves"].push_back({{"name", curve.name},
                                  {"node", curve.node},
                                  {"keys", curve.keys.size()},
                                  {"min", number(lowest.value)},
                                  {"max", number(highest.value)}});
    }
    return json;
}

void print_bones(const BoneTexture& bones) {
    fmt::print("texels     {} x {} x {}, RGBA32F\njoints     {}\n\nclips\n", bones.width(), bones.height(),
               bones.layers(), bones.width() / 3);
    for (const BakedClip& clip : bones.clips()) {
        fmt::print("  {}: {:.4g} s, {} frames from row {}\n", printable(clip.name), clip.duration, clip.frame_count,
                   clip.first_row);
    }
}

Json bones_json(const BoneTexture& bones) {
    Json json{{"kind", "bones"},
              {"width", bones.width()},
              {"height", bones.height()},
              {"layers", bones.layers()},
              {"clips", Json::array()}};
    for (const BakedClip& clip : bones.clips()) {
        json["clips"].push_back({{"name", clip.name},
                                 {"duration", number(clip.duration)},
                                 {"frame_rate", number(clip.frame_rate)},
                                 {"frames", clip.frame_count},
                                 {"first_row", clip.first_row}});
    }
    return json;
}

}  // namespace

void print_cooked(const offline::Inspection& seen, bool with_nodes) {
    if (seen.lone_image) return print_image(*seen.lone_image);
    const offline::Cooked& cooked = seen.cooked;
    if (cooked.bones) return print_bones(cooked.bones->view);
    if (!cooked.source_variant.empty()) fmt::print("layout     {}\n", cooked.source_variant);
    if (cooked.model) {
        print_size(cooked);
        print_model(cooked.model->view);
        print_images(seen.images);
        if (with_nodes) print_nodes(cooked.model->view);
    }
    if (cooked.model && cooked.model->view.clips().empty()) return;
    fmt::print("{}clips\n", cooked.model ? "\n" : "");
    for (const offline::Opened<Clip>& clip : cooked.clips) print_clip(clip);
    if (!cooked.clips.empty() || !cooked.model) return;
    for (const ClipFile& clip : cooked.model->view.clips())
        fmt::print("  {}: {}\n", printable(clip.name), printable(clip.path));
}

void print_cooked_json(const offline::Inspection& seen, bool with_nodes) {
    const offline::Cooked& cooked = seen.cooked;
    Json json{{"kind", seen.lone_image ? "image" : "clips"}};
    if (seen.lone_image) json.update(image_json(*seen.lone_image));
    if (cooked.model) {
        json = model_json(cooked.model->view);
        if (with_nodes) json["hierarchy"] = hierarchy_json(cooked.model->view);
        json["file_size"] = file_size(cooked);
        json["compressed"] = !cooked.compressed_model.empty();
        json["images"] = Json::array();
        for (const offline::DescribedImage& image : seen.images) json["images"].push_back(image_json(image));
    }
    if (cooked.bones) json = bones_json(cooked.bones->view);
    for (std::size_t i = 0; i < cooked.clips.size(); ++i) {
        (cooked.from_source ? json["clips"][i] : json).update(clip_json(cooked.clips[i].view));
    }
    if (!cooked.source_variant.empty()) json["layout"] = cooked.source_variant;
    fmt::print("{}\n", json.dump(2));
}

}  // namespace kiln::cli
