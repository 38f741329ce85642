#include "gltf/buffer_views.hpp"

#include <meshoptimizer.h>

#include "common/uri.hpp"

namespace kiln::offline::gltf {
namespace {

Companion find_file(const Json& uri, const Source& source) {
    const std::vector<std::string> paths = candidate_paths(uri.string());
    for (const std::string& path : paths) {
        if (std::optional<Companion> file = source.find_companion(path)) return std::move(*file);
    }
    throw Failure({Code::unreadable,
                   fmt::format("{} names {}, which is not in its folder or below", uri.path(), paths[0]),
                   "put that file beside this one, or both in a project for kiln build"});
}

/// Returns whether decoding succeeded. Checks the count and the stride first, because meshoptimizer only asserts them.
bool decode_meshopt(std::string_view mode, std::span<const char> from, std::size_t count, std::size_t stride,
                    char* into) {
    const auto* data = reinterpret_cast<const unsigned char*>(from.data());
    if (mode == "ATTRIBUTES") {
        return stride % 4 == 0 && meshopt_decodeVertexBuffer(into, count, stride, data, from.size()) == 0;
    }
    if (stride != 2 && stride != 4) return false;
    if (mode == "INDICES") return meshopt_decodeIndexSequence(into, count, stride, data, from.size()) == 0;
    return mode == "TRIANGLES" && count % 3 == 0 &&
           meshopt_decodeIndexBuffer(into, count, stride, data, from.size()) == 0;
}

/// Returns false if the filter is unknown or does not allow the stride.
bool decode_meshopt_filter(std::string_view filter, std::size_t count, std::size_t stride, char* bytes) {
    if (filter == "OCTAHEDRAL" && (stride == 4 || stride == 8)) {
        meshopt_decodeFilterOct(bytes, count, stride);
    } else if (filter == "QUATERNION" && stride == 8) {
        meshopt_decodeFilterQuat(bytes, count, stride);
    } else if (filter == "EXPONENTIAL" && stride % 4 == 0) {
        meshopt_decodeFilterExp(bytes, count, stride);
    } else {
        return filter.empty() || filter == "NONE";
    }
    return true;
}

}  // namespace

BufferViews::BufferViews(const Json& root, const Container& container, const Source& source, Budget& budget)
    : buffers_(root["buffers"]), views_(root["bufferViews"]), container_(container), source_(source), budget_(budget) {}

std::span<const char> BufferViews::load_buffer(const Json& buffer) {
    const Json uri = buffer["uri"];
    if (uri.string("").empty()) buffer.fail(Code::damaged, "has no data");
    if (is_data_uri(uri.string())) return storage_.emplace_back(decode_data_uri(uri));

    // Any number of buffers may name one file. The first reads as much as it needs, and a longer one the whole file.
    const Companion file = find_file(uri, source_);
    const std::size_t needed = std::min<std::size_t>(buffer["byteLength"].byte_count(), file.input.size());
    std::span<const char>& cached = loaded_files_[to_path(file.path).lexically_normal()];
    if (cached.size() < needed) {
        Buffer<char>& bytes = storage_.emplace_back(cached.empty() ? needed : file.input.size());
        file.input.read(0, bytes);
        budget_.add_input(bytes.size() - cached.size());
        cached = bytes;
    }
    return cached;
}

std::span<const char> BufferViews::buffer_bytes(const Json& reference) {
    const std::uint32_t index = reference.index_into(buffers_);
    const Json buffer = buffers_.at(index);
    const std::string_view uri = buffer["uri"].string("");
    std::span<const char> data = container_.binary;
    if (index != 0 || !uri.empty() || data.empty()) {
        auto loaded = loaded_buffers_.find(index);
        if (loaded == loaded_buffers_.end()) loaded = loaded_buffers_.emplace(index, load_buffer(buffer)).first;
        data = loaded->second;
    }
    const std::size_t size = buffer["byteLength"].byte_count();
    if (data.size() < size) {
        const bool is_external = !uri.empty() && !is_data_uri(uri);
        buffer.fail(Code::damaged, "is cut short: {} has {} of its {} bytes", is_external ? uri : "it", data.size(),
                    size);
    }
    return data.first(size);
}

std::span<const char> BufferViews::byte_range(const Json& object) {
    const std::span<const char> data = buffer_bytes(object["buffer"]);
    const std::size_t offset = object["byteOffset"].byte_count(0), size = object["byteLength"].byte_count();
    if (offset > data.size() || size > data.size() - offset)
        object.fail(Code::damaged, "runs past the end of its buffer");
    return data.subspan(offset, size);
}

Buffer<char> BufferViews::decompress(const Json& meshopt) {
    const std::span<const char> from = byte_range(meshopt);
    const std::size_t count = meshopt["count"].integer(), element_size = meshopt["byteStride"].integer();
    if (element_size > 0 && element_size <= 256) {
        budget_.charge(meshopt, count * element_size / 4);
        Buffer<char> data(count * element_size);
        if (decode_meshopt(meshopt["mode"].string(), from, count, element_size, data.data()) &&
            decode_meshopt_filter(meshopt["filter"].string("NONE"), count, element_size, data.data())) {
            return data;
        }
    }
    meshopt.fail(Code::damaged, "cannot be decompressed");
}

std::span<const char> BufferViews::bytes(const Json& reference) {
    const std::uint32_t index = reference.index_into(views_);
    const Json view = views_.at(index), meshopt = view.extension("EXT_meshopt_compression");
    if (!meshopt) return byte_range(view);
    auto cached = decompressed_views_.find(index);
    if (cached == decompressed_views_.end()) cached = decompressed_views_.emplace(index, decompress(meshopt)).first;
    return cached->second;
}

}  // namespace kiln::offline::gltf
