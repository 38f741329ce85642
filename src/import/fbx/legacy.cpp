#include "fbx/legacy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>

namespace kiln::offline::fbx {
namespace {

/// The name of a record, and that of the property which FBX 6100 has in its place.
using Renaming = std::pair<std::string_view, std::string_view>;

constexpr Renaming transform_channels[] = {{"T", "Lcl Translation"}, {"R", "Lcl Rotation"}, {"S", "Lcl Scaling"}};
constexpr Renaming pivot_fields[] = {{"TranslationOffset", "RotationOffset"}, {"RotationPivot", "RotationPivot"},
                                     {"ScalingPivot", "ScalingPivot"},        {"PreRotation", "PreRotation"},
                                     {"PostRotation", "PostRotation"},        {"PivotEnabled", "RotationActive"}};
constexpr Renaming material_fields[] = {{"Ambient", "Ambient"},   {"Diffuse", "Diffuse"},     {"Specular", "Specular"},
                                        {"Emissive", "Emissive"}, {"Shininess", "Shininess"}, {"Alpha", "Opacity"}};
constexpr Renaming light_fields[] = {{"LightType", "LightType"},
                                     {"CastLight", "CastLight"},
                                     {"Color", "Color"},
                                     {"Intensity", "Intensity"},
                                     {"ConeAngle", "Cone angle"}};
constexpr Renaming camera_fields[] = {{"AspectType", "AspectRatioMode"},
                                      {"AspectW", "AspectWidth"},
                                      {"AspectH", "AspectHeight"},
                                      {"PixelRatio", "PixelAspectRatio"},
                                      {"NearPlane", "NearPlane"},
                                      {"FarPlane", "FarPlane"},
                                      {"ApertureMode", "ApertureMode"},
                                      {"SqueezeRatio", "FilmSqueezeRatio"},
                                      {"FocalLength", "FocalLength"},
                                      {"Aperture", "FieldOfView"},
                                      {"FieldOfViewXProperty", "FieldOfViewX"},
                                      {"FieldOfViewYProperty", "FieldOfViewY"},
                                      {"CameraOrthoZoom", "OrthoZoom"}};
/// Of two entries for one property, the later wins.
constexpr Renaming texture_fields[] = {{"ModelUVTranslation", "Translation"},
                                       {"ModelUVScaling", "Scaling"},
                                       {"Translation", "Translation"},
                                       {"Scaling", "Scaling"},
                                       {"Rotation", "Rotation"},
                                       {"SwapUV", "UVSwap"},
                                       {"WrapU", "WrapModeU"},
                                       {"WrapV", "WrapModeV"},
                                       {"TextureAlpha", "Texture alpha"}};

/// A model's name is its id, and is hashed again for each of its children, materials and links.
constexpr std::size_t max_model_name = 4096;

constexpr std::string_view shape_suffix = " (Shape)";

/// Returns the shape whose weight a channel such as "Smile (Shape)" holds.
std::optional<std::string_view> shape_of(const Record& channel) {
    const std::string_view name = channel.value(0).text();
    if (channel.name != "Channel" || !name.ends_with(shape_suffix)) return std::nullopt;
    return name.substr(0, name.size() - shape_suffix.size());
}

std::string_view subkind_of(const Record& model) {
    if (model.find("PolygonVertexIndex")) return "Mesh";
    if (model.find("NurbVersion")) return "Nurb";
    return model.find("PatchVersion") ? "Patch" : model.value_of("Type").text();
}

/// Records with the same content have the same hash.
std::size_t content_hash(const Record& record) {
    std::size_t hash = std::hash<std::string_view>()(record.name);
    for (const Value& value : record.values)
        hash = hash * 31 + std::hash<double>()(value.real()) + std::hash<std::string_view>()(value.text());
    for (const Record& child : record.children()) hash = hash * 31 + content_hash(child);
    return hash;
}

/// Models go by their names, as in FBX 6100. Other objects get numbers, because their names need not differ
/// from each other's or from a model's.
class LegacyUpgrader {
public:
    LegacyUpgrader(Document& document, Warnings& warnings)
        : document_(document), warnings_(warnings), make_(document.arenas.emplace_back()) {}

    void upgrade() {
        const Record& root = document_.root;
        std::vector<Record> sections;
        if (const Record* takes = root.find("Takes")) sections.push_back(upgrade_takes(*takes));
        if (const Record* settings = root.find("Settings"))
            sections.push_back(make_.record("Version5", settings->place, {}, {settings, 1}));
        if (const Record* media = root.find("Media")) add_videos(*media);
        for (const Record& record : root.children()) {
            if (record.name == "Model") add_model(record);
            if (record.name.starts_with("Constraint")) add_constraints(record);
        }
        sections.push_back(make_.record("Objects", root.place, {}, objects_));
        sections.push_back(make_.record("Connections", root.place, {}, connections_));
        document_.root = make_.record("", root.place, {}, sections);
    }

private:
    static Value text(std::string_view content) { return RecordMaker::text(content); }
    static Value name_of(const Record& record) { return text(record.value(0).text()); }

