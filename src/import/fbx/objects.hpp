// The file's objects and the connections between them, in one form for FBX 6100 (by name) and 7000 on (by id).
#pragma once

#include <vector>

#include "base/parallel.hpp"
#include "fbx/properties.hpp"

namespace kiln::offline::fbx {

/// An index into Objects::list.
using ObjectIndex = std::uint32_t;

/// Enough objects or connections to outweigh starting a task.
inline constexpr std::size_t object_grain = 512;

/// Calls body(i) for each i below `count`, in parallel, where each call looks into one object.
template <class Body>
void for_objects(std::size_t count, const Body& body) {
    parallel_blocks(count, object_grain, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) body(i);
    });
}

/// Calls both functions, at the same time if a file of so many objects repays a thread. A failure of `first` wins.
template <class First, class Second>
void side_by_side(std::size_t object_count, const First& first, const Second& second) {
    if (object_count > object_grain) return parallel_tasks(2, [&](std::size_t i) { i == 0 ? first() : second(); });
    first();
    second();
}

/// One end's view of a connection, which runs from a part (the source) to the part's owner (the destination).
struct Link {
    ObjectIndex object = 0;            ///< The other end.
    std::string_view property;         ///< The destination's property. Empty for the whole object.
    std::string_view source_property;  ///< The source's property. Empty for the whole object.
};

struct Object {
    const Record* record = nullptr;
    std::string_view kind;     ///< Such as Model or Deformer.
    std::string_view subkind;  ///< Such as Mesh or Skin.
    std::string name;
    Properties properties;
    /// Both lists are in file order, which numbers a model's materials and a texture's layers.
    std::span<const Link> sources;
    std::span<const Link> destinations;
    bool at_root = false;  ///< Connected to the scene itself.
};

/// The tools whose habits differ from the format's.
enum class Exporter : std::uint8_t { other, blender, max, maya };

/// Points into the document, which must outlive it.
struct Objects {
    const Document* document = nullptr;
    std::vector<Object> list;
    Buffer<Link> all_links;  ///< The storage for every object's sources and destinations.
    Properties settings;
    Exporter exporter = Exporter::other;
    bool from_principled_blender = false;  ///< Blender 2.80 or later.
    bool from_motion_builder = false;
    std::unordered_map<std::string_view, std::unique_ptr<Template>> templates;
    std::string_view attribute_template;  ///< The class that the template of node attributes is for, such as FbxLight.

    const Object& operator[](ObjectIndex index) const { return list[index]; }
    ObjectIndex size() const { return static_cast<ObjectIndex>(list.size()); }

    /// Returns the objects of this kind, and subkind if one is given, that the object-to-object links lead to.
    std::vector<ObjectIndex> linked(std::span<const Link> links, std::string_view kind,
                                    std::string_view subkind = {}) const;
};

Objects read_objects(const Document& document, Warnings& warnings);

/// Returns the record of the file's own properties, or null.
const Record* find_scene_info(const Document& document);

/// The name in "Model::name", or in the binary form's "name\0\1Model".
std::string object_name(const Document& document, std::string_view full_name);

}  // namespace kiln::offline::fbx
