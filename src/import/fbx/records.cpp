#include "fbx/records.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text_input.hpp"
#include "fbx/legacy.hpp"
#include "fbx/parse.hpp"

namespace kiln::offline::fbx {
namespace {

constexpr std::int64_t oldest_version = 3000;
constexpr std::int64_t newest_version = 7700;

}  // namespace

double Value::real() const {
    if (kind_ == Kind::real) return real_;
    if (kind_ == Kind::integer) return static_cast<double>(integer_);
    return kind_ == Kind::word && (text() == "T" || text() == "Y") ? 1 : 0;
}

std::int64_t Value::integer() const {
    if (kind_ == Kind::integer) return integer_;
    const double number = real();
    return number > -0x1p63 && number < 0x1p63 ? static_cast<std::int64_t>(number) : 0;
}

bool Value::operator==(const Value& other) const {
    if (kind_ != other.kind_) return false;
    if (kind_ == Kind::integer) return integer_ == other.integer_;
    if (kind_ == Kind::real) return real_ == other.real_;
    if (kind_ == Kind::array) {
        return array_->element == other.array_->element && array_->count == other.array_->count &&
               array_->deflated == other.array_->deflated && array_->stored == other.array_->stored;
    }
    return text() == other.text();
}

const Record* Record::find(std::string_view child) const {
    for (const Record& record : children()) {
        if (record.name == child) return &record;
    }
    return nullptr;
}

Value Record::value_of(std::string_view child) const {
    const Record* record = find(child);
    return record ? record->value(0) : Value();
}

bool same_content(const Record& a, const Record& b) {
    return a.name == b.name && std::ranges::equal(a.values, b.values) &&
           std::ranges::equal(a.children(), b.children(), same_content);
}

void fail(Code code, Place place, std::string message, std::string hint) {
    throw Failure({code, std::move(message), std::move(hint), place});
}

std::string Document::decode(std::string_view text) const {
    // A text file was decoded before it was parsed.
    const bool as_is = !binary || std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
    return as_is ? std::string(text) : encoding.decode(text);
}

void refuse_if_too_old(std::int64_t version, Place place) {
    if (version >= oldest_version) return;
    fail(Code::unsupported_version, place,
         fmt::format("FBX version {} is older than {}, the oldest that kiln reads", version, oldest_version),
         "re-export it as FBX 2011 or later");
}

void refuse_if_too_deep(int depth, Place place) {
    if (depth > max_nesting_depth)
        fail(Code::damaged, place, fmt::format("records nest over {} deep", max_nesting_depth));
}

void adopt_children(Arena& arena, Record& parent, Buffer<Record>& pending, std::size_t first) {
    parent.first_child = arena.keep(std::span<const Record>(pending).subspan(first)).data();
    parent.child_count = pending.size() - first;
    pending.resize(first);
}

Document read_document(const Input& input, const Encoding& encoding, Warnings& warnings) {
    Document document;
    document.encoding = encoding;
    const std::string head = input.head(binary_magic.size());
    document.binary = !head.empty() && binary_magic.starts_with(head);
    if (document.binary) {
        document.bytes = input.read_all();
        parse_binary(document);
    } else {
        document.bytes = TextInput(input, encoding).read_all();
        parse_text(document);
    }
    if (is_legacy(document)) upgrade_legacy(document, warnings);
    if (document.version > newest_version) {
        warnings.add({Code::unsupported_version,
                      fmt::format("FBX version {} is newer than {}, the newest that kiln knows", document.version,
                                  newest_version),
                      "check the result, or re-export it as FBX 2020"});
    }
    return document;
}

}  // namespace kiln::offline::fbx
