#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "base/report.hpp"
#include "material/merge.hpp"

namespace kiln::offline {

struct CookedScene;
struct ServedTexture;
struct StreamedFile;
struct TextureRequest;

/// Records store these values, so a new one goes at the end.
enum class OutputKind : std::uint8_t { image, materials, edited_materials, clip, mesh, bones, lone_image };

inline bool is_material_file(OutputKind kind) {
    return kind == OutputKind::materials || kind == OutputKind::edited_materials;
}

struct OutputFile {
    std::filesystem::path path;
    OutputKind kind;
    Buffer<char> bytes;
    /// The coordinate conventions that the bytes depend on. Two files agree if one's text starts with the other's.
    std::string conventions = {};

    /// Identifies a texture that EarlierOutputs::serve_texture() holds. Such a file has no `bytes` here.
    struct Served {
        std::uint64_t key;
        std::uint64_t hash;
    };
    std::optional<Served> served = {};
    /// In place of `bytes`, for a large model. It refers to the scene that the model is made from.
    std::shared_ptr<const StreamedFile> streamed = {};
};

/// What other jobs may need to know of a source. Finding that out takes an import, so the cache records it.
struct Outline {
    bool has_model = false;
    std::vector<std::pair<std::string, bool>> nodes = {};  ///< The name, and whether the node is a helper.
    std::vector<std::pair<std::string, std::uint64_t>> images =
        {};  ///< The name in lower case, and the content's hash.
    std::vector<SourceReference> references = {};
    double metres_per_unit = 0;  ///< Of the cooked model.
};

/// The result of a cook, before it is written.
struct CookedAsset {
    Outline outline;
    std::vector<OutputFile> files = {};     ///< In the order in which they should appear.
    std::vector<OutputKind> retained = {};  ///< Earlier outputs of these kinds stay, if their conventions agree.
    std::shared_ptr<const CookedScene> scene = {};  ///< Only if a file is streamed.
};

/// What a cook may ask about the files that earlier cooks left.
class EarlierOutputs {
public:
    /// Returns the base that the first release kept for a material file, if any.
    virtual std::optional<MaterialBase> load_base(const std::filesystem::path& xml) const = 0;
    /// Makes a texture, unless an earlier cook has and `force` is false, and holds it until a file at `path` is
    /// committed. Several threads may call it at once.
    virtual ServedTexture serve_texture(const TextureRequest& request, const std::filesystem::path& path,
                                        bool force) = 0;
    /// Whether there is a file at this path that no cook wrote as an image.
    virtual bool is_foreign_image(const std::filesystem::path& path) = 0;

protected:
    ~EarlierOutputs() = default;
};

}  // namespace kiln::offline
