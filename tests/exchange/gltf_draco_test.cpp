// KHR_draco_mesh_compression. Each test compresses a plain file with Draco's encoder, and compares the two.
#include <draco/compression/encode.h>

#include "support.hpp"

namespace kiln::test {
namespace {

constexpr const char* draco_name = "KHR_draco_mesh_compression";

draco::DataType draco_type(int component_type) {
    return std::map<int, draco::DataType>{{5120, draco::DT_INT8},   {5121, draco::DT_UINT8}, {5122, draco::DT_INT16},
                                          {5123, draco::DT_UINT16}, {5125, draco::DT_INT32}, {5126, draco::DT_FLOAT32}}
        .at(component_type);
}

draco::GeometryAttribute::Type draco_kind(const std::string& name) {
    if (name == "TEXCOORD_0") return draco::GeometryAttribute::TEX_COORD;
    return name == "POSITION" ? draco::GeometryAttribute::POSITION : draco::GeometryAttribute::GENERIC;
}

const char* bytes_of(const Gltf& gltf, const Json& accessor) {
    return gltf.buffer.data() +
           gltf.json["bufferViews"][accessor["bufferView"].get<std::size_t>()]["byteOffset"].get<std::size_t>();
}

struct DracoStyle {
    int method = draco::MESH_EDGEBREAKER_ENCODING;
    int position_bits = 0;  ///< 0 is lossless.
    bool keep_fallback = false;
    bool predict_uvs = false;
};

/// Compresses a primitive that has 32-bit indices.
void compress(Gltf& gltf, Json& primitive, DracoStyle style = {}) {
    Json& accessors = gltf.json["accessors"];
    Json& indices = accessors[primitive["indices"].get<std::size_t>()];
    draco::Mesh mesh;
    std::vector<draco::Mesh::Face> faces(indices["count"].get<std::size_t>() / 3);
    std::copy_n(bytes_of(gltf, indices), faces.size() * sizeof(faces[0]), reinterpret_cast<char*>(faces.data()));
    for (const draco::Mesh::Face& face : faces) mesh.AddFace(face);
    if (!style.keep_fallback) indices.erase("bufferView");

    Json& extension = primitive["extensions"][draco_name];
    for (const auto& [name, index] : primitive["attributes"].items()) {
        Json& accessor = accessors[index.get<std::size_t>()];
        const auto components = static_cast<std::uint8_t>(accessor["type"].get<std::string>().back() - '0');
        const draco::DataType type = draco_type(accessor["componentType"]);
        draco::GeometryAttribute layout;
        layout.Init(draco_kind(name), nullptr, components, type, accessor["normalized"],
                    components * draco::DataTypeLength(type), 0);
        mesh.set_num_points(accessor["count"]);
        draco::PointAttribute& attribute = *mesh.attribute(mesh.AddAttribute(layout, true, mesh.num_points()));
        attribute.buffer()->Write(0, bytes_of(gltf, accessor), attribute.buffer()->data_size());
        attribute.set_unique_id(100 - attribute.unique_id());
        extension["attributes"][name] = attribute.unique_id();
        if (!style.keep_fallback) accessor.erase("bufferView");
    }
    draco::Encoder encoder;
    encoder.SetEncodingMethod(style.method);
    if (style.position_bits != 0)
        encoder.SetAttributeQuantization(draco::GeometryAttribute::POSITION, style.position_bits);
    if (style.predict_uvs) {
        encoder.SetAttributeQuantization(draco::GeometryAttribute::TEX_COORD, 12);
        encoder.SetAttributePredictionScheme(draco::GeometryAttribute::TEX_COORD,
                                             draco::MESH_PREDICTION_TEX_COORDS_PORTABLE);
    }
    draco::EncoderBuffer stream;
    ASSERT_TRUE(encoder.EncodeMeshToBuffer(mesh, &stream).ok());
    extension["bufferView"] = gltf.view({stream.data(), stream.size()});
    gltf.json["extensionsUsed"] = {draco_name};
    if (!style.keep_fallback) gltf.json["extensionsRequired"] = {draco_name};
}

class GltfDraco : public Exchange {
protected:
    static Gltf quad() {
        Gltf gltf;
        gltf.primitive()["attributes"]["POSITION"] = gltf.add<float>({0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0.3F}, 3);
        gltf.primitive()["indices"] = gltf.add<std::uint32_t>({0, 1, 2, 2, 1, 3}, 1);
        return gltf;
    }

    static Gltf compressed(Gltf gltf, DracoStyle style = {}) {
        compress(gltf, gltf.primitive(), style);
        return gltf;
    }

    static Json& extension(Gltf& gltf) { return gltf.primitive()["extensions"][draco_name]; }

    static Gltf with_stream(const std::string& stream) {
        Gltf gltf = compressed(quad());
        extension(gltf)["bufferView"] = gltf.view(stream);
        return gltf;
    }

