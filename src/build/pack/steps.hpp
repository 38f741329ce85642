// The steps of make_pack(). Each throws Failure.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/input.hpp"
#include "build/pack.hpp"
#include "kiln/mapped_file.hpp"

namespace kiln::offline {

/// Files are hashed, compared and compressed in pieces of this size, so that none need be in memory whole.
inline constexpr std::size_t pack_piece_size = std::size_t{4} << 20;

/// A path that a model holds.
struct ModelLink {
    enum class Kind : std::uint8_t { image, clip, reference };
    Kind kind;
    std::string path;
};

struct LooseFile {
    std::string name;  ///< Of its entry.
    std::string path;
    std::uint64_t size = 0;
    std::vector<std::uint64_t> piece_hashes = {};
    std::vector<ModelLink> links = {};
    std::size_t original = 0;  ///< The index of the first file with this content.
    /// The content, if that is not the file's own. Set it with replace_content().
    std::shared_ptr<const Buffer<char>> replacement = {};

    std::size_t size_of_piece(std::size_t piece) const {
        return static_cast<std::size_t>(std::min<std::uint64_t>(pack_piece_size, size - piece * pack_piece_size));
    }
};

struct PlannedEntry {
    std::string name;
    const LooseFile* file;  ///< An original.
};

struct MappedPack {
    MappedFile file;
    Pack view;
};

/// Opens a pack and verifies it whole. A failure names the file.
MappedPack open_pack(const std::filesystem::path& path);

struct FoundFiles {
    std::vector<LooseFile> files;             ///< Those that a game may read, in the order of their names.
    std::vector<std::string> output_folders;  ///< Those that hold build records.
};

FoundFiles find_loose_files(const PackOptions& options, Warnings& warnings);

/// Returns an error for each asset whose record shows that its outputs no longer match their inputs.
std::vector<Diagnostic> find_stale_outputs(std::span<const std::string> output_folders);

/// Throws the last fault, if there is any, and adds the earlier ones to `errors`.
void refuse_faults(std::span<const Diagnostic> faults, Warnings& errors);

/// Hashes each file, checks those of the kinds that the runtime opens, and lists each model's links.
void survey_files(std::span<LooseFile> files);

/// Has a surveyed file stand for other bytes.
void replace_content(LooseFile& file, std::shared_ptr<const Buffer<char>> bytes);

/// Gives one content to the clips of different models that are one motion but for their compression. That clip's error
/// and bounds then hold for each of the models.
void share_clips(std::span<LooseFile> files);

/// Sets each file's `original`. Equal hashes are confirmed by comparing the bytes.
void find_originals(std::span<LooseFile> files);

/// Fills `into`, which has the piece's size. Throws if the bytes are no longer those that survey_files() checked.
void read_piece(const LooseFile& file, std::size_t piece, std::span<char> into);

/// Returns the entries in their order, such that each model's links lead to an entry or into a base.
/// If several links fail, the earlier ones are added to `errors`.
std::vector<PlannedEntry> plan_entries(std::span<const LooseFile> files, std::span<const MappedPack> bases,
                                       Warnings& errors);

/// Returns the entry that a game finds under this name when it has mounted the bases.
std::optional<PackEntry> find_in_bases(std::span<const MappedPack> bases, std::string_view name);

/// Removes the entries for which the bases give the same content.
void drop_unchanged(std::vector<PlannedEntry>& entries, std::span<const MappedPack> bases);

PackTotals write_pack(std::span<const PlannedEntry> entries, const PackOptions& options);

}  // namespace kiln::offline
