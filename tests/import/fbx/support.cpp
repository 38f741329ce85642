#include "support.hpp"

#include <libdeflate.h>

#include <bit>
#include <cstring>
#include <map>

#include "support/files.hpp"

namespace kiln::offline::fbx {
namespace {

struct SceneNode {
    std::string name;
    std::vector<std::string> values = {};
    bool is_array = false;
    std::vector<SceneNode> children = {};
};

/// Reads up to a closing brace or the end.
std::vector<SceneNode> parse(std::string_view& text) {
    std::vector<SceneNode> nodes;
    while (!text.empty()) {
        const char first = text[0];
        const std::size_t size = first == '"' ? text.find('"', 1) + 1 : text.find_first_of(" \n,{}[]");
        const std::string token(text.substr(0, size));
        text.remove_prefix(std::max<std::size_t>(token.size(), 1));
        if (first == '}') break;
        if (first == '{') nodes.back().children = parse(text);
        if (first == '[') nodes.back().is_array = true;
        if (token.ends_with(':')) {
            nodes.push_back({token.substr(0, token.size() - 1)});
        } else if (!token.empty()) {
            nodes.back().values.push_back(token);
        }
    }
    return nodes;
}

/// FBX 6100 has no arrays, and its properties have no label.
void make_old(std::vector<SceneNode>& nodes) {
    for (SceneNode& node : nodes) {
        node.is_array = false;
        if (node.name == "Properties70") node.name = "Properties60";
        if (node.name == "P") {
            node.name = "Property";
            node.values.erase(node.values.begin() + 2);
        }
        make_old(node.children);
    }
}

std::vector<SceneNode> legacy_records_of(const File& file) {
    const std::string header =
        file.version > 3000 ? fmt::format("FBXHeaderExtension: {{ FBXVersion: {} }}", file.version) : "";
    const std::string whole = fmt::format("{} {} Takes: {{ {} }} Settings: {{ FrameRate: \"1\" {} }}", header,
                                          file.objects, file.rest, file.settings);
    std::string_view text = whole;
    return parse(text);
}

std::vector<SceneNode> records_of(const File& file) {
    if (file.version < 6000) return legacy_records_of(file);
    const std::string settings = "GlobalSettings: {" +
                                 properties(property("UnitScaleFactor", "100") + property("TimeMode", "14") +
                                            property("CustomFrameRate", "1") + file.settings) +
                                 "}";
    const bool old = file.version < 7000;
    const std::string whole = fmt::format(
        "FBXHeaderExtension: {{ FBXVersion: {} {} }} {} Objects: {{ {} {} }} Connections: {{ {} }} {}", file.version,
        file.header, old ? "" : settings, file.objects, old ? settings : "", file.connections, file.rest);
    std::string_view text = whole;
    std::vector<SceneNode> nodes = parse(text);
    if (old) make_old(nodes);
    return nodes;
}

std::string print(const std::vector<SceneNode>& nodes) {
    std::string text;
    for (const SceneNode& node : nodes) {
        std::string list;
        for (const std::string& value : node.values) list += (list.empty() ? "" : ",") + value;
        text +=
            node.name + ": " + (node.is_array ? fmt::format("*{} {{\n\ta: {}\n}}", node.values.size(), list) : list);
        text += node.children.empty() && (node.is_array || !node.values.empty())
                    ? "\n"
                    : " {\n" + print(node.children) + "}\n";
    }
    return text;
}

bool is_integer(const std::string& token) {
    return token.find_first_not_of("-0123456789") == std::string::npos;
}

struct BinaryWriter {
    BinaryStyle style;
    bool wide;
    std::string out = {};

    template <class T>
    std::string bytes(T number) const {
        std::string raw(sizeof(T), '\0');
        std::memcpy(raw.data(), &number, sizeof(T));
        if (style.big_endian != (std::endian::native == std::endian::big)) std::reverse(raw.begin(), raw.end());
        return raw;
    }
    std::string size32(std::size_t size) const { return bytes(static_cast<std::uint32_t>(size)); }
    std::string size(std::size_t size) const { return wide ? bytes(std::uint64_t{size}) : size32(size); }

    std::string value(const std::string& token) const {
        if (token[0] == '"') {
            std::string text = token.substr(1, token.size() - 2);
            if (const std::size_t at = text.find("::"); at != std::string::npos) {
                text = text.substr(at + 2) + std::string("\0\1", 2) + text.substr(0, at);
            }
            return "S" + size32(text.size()) + text;
        }
        if (token.size() == 1 && !is_integer(token)) return "C" + token;
        if (!is_integer(token)) return "D" + bytes(std::stod(token));
        const std::int64_t number = std::stoll(token);
        return token.size() < 10 ? "I" + bytes(static_cast<std::int32_t>(number)) : "L" + bytes(number);
    }

