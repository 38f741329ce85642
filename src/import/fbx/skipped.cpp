#include "fbx/skipped.hpp"

#include <algorithm>

namespace kiln::offline::fbx {
namespace {

template <class Test>
std::size_t count_objects(const Objects& objects, const Test& test) {
    return static_cast<std::size_t>(std::ranges::count_if(objects.list, test));
}

std::size_t count_kind(const Objects& objects, std::string_view kind, std::string_view subkind = {}) {
    return count_objects(objects,
                         [&](const Object& o) { return o.kind == kind && (subkind.empty() || o.subkind == subkind); });
}

/// FBX 6100 keeps geometry in the model, and later versions repeat the geometry's subkind there.
bool is_curved(const Object& object) {
    const std::string_view type = object.subkind;
    return object.kind == "Model" &&
           (type.starts_with("Nurb") || type.starts_with("TrimNurb") || type == "Patch" || type == "Line");
}

bool is_subdivided(const Object& object) {
    return object.subkind == "Subdiv" || (object.subkind == "Mesh" && object.record->value_of("Smoothness").real() > 0);
}

bool is_additive_cluster(const Object& object) {
    return object.subkind == "Cluster" && object.record->value_of("Mode").text() == "Additive";
}

struct SkippedContent {
    const char* message;
    const char* hint;
    std::size_t (*count)(const Objects&);
};

constexpr SkippedContent skipped_content[] = {
    {"NURBS, patches and lines were skipped", "convert them to polygons before exporting",
     [](const Objects& o) { return count_objects(o, is_curved); }},
    {"constraints were skipped", "bake them before exporting",
     [](const Objects& o) { return count_kind(o, "Constraint"); }},
    {"subdivision was skipped; the base mesh is kept", "apply it before exporting",
     [](const Objects& o) { return count_objects(o, is_subdivided); }},
    {"additive skin clusters were blended as ordinary ones", "check the skin, or bind it with normalised weights",
     [](const Objects& o) { return count_objects(o, is_additive_cluster); }},
    {"vertex caches were skipped; the base mesh is kept", "",
     [](const Objects& o) { return count_kind(o, "Deformer", "VertexCacheDeformer"); }},
};

}  // namespace

void warn_about_skipped(const Objects& objects, Warnings& warnings) {
    for (const SkippedContent& content : skipped_content) {
        const std::size_t count = content.count(objects);
        if (count == 0) continue;
        warnings.add({.code = Code::skipped, .message = content.message, .hint = content.hint, .count = count});
    }
}

}  // namespace kiln::offline::fbx
