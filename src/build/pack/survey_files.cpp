#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "base/paths.hpp"
#include "import/open_cooked.hpp"
#include "inputs/placeholder.hpp"
#include "kiln/decompress.hpp"
#include "pack/steps.hpp"

namespace kiln::offline {
namespace {

/// Larger files are surveyed one at a time, so that memory does not grow with their number.
constexpr std::uint64_t large_loose_file = std::uint64_t{32} << 20;

Failure changed_while_packing(const LooseFile& file) {
    return Failure(
        {Code::unreadable, "it changed while it was being packed", "pack again once the build is done", {}, file.path});
}

Input open_loose_file(const LooseFile& file) {
    Input input = Input::open(to_path(file.path));
    if (input.size() != file.size) throw changed_while_packing(file);
    return input;
}

std::vector<ModelLink> links_of(const Model& model) {
    std::vector<ModelLink> links;
    std::set<std::string_view> seen;
    const auto add = [&](ModelLink::Kind kind, std::string_view path) {
        if (!path.empty() && seen.insert(path).second) links.push_back({kind, std::string(path)});
    };
    for (const Material& material : model.materials()) {
        for (const Texture& texture : material.textures) add(ModelLink::Kind::image, texture.path);
    }
    for (const ClipFile& clip : model.clips()) add(ModelLink::Kind::clip, clip.path);
    for (const Reference& reference : model.references()) add(ModelLink::Kind::reference, reference.path);
    return links;
}

void check_cooked_file(LooseFile& file, const std::string& extension, Buffer<char> bytes) {
    const Cooked cooked = open_bytes(std::move(bytes));
    if (extension != (cooked.model ? ".kmesh" : cooked.bones ? ".kbones" : ".kclip")) {
        throw Failure(
            {Code::damaged, "it is another kind of cooked file than its name says", "cook it again from its source"});
    }
    if (cooked.model) file.links = links_of(cooked.model->view);
}

void check_texture_file(std::span<const std::byte> bytes) {
    const Result<std::size_t> size = decompressed_texture_size(bytes);
    Buffer<std::byte> plain(size ? *size : 0);
    const Result<TextureFile> texture = decompress_texture(bytes, plain);
    // A copied image may be of a kind that only the game's own loader reads.
    if (texture || texture.error().code == ErrorCode::unsupported) return;
    throw Failure({Code::damaged, texture.error().message, "cook it again from its source",
                   Place::offset(texture.error().offset)});
}

void survey_file(LooseFile& file) {
    const Input input = open_loose_file(file);
    refuse_placeholder(input, "");
    const std::string extension = extension_of(to_path(file.name));
    const bool is_cooked = extension == ".kmesh" || extension == ".kclip" || extension == ".kbones";
    const bool is_texture = extension == ".dds" || extension == ".ktx2";

    Buffer<char> whole(is_cooked || is_texture ? file.size : 0);
    file.piece_hashes.resize(block_count(file.size, pack_piece_size));
    parallel_tasks(file.piece_hashes.size(), [&](std::size_t piece) {
        const std::size_t size = file.size_of_piece(piece);
        Buffer<char> own(whole.empty() ? size : 0);
        const std::span<char> bytes(whole.empty() ? own.data() : whole.data() + piece * pack_piece_size, size);
        input.read(piece * pack_piece_size, bytes);
        file.piece_hashes[piece] = hash_bytes(bytes);
    });
    if (is_texture) check_texture_file(std::as_bytes(std::span(whole)));
    if (is_cooked) check_cooked_file(file, extension, std::move(whole));
}

bool have_equal_bytes(const LooseFile& a, const LooseFile& b) {
    for (std::size_t piece = 0; piece < a.piece_hashes.size(); ++piece) {
        Buffer<char> first(a.size_of_piece(piece)), second(first.size());
        read_piece(a, piece, first);
        read_piece(b, piece, second);
        if (!std::equal(first.begin(), first.end(), second.begin())) return false;
    }
    return true;
}

}  // namespace

void survey_files(std::span<LooseFile> files) {
    const auto survey = [](LooseFile& file) { about_file(to_path(file.path), [&] { survey_file(file); }); };
    parallel_tasks(files.size(), [&](std::size_t i) {
        if (files[i].size <= large_loose_file) survey(files[i]);
    });
    for (LooseFile& file : files) {
        if (file.size > large_loose_file) survey(file);
    }
}

void replace_content(LooseFile& file, std::shared_ptr<const Buffer<char>> bytes) {
    file.size = bytes->size();
    file.piece_hashes.resize(block_count(file.size, pack_piece_size));
    for (std::size_t piece = 0; piece < file.piece_hashes.size(); ++piece)
        file.piece_hashes[piece] =
            hash_bytes(std::span(*bytes).subspan(piece * pack_piece_size, file.size_of_piece(piece)));
    file.replacement = std::move(bytes);
}

void find_originals(std::span<LooseFile> files) {
    std::map<std::pair<std::uint64_t, std::uint64_t>, std::size_t> firsts;
    for (std::size_t i = 0; i < files.size(); ++i) {
        files[i].original = firsts.try_emplace({files[i].size, hash_of_blocks(files[i].piece_hashes)}, i).first->second;
    }
    parallel_tasks(files.size(), [&](std::size_t i) {
        if (files[i].original != i && !have_equal_bytes(files[i], files[files[i].original])) files[i].original = i;
    });
}

void read_piece(const LooseFile& file, std::size_t piece, std::span<char> into) {
    if (file.replacement) {
        std::copy_n(file.replacement->data() + piece * pack_piece_size, into.size(), into.begin());
        return;
    }
    open_loose_file(file).read(piece * pack_piece_size, into);
    if (hash_bytes(into) != file.piece_hashes[piece]) throw changed_while_packing(file);
}

}  // namespace kiln::offline
