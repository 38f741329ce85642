#include <fstream>  // tinygltf needs it, but without its file loaders leaves it out.
// First, or tinygltf would hide the standard types that this includes, and MinGW would warn of each use.
#include <nlohmann/json.hpp>

#define TINYGLTF_IMPLEMENTATION
#include "gltf/document.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <map>

namespace kiln::offline::gltf {
namespace {

using Json = nlohmann::json;

constexpr std::array known_extensions{"EXT_mesh_gpu_instancing",
                                      "EXT_meshopt_compression",
                                      "EXT_texture_webp",
                                      "KHR_lights_punctual",
                                      "KHR_materials_emissive_strength",
                                      "KHR_materials_pbrSpecularGlossiness",
                                      "KHR_mesh_quantization",
                                      "KHR_node_visibility",
                                      "KHR_texture_basisu",
                                      "KHR_texture_transform",
                                      "MSFT_texture_dds"};

bool is_known(const std::string& extension) {
    return std::find(known_extensions.begin(), known_extensions.end(), extension) != known_extensions.end();
}

Json parse_json(std::string_view text) {
    try {
        return Json::parse(text);
    } catch (const Json::exception& error) {
        // The rest of its message repeats the place, and quotes what may be megabytes.
        std::string cause = error.what();
        if (const std::size_t dash = cause.find(" - "); dash != std::string::npos) cause.erase(0, dash + 3);
        cause.resize(std::min({cause.size(), cause.find("; last read"), std::size_t{200}}));
        Diagnostic diagnostic{Code::syntax, "it is not valid JSON: " + cause};
        if (const auto* placed = dynamic_cast<const Json::parse_error*>(&error)) {
            const std::string_view before = text.substr(0, placed->byte - 1);
            diagnostic.place = Place::line(1 + static_cast<std::uint64_t>(std::ranges::count(before, '\n')));
        }
        if (cause.find("UTF-8") != std::string::npos) diagnostic.hint = "save it as UTF-8, or pass --encoding";
        throw Failure(std::move(diagnostic));
    }
}

/// tinygltf takes a value of the wrong type for an absent one, and recurses as deep as a file nests.
class TypeCheck {
public:
    void check_members(Json& object, bool has_schema = true) {
        if (path_.size() > deepest) fail(Code::too_large, "its JSON is nested more than {} deep", deepest);
        for (auto item = object.begin(); item != object.end(); ++item) {
            const std::string key = object.is_object() ? item.key() : std::to_string(item - object.begin());
            const bool ours = has_schema && key != "extras" && !(in("extensions") && !is_known(key));
            const bool in_attributes = in("attributes") || (path_.size() > 1 && path_[path_.size() - 2] == "targets");
            path_.push_back(key);
            if (ours && in_attributes) {
                check_index(*item);
            } else if (ours) {
                check_value(key, *item);
            }
            if (item->is_structured()) check_members(*item, ours);
            path_.pop_back();
        }
    }

private:
    static constexpr std::size_t deepest = 64;

    static bool among(std::string_view words, const std::string& key) {
        return words.find(" " + key + " ") != std::string_view::npos;
    }
    bool in(std::string_view key) const { return !path_.empty() && path_.back() == key; }

    void require(bool holds, std::string_view kind) const {
        if (holds) return;
        std::string place;
        for (const std::string& step : path_) place += "/" + step;
        fail(Code::damaged, "{} must be {}", place, kind);
    }

    void check_index(Json& value, double most = INT_MAX) const {
        const double given = value.is_number() ? value.get<double>() : -1;
        require(given >= 0 && given <= most && given == std::floor(given), "a whole number, from 0 and not huge");
        value = static_cast<std::uint64_t>(given);  // Some exporters write 1.0.
    }

