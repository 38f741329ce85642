#include "gltf/draco_meshes.hpp"

#include "base/parallel.hpp"

namespace kiln::offline::gltf {
namespace {

/// Returns the buffer views of the uncompressed copy of a primitive's stream. Empty if there is no whole copy.
std::vector<Json> fallback_views(const Json& primitive, const Json& accessors) {
    std::vector<Json> references{primitive["indices"]}, views;
    for (const auto& member : primitive.extension(draco_extension)["attributes"].members())
        references.push_back(primitive["attributes"][member.first]);
    for (const Json& reference : references) {
        if (!reference) continue;
        views.push_back(reference.resolve(accessors)["bufferView"]);
        if (!views.back()) return {};
    }
    return views;
}

/// The uncompressed copy is often in a file of its own, which need not be handed out with the rest.
bool are_readable(std::span<const Json> references, BufferViews& views) {
    try {
        for (const Json& reference : references) views.bytes(reference);
        return true;
    } catch (const Failure& failure) {
        if (failure.diagnostic().code != Code::unreadable) throw;
        return false;
    }
}

}  // namespace

DracoMeshes::DracoMeshes(const Json& root, std::span<const Json> primitives, BufferViews& views, Budget& budget) {
    struct Stream {
        Json extension;
        std::span<const char> bytes;
        DracoMesh* decoded;
    };
    std::vector<Stream> streams;
    bool use_fallbacks = true;
    for (const Json& name : root["extensionsRequired"]) use_fallbacks &= name.string() != draco_extension;
    for (const Json& primitive : primitives) {
        const Json extension = primitive.extension(draco_extension);
        if (!extension) continue;
        const std::vector<Json> fallback = fallback_views(primitive, root["accessors"]);
        if (!fallback.empty()) use_fallbacks = use_fallbacks && are_readable(fallback, views);
        if (!fallback.empty() && use_fallbacks) continue;
        const auto [entry, is_new] = by_view_.try_emplace(extension["bufferView"].integer());
        if (is_new) streams.push_back({extension, views.bytes(extension["bufferView"]), &entry->second});
    }
    parallel_tasks(streams.size(), [&](std::size_t i) {
        *streams[i].decoded = decode_draco(streams[i].extension, streams[i].bytes, budget);
    });
}

const DracoMesh* DracoMeshes::find(const Json& primitive) const {
    const Json extension = primitive.extension(draco_extension);
    const auto found = extension ? by_view_.find(extension["bufferView"].integer()) : by_view_.end();
    return found == by_view_.end() ? nullptr : &found->second;
}

}  // namespace kiln::offline::gltf
