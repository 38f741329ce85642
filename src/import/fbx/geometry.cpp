#include "fbx/geometry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <limits>
#include <set>

#include "base/parallel.hpp"
#include "fbx/arrays.hpp"
#include "fbx/faces.hpp"
#include "fbx/layers.hpp"
#include "fbx/value_merger.hpp"
#include "scene/basis.hpp"
#include "scene/origin.hpp"

namespace kiln::offline::fbx {
namespace {

/// A decoding_cost() below this takes less time than starting a second thread.
constexpr std::size_t min_parallel_cost = std::size_t{256} << 10;

struct DecodeJob {
    std::size_t cost = 0;
    std::function<void()> run;
};

void run_longest_first(std::vector<DecodeJob> jobs) {
    std::ranges::stable_sort(jobs, std::greater(), &DecodeJob::cost);
    std::size_t total = 0;
    for (const DecodeJob& job : jobs) total += job.cost;
    parallel_blocks(jobs.size(), total < min_parallel_cost ? jobs.size() + 1 : 1,
                    [&](std::size_t begin, std::size_t end) {
                        for (std::size_t i = begin; i < end; ++i) jobs[i].run();
                    });
}

bool is_finite(float number) {
    return std::abs(number) <= std::numeric_limits<float>::max();
}

struct InvalidValues {
    bool not_finite = false;
    bool zero = false;  ///< A zero vector. Checked only for three components.
};

template <class T>
InvalidValues find_invalid_values(std::span<T> values) {
    unsigned not_finite = 0;
    unsigned zero = 0;
    for (const float number : std::span(&values[0].x, values.size() * T::length())) {
        not_finite |= static_cast<unsigned>(!is_finite(number));
        zero |= static_cast<unsigned>(number == 0);
    }
    // The vectorised loop above spares most blocks this search.
    return {not_finite != 0, T::length() == 3 && zero != 0 && std::ranges::count(values, T(0)) != 0};
}

template <class T>
InvalidValues find_invalid_values(Buffer<T>& values) {
    constexpr std::size_t grain = 8 * default_grain;
    std::vector<InvalidValues> found(block_count(values.size(), grain));
    parallel_blocks(values.size(), grain, [&](std::size_t begin, std::size_t end) {
        found[begin / grain] = find_invalid_values(std::span(&values[begin], end - begin));
    });
    return {std::ranges::any_of(found, &InvalidValues::not_finite), std::ranges::any_of(found, &InvalidValues::zero)};
}

/// Sets each vector that is not finite to zero. Returns the number changed.
template <class T>
std::size_t zero_non_finite(std::span<T> values) {
    std::size_t count = 0;
    for (T& value : values) {
        if (std::all_of(&value.x, &value.x + T::length(), is_finite)) continue;
        value = T(0);
        ++count;
    }
    return count;
}

/// A layer element and the attribute that is being decoded from it.
template <class T>
struct PendingAttribute {
    Layer layer;
    Attribute<T> attribute = {};
    std::size_t repaired = 0;
    bool has_zero = false;

    void add_jobs(std::vector<DecodeJob>& jobs) {
        if (!layer.values) return;
        jobs.push_back({decoding_cost(layer.values), [this] { decode_values(); }});
        if (!layer.indices) return;
        jobs.push_back(
            {decoding_cost(layer.indices), [this] { attribute.indices = read_array<std::uint32_t>(layer.indices); }});
    }

    void decode_values() {
        const std::size_t count = deflated_count(layer.values) / T::length();
        if (count == 0 || layer.indices || layer.mapping != Mapping::by_corner) {
            attribute.values = read_array<T>(layer.values);
            return repair(attribute.values, find_invalid_values(attribute.values));
        }
        ValueMerger<T> merger(count);
        read_in_pieces<T>(*layer.values, [&](std::span<T> values) {
            repair(values, find_invalid_values(values));
            merger.add(values);
        });
        merger.move_into(attribute);
    }

    void repair(std::span<T> values, const InvalidValues& invalid) {
        if (invalid.not_finite) repaired += zero_non_finite(values);
        has_zero |= invalid.zero || invalid.not_finite;
    }
};

/// Reads one mesh in two steps: its arrays, each a job of its own, and then what depends on several of them.
class MeshReader {
public:
    MeshReader(const Document& document, const MeshRequest& request, Warnings& warnings)
        : request_(request), record_(*request.geometry), warnings_(warnings) {
        mesh_.name = request.name;
        normals_.layer = read_layer(record_.find("LayerElementNormal"), "Normals", "NormalsIndex");
        find_uv_sets(document);
        if (!uvs_.empty() && normals_.layer.values) find_tangents();
        for (const Record* element : find_elements(record_, [](auto name) { return name == "LayerElementColor"; })) {
            colors_.push_back({read_layer(element, "Colors", "ColorIndex"), {.name = name_of(document, *element)}});
        }
    }

