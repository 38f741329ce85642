// What a patch need not hold, because the packs below it do.
#include <zstd.h>

#include <cstring>
#include <memory>

#include "base/parallel.hpp"
#include "pack/steps.hpp"

namespace kiln::offline {
namespace {

bool entry_equals_file(const PackEntry& entry, const LooseFile& file) {
    if (entry.size != file.size) return false;
    const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(
        entry.compressed ? ZSTD_createDCtx() : nullptr, ZSTD_freeDCtx);
    if (entry.compressed && !context) throw std::bad_alloc();
    ZSTD_inBuffer coded{entry.stored.data(), entry.stored.size(), 0};
    for (std::size_t piece = 0; piece < file.piece_hashes.size(); ++piece) {
        Buffer<char> loose(file.size_of_piece(piece)), decoded(entry.compressed ? loose.size() : 0);
        read_piece(file, piece, loose);
        for (ZSTD_outBuffer out{decoded.data(), decoded.size(), 0}; out.pos < out.size;) {
            const std::size_t before = out.pos + coded.pos;
            if (ZSTD_isError(ZSTD_decompressStream(context.get(), &out, &coded)) || out.pos + coded.pos == before) {
                return false;
            }
        }
        const void* packed = decoded.data();
        if (!entry.compressed) packed = entry.stored.data() + piece * pack_piece_size;
        if (std::memcmp(packed, loose.data(), loose.size()) != 0) return false;
    }
    return true;
}

}  // namespace

std::optional<PackEntry> find_in_bases(std::span<const MappedPack> bases, std::string_view name) {
    for (auto base = bases.rbegin(); base != bases.rend(); ++base) {
        if (std::optional<PackEntry> entry = base->view.find(name)) return entry;
    }
    return std::nullopt;
}

void drop_unchanged(std::vector<PlannedEntry>& entries, std::span<const MappedPack> bases) {
    if (bases.empty()) return;
    parallel_tasks(entries.size(), [&](std::size_t i) {
        const std::optional<PackEntry> old = find_in_bases(bases, entries[i].name);
        if (old && entry_equals_file(*old, *entries[i].file)) entries[i].file = nullptr;
    });
    std::erase_if(entries, [](const PlannedEntry& entry) { return entry.file == nullptr; });
}

}  // namespace kiln::offline
