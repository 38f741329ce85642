#include "fbx/objects.hpp"

#include <fmt/core.h>

#include <numeric>
#include <optional>

#include "common/blender_version.hpp"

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
        if (type.value(0).text() == "NodeAttribute") objects.attribute_template = source->value(0).text();
        objects.templates.emplace(type.value(0).text(), std::move(defaults));
    }
}

Object read_object(const Objects& objects, const Record& record) {
    const std::size_t name_at = record.value(0).is_number() ? 1 : 0;
    const auto defaults = objects.templates.find(record.name);
    return {.record = &record,
            .kind = record.name,
            .subkind = record.value(name_at + 1).text(),
            .name = object_name(*objects.document, record.value(name_at).text()),
            .properties = Properties(&record, defaults == objects.templates.end() ? nullptr : defaults->second.get())};
}

Ids read_list(Objects& objects, Warnings& warnings) {
    const auto records = children_of(objects.document->root.find("Objects"));
    Ids ids(records.size());
    std::vector<bool> is_kept(records.size());
    const auto number_objects = [&] {
        for (std::size_t i = 0; i < records.size(); ++i) {
            const Record& record = records[i];
            if (record.values.empty()) continue;
            is_kept[i] = ids.emplace(record.values[0], static_cast<ObjectIndex>(ids.size())).second;
            if (is_kept[i]) continue;
            warnings.add({Code::duplicate_name,
                          fmt::format("{} \"{}\" has the {} of an earlier object and was dropped", record.name,
                                      read_object(objects, record).name, record.values[0].is_number() ? "id" : "name"),
                          "give it a name of its own and export again", record.place});
        }
    };
    side_by_side(records.size(), number_objects, [&] {
        objects.list.resize(records.size());
        for_objects(records.size(), [&](std::size_t i) { objects.list[i] = read_object(objects, records[i]); });
    });
    std::erase_if(objects.list, [&](const Object& object) {
        return !is_kept[static_cast<std::size_t>(object.record - records.data())];
    });
    return ids;
}

struct Connection {
    std::optional<ObjectIndex> source;
    std::optional<ObjectIndex> destination;
    std::string_view property;
    std::string_view source_property;
    bool of_whole_objects = false;
};

/// The type's two letters say whether each end is an object or a property. A property's name follows its object.
Connection read_connection(const Ids& ids, const Record& record) {
    if (record.name != "C" && record.name != "Connect") return {};
    const std::string_view type = record.value(0).text();
    if (type.size() != 2 || record.values.size() < 3) {
        fail(Code::damaged, record.place, "a connection lacks its type or one of its ends");
    }
    std::size_t next = 1;
    const auto next_object = [&] {
        const auto found = ids.find(record.value(next++));
        return found == ids.end() ? std::nullopt : std::optional(found->second);
    };
    Connection connection{.source = next_object(), .of_whole_objects = type == "OO"};
    if (type[0] == 'P') connection.source_property = record.value(next++).text();
    connection.destination = next_object();
    if (type[1] == 'P') connection.property = record.value(next).text();
    return connection;
}

void connect_all(Objects& objects, const Ids& ids) {
    const auto records = children_of(objects.document->root.find("Connections"));
    Buffer<Connection> connections(records.size());
    for_objects(records.size(), [&](std::size_t i) { connections[i] = read_connection(ids, records[i]); });

    // Each object has two lists, sources and then destinations. Filling them backwards turns their ends into starts.
    Buffer<std::size_t> starts(2 * objects.list.size() + 1, 0);
    for (const Connection& c : connections) {
        if (c.source && c.destination) {
            ++starts[2 * *c.destination];
            ++starts[2 * *c.source + 1];
        } else if (c.source && c.of_whole_objects) {
            objects.list[*c.source].at_root = true;  // The scene is id 0 or Model::Scene, and is not among the objects.
        }
    }
    std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
    objects.all_links.resize(starts.back());
    for (std::size_t i = connections.size(); i-- > 0;) {
        const Connection& c = connections[i];
        if (!c.source || !c.destination) continue;
        objects.all_links[--starts[2 * *c.destination]] = {*c.source, c.property, c.source_property};
        objects.all_links[--starts[2 * *c.source + 1]] = {*c.destination, c.property, c.source_property};
    }
    const Link* links = objects.all_links.data();
    for (std::size_t i = 0; i < objects.list.size(); ++i) {
        objects.list[i].sources = {links + starts[2 * i], links + starts[2 * i + 1]};
        objects.list[i].destinations = {links + starts[2 * i + 1], links + starts[2 * i + 2]};
    }
}

/// Finds a record in `section`, or else among the objects, where FBX 6100 keeps it.
const Record* find_in(const Record* section, const Document& document, std::string_view name) {
    if (const Record* record = section ? section->find(name) : nullptr) return record;
    const Record* objects = document.root.find("Objects");
    return objects ? objects->find(name) : nullptr;
}

/// Returns the exporter's signature if that is Blender's.
std::optional<std::string_view> blender_signature(const Document& document) {
    for (const Record* owner : {&document.root, document.root.find("FBXHeaderExtension")}) {
        if (owner && owner->value_of("Creator").text().starts_with("Blender")) return owner->value_of("Creator").text();
    }
    return std::nullopt;
}

Exporter find_exporter(const Document& document) {
    if (blender_signature(document)) return Exporter::blender;
    const Properties info(find_scene_info(document));
    const std::string application = to_lower(info.text("Original|ApplicationName"));
    if (application.starts_with("maya")) return Exporter::maya;
    return application.starts_with("3ds max") ? Exporter::max : Exporter::other;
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

const Record* find_scene_info(const Document& document) {
    return find_in(document.root.find("FBXHeaderExtension"), document, "SceneInfo");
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
    if (const std::optional<std::string_view> signature = blender_signature(document)) {
        objects.from_principled_blender =
            blender_version(*signature).value_or(first_principled_blender) >= first_principled_blender;
    }
    objects.from_motion_builder =
        Properties(find_scene_info(document)).text("LastSaved|ApplicationName") == "MotionBuilder";
    read_templates(objects);
    connect_all(objects, read_list(objects, warnings));
    return objects;
}

}  // namespace kiln::offline::fbx