    Geometry read() {
        std::vector<DecodeJob> jobs;
        const Record* positions = record_.find("Vertices");
        const Record* faces = record_.find("PolygonVertexIndex");
        jobs.push_back({decoding_cost(positions), [this, positions] { read_positions(positions); }});
        jobs.push_back({decoding_cost(faces), [this, faces] { positions_needed_ = read_faces(faces, mesh_); }});
        for (auto* vectors : {&normals_, &tangents_, &binormals_}) vectors->add_jobs(jobs);
        for (auto& uvs : uvs_) uvs.add_jobs(jobs);
        for (auto& colors : colors_) colors.add_jobs(jobs);
        run_longest_first(std::move(jobs));
        return assemble();
    }

private:
    Geometry assemble() {
        if (mesh_.corners.empty()) return {{.name = request_.name}, {Slot()}};
        if (positions_needed_ > mesh_.positions.size()) {
            fail(Code::bad_index, record_.find("PolygonVertexIndex")->place,
                 fmt::format("mesh \"{}\" uses position {} but has only {}", mesh_.name, positions_needed_ - 1,
                             mesh_.positions.size()));
        }
        if (finish(normals_, glm::vec3(0), "normals")) mesh_.normals = std::move(normals_.attribute);
        for (auto& uvs : uvs_) {
            if (finish(uvs, glm::vec2(0), "UVs")) mesh_.uv_sets.push_back(std::move(uvs.attribute));
        }
        for (auto& colors : colors_) {
            if (finish(colors, glm::vec4(1), "colours")) mesh_.color_sets.push_back(std::move(colors.attribute));
        }
        if (!mesh_.normals.empty() && finish_optional(tangents_)) add_tangents();
        if (mesh_.normals.empty() || normals_.has_zero) read_smoothing(record_, mesh_);
        std::vector<Slot> slots = read_slots(record_, request_.material_count, mesh_);
        if (const std::size_t count = drop_short_faces(mesh_); count != 0) {
            warnings_.add({.code = Code::skipped,
                           .message = "polygons of fewer than three corners were dropped",
                           .place = record_.place,
                           .count = count});
        }
        transform_mesh(mesh_, request_.matrix);
        // 3ds Max leaves far vertices as they are, and brings them back with a geometric translation.
        if (largest_coordinate(request_.matrix[3]) >= far_distance)
            std::ranges::transform(read_precise_positions(request_), mesh_.positions.begin(),
                                   [](const glm::dvec3& p) { return glm::vec3(p); });
        return {std::move(mesh_), std::move(slots)};
    }

    static std::string name_of(const Document& document, const Record& element) {
        return document.decode(element.value_of("Name").text());
    }

    /// FBX 6100 repeats a set for each channel that samples it, as LayerElementBumpUV and the like.
    void find_uv_sets(const Document& document) {
        std::vector<const Record*> elements = find_elements(record_, [](auto name) { return name.ends_with("UV"); });
        const auto is_plain = [](const Record* element) { return element->name == "LayerElementUV"; };
        std::stable_partition(elements.begin(), elements.end(), is_plain);
        std::set<std::string> names;
        for (const Record* element : elements) {
            std::string name = name_of(document, *element);
            if (names.insert(name).second || is_plain(element)) {
                uvs_.push_back({read_layer(element, "UV", "UVIndex"), {.name = std::move(name)}});
            }
        }
    }

    /// An element has the number of its UV set. Only the first is read, and the other sets' tangents are generated.
    void find_tangents() {
        const std::vector<const Record*> elements =
            find_elements(record_, [](auto name) { return name == "LayerElementTangent"; });
        if (elements.empty()) return;
        const std::int64_t set = elements[0]->value(0).integer();
        if (set < 0 || set >= std::ssize(uvs_)) return;
        mesh_.tangent_uv_set = static_cast<std::uint32_t>(set);
        tangents_.layer = read_layer(elements[0], "Tangents", "TangentsIndex");
        for (const Record* element : find_elements(record_, [](auto name) { return name == "LayerElementBinormal"; })) {
            if (element->value(0).integer() == set)
                binormals_.layer = read_layer(element, "Binormals", "BinormalsIndex");
        }
    }

