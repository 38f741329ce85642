#include "engine.hpp"

#include <cstring>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <pugixml.hpp>
#include <sstream>

namespace kiln::test::engine {
namespace {

struct Reader {
    std::string bytes;
    std::size_t at = 0;

    std::string take(std::size_t size) {
        if (size > bytes.size() - at) throw std::runtime_error("the file is cut short");
        return bytes.substr(std::exchange(at, at + size), size);
    }
    template <class T>
    T get() {
        T value;
        std::memcpy(static_cast<void*>(&value), take(sizeof(T)).data(), sizeof(T));
        return value;
    }
    std::uint32_t count() { return get<std::uint32_t>(); }
    std::string text() { return take(count()); }
    template <class T>
    std::vector<T> array() {
        std::vector<T> values(count());
        for (T& value : values) value = get<T>();
        return values;
    }
    void finish() const {
        if (at != bytes.size()) throw std::runtime_error("bytes are left over");
    }
};

template <class T>
std::string raw(const T& value, std::size_t size = sizeof(T)) {
    return {reinterpret_cast<const char*>(&value), size};
}

std::string count(std::size_t value) {
    return raw(static_cast<std::uint32_t>(value));
}

std::string text(const std::string& value) {
    return count(value.size()) + value;
}

template <class T>
std::string array(const std::vector<T>& values, std::size_t stride = sizeof(T)) {
    std::string bytes = count(values.size());
    for (const T& value : values) bytes += raw(value, stride);
    return bytes;
}

/// One row of the bone texture. Our vectors are columns, so products read backwards.
std::vector<glm::mat4> bake(const Model& model, const Clip& clip, std::uint32_t frame) {
    std::vector<glm::mat4> posed, baked;
    for (const Bone& bone : model.bones) {
        glm::mat4 local(1);
        for (const auto& [name, keys] : clip.tracks) {
            if (name != bone.name) continue;
            const Key& key = keys.at(frame);
            local = translate(glm::mat4(1), key.translation) *
                    mat4_cast(glm::quat(key.rotation.w, glm::vec3(key.rotation))) * scale(glm::mat4(1), key.scale);
        }
        posed.push_back(bone.parent < 0 ? local : posed.at(static_cast<std::size_t>(bone.parent)) * local);
        baked.push_back(posed.back() * inverse(bone.transform));
    }
    return baked;
}

constexpr float tolerance = 5e-4F;

bool matches(const Triangle& a, const Triangle& b) {
    for (std::size_t turn = 0; turn < 3 && a.material == b.material; ++turn) {
        bool all = true;
        for (std::size_t i = 0; i < 3 && all; ++i) {
            all = distance(a.points[i], b.points[(i + turn) % 3]) < tolerance &&
                  distance(a.uvs[i], b.uvs[(i + turn) % 3]) < 1e-3F;
        }
        if (all) return true;
    }
    return false;
}

float sort_key(const Triangle& t) {
    return dot(t.points[0] + t.points[1] + t.points[2], glm::vec3(0.11F, 0.23F, 0.17F));
}

}  // namespace

std::vector<std::string> Model::bone_names() const {
    std::vector<std::string> names;
    names.reserve(bones.size());
    for (const Bone& each : bones) names.push_back(each.name);
    return names;
}

const Bone& Model::bone(const std::string& name) const {
    return bones.at(static_cast<std::size_t>(std::ranges::find(bones, name, &Bone::name) - bones.begin()));
}

Model load_model(const std::filesystem::path& path, bool parts) {
    Reader file{read_file(path)};
    Model model;
    for (std::uint32_t n = file.count(); n > 0; --n) {
        const int index = file.get<int>();
        model.bones.push_back({file.text(), file.get<int>(), file.get<glm::mat4>(), index});
    }
    for (std::uint32_t n = file.count(); n > 0; --n) {
        if (!parts) file.text();
        Mesh& mesh = model.meshes.emplace_back(Mesh{file.get<int>(), {}, {}, {}});
        const std::string material = parts ? "" : file.text();
        mesh.vertices = file.array<Vertex>();
        mesh.indices = file.array<std::uint32_t>();
        if (!parts) {
            mesh.parts = {{material, 0, static_cast<std::uint32_t>(mesh.vertices.size()), 0,
                           static_cast<std::uint32_t>(mesh.indices.size())}};
        }
        for (std::uint32_t k = parts ? file.count() : 0; k > 0; --k) {
            mesh.parts.push_back({file.text(), file.count(), file.count(), file.count(), file.count()});
        }
    }
    file.finish();
    return model;
}

Clip load_clip(const std::filesystem::path& path) {
    Reader file{read_file(path)};
    Clip clip{file.text(), file.get<float>(), file.get<float>(), file.count(), {}};
    for (std::uint32_t n = file.count(); n > 0; --n) {
        std::string name = file.text();
        clip.tracks.emplace_back(std::move(name), file.array<Key>());
    }
    file.finish();
    return clip;
}

std::vector<Material> load_materials(const std::filesystem::path& path) {
    pugi::xml_document document;
    if (!document.load_string(read_file(path).c_str())) throw std::runtime_error("the XML does not parse");
    std::vector<Material> materials;
    for (const pugi::xml_node element : document.document_element()) {
        const std::vector<pugi::xml_node> children(element.begin(), element.end());
        Material& material = materials.emplace_back();
        material.name = children.at(0).child_value();
        for (std::size_t i = 0; i < 3; ++i) material.files[i] = children.at(1 + i).child_value();
        for (std::size_t i = 0; i < 4; ++i) {
            const auto channel = [&](const char* name) { return children.at(4 + i).attribute(name).as_float(); };
            material.colors[i] = {channel("R"), channel("G"), channel("B"), channel("A")};
        }
    }
    return materials;
}

std::string bytes_of(const Model& model, const std::string& layout) {
    std::string bytes = count(model.bones.size());
    int index = 0;
    for (const Bone& bone : model.bones) {
        const std::string number = raw(index == 0 ? -1 : index);
        bytes += layout == "flat-name-first" ? text(bone.name) + number : number + text(bone.name);
        bytes += raw(bone.parent) + raw(bone.transform);
        ++index;
    }
    const bool flat = layout.starts_with("flat");
    bytes += count(model.meshes.size());
    for (const Mesh& mesh : model.meshes) {
        bytes += (layout == "parts" ? "" : text("mesh")) + raw(mesh.bone) + (flat ? text(mesh.parts[0].material) : "");
        bytes += array(mesh.vertices, layout.ends_with("32") ? 32 : 76) + array(mesh.indices);
        if (flat) continue;
        bytes += count(mesh.parts.size());
        for (const Part& part : mesh.parts) {
            bytes += (layout.starts_with("named-parts") ? text("part") : "") + text(part.material);
            bytes += raw(part.first_vertex) + raw(part.vertex_count) + raw(part.first_index) + raw(part.index_count);
        }
    }
    return bytes;
}

std::string bytes_of(const Clip& clip, bool with_duration) {
    std::string bytes = text(clip.name) + (with_duration ? raw(clip.duration) : "") + raw(clip.frame_rate) +
                        raw(clip.frame_count) + count(clip.tracks.size());
    for (const auto& [name, keys] : clip.tracks) bytes += text(name) + array(keys);
    return bytes;
}

Picture draw(const Model& model, float unit, const Clip* clip, std::uint32_t frame) {
    const std::vector<glm::mat4> baked = clip ? bake(model, *clip, frame) : std::vector<glm::mat4>();
    Picture picture;
    for (const Mesh& mesh : model.meshes) {
        std::vector<glm::vec3> points;
        for (const Vertex& vertex : mesh.vertices) {
            const glm::vec4 p(vertex.position, 1);
            glm::vec4 sum = clip ? glm::vec4(0) : model.bones.at(static_cast<std::size_t>(mesh.bone)).transform * p;
            for (int k = 0; clip && k < 4; ++k)
                sum += vertex.weights[k] * (baked.at(static_cast<std::size_t>(vertex.bones[k])) * p);
            points.push_back(glm::vec3(sum.x, sum.y, -sum.z) / sum.w * unit);
        }
        const bool has_uvs = std::ranges::any_of(mesh.vertices, [](const Vertex& v) { return v.uv != glm::vec2(0); });
        for (const Part& part : mesh.parts) {
            for (std::size_t i = 0; i < part.index_count; ++i) {
                if (i % 3 == 0) picture.push_back({part.material, {}, {}});
                const std::uint32_t index = mesh.indices.at(part.first_index + i);
                const glm::vec2 uv = mesh.vertices.at(index).uv;
                picture.back().points[2 - i % 3] = points[index];
                picture.back().uvs[2 - i % 3] = has_uvs ? glm::vec2(uv.x, 1 - uv.y) : uv;
            }
        }
    }
    return picture;
}

Picture read_obj(const std::filesystem::path& path) {
    std::vector<glm::vec3> points;
    std::vector<glm::vec2> uvs{{0, 0}};
    std::string material;
    Picture picture;
    std::istringstream lines(read_file(path));
    for (std::string line; std::getline(lines, line);) {
        char* at = line.data() + line.find(' ');
        const auto number = [&at] { return std::strtof(at, &at); };
        if (line.starts_with("v ")) points.push_back({number(), number(), number()});
        if (line.starts_with("vt ")) uvs.push_back({number(), number()});
        if (line.starts_with("usemtl ")) material = line.substr(7);
        if (!line.starts_with("f ")) continue;
        Triangle& triangle = picture.emplace_back(Triangle{material, {}, {}});
        for (std::size_t i = 0; i < 3; ++i) {
            triangle.points[i] = points.at(std::strtoul(at, &at, 10) - 1);
            triangle.uvs[i] = uvs.at(std::strtoul(at + 1, &at, 10));
            std::strtoul(at + 1, &at, 10);
        }
    }
    return picture;
}

testing::AssertionResult same(const Picture& a, const Picture& b) {
    if (a.empty() || a.size() != b.size()) {
        return testing::AssertionFailure() << a.size() << " triangles against " << b.size();
    }
    std::multimap<float, const Triangle*> unused;
    for (const Triangle& triangle : b) unused.emplace(sort_key(triangle), &triangle);
    for (const Triangle& triangle : a) {
        const float key = sort_key(triangle);
        auto at = unused.lower_bound(key - tolerance);
        while (at != unused.end() && at->first <= key + tolerance && !matches(triangle, *at->second)) ++at;
        if (at == unused.end() || !matches(triangle, *at->second)) {
            const glm::vec3& p = triangle.points[0];
            return testing::AssertionFailure() << "no partner for a triangle of " << triangle.material << " at " << p.x
                                               << ", " << p.y << ", " << p.z;
        }
        unused.erase(at);
    }
    return testing::AssertionSuccess();
}

Outcome Classic::run(const Arguments& arguments) const {
    Outcome outcome = kiln(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return outcome;
}

Picture Classic::exported(Arguments arguments) const {
    arguments.insert(arguments.begin(), {"export", "-o", "posed.obj"});
    return run(arguments).status == 0 ? read_obj(root / "posed.obj") : Picture();
}

void Classic::expect_plays(const Model& model, const std::string& clip_file, const Arguments& native, float unit,
                           std::uint32_t step) const {
    const Clip clip = load_clip(root / clip_file);
    ASSERT_GT(clip.frame_count, 1U);
    for (std::uint32_t frame = 0; frame < clip.frame_count; frame += step) {
        Arguments arguments = native;
        arguments.insert(arguments.end(), {"--time", std::to_string(static_cast<float>(frame) / clip.frame_rate)});
        EXPECT_TRUE(same(draw(model, unit, &clip, frame), exported(arguments))) << clip_file << ", frame " << frame;
    }
}

}  // namespace kiln::test::engine
