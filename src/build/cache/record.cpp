#include "cache/record.hpp"

#include <algorithm>
#include <cstring>

#include "base/hash.hpp"
#include "base/serialize.hpp"

namespace kiln::offline {
namespace {

// A release that changes a layout must change its first line, and go on reading this one: records say which files
// may be deleted, and the first release's bases say which values are the user's.
constexpr std::string_view record_magic = "kiln record 1\n";
constexpr std::string_view base_magic = "kiln base 1\n";

struct RecordSchema {
    static auto fields(Dependency& d) {
        return std::tie(d.path, d.query, d.name, d.answer, d.stamp.size, d.stamp.modified, d.stamp.changed,
                        d.stamp.inode);
    }
    static auto fields(RecordedOutput& o) { return std::tie(o.file, o.kind); }
    static auto fields(Diagnostic& d) {
        return std::tie(d.code, d.message, d.hint, d.place.unit, d.place.value, d.file, d.count);
    }
    static auto fields(RuleAnswer& a) { return std::tie(a.kind, a.name, a.hash); }
    static auto fields(SourceReference& r) { return std::tie(r.node, r.source, r.name, r.path); }
    template <class T>
    static auto fields(std::pair<std::string, T>& pair) {
        return std::tie(pair.first, pair.second);
    }
    static auto fields(MaterialBase& b) { return std::tie(b.written, b.edits, b.plain); }
    static auto fields(Record& r) {
        return std::tie(r.project, r.outputs, r.retained, r.superseded, r.version, r.key, r.location, r.working_folder,
                        r.outline.has_model, r.dependencies, r.warnings, r.outline.nodes, r.outline.images);
    }
};

template <class Convert>
void convert_paths(Record& record, const Convert& convert) {
    for (auto* list : {&record.outputs, &record.retained, &record.superseded}) {
        for (RecordedOutput& output : *list) output.file.path = convert(output.file.path);
    }
    for (Dependency& dependency : record.dependencies) dependency.path = convert(dependency.path);
}

/// The magic line, the fields, and a checksum of both.
std::string encoded(Record record, std::string_view magic) {
    ByteWriter writer{Buffer<char>::copy_of(magic)};
    serialize<RecordSchema>(writer, record);
    serialize<RecordSchema>(writer, record.rule_answers);
    serialize<RecordSchema>(writer, record.outline.references);
    serialize<RecordSchema>(writer, record.outline.metres_per_unit);
    const std::uint64_t sum = hash_bytes(writer.bytes);
    writer.raw(&sum, sizeof sum);
    return {writer.bytes.begin(), writer.bytes.end()};
}

template <class T>
std::optional<T> decoded(std::string_view bytes, std::string_view magic) {
    std::uint64_t sum = 0;
    if (!bytes.starts_with(magic) || bytes.size() < magic.size() + sizeof sum) return std::nullopt;
    bytes.remove_suffix(sizeof sum);
    std::memcpy(&sum, bytes.data() + bytes.size(), sizeof sum);
    if (sum != hash_bytes(bytes)) return std::nullopt;
    ByteReader reader(bytes.substr(magic.size()));
    std::optional<T> value(std::in_place);
    try {
        serialize<RecordSchema>(reader, *value);
        if constexpr (std::is_same_v<T, Record>) {
            // The first release's records end here.
            if (!reader.at_end()) serialize<RecordSchema>(reader, value->rule_answers);
            if (!reader.at_end()) serialize<RecordSchema>(reader, value->outline.references);
            if (!reader.at_end()) serialize<RecordSchema>(reader, value->outline.metres_per_unit);
        }
    } catch (const MalformedBytes&) {
        value.reset();
    }
    return value;
}

}  // namespace

bool Record::agrees_with(const RecordedOutput& earlier) const {
    return std::ranges::all_of(outputs, [&](const RecordedOutput& output) {
        return output.file.name.starts_with(earlier.file.name) || earlier.file.name.starts_with(output.file.name);
    });
}

std::string encode(Record record, std::string_view root) {
    convert_paths(record, [root](const std::string& path) { return relative_to(root, path); });
    return encoded(std::move(record), record_magic);
}

std::optional<Record> decode_record(std::string_view bytes, std::string_view root) {
    std::optional<Record> record = decoded<Record>(bytes, record_magic);
    if (record) convert_paths(*record, [root](const std::string& path) { return resolved_from(root, path); });
    return record;
}

std::optional<MaterialBase> decode_base(std::string_view bytes) {
    return decoded<MaterialBase>(bytes, base_magic);
}

}  // namespace kiln::offline