    /// Every number of each cooked vertex, in sorted order.
    std::vector<std::vector<float>> cooked_vertices(const Gltf& gltf) const {
        EXPECT_THAT(kiln({"export", saved(gltf), "-o", "b.glb"}), Exits(0, ""));
        const Exported exported(read_file(root / "b.glb"));
        std::vector<std::vector<float>> vertices(4);
        for (const Json& index : exported.json["meshes"][0]["primitives"][0]["attributes"]) {
            const std::string bytes = exported.view(exported.json["accessors"][index.get<std::size_t>()]["bufferView"]);
            for (std::size_t i = 0; i < bytes.size(); ++i) vertices[i * 4 / bytes.size()].push_back(bytes[i]);
        }
        std::ranges::sort(vertices);
        return vertices;
    }

    const Points quad_corners{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 1, 0}, {1, 0, 0}, {1, 1, 0.3F}};
};

TEST_F(GltfDraco, EveryKindOfAttributeCooksAsItDoesUncompressed) {
    Gltf gltf = quad();
    Json& attributes = gltf.primitive()["attributes"];
    attributes["NORMAL"] = gltf.add<std::int8_t>({0, 0, 127, -127, 0, 0, 0, 127, 0, 0, -90, 90}, 3, true);
    attributes["TEXCOORD_0"] = gltf.add<float>({0, 0, 1, 0, 0, 1, 1, 1}, 2);
    attributes["TEXCOORD_1"] = gltf.add<std::uint16_t>({0, 9, 65535, 0, 0, 30000, 40000, 50000}, 2, true);
    attributes["TEXCOORD_2"] = gltf.add<std::int16_t>({-1, 2, 3, -4, 5, 6, 7, 8}, 2);
    attributes["COLOR_0"] = gltf.add<std::uint8_t>({255, 0, 0, 0, 255, 0, 0, 0, 255, 9, 99, 199}, 3, true);
    attributes["JOINTS_0"] = gltf.add<std::uint8_t>({0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0}, 4);
    attributes["WEIGHTS_0"] =
        gltf.add<std::uint8_t>({200, 55, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 155, 100, 0, 0}, 4, true);
    gltf.json["nodes"] = Json::parse(R"([{"mesh": 0, "skin": 0, "children": [1, 2]}, {"name": "a"}, {"name": "b"}])");
    gltf.json["skins"][0]["joints"] = {1, 2};
    const auto plain = cooked_vertices(gltf);
    ASSERT_GT(plain[0].size(), 60U);
    for (const int method : {draco::MESH_SEQUENTIAL_ENCODING, draco::MESH_EDGEBREAKER_ENCODING})
        EXPECT_EQ(cooked_vertices(compressed(gltf, {method})), plain) << method;
}

TEST_F(GltfDraco, WiderIntegersInTheStreamMeanWhatTheAccessorsTypeMeans) {
    Gltf narrow = quad();
    narrow.primitive()["attributes"]["NORMAL"] = narrow.add<float>({0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1}, 3);
    Gltf wide = narrow;
    narrow.primitive()["attributes"].update(
        {{"TEXCOORD_0", narrow.add<std::int16_t>({-1, 2, 3, -4, 5, 6, 7, 8}, 2)},
         {"TEXCOORD_1", narrow.add<std::uint8_t>({0, 9, 255, 0, 0, 30, 40, 50}, 2, true)}});
    const std::size_t first = wide.json["accessors"].size();
    wide.primitive()["attributes"]["TEXCOORD_0"] = wide.add<std::uint32_t>({0U - 1, 2, 3, 0U - 4, 5, 6, 7, 8}, 2);
    wide.primitive()["attributes"]["TEXCOORD_1"] = wide.add<std::uint32_t>({0, 9, 255, 0, 0, 30, 40, 50}, 2, true);
    wide = compressed(wide);
    wide.json["accessors"][first]["componentType"] = 5122;
    wide.json["accessors"][first + 1]["componentType"] = 5121;
    EXPECT_EQ(cooked_vertices(wide), cooked_vertices(narrow));
}

TEST_F(GltfDraco, MorphTargetsAndFurtherAttributesLieBesideTheStream) {
    Gltf gltf = compressed(quad(), {draco::MESH_SEQUENTIAL_ENCODING, 14});
    gltf.primitive()["attributes"]["TEXCOORD_0"] = gltf.add<float>({0, 1, 0, 1, 0, 1, 0.5F, 1}, 2);
    gltf.primitive()["targets"][0]["POSITION"] = gltf.add<float>({0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4, 0}, 3);
    gltf.json["meshes"][0]["weights"] = {0.5};
    Points moved = quad_corners;
    moved[5][1] = 3;
    EXPECT_THAT(corners(saved(gltf)), are(moved));
    EXPECT_THAT(corners("a.glb", {}, "vt"), testing::Contains(Point{0.5F, 0, 0}));

    gltf.primitive()["targets"][0]["POSITION"] = 0;
    EXPECT_THAT(convert({saved(gltf)}), Exits(1, HasSubstr("has 3 values for 4 vertices")));
}

TEST_F(GltfDraco, PrimitivesThatShareAccessorsKeepTheirOwnStreams) {
    Gltf gltf = quad();
    Json other{{"indices", gltf.add<std::uint32_t>({0, 1, 2, 2, 1, 3}, 1)}, {"mode", 5}};
    other["attributes"]["POSITION"] = gltf.add<float>({0, 0, 5, 1, 0, 5, 0, 1, 5, 1, 1, 5}, 3);
    compress(gltf, other);
    compress(gltf, gltf.primitive());
    other["attributes"] = gltf.primitive()["attributes"];
    gltf.json["meshes"][0]["primitives"].push_back(other);
    Points both = quad_corners;
    for (const Point& point : quad_corners) both.push_back({point[0], point[1], 5});
    EXPECT_THAT(corners(saved(gltf)), are(both));
}

TEST_F(GltfDraco, AnUncompressedCopyIsPreferredWhileItsFileIsThere) {
    Gltf gltf = compressed(quad(), {.position_bits = 2, .keep_fallback = true});
    EXPECT_THAT(corners(saved(gltf)), are(quad_corners));

    gltf.json["buffers"].push_back({{"uri", "gone.bin"}, {"byteLength", 1000}});
    gltf.json["bufferViews"][1]["buffer"] = 1;
    Points coarse = quad_corners;
    coarse[5][2] = 1.0F / 3;
    EXPECT_THAT(corners(saved(gltf)), are(coarse));
}

TEST_F(GltfDraco, TheStreamsCountsOverruleTheAccessors) {
    for (const auto& [accessor, count] : {std::pair(1U, 3), {1U, 2'000'000'000}, {2U, 9}}) {
        Gltf gltf = compressed(quad());
        gltf.json["accessors"][accessor]["count"] = count;
        EXPECT_THAT(convert({saved(gltf)}), Exits(0, HasSubstr("accessors disagree with their Draco streams")));
        EXPECT_THAT(corners("out/a.kmesh"), are(quad_corners));
    }
}

TEST_F(GltfDraco, FaultsAreRefusedWithTheirPath) {
    const std::string path = std::string("meshes[0].primitives[0].extensions.") + draco_name;
    const auto refused = [&](const Gltf& gltf, const std::string& message) {
        EXPECT_THAT(convert({saved(gltf)}), Exits(1, HasSubstr(message)));
    };
    Gltf gltf = compressed(quad());
    extension(gltf)["attributes"]["POSITION"] = 7;
    refused(gltf, path + ".attributes.POSITION is 7, which its stream lacks");

    gltf = compressed(quad());
    gltf.json["accessors"].push_back({{"componentType", 5126}, {"count", 4}, {"type", "VEC2"}});
    gltf.primitive()["attributes"]["TEXCOORD_0"] = 3;
    extension(gltf)["attributes"]["TEXCOORD_0"] = extension(gltf)["attributes"]["POSITION"];
    refused(gltf, "accessors[3] does not have the type of its attribute");

    gltf = compressed(quad());
    gltf.json["bufferViews"].back()["byteLength"] = 40;
    refused(gltf, path + " cannot be decompressed");
    refused(with_stream("not a stream at all"), path + " does not hold a Draco mesh");
    refused(with_stream(std::string("DRACO\1\3\1\1\0\0\0", 12)), path + " is Draco 1.3");
}

TEST_F(GltfDraco, ASmallStreamThatDeclaresAHugeMeshIsRefused) {
    const std::string header("DRACO\2\2\1\1\0\0\0", 12), billion = "\x80\x94\xEB\xDC\x03";
    const std::string stream = header + billion + billion + '\0' + billion + std::string(40, '\0');
    EXPECT_THAT(convert({saved(with_stream(stream))}),
                Exits(1, testing::AllOf(HasSubstr("error[too-large]"), HasSubstr(draco_name))));
}

TEST_F(GltfDraco, PredictedUvsAreReadUnlessTheyDeclareTooManyOrientations) {
    Gltf gltf = quad();
    gltf.primitive()["attributes"]["TEXCOORD_0"] = gltf.add<float>({0, 1, 1, 1, 0, 0, 1, 0}, 2);
    gltf = compressed(gltf, {.position_bits = 14, .predict_uvs = true});
    EXPECT_THAT(corners(saved(gltf), {}, "vt"),
                are({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 1, 0}, {1, 0, 0}, {1, 1, 0}}));

    const std::size_t count = gltf.buffer.rfind(std::string("\2\0\0\0", 4));
    gltf.buffer.at(count + 3) = 0x7F;
    EXPECT_THAT(convert({saved(gltf)}), Exits(1, HasSubstr("its UVs are damaged")));
}

TEST_F(GltfDraco, AStreamThatDeclaresHugeAttributesIsRefused) {
    // 85 sequential triangles over 255 points, then 16,383 attributes of 255 floats.
    std::string stream = std::string("DRACO\2\2\1\0\0\0\x55\xFF\1\1", 15) + std::string(255, '\0') + "\1\xFF\x7F";
    for (int i = 0; i < 16383; ++i) stream += std::string("\4\x09\xFF\0\0", 5);
    stream += std::string(16383, '\0');
    EXPECT_THAT(convert({saved(with_stream(stream))}), Exits(1, HasSubstr("error[too-large]")));
}

}  // namespace
}  // namespace kiln::test
