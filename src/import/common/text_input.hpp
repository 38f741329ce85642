#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/input.hpp"
#include "base/text.hpp"

namespace kiln::offline {

/// A text file as UTF-8, without its byte-order mark. A UTF-8 file is read straight from `raw`, which must outlive
/// this. Other encodings are decoded whole before parsing, because their trail bytes can look like ASCII.
class TextInput {
public:
    /// Refuses UTF-16 that `encoding` does not announce. `file` is for that message: empty for the source itself.
    TextInput(const Input& raw, const Encoding& encoding, const std::string& file = {});

    std::uint64_t size() const { return input().size() - skipped_; }
    void read(std::uint64_t offset, std::span<char> into) const { input().read(offset + skipped_, into); }
    /// The whole text, followed by `padding` zero bytes.
    Buffer<char> read_all(std::size_t padding = 0) const;

private:
    const Input& input() const { return decoded_ ? *decoded_ : *raw_; }

    const Input* raw_;
    std::optional<Input> decoded_;
    std::uint64_t skipped_ = 0;
};

/// Returns the text without the white space around it.
std::string_view trimmed(std::string_view text);

}  // namespace kiln::offline