    Value add_object(std::string_view kind, std::string_view subkind, const Record& from,
                     std::span<const Record> content) {
        const Value id(std::ssize(objects_) + std::int64_t{1});
        objects_.push_back(make_.record(kind, from.place, {id, name_of(from), text(subkind)}, content));
        return id;
    }

    void connect(const Value& source, const Value& destination, Place place) {
        connections_.push_back(make_.record("Connect", place, {text("OO"), source, destination}));
    }

    void append_properties(const Record& owner, std::span<const Renaming> fields, std::vector<Record>& properties) {
        for (const auto& [name, property] : fields) {
            if (const Record* field = owner.find(name))
                properties.push_back(make_.property(property, field->place, field->values));
        }
    }

    /// Gives shapes' channels their shapes' names, and notes each model's entries, the current take's first.
    Record upgrade_takes(const Record& section) {
        const Value current = section.value_of("Current");
        std::vector<Record> takes;
        for (const Record& take : section.children()) {
            if (take.name != "Take") continue;
            std::vector<Record> parts(take.children().begin(), take.children().end());
            for (Record& part : parts) {
                if (part.name != "Model") continue;
                std::vector<Record> channels(part.children().begin(), part.children().end());
                for (Record& channel : channels) {
                    if (const auto shape = shape_of(channel))
                        channel = make_.record("Channel", channel.place, {text(*shape)}, channel.children());
                }
                part = make_.record("Model", part.place, {name_of(part)}, channels);
            }
            const std::size_t rank = take.value(0) == current ? 0 : 1;
            for (const Record& part : take.children()) {
                if (part.name == "Model") in_takes_[part.value(0).text()][rank].push_back(&part);
            }
            takes.push_back(make_.record("Take", take.place, {name_of(take)}, parts));
        }
        return make_.record("Takes", section.place, {}, takes);
    }

    /// Finds the clips under Media, however they are grouped.
    void add_videos(const Record& group) {
        for (const Record& record : group.children()) {
            if (record.values.empty()) {
                add_videos(record);
            } else if (!videos_.contains(record.value(0).text())) {
                videos_[record.value(0).text()] = add_object("Video", "Clip", record, record.children());
            }
        }
    }

    /// Finds constraints, however they are grouped, so that warn_about_skipped() counts them.
    void add_constraints(const Record& record) {
        if (record.name == "Constraint") {
            add_object("Constraint", "", record, {});
            return;
        }
        for (const Record& child : record.children()) add_constraints(child);
    }

    /// Each model repeats in full the materials and textures that it shares with others.
    Value add_shared(const Record& record, std::span<const Renaming> fields) {
        const std::pair name(record.name, record.value(0).text());
        if (const auto named = first_named_.find(name); named != first_named_.end() && record.children().empty())
            return named->second;
        const auto [first, is_new] = shared_.try_emplace(content_hash(record), &record, Value());
        if (!is_new && same_content(record, *first->second.first)) return first->second.second;

        std::vector<Record> properties;
        append_properties(record, fields, properties);
        std::vector<Record> content{make_.record("Properties60", record.place, {}, properties)};
        content.insert(content.end(), record.children().begin(), record.children().end());
        const Value id = add_object(record.name, "", record, content);
        if (const auto video = videos_.find(record.value_of("Media").text()); video != videos_.end())
            connect(video->second, id, record.place);
        if (is_new) first->second.second = id;
        first_named_.emplace(name, id);
        return id;
    }

    Record vector_property(std::string_view name, const Record& channel) const {
        std::array<Value, 3> numbers;
        numbers.fill(Value(name == "Lcl Scaling" ? 1.0 : 0.0));
        for (const Record& part : channel.children()) {
            const std::string_view axis = part.name == "Channel" ? part.value(0).text() : "";
            const Record* value = part.find("Default");
            if (value && (axis == "X" || axis == "Y" || axis == "Z"))
                numbers[static_cast<std::size_t>(axis[0] - 'X')] = value->value(0);
        }
        return make_.property(name, channel.place, numbers);
    }

    /// Appends the values at rest that the owner's channels give.
    void append_defaults(const Record& owner, std::vector<Record>& properties) const {
        for (const Record& channel : owner.children()) {
            if (channel.name != "Channel") continue;
            const std::string_view name = channel.value(0).text();
            const std::optional<std::string_view> shape = shape_of(channel);
            if (const Record* value = channel.find("Default"); value && (shape || name == "Visibility"))
                properties.push_back(make_.property(shape.value_or(name), value->place, value->values));
            if (name != "Transform") continue;
            for (const Record& part : channel.children()) {
                const auto* known = std::ranges::find(transform_channels, part.value(0).text(), &Renaming::first);
                if (part.name == "Channel" && known != std::end(transform_channels))
                    properties.push_back(vector_property(known->second, part));
            }
        }
    }

