// Declarations shared by read_document() and the binary and text parsers.
#pragma once

#include "fbx/records.hpp"

namespace kiln::offline::fbx {

inline constexpr std::string_view binary_magic = "Kaydara FBX Binary";

/// Real files nest about ten deep. The limit keeps recursion over records from overflowing the stack.
inline constexpr int max_nesting_depth = 64;

/// Each parser fills in the document's root and version from its bytes.
void parse_binary(Document& document);
void parse_text(Document& document);

void refuse_if_too_old(std::int64_t version, Place place);
void refuse_if_too_deep(int depth, Place place);

/// Makes the records from pending[first] onwards the children of `parent`.
void adopt_children(Arena& arena, Record& parent, Buffer<Record>& pending, std::size_t first);

}  // namespace kiln::offline::fbx
