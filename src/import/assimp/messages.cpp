#include "assimp/messages.hpp"

#include <cstring>
#include <stdexcept>
#include <tuple>

#include "base/serialize.hpp"

namespace kiln::offline {

/// Properties hold variants and nest, so they need more than a schema.
template <class Schema, class Stream>
void serialize(Stream& stream, PropertyTable& table, std::uint32_t depth = 1) {
    std::uint64_t count = table.size();
    stream.integer(count);
    stream.expect(count, 1);
    if (count > 0 && depth > max_property_depth) throw MalformedBytes();
    table.resize(count);
    for (SceneProperty& property : table) {
        serialize<Schema>(stream, property.name);
        std::uint64_t type = property.value.index();
        stream.integer(type);
        const SceneProperty::Value blanks[] = {
            {}, false, std::int64_t{0}, 0.0, PropertyVector(), std::string(), PropertyList(), PropertyTable()};
        if (type >= std::size(blanks)) throw MalformedBytes();
        if (type != property.value.index()) property.value = blanks[type];
        std::visit(
            [&]<class Held>(Held& value) {
                if constexpr (std::is_same_v<Held, PropertyList> || std::is_same_v<Held, PropertyTable>) {
                    serialize<Schema>(stream, *property.items(), depth + 1);
                } else {
                    serialize<Schema>(stream, value);
                }
            },
            property.value);
    }
}

}  // namespace kiln::offline

namespace kiln::offline::assimp {
namespace {

/// Changes with the fields below, so that a reader from another build is noticed.
constexpr std::uint32_t version = 0x6B61004;

struct MessageSchema {
    static auto fields(Request& v) {
        return std::tie(v.stem, v.extension, v.source_metres_per_unit, v.source_up, v.frame_rate, v.clips,
                        v.even_frames);
    }
    static auto fields(FileRequest& v) { return std::tie(v.path); }
    static auto fields(File& v) { return std::tie(v.found, v.content); }
    static auto fields(ImportResult& v) { return std::tie(v.scene, v.diagnostics); }
    static auto fields(Diagnostic& v) { return std::tie(v.code, v.message, v.hint, v.count, v.fatal); }
    static auto fields(Scene& v) {
        return std::tie(v.nodes, v.meshes, v.instances, v.materials, v.images, v.morphs, v.clips,
                        v.source_metres_per_unit, v.properties, v.lights, v.cameras);
    }
    static auto fields(SceneNode& v) { return std::tie(v.name, v.parent, v.rest, v.helper, v.properties); }
    static auto fields(RawMesh& v) {
        return std::tie(v.name, v.positions, v.corners, v.face_starts, v.face_slots, v.normals, v.uv_sets, v.color_sets,
                        v.smoothing, v.weights.starts, v.weights.influences, v.targets);
    }
    template <class T>
    static auto fields(Attribute<T>& v) {
        return std::tie(v.name, v.values);
    }
    static auto fields(PointTarget& v) { return std::tie(v.morph, v.deltas); }
    static auto fields(RawInstance& v) { return std::tie(v.node, v.mesh, v.materials, v.skin); }
    static auto fields(SceneMaterial& v) {
        return std::tie(v.name, static_cast<MaterialValues&>(v), v.textures, v.phong);
    }
    static auto fields(Image& v) { return std::tie(v.wanted, v.content); }
    static auto fields(SceneMorph& v) { return std::tie(v.name, v.node, v.default_weight); }
    static auto fields(RawClip& v) {
        return std::tie(v.take, v.frame_rate, v.duration, v.frame_count, v.tracks, v.weight_tracks, v.times);
    }
    static auto fields(SampledTrack& v) { return std::tie(v.node, v.frames); }
    static auto fields(SampledWeights& v) { return std::tie(v.morph, v.frames); }
};

}  // namespace

Buffer<char> encode(Message message) {
    ByteWriter writer{Buffer<char>(sizeof(MessageSize))};
    std::uint32_t tag = version << 4 | static_cast<std::uint32_t>(message.index());
    serialize<MessageSchema>(writer, tag);
    std::visit([&](auto& content) { serialize<MessageSchema>(writer, content); }, message);
    const MessageSize size = writer.bytes.size() - sizeof size;
    std::memcpy(writer.bytes.data(), &size, sizeof size);
    return std::move(writer.bytes);
}

Message decode(std::span<const char> bytes) {
    ByteReader reader(bytes);
    std::uint32_t tag = 0;
    serialize<MessageSchema>(reader, tag);
    const std::uint32_t kind = tag ^ version << 4;
    if (kind >= std::variant_size_v<Message>) throw MalformedBytes();
    Message message;
    if (kind == 1) message.emplace<1>();
    if (kind == 2) message.emplace<2>();
    if (kind == 3) message.emplace<3>();
    std::visit([&](auto& content) { serialize<MessageSchema>(reader, content); }, message);
    if (!reader.at_end()) throw MalformedBytes();
    return message;
}

}  // namespace kiln::offline::assimp