    void check_list(const Json& value, bool (Json::*is)() const noexcept, std::string_view kind,
                    std::size_t size = 0) const {
        require(value.is_array() && (size == 0 || value.size() == size) &&
                    std::all_of(value.begin(), value.end(), [is](const Json& item) { return (item.*is)(); }),
                size == 0 ? fmt::format("a list of {}", kind) : fmt::format("a list of {} {}", size, kind));
    }

    /// The few keys whose type depends on where they are. Returns whether it is one of them.
    bool check_by_place(const std::string& key, Json& value) const {
        const std::string_view parent = path_.size() > 1 ? std::string_view(path_[path_.size() - 2]) : "";
        const bool of_uvs = parent == "KHR_texture_transform";
        if (key == "indices" && parent == "sparse") {
            require(value.is_object(), "an object");
        } else if ((key == "mode" && parent == "EXT_meshopt_compression") || key == "filter") {
            require(value.is_string(), "text");
        } else if ((key == "rotation" && of_uvs) || (key == "scale" && parent.ends_with("Texture"))) {
            require(value.is_number(), "a number");
        } else if ((key == "scale" || key == "offset") && of_uvs) {
            check_list(value, &Json::is_number, "numbers", 2);
        } else if (key == "nodes" && path_.size() == 1) {
            check_list(value, &Json::is_object, "objects");
        } else {
            return false;
        }
        return true;
    }

    void check_value(const std::string& key, Json& value) const {
        static const std::map<std::string, std::size_t> vectors{
            {"baseColorFactor", 4}, {"diffuseFactor", 4},  {"emissiveFactor", 3}, {"matrix", 16}, {"rotation", 4},
            {"scale", 3},           {"specularFactor", 3}, {"translation", 3},    {"weights", 0}};
        if (check_by_place(key, value)) return;
        if (among(" buffer bufferView byteStride componentType count index indices input inverseBindMatrices material "
                  "mesh mode node output sampler scene skin source texCoord wrapS wrapT ",
                  key)) {
            check_index(value);
        } else if (among(" byteLength byteOffset ", key)) {
            check_index(value, 1e15);
        } else if (among(" children joints nodes ", key)) {
            require(value.is_array(), "a list");
            for (Json& item : value) check_index(item);
        } else if (among(" accessors animations buffers bufferViews channels images materials meshes primitives "
                         "samplers scenes skins targets textures ",
                         key)) {
            check_list(value, &Json::is_object, "objects");
        } else if (among(" extensionsRequired extensionsUsed ", key)) {
            check_list(value, &Json::is_string, "names");
        } else if (among(" alphaMode interpolation name path type uri ", key)) {
            require(value.is_string() || (key == "name" && value.is_null()), "text");
        } else if (among(" emissiveStrength glossinessFactor metallicFactor roughnessFactor strength ", key)) {
            require(value.is_number(), "a number");
        } else if (among(" normalized visible ", key)) {
            require(value.is_boolean(), "true or false");
        } else if (among(" attributes extensions pbrMetallicRoughness sparse values ", key) || is_known(key) ||
                   key.ends_with("Texture")) {
            require(value.is_object(), "an object");
        } else if (const auto vector = vectors.find(key); vector != vectors.end()) {
            check_list(value, &Json::is_number, "numbers", vector->second);
        }
    }

