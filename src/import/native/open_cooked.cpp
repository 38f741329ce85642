#include "import/open_cooked.hpp"

#include "inputs/placeholder.hpp"
#include "kiln/decompress.hpp"

namespace kiln::offline {
namespace {

Failure refusal(const Error& error) {
    switch (error.code) {
        case ErrorCode::not_cooked:
            return Failure({Code::unknown_format, error.message,
                            "kiln reads models, such as .fbx, .obj and .glb, and its own cooked files"});
        case ErrorCode::wrong_kind:
        case ErrorCode::unsupported:
            return Failure({Code::unsupported_version, error.message, "use a newer kiln", Place::offset(error.offset)});
        default:
            return Failure(
                {Code::damaged, error.message, "cook it again from its source", Place::offset(error.offset)});
    }
}

/// Nothing if the file is of another kind, which leaves `bytes` as they were.
template <class View>
std::optional<Opened<View>> open_as(Buffer<char>& bytes) {
    const Result<View> view = View::open(std::as_bytes(std::span(bytes)));
    if (view) return Opened<View>{std::move(bytes), *view};
    if (view.error().code != ErrorCode::wrong_kind) throw refusal(view.error());
    return std::nullopt;
}

}  // namespace

std::optional<Opened<Model>> open_compressed(std::span<const char> file) {
    const Result<std::size_t> size = decompressed_size(std::as_bytes(file));
    if (!size) throw refusal(size.error());
    if (*size == 0) return std::nullopt;
    Buffer<char> plain(*size);
    const Result<Model> model = decompress(std::as_bytes(file), std::as_writable_bytes(std::span(plain)));
    if (!model) throw refusal(model.error());
    return Opened<Model>{std::move(plain), *model};
}

Cooked open_file(const std::filesystem::path& path, Inputs& inputs) {
    return open_bytes(inputs.read(path));
}

Cooked open_bytes(Buffer<char> bytes) {
    refuse_placeholder(std::string_view(bytes.data(), bytes.size()), "");
    // The hash goes first: damage can pass for a feature that a newer kiln wrote.
    if (const Result<void> verified = verify(std::as_bytes(std::span(bytes))); !verified)
        throw refusal(verified.error());
    if (Pack::open(std::as_bytes(std::span(bytes)))) {
        throw Failure(
            {Code::unknown_format, "this is a pack, not one cooked file", "name a file of the folder that was packed"});
    }
    Cooked cooked;
    cooked.model = open_compressed(bytes);
    if (cooked.model) {
        cooked.compressed_model = std::move(bytes);
        return cooked;
    }
    cooked.model = open_as<Model>(bytes);
    if (cooked.model) return cooked;
    cooked.bones = open_as<BoneTexture>(bytes);
    if (cooked.bones) return cooked;
    std::optional<Opened<Clip>> clip = open_as<Clip>(bytes);
    if (!clip) throw refusal({ErrorCode::wrong_kind, "unknown kind of cooked file"});
    cooked.clips.push_back(std::move(*clip));
    return cooked;
}

Opened<Clip> open_clip(const std::filesystem::path& path, Inputs& inputs) {
    return about_file(path, [&] {
        Cooked cooked = open_file(path, inputs);
        if (cooked.clips.empty()) throw Failure({Code::unknown_format, "this is not a clip", "clips end in .kclip"});
        return std::move(cooked.clips[0]);
    });
}

std::vector<Opened<Clip>> open_own_clips(const Model& model, const std::filesystem::path& path, Inputs& inputs) {
    std::vector<Opened<Clip>> clips;
    for (const ClipFile& clip : model.clips())
        clips.push_back(open_clip(path.parent_path() / to_path(clip.path), inputs));
    return clips;
}

}  // namespace kiln::offline