    /// Returns false if the layer is empty or damaged. Tangents can be generated, so damage does not refuse the file.
    bool finish_optional(PendingAttribute<glm::vec3>& pending) {
        try {
            return finish(pending, glm::vec3(0), "tangents");
        } catch (const Failure& failure) {
            warnings_.add({.code = Code::skipped,
                           .message = failure.diagnostic().message + ", so the tangents were generated",
                           .place = failure.diagnostic().place});
            return false;
        }
    }

    /// The binormal gives the sign. TangentsW does not: exporters fill it with ones.
    void add_tangents() {
        const bool has_binormals = finish_optional(binormals_);
        const auto at = [this](const Attribute<glm::vec3>& attribute, std::size_t corner) {
            return attribute.values[mesh_.indices_of(attribute)[corner]];
        };
        Attribute<glm::vec4>& tangents = mesh_.tangents;
        tangents.values.resize(mesh_.corners.size());
        tangents.indices.resize(mesh_.corners.size());
        parallel_for(mesh_.corners.size(), [&](std::size_t corner) {
            const glm::vec3 tangent = at(tangents_.attribute, corner);
            const glm::vec3 binormal = has_binormals ? at(binormals_.attribute, corner) : glm::vec3(0);
            const float side = glm::dot(glm::cross(at(mesh_.normals, corner), tangent), binormal);
            tangents.values[corner] = {tangent, glm::sign(side)};
            tangents.indices[corner] = static_cast<std::uint32_t>(corner);
        });
    }

    void read_positions(const Record* positions) {
        mesh_.positions = read_array<glm::vec3>(positions);
        if (find_invalid_values(mesh_.positions).not_finite) {
            fail(Code::bad_number, positions->place,
                 fmt::format("the positions of mesh \"{}\" are not all finite", mesh_.name),
                 "correct them in the authoring tool");
        }
    }

    /// Returns false if the layer is empty.
    template <class T>
    bool finish(PendingAttribute<T>& pending, const T& missing, std::string_view what) {
        Attribute<T>& attribute = pending.attribute;
        if (attribute.empty()) return false;
        const std::size_t given = attribute.values.size();
        if (const std::size_t marks = remove_end_marks(attribute.indices, pending.layer, mesh_); marks != 0) {
            warnings_.add({.code = Code::bad_index,
                           .message = fmt::format("negative indices of {} were read as the ends of polygons", what),
                           .place = pending.layer.indices->place,
                           .count = marks});
        }
        map_to_corners(attribute, pending.layer, mesh_, missing);
        pending.has_zero |= attribute.values.size() > given;
        if (pending.repaired != 0) {
            warnings_.add({.code = Code::bad_number,
                           .message = fmt::format("{} that are not finite were set to zero", what),
                           .place = pending.layer.values->place,
                           .count = pending.repaired});
        }
        return true;
    }

    const MeshRequest& request_;
    const Record& record_;
    Warnings& warnings_;
    RawMesh mesh_;
    std::size_t positions_needed_ = 0;
    PendingAttribute<glm::vec3> normals_, tangents_, binormals_;
    std::vector<PendingAttribute<glm::vec2>> uvs_;
    std::vector<PendingAttribute<glm::vec4>> colors_;
};

}  // namespace

Buffer<glm::dvec3> read_precise_positions(const MeshRequest& request) {
    const Buffer<double> numbers = read_array<double>(request.geometry->find("Vertices"));
    Buffer<glm::dvec3> positions(numbers.size() / 3);
    parallel_for(positions.size(), [&](std::size_t i) {
        positions[i] = request.matrix * glm::dvec4(numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2], 1);
    });
    return positions;
}

std::vector<Geometry> read_geometries(const Document& document, std::span<const MeshRequest> requests,
                                      Warnings& warnings) {
    std::vector<Geometry> geometries(requests.size());
    std::vector<Warnings> found(requests.size());
    std::vector<DecodeJob> jobs;
    for (std::size_t i = 0; i < requests.size(); ++i) {
        const Record& record = *requests[i].geometry;
        // The geometry's other arrays would take longer to find, and are mostly several times as large.
        const std::size_t cost =
            4 * (decoding_cost(record.find("Vertices")) + decoding_cost(record.find("PolygonVertexIndex")));
        jobs.push_back({cost, [&, i] { geometries[i] = MeshReader(document, requests[i], found[i]).read(); }});
    }
    run_longest_first(std::move(jobs));
    for (const Warnings& own : found) warnings.merge(own);
    return geometries;
}

}  // namespace kiln::offline::fbx