    std::vector<std::string> path_;
};

/// Returns the major version.
char check_version(const Json& root) {
    const auto asset = root.is_object() ? root.find("asset") : root.end();
    if (asset == root.end() || !asset->is_object() || !asset->contains("version")) {
        fail(Code::unknown_format, "it is JSON, but has no asset.version as glTF does");
    }
    const Json& needed = asset->contains("minVersion") ? (*asset)["minVersion"] : (*asset)["version"];
    if (needed.is_structured()) fail(Code::damaged, "/asset/version must be text");
    const std::string version = needed.is_string() ? needed.get<std::string>() : needed.dump();
    if (version == "1" || version.starts_with("1.")) return '1';
    if (version == "2.0" || (version.starts_with("2.") && !asset->contains("minVersion"))) return '2';
    fail(Code::unsupported_version, "it needs glTF {}, and kiln reads 2.0", version);
}

void refuse_lacking_extensions(const Json& root) {
    if (!root.contains("extensionsRequired")) return;
    std::string lacking;
    for (const Json& name : root["extensionsRequired"]) {
        if (name.is_string() && !is_known(name.get<std::string>()))
            lacking += (lacking.empty() ? "" : ", ") + name.get<std::string>();
    }
    if (!lacking.empty()) {
        throw Failure({Code::unsupported_extension, "it requires a glTF extension that kiln lacks: " + lacking,
                       "export it without that"});
    }
}

void warn_of_skipped_extensions(Json& root, Warnings& warnings) {
    for (const Json& name : root["extensionsUsed"]) {
        if (is_known(name.get<std::string>())) continue;
        warnings.add({Code::skipped, fmt::format("the glTF extension {} was skipped", name.get<std::string>())});
    }
}

std::string take_text(Json& object, const char* key) {
    Json& value = object[key];
    return value.is_string() ? std::move(value.get_ref<std::string&>()) : std::string();
}

/// tinygltf drops these without a word.
void check_primitives(Json& root) {
    for (Json& mesh : root["meshes"]) {
        for (const Json& primitive : mesh["primitives"]) {
            if (!primitive.contains("attributes")) fail(Code::damaged, "a mesh's primitive has no attributes");
        }
    }
}

}  // namespace

std::optional<Document> parse_document(std::string_view text, Warnings& warnings) {
    Json root = parse_json(text);
    if (check_version(root) == '1') return std::nullopt;
    refuse_lacking_extensions(root);  // First, as they may add members of any type.
    TypeCheck().check_members(root);
    warn_of_skipped_extensions(root, warnings);
    check_primitives(root);

    Document document;
    for (Json& buffer : root["buffers"]) {
        document.buffers.push_back({take_text(buffer, "uri"), buffer.value("byteLength", std::size_t{0})});
    }
    for (Json& image : root["images"]) {
        document.images.push_back({take_text(image, "name"), take_text(image, "uri"), image.value("bufferView", -1)});
    }
    for (const char* key : {"asset", "buffers", "cameras", "extensions", "images"}) root.erase(key);

    const std::string rest = root.dump();
    if (rest.size() > UINT_MAX) fail(Code::too_large, "its JSON is over 4 GB");
    std::string error, ignored;
    if (!tinygltf::TinyGLTF().LoadASCIIFromString(&document.model, &error, &ignored, rest.data(),
                                                  static_cast<unsigned>(rest.size()), "", tinygltf::NO_REQUIRE)) {
        error.erase(error.find_last_not_of('\n') + 1);
        fail(Code::damaged, "{}", error.substr(error.rfind('\n') + 1));
    }
    return document;
}

const tinygltf::Value& extension(const tinygltf::ExtensionMap& extensions, const std::string& name) {
    static const tinygltf::Value null;
    const auto found = extensions.find(name);
    return found == extensions.end() ? null : found->second;
}

const tinygltf::Value& member(const tinygltf::Value& object, const std::string& key) {
    return extension(object.Get<tinygltf::Value::Object>(), key);
}

double number(const tinygltf::Value& value, double absent) {
    return value.IsNumber() ? value.GetNumberAsDouble() : absent;
}

int index_in(const tinygltf::Value& value, int absent) {
    return value.IsInt() ? value.Get<int>() : absent;
}

glm::vec4 numbers(const tinygltf::Value& array, glm::vec4 absent) {
    for (int i = 0; i < 4 && static_cast<std::size_t>(i) < array.ArrayLen(); ++i) {
        absent[i] = static_cast<float>(number(array.Get(i), absent[i]));
    }
    return absent;
}

}  // namespace kiln::offline::gltf
