#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::offline {

/// Every kind of fault, under the name that users see. docs/diagnostics.md explains each.
#define KILN_CODES(X)                                 \
    X(unreadable, "unreadable")                       \
    X(unwritable, "unwritable")                       \
    X(unknown_format, "unknown-format")               \
    X(unsupported_version, "unsupported-version")     \
    X(unsupported_extension, "unsupported-extension") \
    X(reader_failed, "reader-failed")                 \
    X(damaged, "damaged")                             \
    X(syntax, "syntax")                               \
    X(encoding, "encoding")                           \
    X(bad_index, "bad-index")                         \
    X(bad_number, "bad-number")                       \
    X(bad_reference, "bad-reference")                 \
    X(bad_collider, "bad-collider")                   \
    X(bad_lod, "bad-lod")                             \
    X(too_large, "too-large")                         \
    X(nothing_to_cook, "nothing-to-cook")             \
    X(output_clash, "output-clash")                   \
    X(strict, "strict")                               \
    X(internal, "internal")                           \
    X(skipped, "skipped")                             \
    X(influences_lost, "influences-lost")             \
    X(skeleton_mismatch, "skeleton-mismatch")         \
    X(joints_unmatched, "joints-unmatched")           \
    X(bone_lengths, "bone-lengths")                   \
    X(clip_missing, "clip-missing")                   \
    X(clip_error, "clip-error")                       \
    X(vertex_format, "vertex-format")                 \
    X(classic_limit, "classic-limit")                 \
    X(duplicate_name, "duplicate-name")               \
    X(name_missing, "name-missing")                   \
    X(graphics, "graphics")                           \
    X(mtl_missing, "mtl-missing")                     \
    X(material_missing, "material-missing")           \
    X(material_invisible, "material-invisible")       \
    X(texture_missing, "texture-missing")             \
    X(texture_ambiguous, "texture-ambiguous")         \
    X(texture_invalid, "texture-invalid")             \
    X(edits_held, "edits-held")                       \
    X(edits_unused, "edits-unused")                   \
    X(name_unportable, "name-unportable")             \
    X(texture_quality, "texture-quality")

enum class Code : std::uint8_t {
#define KILN_ENUMERATOR(name, text) name,
    KILN_CODES(KILN_ENUMERATOR)
#undef KILN_ENUMERATOR
};

std::string_view name_of(Code code);

/// A position in a file. Lines count from 1.
struct Place {
    enum class Unit : std::uint8_t { nowhere, line, offset };
    Unit unit = Unit::nowhere;
    std::uint64_t value = 0;

    static Place line(std::uint64_t number) { return {Unit::line, number}; }
    static Place offset(std::uint64_t byte) { return {Unit::offset, byte}; }
};

/// A warning or an error. Its text may hold raw bytes from a source; describe() and the JSON report escape them.
struct Diagnostic {
    Code code = Code::internal;
    std::string message = {};  ///< The cause.
    std::string hint = {};     ///< The way out.
    Place place = {};
    std::string file = {};  ///< Empty for the asset's own source.
    std::size_t count = 1;  ///< How often the fault occurred.
    bool fatal = false;
    bool from_machine = false;  ///< The cause is the machine, not the input: memory, a disk or a permission.
};

/// The one type that offline code throws. It is caught once for each asset.
class Failure : public std::runtime_error {
public:
    explicit Failure(Diagnostic diagnostic);
    const Diagnostic& diagnostic() const { return diagnostic_; }

private:
    Diagnostic diagnostic_;
};

/// The warnings of one asset, in the order in which they first arose. Not for use from several threads:
/// give each task its own, and merge them in task order so that the report does not depend on timing.
class Warnings {
public:
    /// A warning with the code, file and message of an earlier one only adds to that one's count.
    void add(Diagnostic warning);
    void merge(const Warnings& other);
    const std::vector<Diagnostic>& list() const { return list_; }

private:
    std::vector<Diagnostic> list_;
    std::vector<std::size_t> sorted_;
};

/// Formats a diagnostic as one or two lines for a terminal, without a final newline.
std::string describe(const Diagnostic& diagnostic, std::string_view source);

}  // namespace kiln::offline
