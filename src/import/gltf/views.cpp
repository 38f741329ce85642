#include "gltf/views.hpp"

#include <meshoptimizer.h>

namespace kiln::offline::gltf {
namespace {

Buffer<char> load(const BufferSource& buffer, int index, const Source& source) {
    if (is_data_uri(buffer.uri)) {
        std::optional<Buffer<char>> bytes = decode_data_uri(buffer.uri);
        if (!bytes) fail(Code::damaged, "the data of buffer {} is not base64", index);
        return std::move(*bytes);
    }
    if (buffer.uri.empty()) fail(Code::damaged, "buffer {} has no data", index);
    const std::vector<std::string> paths = paths_of(buffer.uri);
    for (const std::string& path : paths) {
        const std::optional<Companion> file = source.find_companion(path);
        if (!file) continue;
        Buffer<char> bytes(std::min<std::size_t>(buffer.size, file->input.size()));
        file->input.read(0, bytes);
        return bytes;
    }
    throw Failure({Code::unreadable, fmt::format("its data is in {}, which is not in its folder or below", paths[0]),
                   "put that file beside this one"});
}

/// meshoptimizer asserts what it needs of the count and the stride. These return whether all was well.
bool decode(const std::string& mode, std::span<const char> from, std::size_t count, std::size_t stride, char* into) {
    const auto* data = reinterpret_cast<const unsigned char*>(from.data());
    if (mode == "ATTRIBUTES") {
        return stride % 4 == 0 && meshopt_decodeVertexBuffer(into, count, stride, data, from.size()) == 0;
    }
    if (stride != 2 && stride != 4) return false;
    if (mode == "INDICES") return meshopt_decodeIndexSequence(into, count, stride, data, from.size()) == 0;
    return mode == "TRIANGLES" && count % 3 == 0 &&
           meshopt_decodeIndexBuffer(into, count, stride, data, from.size()) == 0;
}

bool unfilter(const std::string& filter, std::size_t count, std::size_t stride, char* bytes) {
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

Views::Views(const Document& document, const Container& container, const Source& source)
    : document_(document), container_(container), source_(source), held_(container.bytes.size()) {}

void Views::spend(std::uint64_t numbers) {
    constexpr std::uint64_t for_any_file = 1 << 24, for_each_byte = 64;
    spent_ += numbers;
    if (spent_ <= for_any_file + for_each_byte * held_) return;
    fail(Code::too_large, "it asks for {} numbers, which its {} bytes cannot back", spent_, held_);
}

std::span<const char> Views::buffer(int index) {
    const BufferSource& wanted = element(index, document_.buffers, "buffer");
    std::span<const char> bytes = container_.binary;
    if (index != 0 || !wanted.uri.empty() || bytes.empty()) {
        auto known = buffers_.find(index);
        if (known == buffers_.end()) {
            known = buffers_.emplace(index, load(wanted, index, source_)).first;
            if (!is_data_uri(wanted.uri)) held_ += known->second.size();
        }
        bytes = known->second;
    }
    if (bytes.size() < wanted.size) {
        fail(Code::damaged, "{} is cut short: it has {} of its {} bytes",
             wanted.uri.empty() || is_data_uri(wanted.uri) ? fmt::format("buffer {}", index) : wanted.uri, bytes.size(),
             wanted.size);
    }
    return bytes.first(wanted.size);
}

std::span<const char> Views::range(int view, int buffer_index, std::size_t offset, std::size_t size) {
    const std::span<const char> bytes = buffer(buffer_index);
    if (offset > bytes.size() || size > bytes.size() - offset) {
        fail(Code::damaged, "buffer view {} runs past the end of its buffer", view);
    }
    return bytes.subspan(offset, size);
}

Buffer<char> Views::decompress(int view, const tinygltf::Value& how) {
    const auto size = [&](const char* key) { return static_cast<std::size_t>(index_in(member(how, key), 0)); };
    const std::span<const char> from =
        range(view, index_in(member(how, "buffer")), size("byteOffset"), size("byteLength"));
    const std::size_t count = size("count"), stride = size("byteStride");
    if (stride > 0 && stride <= 256) {
        spend(count * stride / 4);
        Buffer<char> bytes(count * stride);
        if (decode(member(how, "mode").Get<std::string>(), from, count, stride, bytes.data()) &&
            unfilter(member(how, "filter").Get<std::string>(), count, stride, bytes.data())) {
            return bytes;
        }
    }
    fail(Code::damaged, "buffer view {} cannot be decompressed", view);
}

std::span<const char> Views::bytes_of(int view) {
    const tinygltf::BufferView& wanted = element(view, document_.model.bufferViews, "buffer view");
    const tinygltf::Value& compression = extension(wanted.extensions, "EXT_meshopt_compression");
    if (!compression.IsObject()) return range(view, wanted.buffer, wanted.byteOffset, wanted.byteLength);
    auto known = decompressed_.find(view);
    if (known == decompressed_.end()) known = decompressed_.emplace(view, decompress(view, compression)).first;
    return known->second;
}

}  // namespace kiln::offline::gltf
