#include "fbx/objects.hpp"

#include <fmt/core.h>

namespace kiln::offline::fbx {
namespace {

constexpr std::string_view binary_separator{"\0\1", 2};

struct IdHash {
    std::size_t operator()(const Value& id) const {
        return id.is_number() ? std::hash<std::int64_t>()(id.integer()) : std::hash<std::string_view>()(id.text());
    }
};
using Ids = std::unordered_map<Value, ObjectIndex, IdHash>;

std::span<const Record> children_of(const Record* record) {
    return record ? record->children() : std::span<const Record>();
}

void read_templates(Objects& objects) {
    for (const Record& type : children_of(objects.document->root.find("Definitions"))) {
        const Record* source = type.find("PropertyTemplate");
        if (!source) continue;
        auto defaults = std::make_unique<Template>();
        for (const Record& property : Properties(source).own()) (*defaults)[property.value(0).text()] = &property;
        objects.templates.emplace(type.value(0).text(), std::move(defaults));
    }
}

Ids read_list(Objects& objects, Warnings& warnings) {
    const auto records = children_of(objects.document->root.find("Objects"));
    Ids ids(records.size());
    objects.list.reserve(records.size());
    for (const Record& record : records) {
        if (record.values.empty()) continue;
        const std::size_t name_at = record.values[0].is_number() ? 1 : 0;
        std::string name = object_name(*objects.document, record.value(name_at).text());
        if (!ids.emplace(record.values[0], objects.size()).second) {
            warnings.add({Code::duplicate_name,
                          fmt::format("{} \"{}\" has the {} of an earlier object and was dropped", record.name, name,
                                      name_at == 0 ? "name" : "id"),
                          "give it a name of its own and export again", record.place});
            continue;
        }
        const auto defaults = objects.templates.find(record.name);
        objects.list.push_back({.record = &record,
                                .kind = record.name,
                                .subkind = record.value(name_at + 1).text(),
                                .name = std::move(name),
                                .properties = Properties(
                                    &record, defaults == objects.templates.end() ? nullptr : defaults->second.get())});
    }
    return ids;
}

/// The type's two letters say whether each end is an object or a property. A property's name follows its object.
void connect(Objects& objects, const Ids& ids, const Record& connection) {
    const std::string_view type = connection.value(0).text();
    if (type.size() != 2 || connection.values.size() < 3) {
        fail(Code::damaged, connection.place, "a connection lacks its type or one of its ends");
    }
    std::size_t next = 1;
    const auto source = ids.find(connection.value(next++));
    const std::string_view source_property = type[0] == 'P' ? connection.value(next++).text() : "";
    const Value target = connection.value(next++);
    const std::string_view property = type[1] == 'P' ? connection.value(next).text() : "";
    if (source == ids.end()) return;
    if (const auto destination = ids.find(target); destination != ids.end()) {
        objects.list[source->second].destinations.push_back({destination->second, property, source_property});
        objects.list[destination->second].sources.push_back({source->second, property, source_property});
    } else if (type == "OO") {
        // The scene is id 0 or Model::Scene, and is not among the objects.
        objects.list[source->second].at_root = true;
    }
}

/// FBX 6100 keeps among the objects what later versions keep in `section`.
const Record* find_in(const Record* section, const Document& document, std::string_view name) {
    if (const Record* record = section ? section->find(name) : nullptr) return record;
    const Record* objects = document.root.find("Objects");
    return objects ? objects->find(name) : nullptr;
}

Exporter find_exporter(const Document& document) {
    const Record* header = document.root.find("FBXHeaderExtension");
    if (document.root.value_of("Creator").text().starts_with("Blender") ||
        (header && header->value_of("Creator").text().starts_with("Blender"))) {
        return Exporter::blender;
    }
    const Properties info(find_in(header, document, "SceneInfo"));
    return to_lower(info.text("Original|ApplicationName")).starts_with("3ds max") ? Exporter::max : Exporter::other;
}

}  // namespace

std::vector<ObjectIndex> Objects::linked(std::span<const Link> links, std::string_view kind,
                                         std::string_view subkind) const {
    std::vector<ObjectIndex> found;
    for (const Link& link : links) {
        const Object& other = list[link.object];
        if (link.property.empty() && link.source_property.empty() && other.kind == kind &&
            (subkind.empty() || other.subkind == subkind)) {
            found.push_back(link.object);
        }
    }
    return found;
}

std::string object_name(const Document& document, std::string_view full_name) {
    if (const std::size_t end = full_name.find(binary_separator); end != std::string_view::npos) {
        return document.decode(full_name.substr(0, end));
    }
    const std::size_t colons = full_name.find("::");
    return document.decode(colons == std::string_view::npos ? full_name : full_name.substr(colons + 2));
}

Objects read_objects(const Document& document, Warnings& warnings) {
    Objects objects{.document = &document,
                    .settings = Properties(find_in(&document.root, document, "GlobalSettings")),
                    .exporter = find_exporter(document)};
    read_templates(objects);
    const Ids ids = read_list(objects, warnings);
    for (const Record& record : children_of(document.root.find("Connections"))) {
        if (record.name == "C" || record.name == "Connect") connect(objects, ids, record);
    }
    return objects;
}

}  // namespace kiln::offline::fbx
