#include "fbx/legacy.hpp"

namespace kiln::offline::fbx {
namespace {

std::size_t number_count(const Record* record) {
    if (!record) return 0;
    const Array* array = record->value(0).array();
    return array ? array->count : record->values.size();
}

Record renamed(Record record, std::string_view name) {
    record.name = name;
    return record;
}

class LegacyLayers {
public:
    LegacyLayers(const Record& model, const RecordMaker& make, std::vector<Record>& parts)
        : model_(model),
          make_(make),
          parts_(parts),
          points_(number_count(model.find("Vertices")) / 3),
          corners_(number_count(model.find("PolygonVertexIndex"))) {}

    /// Normals state no mapping. 3ds Max writes one for each point up to FBX 5000, and one for each corner in 5800.
    void add_normals(std::int64_t version) {
        const Record* normals = model_.find("Normals");
        const std::size_t count = number_count(normals) / 3;
        if (count == 0) return;
        // Too many for the points means too few for the corners, which is refused.
        const bool by_corner = count == corners_ ? count != points_ || version >= 5800 : count > points_;
        add("LayerElementNormal", by_corner ? "ByPolygonVertex" : "ByVertice", {*normals});
    }

    /// For UVs and colours, "ByPolygon" means an entry for each corner.
    void add_indexed(std::string_view element, const Record* block, std::string_view values_name,
                     std::string_view indices_name, std::string_view new_values, std::string_view new_indices) {
        const Record* values = block ? block->find(values_name) : nullptr;
        if (number_count(values) == 0) return;
        std::vector<Record> content{renamed(*values, new_values)};
        const Record* indices = block->find(indices_name);
        if (number_count(indices) != 0) {
            content.push_back(renamed(*indices, new_indices));
            content.push_back(make_.record("ReferenceInformationType", indices->place, {RecordMaker::text("Index")}));
        }
        const std::string_view stated = block->value_of("MappingInformationType").text();
        add(element, stated.empty() ? number_count(indices) != 0 ? "ByPolygonVertex" : "ByVertice" : stated, content);
    }

    /// `numbers` counts among the model's materials, or among its textures.
    void add_assignment(std::string_view element, const Record& numbers, std::string_view stated) {
        add(element, number_count(&numbers) == 1 ? "AllSame" : stated.empty() ? "ByPolygon" : stated, {numbers});
    }

private:
    void add(std::string_view element, std::string_view mapping, std::vector<Record> content) {
        if (mapping == "ByFace") mapping = "ByPolygon";
        if (mapping == "ByModel") mapping = "AllSame";
        const Place place = content[0].place;
        content.push_back(make_.record("MappingInformationType", place, {RecordMaker::text(mapping)}));
        parts_.push_back(make_.record(element, place, {Value()}, content));
    }

    const Record& model_;
    const RecordMaker& make_;
    std::vector<Record>& parts_;
    std::size_t points_, corners_;
};

}  // namespace

void append_legacy_geometry(const Record& model, std::int64_t version, const RecordMaker& make,
                            std::vector<Record>& parts) {
    const Record *points = model.find("Vertices"), *polygons = model.find("PolygonVertexIndex");
    if (!points || !polygons) return;
    parts.insert(parts.end(), {*points, *polygons});

    const Record* uv_block = model.find("GeometryUVInfo");
    if (!uv_block) uv_block = &model;
    LegacyLayers layers(model, make, parts);
    layers.add_normals(version);
    layers.add_indexed("LayerElementUV", uv_block, "TextureUV", "TextureUVVerticeIndex", "UV", "UVIndex");
    layers.add_indexed("LayerElementColor", model.find("VertexColorInfo"), "Colors", "ColorIndex", "Colors",
                       "ColorIndex");
    if (const Record* materials = model.find("Materials"))
        layers.add_assignment("LayerElementMaterial", *materials, model.value_of("MaterialAssignation").text());
    if (const Record* texture = model.find("Texture")) {
        const Record* owner = model.find("TextureId") ? &model : uv_block;
        const Record* ids = owner->find("TextureId");
        layers.add_assignment("LayerElementTexture", ids ? *ids : make.record("TextureId", texture->place, {Value()}),
                              owner->value_of("TextureMode").text());
    }
}

}  // namespace kiln::offline::fbx
