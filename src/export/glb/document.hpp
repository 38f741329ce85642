#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <span>

#include "base/buffer.hpp"

namespace kiln::offline::glb {

using Json = nlohmann::json;

enum class Component : std::uint16_t { uint8 = 5121, uint16 = 5123, uint32 = 5125, float32 = 5126 };
enum class Target : std::uint16_t { other = 0, vertices = 34962, indices = 34963 };

/// The JSON and the buffer of a GLB, as they grow. Each add function returns the index of what it has added.
class Document {
public:
    /// To one of the top-level lists, such as "nodes".
    std::size_t add(const char* list, Json item);
    std::size_t add_view(std::span<const char> bytes, Target target = Target::other);
    /// For elements of `width` numbers. Throws if a float is not finite.
    std::size_t add_floats(std::span<const float> numbers, std::size_t width, Target target = Target::other);
    /// `component` must be wide enough.
    std::size_t add_integers(std::span<const std::uint32_t> numbers, std::size_t width, Component component,
                             Target target);
    /// `count` vectors, which are zero but for those at the ascending `places`.
    std::size_t add_sparse(std::size_t count, std::span<const std::uint32_t> places, std::span<const float> numbers);

    /// Gives an accessor the range of its numbers, as positions and times must have.
    void bound(std::size_t accessor, std::span<const float> numbers, std::size_t width);
    void uses_extension(const char* name);

    bool has(const char* key) const { return root_.contains(key); }
    Json& operator[](const char* key) { return root_[key]; }

    Buffer<char> finish();

private:
    Json root_ = Json::object();
    Buffer<char> buffer_;
};

}  // namespace kiln::offline::glb
