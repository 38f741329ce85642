#include "cache/record.hpp"

#include <cstring>

#include "base/hash.hpp"

namespace kiln::offline {
namespace {

// A release that changes a layout must change its first line, and go on reading this one: records say which files
// may be deleted, and bases which values are the user's.
constexpr std::string_view record_magic = "kiln record 1\n";
constexpr std::string_view base_magic = "kiln base 1\n";

template <class T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

/// One description of each layout serves both directions. `Stream::put` writes a value or reads into it.
template <class Stream>
struct Layout : Stream {
    using Stream::put;

    void all(auto&... values) { (put(values), ...); }

    void put(Fact& f) {
        this->put_path(f.path);
        all(f.question, f.name, f.answer, f.stamp.size, f.stamp.modified, f.stamp.changed, f.stamp.inode);
    }
    void put(Written& w) { all(w.file, w.part); }
    void put(Diagnostic& d) { all(d.code, d.message, d.hint, d.place.unit, d.place.value, d.file, d.count); }
    template <class T>
    void put(std::pair<std::string, T>& pair) {
        all(pair.first, pair.second);
    }
    void put(MaterialBase& b) { all(b.written, b.edits, b.plain); }
    void put(Record& r) {
        all(r.project, r.outputs, r.unasked, r.former);
        all(r.version, r.key, r.location, r.working_folder, r.has_model, r.facts, r.warnings);
        all(r.outline.nodes, r.outline.images);
    }
    template <class T>
    void put(std::vector<T>& values) {
        values.resize(this->put_count(values.size()));
        for (T& value : values) put(value);
    }
};

struct Writer {
    template <Number T>
    void put(T value) {
        auto bits = static_cast<std::uint64_t>(value);
        for (; bits >= 128; bits >>= 7) bytes += static_cast<char>(bits | 128);
        bytes += static_cast<char>(bits);
    }
    std::size_t put_count(std::size_t count) {
        put(count);
        return count;
    }
    void put(const std::string& text) { bytes.append(text, 0, put_count(text.size())); }
    void put_path(const std::string& path) { put(relative_to(root, path)); }

    std::string bytes;
    std::string_view root;
};

struct Reader {
    template <Number T>
    void put(T& value) {
        std::uint64_t bits = 0;
        for (int shift = 0, byte = 128; byte >= 128 && shift < 64 && !bytes.empty(); shift += 7) {
            byte = static_cast<unsigned char>(bytes.front());
            bytes.remove_prefix(1);
            bits |= static_cast<std::uint64_t>(byte & 127) << shift;
        }
        value = static_cast<T>(bits);
    }
    std::size_t put_count(std::size_t count) {
        put(count);
        return std::min(count, bytes.size());
    }
    std::string_view text() {
        const std::size_t size = put_count(0);
        bytes.remove_prefix(size);
        return {bytes.data() - size, size};
    }
    void put(std::string& value) { value = text(); }
    void put_path(std::string& path) { path = resolved_from(root, text()); }

    std::string_view bytes;
    std::string_view root;
};

template <class T>
std::string encoded(T value, std::string_view magic, std::string_view root) {
    Layout<Writer> writer{{std::string(magic), root}};
    writer.put(value);
    const std::uint64_t sum = hash_bytes(writer.bytes);
    return writer.bytes.append(reinterpret_cast<const char*>(&sum), sizeof sum);
}

template <class T>
std::optional<T> decoded(std::string_view bytes, std::string_view magic, std::string_view root) {
    std::uint64_t sum = 0;
    if (!bytes.starts_with(magic) || bytes.size() < magic.size() + sizeof sum) return std::nullopt;
    bytes.remove_suffix(sizeof sum);
    std::memcpy(&sum, bytes.data() + bytes.size(), sizeof sum);
    if (sum != hash_bytes(bytes)) return std::nullopt;
    Layout<Reader> reader{{bytes.substr(magic.size()), root}};
    std::optional<T> value(std::in_place);
    reader.put(*value);
    return value;
}

}  // namespace

std::string encode(const Record& record, std::string_view root) {
    return encoded(record, record_magic, root);
}

std::optional<Record> decode_record(std::string_view bytes, std::string_view root) {
    return decoded<Record>(bytes, record_magic, root);
}

std::string encode(const MaterialBase& base) {
    return encoded(base, base_magic, {});
}

std::optional<MaterialBase> decode_base(std::string_view bytes) {
    return decoded<MaterialBase>(bytes, base_magic, {});
}

std::string relative_to(std::string_view root, std::string_view path) {
    std::string relative;
    for (; !is_within(path, root); root = folder_of(root)) {
        if (root == folder_of(root)) return std::string(path);  // On another drive.
        relative += "../";
    }
    return relative += path.substr(std::min(path.size(), root.size() + (root.ends_with('/') ? 0 : 1)));
}

std::string resolved_from(std::string_view root, std::string_view relative) {
    if (relative.starts_with('/') || (!root.starts_with('/') && relative.find(':') == 1)) return std::string(relative);
    for (; relative.starts_with("../"); relative.remove_prefix(3)) root = folder_of(root);
    return joined(root, relative);
}

}  // namespace kiln::offline
