#pragma once

#include <cstddef>
#include <deque>
#include <filesystem>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "kiln/animation.hpp"
#include "kiln/mapped_file.hpp"

namespace kiln {

/// Clips that are bound to one model, and found by name. An animation keeps its address when the set grows or moves.
/// The model's bytes must outlive the set.
class ClipSet {
public:
    /// Makes an empty set.
    explicit ClipSet(const Model& model) : model_(model) {}
    ClipSet(ClipSet&&) = default;
    ClipSet& operator=(ClipSet&&) = default;

    /// Maps and binds every clip of Model::clips(), and then `more_files`. `folder` holds the model's file, and
    /// `more_files` are relative to it, in UTF-8. An error's `file` is the file that failed, and its `subject` is the
    /// model's joint that does not fit, if there is one.
    static Result<ClipSet> open(const Model& model, const std::filesystem::path& folder,
                                std::initializer_list<std::string_view> more_files = {});

    /// As open(), for files that the game reads itself. `read` takes a ClipFile::path, and returns bytes that outlive
    /// the set, as a std::span<const std::byte> or a Result of one.
    template <class Read>
    static Result<ClipSet> load(const Model& model, Read read) {
        ClipSet set(model);
        for (const ClipFile& file : model.clips()) {
            const Result<std::span<const std::byte>> bytes(read(file.path));
            if (const Result<void> added = bytes ? set.add(*bytes) : bytes.error(); !added) {
                return about(added.error(), file.path);
            }
        }
        return set;
    }

    /// Opens and binds one more clip, and fails as Clip::open() and Animation::bind() do. The bytes must outlive the
    /// set.
    Result<void> add(std::span<const std::byte> bytes);
    Result<void> add_file(const std::filesystem::path& file);

    /// Returns the clip with this name that was added last, or null. Takes a binary search, and allocates nothing.
    const Animation* find(std::string_view name) const;
    /// As find(), but prints the name and aborts the program if the set has no such clip.
    const Animation& operator[](std::string_view name) const;

    /// Returns the clips in the order in which they were added.
    const std::deque<Animation>& animations() const { return animations_; }

private:
    static Error about(Error error, std::string_view file) {
        error.file = file;
        return error;
    }

    Model model_;
    std::vector<MappedFile> files_;
    std::deque<Animation> animations_;
    std::vector<const Animation*> by_name_;
};

}  // namespace kiln