    std::string array(const SceneNode& node) const {
        const std::map<std::string, char> types{
            {"KeyTime", 'l'}, {"KeyValueFloat", 'f'}, {"KeyAttrDataFloat", 'f'}, {"Vertices", 'd'}};
        char type = std::ranges::all_of(node.values, is_integer) ? 'i' : 'd';
        if (types.contains(node.name)) type = types.at(node.name);
        std::string raw;
        for (const std::string& token : node.values) {
            if (type == 'i' || (node.name == "KeyAttrDataFloat" && is_integer(token))) {
                raw += bytes(static_cast<std::uint32_t>(std::stoll(token)));
            } else if (type == 'l') {
                raw += bytes(std::int64_t{std::stoll(token)});
            } else {
                raw += type == 'f' ? bytes(std::stof(token)) : bytes(std::stod(token));
            }
        }
        if (style.deflated) {
            libdeflate_compressor* compressor = libdeflate_alloc_compressor(1);
            std::string packed(libdeflate_zlib_compress_bound(compressor, raw.size()), '\0');
            packed.resize(libdeflate_zlib_compress(compressor, raw.data(), raw.size(), packed.data(), packed.size()));
            libdeflate_free_compressor(compressor);
            raw = packed;
        }
        return type + size32(node.values.size()) + size32(style.deflated ? 1 : 0) + size32(raw.size()) + raw;
    }

