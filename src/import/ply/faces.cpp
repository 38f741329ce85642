#include "ply/faces.hpp"

#include <fmt/core.h>

#include <array>
#include <glm/common.hpp>
#include <glm/vector_relational.hpp>

#include "common/count_where.hpp"
#include "ply/attributes.hpp"

namespace kiln::offline::ply {
namespace {

using Polygons = Lists<std::uint32_t>;

const Property* index_list_of(const Element& element) {
    if (const Property* const list = element.index_list()) return list;
    throw Failure({Code::syntax,
                   fmt::format("element {} has no list vertex_indices", in_quotes(element.name)),
                   {},
                   Place::line(element.line)});
}

/// In strips, -1 starts the next strip.
void check_indices(const Body& body, const Element& element, const Polygons& lists, std::size_t vertex_count,
                   bool are_strips) {
    // The sum wraps `none` to zero, and leaves the test without a branch.
    const std::uint32_t step = are_strips ? 1 : 0;
    const auto is_bad = [step, count = static_cast<std::uint32_t>(vertex_count) + step](std::uint32_t index) {
        return index + step >= count;
    };
    if (count_where<std::uint32_t>(lists.values, is_bad) == 0) return;
    const std::uint32_t* const bad = std::ranges::find_if(lists.values, is_bad);
    std::size_t record = 0;
    for (const std::uint32_t* end = lists.values.begin() + lists.sizes[0]; end <= bad;) end += lists.sizes[++record];
    const std::string message = *bad == unusable_index ? "a vertex index is not a whole number from 0 up"
                                                       : fmt::format("vertex index {} is out of range: the file has {}",
                                                                     static_cast<std::int32_t>(*bad), vertex_count);
    throw Failure({Code::bad_index, message, {}, body.place_of(element, record)});
}

void add_strips(const Polygons& strips, Polygons& polygons) {
    const std::uint32_t* at = strips.values.begin();
    for (const std::uint32_t size : strips.sizes) {
        std::size_t length = 0;
        for (const std::uint32_t* const end = at + size; at != end; ++at) {
            length = *at == none ? 0 : length + 1;
            // Repeated vertices join one strip to the next.
            if (length < 3 || at[0] == at[-1] || at[0] == at[-2] || at[-1] == at[-2]) continue;
            const bool reversed = length % 2 == 0;
            for (const std::uint32_t vertex : {at[reversed ? -1 : -2], at[reversed ? -2 : -1], at[0]})
                polygons.values.push_back(vertex);
            polygons.sizes.push_back(3);
        }
    }
    if (polygons.values.size() >= std::size_t{1} << 31)
        throw Failure({Code::too_large, "the file has over two billion corners", "split it"});
}

/// Calls visit(record, size) for each polygon that has an area. The triangles of strips follow the face records.
template <class Visit>
void for_each_face(const Polygons& polygons, const Visit& visit) {
    for (std::size_t record = 0; record < polygons.sizes.size(); ++record) {
        if (polygons.sizes[record] >= 3) visit(record, polygons.sizes[record]);
    }
}

template <class T>
Attribute<T> face_attribute(const Polygons& polygons, Buffer<T> values, const T& missing) {
    Attribute<T> attribute{.values = std::move(values)};
    const std::size_t given = attribute.values.size();
    attribute.values.push_back(missing);
    for_each_face(polygons, [&](std::size_t record, std::uint32_t size) {
        for (std::uint32_t i = 0; i < size; ++i)
            attribute.indices.push_back(static_cast<std::uint32_t>(std::min(record, given)));
    });
    return attribute;
}

/// A list with a vector for each corner of its face, or an empty one for a face that has none.
struct CornerList {
    const Property* property;
    std::uint32_t least_width;
    Lists<float> lists = {};

