// What one source may ask for. A few bytes can stand for very much, so most limits grow with the file's size.
// docs/limits.md lists them for users.
#pragma once

#include <atomic>
#include <cstdint>

namespace kiln::offline {

/// An amount that work is paid from before it is done. Any number of threads may spend at once.
class Budget {
public:
    /// Frames times tracks, over all takes.
    static Budget of_samples(std::uint64_t source_size);
    /// The bytes that compressed arrays hold.
    static Budget of_inflated_bytes(std::uint64_t source_size);
    /// The numbers, corners, keys and nodes that a Collada file gives, counted again for each reference.
    static Budget of_collada_values(std::uint64_t source_size);
    /// The bytes of properties, counted again for each owner that has them.
    static Budget of_properties(std::uint64_t source_size);
    /// Materials and joints, counted again for each node that shows a mesh.
    static Budget of_placed_parts();
    /// Vertices, counted likewise, where each copy must be worked out.
    static Budget of_placed_vertices();

    std::uint64_t whole() const { return whole_; }
    /// Throws once more than the whole has been spent.
    void spend(std::uint64_t amount);

private:
    Budget(std::uint64_t whole, const char* what, const char* hint) : whole_(whole), what_(what), hint_(hint) {}

    std::uint64_t whole_;
    const char* what_;
    const char* hint_;
    std::atomic<std::uint64_t> spent_ = 0;
};

/// Throws if that is more than a model may have.
void check_node_count(std::size_t count);

}  // namespace kiln::offline