    void write(const std::vector<SceneNode>& nodes) {
        for (const SceneNode& node : nodes) {
            std::string values = node.is_array ? array(node) : "";
            for (const std::string& token : node.values) values += node.is_array ? "" : value(token);
            const std::size_t start = out.size();
            out += size(0) + size(node.is_array ? 1 : node.values.size()) + size(values.size());
            out += static_cast<char>(node.name.size()) + node.name + values;
            if (!node.children.empty()) write(node.children);
            out.replace(start, size(0).size(), size(out.size()));
        }
        out += size(0) + size(0) + size(0) + '\0';
    }
};

/// For arrays of things that are made of Number alone.
template <class Number, class List>
std::string numbers(const List& list) {
    std::string text = "[";
    const auto* first = reinterpret_cast<const Number*>(list.data());
    for (const Number number : std::span(first, list.size() * (sizeof(*list.data()) / std::size_t{sizeof(Number)}))) {
        text += fmt::format(" {}", number + 0);
    }
    return text + "]";
}

}  // namespace

File& File::link(int source, int destination, const std::string& property) {
    connections += property.empty() ? fmt::format("C: \"OO\",{},{}\n", source, destination)
                                    : fmt::format("C: \"OP\",{},{},\"{}\"\n", source, destination, property);
    return *this;
}

File& File::object(const std::string& kind, int id, const std::string& name, const std::string& subkind,
                   const std::string& content) {
    objects += fmt::format("{0}: {1},\"{0}::{2}\",\"{3}\" {{ {4} }}\n", kind, id, name, subkind, content);
    return *this;
}

File& File::model(int id, const std::string& name, int parent, const std::string& list) {
    return object("Model", id, name, "Null", properties(property("InheritType", "1") + list)).link(id, parent);
}

File& File::geometry(int id, int model, const std::string& content) {
    return object("Geometry", id, "", "Mesh", content.starts_with("Vertices") ? content : triangle + content)
        .link(id, model);
}

File& File::stack(int id, const std::string& name, double start, double stop) {
    object("AnimationStack", id, name, "",
           properties(property("LocalStart", ticks(start)) + property("LocalStop", ticks(stop))));
    return object("AnimationLayer", id + 1, "Base", "").link(id + 1, id);
}

File& File::animate(int id, int layer, int target, const std::string& property, const std::vector<std::string>& curves,
                    const std::string& defaults) {
    object("AnimationCurveNode", id, "", "", properties(defaults)).link(id, layer).link(id, target, property);
    const bool triple = property != "Weight" && property != "DeformPercent" && property != "Visibility";
    int curve_id = id;
    for (const std::string& curve : curves) {
        const std::string channel = triple ? std::string(1, "XYZ"[curve_id - id]) : property;
        ++curve_id;
        if (!curve.empty()) object("AnimationCurve", curve_id, "", "", curve).link(curve_id, id, "d|" + channel);
    }
    return *this;
}

std::string property(const std::string& name, const std::string& values, const std::string& flags) {
    return fmt::format("P: \"{0}\",\"{0}\",\"\",\"{1}\",{2}\n", name, flags, values);
}

std::string properties(const std::string& list) {
    return "Properties70: {" + list + "}\n";
}

std::string ticks(double seconds) {
    return std::to_string(std::llround(seconds * 46186158000.0));
}

std::string keys(const std::vector<Key>& list) {
    std::string times, values, flags, data, counts;
    for (const Key& key : list) {
        times += ticks(key.time) + ",";
        values += fmt::format("{},", key.value);
        flags += fmt::format("{},", key.flags);
        data += fmt::format("{},{},{},0,", std::bit_cast<std::int32_t>(key.right),
                            std::bit_cast<std::int32_t>(key.next_left), static_cast<std::int32_t>(key.weights));
        counts += "1,";
    }
    return fmt::format(
        "KeyTime: [{}] KeyValueFloat: [{}] KeyAttrFlags: [{}] KeyAttrDataFloat: [{}] KeyAttrRefCount: [{}] ", times,
        values, flags, data, counts);
}

std::string as_text(const File& file) {
    return fmt::format("; FBX {}.{}.0 project file\n", file.version / 1000, file.version / 100 % 10) +
           print(records_of(file));
}

std::string as_binary(const File& file, BinaryStyle style) {
    BinaryWriter writer{style, file.version >= 7500, std::string("Kaydara FBX Binary  \0\x1a", 22)};
    writer.out += (style.big_endian ? '\1' : '\0') +
                  writer.bytes(file.version < 6000 ? std::min(file.version, 3000) : file.version);
    writer.write(records_of(file));
    return writer.out + std::string(20, '\0') + writer.bytes(file.version) + std::string(120, '\0') +
           "\xf8\x5a\x8c\x6a\xde\xf5\xd9\x7e\xec\xe9\x0c\xe3\x75\x8f\x29\x0b";
}

std::uint32_t Imported::node(const std::string& name) const {
    const auto found = std::ranges::find(scene.nodes, name, &offline::SceneNode::name);
    if (found == scene.nodes.end()) throw std::out_of_range("no node " + name);
    return static_cast<std::uint32_t>(found - scene.nodes.begin());
}

std::vector<std::string> Imported::tracked(std::size_t clip) const {
    std::vector<std::string> names;
    for (const SampledTrack& track : scene.clips.at(clip).tracks) names.push_back(scene.nodes[track.node].name);
    return names;
}

dmat4 Imported::matrix(const std::string& name, int frame, std::size_t clip) const {
    auto index = static_cast<std::size_t>(frame);
    if (frame >= 0 && !scene.clips.at(clip).times.empty()) {
        const RawClip& keyed = scene.clips[clip];
        const auto found = std::ranges::find(keyed.times, static_cast<float>(keyed.grid_time(index)));
        index = static_cast<std::size_t>(found - keyed.times.begin());
    }
    dmat4 product(1);
    for (std::uint32_t at = node(name); at != none; at = scene.nodes[at].parent) {
        SceneTransform local = scene.nodes[at].rest;
        for (const SampledTrack& track : frame < 0 ? std::span<const SampledTrack>() : scene.clips.at(clip).tracks) {
            if (track.node == at) local = track.frames.at(index);
        }
        product = to_precise_matrix(local) * product;
    }
    return product;
}

std::vector<dvec3> Imported::points(std::size_t index, int frame) const {
    const RawInstance& instance = scene.instances.at(index);
    const RawMesh& mesh = scene.meshes[instance.mesh];
    std::vector<dvec3> placed;
    for (std::size_t point = 0; point < mesh.positions.size(); ++point) {
        dmat4 sum(0);
        for (const Influence& influence : mesh.weights.empty() ? std::span<const Influence>() : mesh.weights[point]) {
            const SkinJoint& joint = instance.skin.at(influence.joint);
            sum += matrix(scene.nodes[joint.node].name, frame) * dmat4(joint.inverse_bind) * double{influence.weight};
        }
        if (sum == dmat4(0)) sum = matrix(scene.nodes[instance.node].name, frame);
        placed.emplace_back(sum * glm::dvec4(mesh.positions[point], 1));
    }
    return placed;
}

Imported import_bytes(const std::string& bytes, const ImportOptions& options) {
    Warnings warnings;
    Imported imported{import_fbx({Input::from_memory(bytes), "model", {}}, options, warnings)};
    validate(imported.scene);
    for (const Diagnostic& warning : warnings.list()) {
        imported.warnings.push_back(fmt::format("{}: {}", name_of(warning.code), warning.message) +
                                    (warning.count > 1 ? fmt::format(" x{}", warning.count) : ""));
    }
    return imported;
}

Imported import_file(const File& file, const ImportOptions& options) {
    test::keep_as_seed("fbx-text", as_text(file));
    for (const bool deflated : {false, true}) test::keep_as_seed("fbx-binary", as_binary(file, {.deflated = deflated}));
    Imported text = import_bytes(as_text(file), options);
    const Imported binary = import_bytes(as_binary(file), options);
    EXPECT_EQ(dump(text.scene), dump(binary.scene));
    EXPECT_EQ(text.warnings, binary.warnings);
    return text;
}

std::string dump(const Scene& scene) {
    std::string text;
    for (const offline::SceneNode& node : scene.nodes) {
        text += fmt::format("node {} {} {}\n", node.name, node.parent, numbers<float>(std::span(&node.rest, 1)));
    }
    for (const RawMesh& mesh : scene.meshes) {
        text += "mesh " + numbers<float>(mesh.positions) + numbers<int>(mesh.corners) + numbers<int>(mesh.face_starts) +
                numbers<int>(mesh.face_slots) + numbers<int>(mesh.smoothing_data) +
                numbers<int>(mesh.weights.influences);
        for_each_attribute(mesh, [&](const auto& a) {
            // A deflated array's repeated values are merged, so only what each corner gets is comparable.
            for (const std::uint32_t index : mesh.indices_of(a)) text += numbers<float>(std::span(&a.values[index], 1));
        });
        for (const PointTarget& target : mesh.targets) text += numbers<float>(target.deltas);
    }
    for (const RawInstance& instance : scene.instances)
        text += numbers<int>(instance.materials) + numbers<float>(instance.skin);
    for (const SceneMaterial& material : scene.materials)
        text += fmt::format("\n{} {}", material.name, material.textures.size());
    for (const SceneMorph& morph : scene.morphs) text += fmt::format("\n{} {}", morph.name, morph.default_weight);
    for (const RawClip& clip : scene.clips) {
        text += fmt::format("\nclip {} {} {}", clip.take, clip.frame_rate, clip.frame_count);
        for (const SampledTrack& track : clip.tracks) text += numbers<float>(track.frames);
        for (const SampledWeights& track : clip.weight_tracks) text += numbers<float>(track.frames);
    }
    return text;
}

std::string error_of(const std::string& bytes, const ImportOptions& options) {
    try {
        import_bytes(bytes, options);
    } catch (const Failure& failure) {
        return describe(failure.diagnostic(), "model.fbx");
    }
    return "no error";
}

std::string error_of(const File& file, const ImportOptions& options) {
    std::string error = error_of(as_text(file), options);
    const std::size_t code_end = error.find("]: ");
    const std::string cause = code_end == std::string::npos ? error : error.substr(code_end + 3);
    EXPECT_THAT(error_of(as_binary(file), options), testing::EndsWith(cause));
    return error;
}

dmat4 move(double x, double y, double z) {
    return glm::translate(dmat4(1), dvec3(x, y, z));
}

dmat4 scale(double x, double y, double z) {
    return glm::scale(dmat4(1), dvec3(x, y, z));
}

dmat4 turn(double x, double y, double z, std::string_view order) {
    dmat4 product(1);
    for (const char letter : order) {
        const dvec3 axis(letter == 'x', letter == 'y', letter == 'z');
        product = glm::rotate(dmat4(1), glm::radians(glm::dot(axis, dvec3(x, y, z))), axis) * product;
    }
    return product;
}

testing::AssertionResult near(const dmat4& actual, const dmat4& expected) {
    for (int column = 0; column < 4; ++column) {
        if (glm::distance(actual[column], expected[column]) <= 1e-5 * (1 + glm::length(expected[column]))) continue;
        return testing::AssertionFailure()
               << numbers<double>(std::span(&actual, 1)) << " is not " << numbers<double>(std::span(&expected, 1));
    }
    return testing::AssertionSuccess();
}

testing::AssertionResult is_triangle_at(const std::vector<dvec3>& points, const dmat4& matrix) {
    if (points.size() != 3) return testing::AssertionFailure() << points.size() << " points";
    const dmat4 corners(1, 0, 0, 1, 0, 2, 0, 1, 0, 0, 3, 1, 0, 0, 0, 0);
    return near(dmat4({points[0], 1}, {points[1], 1}, {points[2], 1}, glm::dvec4(0)), matrix * corners);
}

}  // namespace kiln::offline::fbx