    template <class T>
    Attribute<T> to_attribute(const Body& body, const Element& element, const Polygons& polygons,
                              const T& missing) const {
        Attribute<T> attribute;
        attribute.values.reserve(polygons.values.size());
        attribute.indices.reserve(polygons.values.size());
        const float* next = lists.values.data();
        for (std::size_t record = 0; record < polygons.sizes.size(); ++record) {
            const std::uint32_t corners = polygons.sizes[record];
            const std::uint32_t size = record < lists.sizes.size() ? lists.sizes[record] : 0;
            const float* const numbers = std::exchange(next, next + size);
            if (corners < 3) continue;
            const std::uint32_t width = size / corners;
            if (size != 0 && (size % corners != 0 || width < least_width || width > 4)) {
                throw Failure(
                    {Code::damaged,
                     fmt::format("list {} has {} numbers for {} corners", in_quotes(property->name), size, corners),
                     {},
                     body.place_of(element, record)});
            }
            for (std::size_t corner = 0; corner < corners; ++corner) {
                T value = missing;
                std::copy_n(numbers + corner * width, std::min<std::uint32_t>(width, T::length()),
                            glm::value_ptr(value));
                attribute.indices.push_back(static_cast<std::uint32_t>(attribute.values.size()));
                attribute.values.push_back(value);
            }
        }
        return attribute;
    }
};

Buffer<float> of_kept_faces(const Polygons& polygons, const Buffer<float>& of_records) {
    Buffer<float> kept;
    if (of_records.empty()) return kept;
    for_each_face(polygons, [&](std::size_t record, std::uint32_t) {
        kept.push_back(record < of_records.size() ? of_records[record] : -1);
    });
    return kept;
}

/// Returns the number of polygons that are dropped for having fewer than three corners.
std::size_t move_into(Polygons polygons, RawMesh& mesh) {
    mesh.corners = std::move(polygons.values);
    if (count_where<std::uint32_t>(polygons.sizes, [](std::uint32_t size) { return size != 3; }) == 0) return 0;
    std::uint32_t from = 0, to = 0;
    for (const std::uint32_t size : polygons.sizes) {
        if (size >= 3) {
            mesh.face_starts.push_back(to);
            for (std::uint32_t i = 0; i < size; ++i) mesh.corners[to++] = mesh.corners[from + i];
        }
        from += size;
    }
    const std::size_t dropped = polygons.sizes.size() - mesh.face_starts.size();
    mesh.face_starts.push_back(to);
    mesh.corners.resize(to);
    return dropped;
}

/// The properties of the face element, other than its vertices.
class FaceProperties {
public:
    FaceProperties(const Body& body, const Element& element, Polygons& polygons, Warnings& warnings)
        : body_(body),
          element_(element),
          uvs_{element.list({"texcoord", "texcoords"}), 2},
          corner_colors_{element.list({"color"}), 3} {
        ElementReader reader(element);
        reader.lists(index_list_of(element), polygons);
        reader.lists(uvs_.property, uvs_.lists);
        reader.lists(corner_colors_.property, corner_colors_.lists);
        normals_ = reader.normals();
        if (!reader.colors("", colors_)) reader.colors("diffuse_", colors_);
        materials_ = {reader.numbers({"texnumber"}), reader.numbers({"material_index"})};
        reader.read(body, warnings);
    }

    /// What corners have comes before what vertices have, and that before what faces have.
    FaceMaterials add_to(RawMesh& mesh, const Polygons& polygons) {
        if (!uvs_.lists.values.empty())
            mesh.uv_sets.insert(mesh.uv_sets.begin(), uvs_.to_attribute(body_, element_, polygons, glm::vec2(0)));
        if (!corner_colors_.lists.values.empty())
            mesh.color_sets.insert(mesh.color_sets.begin(), corner_colors(polygons));
        if (!colors_.empty()) mesh.color_sets.push_back(face_attribute(polygons, std::move(colors_), glm::vec4(1)));
        if (mesh.normals.empty() && !normals_.empty())
            mesh.normals = face_attribute(polygons, std::move(normals_), glm::vec3(0));
        return {of_kept_faces(polygons, materials_.textures), of_kept_faces(polygons, materials_.materials)};
    }

private:
    Attribute<glm::vec4> corner_colors(const Polygons& polygons) const {
        constexpr float missing = -1;
        Attribute<glm::vec4> colors = corner_colors_.to_attribute(body_, element_, polygons, glm::vec4(missing));
        std::vector<glm::bvec4> absent;
        for (const glm::vec4& color : colors.values) absent.push_back(glm::equal(color, glm::vec4(missing)));
        decode_colors(colors.values, corner_colors_.property->type, corner_colors_.property->type);
        for (std::size_t i = 0; i < absent.size(); ++i)
            colors.values[i] = glm::mix(colors.values[i], glm::vec4(1), absent[i]);
        return colors;
    }

    const Body& body_;
    const Element& element_;
    CornerList uvs_;
    CornerList corner_colors_;
    Buffer<glm::vec3> normals_;
    Buffer<glm::vec4> colors_;
    FaceMaterials materials_;
};

}  // namespace

FaceMaterials read_faces(const Body& body, const Element* faces, const Element* strips, RawMesh& mesh,
                         Warnings& warnings) {
    Polygons polygons;
    std::optional<FaceProperties> properties;
    if (faces) {
        properties.emplace(body, *faces, polygons, warnings);
        check_indices(body, *faces, polygons, mesh.positions.size(), false);
    }
    if (strips) {
        Polygons lists;
        body.read(*strips, std::array{Request{index_list_of(*strips), &lists}}, warnings);
        check_indices(body, *strips, lists, mesh.positions.size(), true);
        add_strips(lists, polygons);
    }
    FaceMaterials materials = properties ? properties->add_to(mesh, polygons) : FaceMaterials();
    if (const std::size_t dropped = move_into(std::move(polygons), mesh); dropped > 0)
        warnings.add(
            {.code = Code::skipped, .message = "skipped a face with fewer than three corners", .count = dropped});
    return materials;
}

}  // namespace kiln::offline::ply
