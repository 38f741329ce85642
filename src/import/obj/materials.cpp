#include "obj/materials.hpp"

#include <fmt/core.h>

#include <map>
#include <memory>
#include <set>

#include "base/memo.hpp"
#include "common/text_input.hpp"
#include "obj/mtl_values.hpp"
#include "obj/words.hpp"

namespace kiln::offline::obj {
namespace {

/// A smaller library is parsed sooner than it is worth keeping.
constexpr std::uint64_t smallest_shared_library = 2048;

struct Library {
    std::map<std::string, MtlMaterial> materials;
    Warnings warnings;
};

struct Definition {
    const MtlMaterial& material;
    const std::string& file;
    const std::string& base;
};

/// A pack may have one library for thousands of sources, so a run parses each version of a large one once.
std::shared_ptr<const Library> read_library(const Companion& file, const Encoding& encoding,
                                            const std::string& obj_head) {
    const auto parse = [&] {
        const Buffer<char> text = TextInput(file.input, encoding, file.path).read_all();
        Library library;
        for (MtlMaterial& material : parse_mtl({text.data(), text.size()}, file.path, obj_head, library.warnings)) {
            const std::string name = material.name;
            library.materials.try_emplace(name, std::move(material));
        }
        return library;
    };
    const FileStatus& status = file.input.status();
    if (file.memo == nullptr || !status.settled || file.input.size() < smallest_shared_library)
        return std::make_shared<const Library>(parse());
    const Stamp& stamp = status.stamp;
    return file.memo->get(fmt::format("mtl {} {} {} {} {} {}\n{}", stamp.size, stamp.modified, stamp.changed,
                                      stamp.inode, blender_version_of_obj(obj_head), encoding.name(), file.path),
                          parse);
}

/// Splits a list of paths at the blanks outside quotes.
std::vector<std::string_view> split_paths(std::string_view text) {
    std::vector<std::string_view> paths;
    for (text = trim(text); !text.empty();) {
        std::size_t length = 0;
        for (bool quoted = false; length < text.size() && (quoted || !is_blank(text[length])); ++length) {
            quoted ^= text[length] == '"';
        }
        paths.push_back(unquote(text.substr(0, length)));
        text = trim(text.substr(length));
    }
    return paths;
}

/// The materials of all of a file's libraries. The first definition of a name holds.
class Libraries {
public:
    Libraries(const Source& source, const Encoding& encoding, Warnings& warnings)
        : source_(source), encoding_(encoding), warnings_(warnings) {}

    /// The specification has blanks separate files, yet exporters write names with blanks in them, and people
    /// rename both files without editing either.
    void load_statement(const NameUse& statement) {
        if (!statements_.insert(statement.name).second || load(unquote(statement.name))) return;
        const std::vector<std::string_view> paths = split_paths(statement.name);
        std::vector<std::string_view> missing;
        for (const std::string_view path : paths) {
            if (paths.size() == 1 || !load(path)) missing.push_back(path);
        }
        if (missing.size() == paths.size()) {
            if (load_by_stem() || paths.empty()) return;
            missing = {unquote(statement.name)};
        }
        for (const std::string_view path : missing) {
            complete_ = false;
            warnings_.add({Code::mtl_missing, "cannot find the material library " + quote(path),
                           "put it beside the OBJ file; until then its materials have default values",
                           Place::line(statement.line)});
        }
    }

    bool load_by_stem() { return load(source_.stem + ".mtl"); }

    bool complete() const { return complete_; }

    /// Returns the definitions of these names. Takes no longer for a large library of which few materials are used.
    std::map<std::string, Definition> find(std::set<std::string> names) const {
        std::map<std::string, Definition> found;
        for (const Loaded& loaded : loaded_) {
            const std::map<std::string, MtlMaterial>& materials = loaded.library->materials;
            std::vector<const MtlMaterial*> used;
            if (materials.size() < names.size()) {
                for (const auto& [name, material] : materials) {
                    if (names.contains(name)) used.push_back(&material);
                }
            } else {
                for (const std::string& name : names) {
                    if (const auto known = materials.find(name); known != materials.end())
                        used.push_back(&known->second);
                }
            }
            for (const MtlMaterial* material : used) {
                found.emplace(material->name, Definition{*material, loaded.file, loaded.base});
                names.erase(material->name);
            }
        }
        return found;
    }

private:
    struct Loaded {
        std::shared_ptr<const Library> library;
        std::string file;
        std::string base;
    };

    bool load(std::string_view path) {
        if (path.empty() || !source_.find_companion) return false;
        const std::optional<Companion> library = source_.find_companion(path);
        if (!library) return false;
        if (!files_.insert(library->path).second) return true;
        loaded_.push_back({read_library(*library, encoding_, source_.input.head(256)), library->path, library->base});
        warnings_.merge(loaded_.back().library->warnings);
        return true;
    }

    const Source& source_;
    const Encoding& encoding_;
    Warnings& warnings_;
    std::set<std::string> statements_;
    std::set<std::string> files_;
    std::vector<Loaded> loaded_;
    bool complete_ = true;
};

/// Each image's number, by its folder and path.
using ImageNumbers = std::map<std::pair<std::string, std::string>, std::uint32_t>;

void add_defined(const Definition& definition, Scene& scene, ImageNumbers& numbers, Warnings& warnings) {
    SceneMaterial& material = scene.materials.emplace_back(to_material(definition.material));
    for (std::size_t i = 0; i < material.textures.size(); ++i) {
        const MtlMap& map = definition.material.maps[i];
        const auto [number, is_new] =
            numbers.try_emplace({definition.base, map.path}, static_cast<std::uint32_t>(scene.images.size()));
        if (is_new) scene.images.push_back({.wanted = {map.path}, .base = definition.base});
        material.textures[i].image = number->second;
    }
    if (material.opacity == 0) {
        warnings.add({Code::material_invisible, "material " + quote(material.name) + " is fully transparent",
                      "if it should be opaque, write \"d 1\"", Place::line(definition.material.line), definition.file});
    }
}

}  // namespace

void add_materials(const Structure& structure, bool has_vertex_colors, const Source& source, const Encoding& encoding,
                   Scene& scene, Warnings& warnings) {
    Libraries libraries(source, encoding, warnings);
    for (const NameUse& statement : structure.libraries) libraries.load_statement(statement);
    const bool names_any = structure.materials.size() > 1 || !structure.materials.front().name.empty();
    if (structure.libraries.empty() && names_any) libraries.load_by_stem();

    std::set<std::string> names;
    for (const NameUse& use : structure.materials) names.insert(use.name);
    const std::map<std::string, Definition> definitions = libraries.find(std::move(names));
    ImageNumbers image_numbers;
    for (const NameUse& use : structure.materials) {
        if (use.name.empty()) {
            scene.materials.emplace_back();
        } else if (const auto definition = definitions.find(use.name); definition != definitions.end()) {
            add_defined(definition->second, scene, image_numbers, warnings);
        } else {
            SceneMaterial& undefined = scene.materials.emplace_back(SceneMaterial{{}, use.name});
            undefined.phong = undefined;
            if (has_vertex_colors) undefined.diffuse = {1, 1, 1};
            if (!libraries.complete()) continue;
            warnings.add({Code::material_missing, "no material library defines " + quote(use.name),
                          "add it to an MTL file that mtllib names; until then it has default values",
                          Place::line(use.line)});
        }
    }
}

}  // namespace kiln::offline::obj
