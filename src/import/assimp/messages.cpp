#include "assimp/messages.hpp"

#include <cstring>
#include <stdexcept>
#include <tuple>

namespace kiln::offline::assimp {
namespace {

/// Changes with the fields below, so that a reader from another build is noticed.
constexpr std::uint32_t version = 0x6B61001;

auto fields(Request& v) {
    return std::tie(v.stem, v.extension, v.source_metres_per_unit, v.source_up, v.frame_rate, v.clips);
}
auto fields(Want& v) {
    return std::tie(v.path);
}
auto fields(File& v) {
    return std::tie(v.found, v.content);
}
auto fields(Result& v) {
    return std::tie(v.scene, v.diagnostics);
}
auto fields(Diagnostic& v) {
    return std::tie(v.code, v.message, v.hint, v.count, v.fatal);
}
auto fields(Scene& v) {
    return std::tie(v.nodes, v.meshes, v.instances, v.materials, v.images, v.morphs, v.clips, v.source_metres_per_unit);
}
auto fields(Node& v) {
    return std::tie(v.name, v.parent, v.rest, v.helper);
}
auto fields(Mesh& v) {
    return std::tie(v.name, v.positions, v.corners, v.face_starts, v.face_slots, v.normals, v.uv_sets, v.color_sets,
                    v.smoothing, v.weights.starts, v.weights.influences, v.targets);
}
template <class T>
auto fields(Attribute<T>& v) {
    return std::tie(v.name, v.values);
}
auto fields(MorphTarget& v) {
    return std::tie(v.morph, v.deltas);
}
auto fields(Instance& v) {
    return std::tie(v.node, v.mesh, v.materials, v.skin);
}
auto fields(Material& v) {
    return std::tie(v.name, v.ambient, v.diffuse, v.specular, v.emissive, v.shininess, v.opacity, v.metallic,
                    v.roughness, v.textures);
}
auto fields(Image& v) {
    return std::tie(v.wanted, v.content);
}
auto fields(Morph& v) {
    return std::tie(v.name, v.node, v.default_weight);
}
auto fields(Clip& v) {
    return std::tie(v.take, v.frame_rate, v.duration, v.frame_count, v.tracks, v.weight_tracks);
}
auto fields(Track& v) {
    return std::tie(v.node, v.frames);
}
auto fields(WeightTrack& v) {
    return std::tie(v.morph, v.frames);
}

/// Writes the value to a Writer, or fills it from a Reader.
template <class Way, class T>
void carry(Way& way, T& value) {
    if constexpr (std::is_same_v<T, bool>) {
        std::uint8_t byte = value ? 1 : 0;
        carry(way, byte);
        value = byte != 0;
    } else if constexpr (std::is_trivially_copyable_v<T>) {
        way.bytes(&value, sizeof value);
    } else if constexpr (requires { value.resize(0); }) {
        using Element = typename T::value_type;
        constexpr bool plain = std::is_trivially_copyable_v<Element>;
        std::uint64_t count = value.size();
        carry(way, count);
        way.expect(count, plain ? sizeof(Element) : sizeof count);
        value.resize(count);
        if constexpr (plain) {
            way.bytes(value.data(), count * sizeof(Element));
        } else {
            for (Element& element : value) carry(way, element);
        }
    } else {
        std::apply([&](auto&... field) { (carry(way, field), ...); }, fields(value));
    }
}

struct Writer {
    Buffer<char> out;

    static void expect(std::uint64_t /*count*/, std::size_t /*size*/) {}
    void bytes(const void* data, std::size_t size) { out.append({static_cast<const char*>(data), size}); }
};

[[noreturn]] void refuse() {
    throw std::runtime_error("its messages are garbled, or are those of another version");
}

struct Reader {
    std::span<const char> rest;

    void expect(std::uint64_t count, std::size_t size) const {
        if (count > rest.size() / size) refuse();
    }
    void bytes(void* data, std::size_t size) {
        expect(size, 1);
        std::copy_n(rest.data(), size, static_cast<char*>(data));
        rest = rest.subspan(size);
    }
};

}  // namespace

Buffer<char> encode(Message message) {
    Writer writer{Buffer<char>(sizeof(MessageSize))};
    std::uint32_t tag = version << 4 | static_cast<std::uint32_t>(message.index());
    carry(writer, tag);
    std::visit([&](auto& content) { carry(writer, content); }, message);
    const MessageSize size = writer.out.size() - sizeof size;
    std::memcpy(writer.out.data(), &size, sizeof size);
    return std::move(writer.out);
}

Message decode(std::span<const char> bytes) {
    Reader reader{bytes};
    std::uint32_t tag = 0;
    carry(reader, tag);
    const std::uint32_t kind = tag ^ version << 4;
    if (kind >= std::variant_size_v<Message>) refuse();
    Message message;
    if (kind == 1) message.emplace<1>();
    if (kind == 2) message.emplace<2>();
    if (kind == 3) message.emplace<3>();
    std::visit([&](auto& content) { carry(reader, content); }, message);
    if (!reader.rest.empty()) refuse();
    return message;
}

}  // namespace kiln::offline::assimp