    void append_optics(const Record& model, std::vector<Record>& properties) {
        const bool is_light = subkind_of(model) == "Light";
        if (!is_light && subkind_of(model) != "Camera") return;
        append_properties(model, is_light ? std::span<const Renaming>(light_fields) : camera_fields, properties);
        if (const Record* film = model.find("CameraAperture")) {
            properties.push_back(make_.property("FilmWidth", film->place, std::array{film->value(0)}));
            properties.push_back(make_.property("FilmHeight", film->place, std::array{film->value(1)}));
        }
        for (const Record& part : model.children()) {  // A camera's second Type is its projection.
            if (part.name == "Type" && part.value(0).is_number())
                properties.push_back(make_.property("CameraProjectionType", part.place, part.values));
        }
        if (const Record* limits = model.find("Limits")) {
            const std::array turn{limits->value_of("RXAxis"), limits->value_of("RYAxis"), limits->value_of("RZAxis")};
            properties.push_back(make_.property(legacy_axis_turn, limits->place, turn));
        }
    }

    /// A model in FBX 5800 has no channels of its own, so its rest pose is in the takes.
    Record model_properties(const Record& model) {
        std::vector<Record> properties;
        append_defaults(model, properties);
        for (const std::vector<const Record*>& entries : in_takes_[model.value(0).text()]) {
            for (const Record* entry : entries) append_defaults(*entry, properties);
        }
        // The first of a name wins. Every take searches this list, so it must not grow with the takes.
        std::unordered_set<std::string_view> names;
        std::vector<Record> firsts;
        for (const Record& property : properties) {
            if (names.insert(property.value(0).text()).second) firsts.push_back(property);
        }
        properties = std::move(firsts);

        append_optics(model, properties);
        const Record* pivots = model.find("Pivots");
        const Record* in_file = pivots ? pivots->find("File") : nullptr;
        if (in_file && in_file->value_of("PivotEnabled").integer() != 0)
            append_properties(*in_file, pivot_fields, properties);
        if (model.value_of("Hidden").text() == "True")
            properties.push_back(make_.property("Show", model.place, std::array{Value()}));
        return make_.record("Properties60", model.place, {}, properties);
    }

    void add_model(const Record& model) {
        const Value name = name_of(model);
        if (name.text().size() > max_model_name) {
            fail(Code::too_large, model.place, fmt::format("a model's name is longer than {} bytes", max_model_name),
                 "shorten the name");
        }
        if (!model_names_.insert(name.text()).second) {  // read_objects() drops it, and warns.
            objects_.push_back(make_.record("Model", model.place, {name}));
            return;
        }
        std::vector<Record> content{model_properties(model)};
        append_legacy_geometry(model, document_.version, make_, content);
        std::optional<Value> skin;
        for (const Record& part : model.children()) {
            if (part.name == "Shape") content.push_back(part);
            if (part.name == "Material") connect(add_shared(part, material_fields), name, part.place);
            if (part.name == "Texture") connect(add_shared(part, texture_fields), name, part.place);
            if (part.name == "Link") {
                if (!skin) connect(skin.emplace(add_object("Deformer", "Skin", model, {})), name, part.place);
                const Value cluster = add_object("Deformer", "Cluster", part, part.children());
                connect(cluster, *skin, part.place);
                connect(name_of(part), cluster, part.place);
            }
            if (part.name == "Children") {
                for (const Value& child : part.values) connect(text(child.text()), name, part.place);
            }
            if (part.name == "GeometryLayer") {
                warnings_.add({Code::skipped, "layers of textures and UVs after the first were skipped",
                               "re-export it as FBX 2011 or later", part.place});
            }
        }
        objects_.push_back(make_.record("Model", model.place, {name, text(subkind_of(model))}, content));
    }

    Document& document_;
    Warnings& warnings_;
    RecordMaker make_;
    std::vector<Record> objects_, connections_;
    std::unordered_set<std::string_view> model_names_;
    std::unordered_map<std::string_view, Value> videos_;
    /// For each model, its entries in the current take and in the others.
    std::unordered_map<std::string_view, std::array<std::vector<const Record*>, 2>> in_takes_;
    /// The first material or texture with each hash of content, and its id.
    std::map<std::size_t, std::pair<const Record*, Value>> shared_;
    /// The id of the first material or texture of each name, which a record without content refers to.
    std::map<std::pair<std::string_view, std::string_view>, Value> first_named_;
};

}  // namespace

bool is_legacy(const Document& document) {
    if (document.version >= 6100 || document.root.find("Objects")) return false;
    return document.version != 0 || document.root.find("Model");
}

void upgrade_legacy(Document& document, Warnings& warnings) {
    LegacyUpgrader(document, warnings).upgrade();
}

}  // namespace kiln::offline::fbx
