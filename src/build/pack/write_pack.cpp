#include <zstd.h>

#include <algorithm>
#include <memory>
#include <unordered_map>

#include "base/output.hpp"
#include "base/parallel.hpp"
#include "pack/steps.hpp"
#include "write/write_pack_index.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace kiln::offline {
namespace {

/// How much is read and compressed at once. The pack's bytes do not depend on it.
constexpr std::size_t batch_size = 16 * pack_piece_size;
/// Smaller pieces are copied together, to spare system calls.
constexpr std::size_t least_written_alone = std::size_t{64} << 10;

struct Piece {
    std::size_t content;
    std::size_t number;
    Buffer<char> plain = {};
    Buffer<char> frame = {};
};

Buffer<char> compress_piece(std::span<const char> plain) {
    constexpr int effort = 9;
    const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!context) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, effort);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    Buffer<char> frame(ZSTD_compressBound(plain.size()));
    const std::size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), plain.data(), plain.size());
    if (ZSTD_isError(size)) throw std::bad_alloc();  // The output has room for the worst case.
    frame.resize(size);
    return frame;
}

/// Writes the DATA block from front to back, and fills in the contents' records.
class DataWriter {
public:
    DataWriter(std::span<const LooseFile* const> files, std::span<format::ContentRecord> records, bool compress)
        : files_(files), records_(records), compress_(compress) {}

    void write(const WriteAt& write_at, std::uint64_t data_offset) {
        std::vector<Piece> batch;
        std::size_t held = 0;
        const auto flush = [&] {
            parallel_tasks(batch.size(), [&](std::size_t i) { load(batch[i]); });
            Buffer<char> gathered;
            const auto write_ending_at = [&](std::uint64_t end, std::span<const char> bytes) {
                if (!bytes.empty()) write_at(data_offset + end - bytes.size(), bytes);
            };
            for (const Piece& piece : batch) {
                const std::span<const char> stored = place(piece, gathered);
                if (stored.size() < least_written_alone) {
                    gathered.append(stored);
                    continue;
                }
                write_ending_at(end_ - stored.size(), gathered);
                gathered.clear();
                write_ending_at(end_, stored);
            }
            write_ending_at(end_, gathered);
            batch.clear();
            held = 0;
        };
        for (std::size_t content = 0; content < files_.size(); ++content) {
            const LooseFile& file = *files_[content];
            // An empty file has one empty piece here, so that it gets a record.
            for (std::size_t number = 0; number < std::max<std::size_t>(file.piece_hashes.size(), 1); ++number) {
                batch.push_back({content, number});
                held += file.size_of_piece(number);
                if (held >= batch_size) flush();
            }
        }
        flush();
    }

private:
    void load(Piece& piece) const {
        const LooseFile& file = *files_[piece.content];
        if (file.size == 0) return;
        piece.plain.resize(file.size_of_piece(piece.number));
        read_piece(file, piece.number, piece.plain);
        const format::ContentRecord& record = records_[piece.content];
        const bool stays_plain = record.stored_size != 0 && record.codec == format::ContentCodec::copy;
        if (compress_ && !stays_plain) piece.frame = compress_piece(piece.plain);
    }

    /// Adds the padding before a piece to `bytes`, and returns what is to follow that.
    std::span<const char> place(const Piece& piece, Buffer<char>& bytes) {
        format::ContentRecord& record = records_[piece.content];
        if (piece.number == 0) {
            for (; end_ % format::alignment != 0; ++end_) bytes.push_back('\0');
            // A file that shrinks by less than a sixteenth is worth more where the game can use it in place.
            const bool shrinks = !piece.frame.empty() && 16 * piece.frame.size() <= 15 * piece.plain.size();
            record.offset = end_;
            record.size = files_[piece.content]->size;
            record.codec = shrinks ? format::ContentCodec::zstandard : format::ContentCodec::copy;
            XXH64_reset(&hash_, 0);
        }
        const Buffer<char>& stored = record.codec == format::ContentCodec::copy ? piece.plain : piece.frame;
        end_ += stored.size();
        record.stored_size += stored.size();
        XXH64_update(&hash_, stored.data(), stored.size());
        record.hash = XXH64_digest(&hash_);
        return stored;
    }

    std::span<const LooseFile* const> files_;
    std::span<format::ContentRecord> records_;
    bool compress_;
    std::uint64_t end_ = 0;
    XXH64_state_t hash_{};
};

}  // namespace

PackTotals write_pack(std::span<const PlannedEntry> entries, const PackOptions& options) {
    PackTotals totals{.entries = entries.size()};
    std::vector<IndexedName> names;
    std::vector<const LooseFile*> files;
    std::unordered_map<const LooseFile*, std::uint32_t> numbers;
    for (const PlannedEntry& entry : entries) {
        const auto [content, is_new] = numbers.try_emplace(entry.file, static_cast<std::uint32_t>(files.size()));
        if (is_new) files.push_back(entry.file);
        names.push_back({entry.name, content->second});
        totals.loose_size += entry.file->size;
    }
    totals.contents = files.size();
    std::vector<format::ContentRecord> records(files.size());
    const std::size_t index_size = write_pack_index(names, records).size();

    // A killed run leaves a temporary file as large as the pack, which the next holder of this lock removes.
    const FolderLock lock(options.output.has_parent_path() ? options.output.parent_path() : ".", ".kiln-pack.lock");
    Outputs outputs;
    const auto write = [&](const WriteAt& write_at) {
        DataWriter(files, records, options.compress).write(write_at, index_size);
        write_at(0, write_pack_index(names, records));
    };
    outputs.stage_in_parts(options.output, write, Durable::yes);
    outputs.commit();
    totals.size = index_size + (records.empty() ? 0 : records.back().offset + records.back().stored_size);
    return totals;
}

}  // namespace kiln::offline
