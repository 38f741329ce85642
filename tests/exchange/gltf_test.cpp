// The expected values are derived from the glTF 2.0 specification.
#include <cmath>

#include "support.hpp"

namespace kiln::test {
namespace {

using GltfIn = Exchange;
using Bytes = std::vector<std::uint8_t>;

Points triangle_at(float x, float y = 0) {
    return {{x, y, 0}, {x + 1, y, 0}, {x, y + 1, 0}};
}

TEST_F(GltfIn, ReadsABufferFromAChunkAFileOrAUri) {
    Gltf gltf;
    EXPECT_THAT(corners(saved(gltf)), are(triangle_at(0)));
    EXPECT_THAT(corners("a.glb", {}, "vn"), are({{0, 0, 1}, {0, 0, 1}, {0, 0, 1}}));
    write("data/a b.bin", gltf.buffer);
    for (const char* uri :
         {"data/a%20b.bin", "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}) {
        gltf.json["buffers"][0]["uri"] = uri;
        write("a.gltf", gltf.json.dump());
        EXPECT_THAT(corners("a.gltf"), are(triangle_at(0)));
    }
}

TEST_F(GltfIn, ABufferIsAnInputEvenWhileItIsMissing) {
    Gltf gltf;
    gltf.json["buffers"][0]["uri"] = "a.bin";
    write("a.gltf", gltf.json.dump());
    const auto status = [&] {
        return kiln({"convert", "a.gltf", "-o", "out", "--json"}).json()["assets"][0]["status"];
    };
    EXPECT_EQ(status(), "failed");
    write("a.bin", gltf.buffer);
    EXPECT_EQ(status(), "cooked");
    EXPECT_EQ(status(), "up-to-date");
    gltf.buffer[14] = 0;
    write("a.bin", gltf.buffer);
    EXPECT_EQ(status(), "cooked");
}

TEST_F(GltfIn, TakesNoDataFromOutsideItsFolder) {
    Gltf gltf;
    write("private.bin", gltf.buffer);
    create_symlink(root / "private.bin", root / "art/link.bin");
    for (const std::string& uri : Arguments{"../private.bin", (root / "private.bin").string(), "link.bin"}) {
        gltf.json["buffers"][0]["uri"] = uri;
        write("art/a.gltf", gltf.json.dump());
        EXPECT_THAT(convert({"art/a.gltf"}),
                    Exits(1, HasSubstr("buffers[0].uri names " + uri + ", which is not in its folder or below")))
            << uri;
    }
}

TEST_F(GltfIn, ABuildFollowsABufferAnywhereInItsProjectButToHiddenFiles) {
    Gltf gltf;
    const auto build = [&](const std::string& uri) {
        gltf.json["buffers"][0]["uri"] = uri;
        write("game/models/a.gltf", gltf.json.dump());
        return kiln({"build", "game", "-o", "out"});
    };
    for (const char* path : {"game/x.bin", "game/data/y.bin", "game/.git/z.bin", "private.bin"})
        write(path, gltf.buffer);
    create_symlink(root / "private.bin", root / "game/link.bin");
    for (const char* uri : {"../.git/z.bin", "../../private.bin", "../link.bin"})
        EXPECT_THAT(build(uri), Exits(1, HasSubstr("is not in its folder or below"))) << uri;
    for (const char* uri : {"../data/y.bin", "../x.bin"}) {
        EXPECT_THAT(build(uri), Exits(0, "")) << uri;
        EXPECT_THAT(corners("out/models/a.kmesh"), are(triangle_at(0)));
    }
    // What the build was allowed to read does not leave a conversion up to date.
    EXPECT_EQ(kiln({"convert", "game/models/a.gltf", "-o", "out/models"}).status, 1);
}

TEST_F(GltfIn, FindsABufferBesideItWhateverFolderItsPathNames) {
    Gltf gltf;
    gltf.json["buffers"][0]["uri"] = "../x.bin";
    write("art/a.gltf", gltf.json.dump());
    write("art/x.bin", gltf.buffer);
    EXPECT_THAT(corners("art/a.gltf"), are(triangle_at(0)));
}

TEST_F(GltfIn, ReadsQuantisedAndInterleavedAccessors) {
    Gltf gltf;
    gltf.json["extensionsRequired"] = {"KHR_mesh_quantization"};
    const int positions = gltf.add<std::int16_t>({-32768, 0, 0, 9, 32767, 0, 0, 9, 0, 16384, 0, 9}, 4, true);
    gltf.json["accessors"][static_cast<std::size_t>(positions)]["type"] = "VEC3";
    gltf.json["bufferViews"].back()["byteStride"] = 8;
    gltf.primitive()["attributes"] = {{"POSITION", positions},
                                      {"TEXCOORD_0", gltf.add(Bytes{0, 0, 255, 51, 0, 255}, 2, true)}};
    EXPECT_THAT(corners(saved(gltf)), are({{-1, 0, 0}, {1, 0, 0}, {0, 0.5, 0}}));
    EXPECT_THAT(corners("a.glb", {}, "vt"), are({{0, 1, 0}, {1, 0.8F, 0}, {0, 0, 0}}));

    gltf.json["accessors"][static_cast<std::size_t>(positions)]["normalized"] = false;
    EXPECT_THAT(corners(saved(gltf)), are({{-32768, 0, 0}, {32767, 0, 0}, {0, 16384, 0}}));
}

Json sparse_vector(Gltf& gltf, std::uint8_t index, const std::vector<float>& value) {
    gltf.add(value, 3);
    const int values = gltf.json["accessors"].back()["bufferView"];
    return {{"count", 1},
            {"indices", {{"bufferView", gltf.view({static_cast<char>(index)})}, {"componentType", 5121}}},
            {"values", {{"bufferView", values}}}};
}

TEST_F(GltfIn, SparseValuesReplaceDenseOnes) {
    Gltf gltf;
    gltf.json["accessors"][0]["sparse"] = sparse_vector(gltf, 2, {0, 5, 0});
    EXPECT_THAT(corners(saved(gltf)), are({{0, 0, 0}, {1, 0, 0}, {0, 5, 0}}));
}

TEST_F(GltfIn, StripsAndFansKeepTheirWinding) {
    for (const auto& [mode, order] : {std::pair(5, Bytes{0, 1, 3, 2}), std::pair(6, Bytes{0, 1, 2, 3})}) {
        Gltf gltf;
        gltf.primitive() = {{"attributes", {{"POSITION", gltf.add<float>({0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0}, 3)}}},
                            {"indices", gltf.add(order, 1)},
                            {"mode", mode}};
        EXPECT_THAT(corners(saved(gltf), {}, "vn"), are(Points(6, {0, 0, 1})));
    }
}

TEST_F(GltfIn, SamplesAllThreeInterpolations) {
    const auto x_at = [&](const char* interpolation, const std::vector<float>& values, double time) {
        Gltf gltf;
        gltf.animate(0, "translation", interpolation, {0, 2}, values);
        return at(saved(gltf), "move", time);
    };
    EXPECT_THAT(x_at("LINEAR", {0, 0, 0, 4, 0, 0}, 0.5), are(triangle_at(1)));
    EXPECT_THAT(x_at("STEP", {1, 0, 0, 4, 0, 0}, 1.9), are(triangle_at(1)));
    EXPECT_THAT(x_at("STEP", {1, 0, 0, 4, 0, 0}, 2), are(triangle_at(4)));
    // At a quarter of the way, Hermite's weights are 9/64 for the first slope, 5/32 for the end and -3/64 for its
    // slope.
    EXPECT_THAT(x_at("CUBICSPLINE", {7, 7, 7, 0, 0, 0, 8, 0, 0, 2, 0, 0, 4, 0, 0, 7, 7, 7}, 0.5),
                are(triangle_at(2 * 8 * 9 / 64.0F + 4 * 5 / 32.0F - 2 * 2 * 3 / 64.0F)));
}

TEST_F(GltfIn, RotationsTakeTheShorterArcAtConstantSpeed) {
    Gltf gltf;
    gltf.animate(0, "rotation", "LINEAR", {0, 2}, {0, 0, 0, 1, 0, 0, -std::sqrt(0.75F), -0.5F});  // 120 degrees.
    const float cosine = std::sqrt(0.75F);
    EXPECT_THAT(at(saved(gltf), "move", 0.5), are({{0, 0, 0}, {cosine, 0.5, 0}, {-0.5, cosine, 0}}));
}

TEST_F(GltfIn, ASkinnedMeshIgnoresItsNodeTransform) {
    Gltf gltf;
    gltf.json["nodes"] = Json::parse(R"([{"mesh": 0, "skin": 0, "translation": [9, 9, 9]},
        {"name": "hip", "children": [2]}, {"name": "knee", "translation": [0, 1, 0]}])");
    gltf.json["scenes"][0]["nodes"] = {0, 1};
    const int binds = gltf.add<float>({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0,  0, 1,  //
                                       1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1},
                                      16);
    gltf.json["skins"][0] = {{"joints", {1, 2}}, {"inverseBindMatrices", binds}};
    gltf.primitive()["attributes"]["JOINTS_0"] = gltf.add<std::uint16_t>({0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0}, 4);
    gltf.primitive()["attributes"]["WEIGHTS_0"] = gltf.add(Bytes{255, 0, 0, 0, 204, 51, 0, 0, 255, 0, 0, 0}, 4, true);
    gltf.animate(2, "translation", "LINEAR", {0, 1}, {0, 1, 0, 0, 1, 5});
    EXPECT_THAT(corners(saved(gltf)), are(triangle_at(0)));
    EXPECT_THAT(at("a.glb", "move", 1), are({{0, 0, 0}, {1, 0, 1}, {0, 1, 5}}));

    gltf.json["skins"][0]["joints"] = {1};
    EXPECT_THAT(convert({saved(gltf)}), Exits(1, HasSubstr("uses joint 1, but its skin has only 1")));
}

TEST_F(GltfIn, MorphsHaveNamesDefaultsAndKeys) {
    Gltf gltf;
    const int dense = gltf.add<float>({0, 0, 0, 2, 0, 0, 0, 0, 0}, 3);
    const Json sparse = sparse_vector(gltf, 2, {0, 4, 0});
    gltf.json["accessors"].push_back({{"componentType", 5126}, {"count", 3}, {"type", "VEC3"}, {"sparse", sparse}});
    gltf.primitive()["targets"] = {{{"POSITION", dense}}, {{"POSITION", gltf.json["accessors"].size() - 1}}};
    gltf.json["meshes"][0].update(Json::parse(R"({"weights": [0.5, 0], "extras": {"targetNames": ["wide", "tall"]}})"));
    gltf.animate(0, "weights", "LINEAR", {0, 1}, {0, 0, 0, 1});
    EXPECT_THAT(corners(saved(gltf)), are({{0, 0, 0}, {2, 0, 0}, {0, 1, 0}}));
    EXPECT_THAT(at("a.glb", "move", 0.5), are({{0, 0, 0}, {1, 0, 0}, {0, 3, 0}}));
    EXPECT_THAT(info("a.glb")["morphs"].dump(), AllOf(HasSubstr("wide"), HasSubstr("tall")));
}

TEST_F(GltfIn, ExtractsImagesAndKeepsTheirTransforms) {
    Gltf gltf;
    gltf.primitive()["material"] = 0;
    gltf.primitive()["attributes"]["TEXCOORD_0"] = gltf.add<float>({0, 0, 1, 0, 0, 1}, 2);
    gltf.json["images"][0] = {{"name", "paint"}, {"bufferView", gltf.view(tga_image(7))}};
    gltf.json.update(Json::parse(R"({"textures": [{"source": 0, "sampler": 0}],
        "samplers": [{"wrapS": 33648, "wrapT": 33071}],
        "materials": [{"name": "hull", "pbrMetallicRoughness": {"roughnessFactor": 0.25, "baseColorTexture": {"index": 0,
            "extensions": {"KHR_texture_transform": {"offset": [0.5, 0.25], "scale": [2, 4]}}}}}]})"));
    const Files files = cooked({saved(gltf), "--space", "gltf"});
    EXPECT_EQ(files.at(info("out/a.kmesh")["materials"][0]["textures"]["diffuse"]), tga_image(7));
    EXPECT_THAT(files.at("a.xml"),
                AllOf(HasSubstr(R"(OffsetU="0.5" OffsetV="0.25" ScaleU="2" ScaleV="4" Rotation="0")"),
                      HasSubstr(R"(WrapU="mirror" WrapV="clamp")"), HasSubstr("<Roughness>0.25<")));
}

TEST_F(GltfIn, TakesAWebpImageWhereATextureHasNoOther) {
    Gltf gltf;
    gltf.primitive()["material"] = 0;
    gltf.primitive()["attributes"]["TEXCOORD_0"] = gltf.add<float>({0, 0, 1, 0, 0, 1}, 2);
    // Four by four texels of (200, 100, 50), lossless.
    gltf.json.update(Json::parse(R"({"extensionsUsed": ["EXT_texture_webp"], "extensionsRequired": ["EXT_texture_webp"],
        "images": [{"uri": "data:image/webp;base64,UklGRh4AAABXRUJQVlA4TBEAAAAvA8AAAAdQsiJXpv+BiOh/AAA="},
                   {"uri": "art/brick.tga"}],
        "textures": [{"extensions": {"EXT_texture_webp": {"source": 0}}}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]})"));
    const auto diffuse = [&](const Arguments& arguments) {
        const Files files = cooked(arguments);
        return files.at(info("out/a.kmesh")["materials"][0]["textures"]["diffuse"]);
    };
    EXPECT_THAT(diffuse({saved(gltf)}), HasSubstr("WEBPVP8L"));
    constexpr std::size_t dds_header_size = 148;
    const auto blocks = [&] { return diffuse({"a.glb", "--textures", "dds"}).substr(dds_header_size); };
    const std::string from_webp = blocks();

    std::string tga("\0\0\2\0\0\0\0\0\0\0\0\0\4\0\4\0\x18\0", 18);
    for (int texel = 0; texel < 16; ++texel) tga += "\x32\x64\xC8";
    write("art/brick.tga", tga);
    gltf.json["textures"][0]["source"] = 1;
    EXPECT_EQ(diffuse({saved(gltf)}), tga);
    EXPECT_EQ(blocks(), from_webp);
}

TEST_F(GltfIn, RefusesARequiredExtensionByNameAndWarnsOfAnOptionalOne) {
    Gltf gltf;
    gltf.json["extensionsUsed"] = {"ACME_fur"};
    EXPECT_THAT(convert({saved(gltf)}), Exits(0, AllOf(HasSubstr("warning[skipped]"), HasSubstr("ACME_fur"))));
    gltf.json["extensionsRequired"] = {"ACME_fur"};
    EXPECT_THAT(convert({saved(gltf)}), Exits(1, AllOf(HasSubstr("[unsupported-extension]"), HasSubstr("ACME_fur"))));
}

TEST_F(GltfIn, ChecksEveryCountOffsetAndIndex) {
    const std::vector<std::tuple<const char*, Json, const char*>> faults{
        {"/accessors/0/count", 4, "accessors[0] runs past the end of its buffer view"},
        {"/accessors/0/count", 1e12, "accessors[0].count must be a whole number"},
        {"/accessors/0/byteOffset", 1e15, "accessors[0] runs past the end of its buffer view"},
        {"/accessors/0/bufferView", 9, "accessors[0].bufferView refers to bufferViews[9]"},
        {"/accessors/0/type", "VEC2", "attributes.POSITION needs a VEC3 accessor, but accessors[0] is VEC2"},
        {"/accessors/0/type", "VEC5", "accessors[0].type must be SCALAR"},
        {"/accessors/0/componentType", 5124, "accessors[0].componentType is 5124, which is not a component type"},
        {"/accessors/0",
         {{"componentType", 5126}, {"type", "VEC3"}, {"count", 400000000}},
         "attributes.POSITION brings the file to 1200000"},
        {"/accessors/2/count", 1, "2 keys of scale need 2 values"},
        {"/bufferViews/0/byteOffset", 4000, "bufferViews[0] runs past the end of its buffer"},
        {"/bufferViews/0/byteStride", 4, "larger than its view's stride"},
        {"/bufferViews/0/byteStride", 13, "bufferViews[0].byteStride must be a multiple of 4"},
        {"/buffers/0/byteLength", 4000, "buffers[0] is cut short"},
        {"/buffers/0/uri", "data:,text", "buffers[0].uri is not base64"},
        {"/meshes/0/primitives/0/indices", 1, "indices refers to accessors[1], which must hold unsigned integers"},
        {"/meshes/0/primitives/0/material", 0, "meshes[0].primitives[0].material refers to materials[0]"},
        {"/meshes/0/primitives/0/mode", 7, "meshes[0].primitives[0].mode is 7"},
        {"/meshes/0/primitives/0/attributes/NORMAL", 2, "NORMAL (mesh \"\") has 2 values for 3 vertices"},
        {"/nodes/0/children", {0}, "nodes[0] has a cycle among its ancestors"},
        {"/nodes/0/children", {0, 0}, "nodes[0].children[1] gives nodes[0] a second parent"},
        {"/nodes/0/mesh", -1, "nodes[0].mesh must be a whole number"},
        {"/nodes/0/mesh", 0.5, "nodes[0].mesh must be a whole number"},
        {"/nodes/0/skin", 0, "nodes[0].skin refers to skins[0]"},
        {"/nodes/0/rotation", {0, 1}, "nodes[0].rotation must be an array of 4 numbers"},
        {"/scene", 1, "scene refers to scenes[1], but that array has a length of 1"},
        {"/animations/0/channels/0/sampler", 1, "channels[0].sampler refers to animations[0].samplers[1]"},
        {"/animations/0/channels/0/target/node", 1, "channels[0].target.node refers to nodes[1]"},
        {"/asset/version", "3.0", "needs glTF 3.0"}};
    for (const auto& [pointer, value, message] : faults) {
        Gltf gltf;
        gltf.animate(0, "scale", "LINEAR", {0, 1}, {1, 1, 1, 2, 2, 2});
        gltf.json[Json::json_pointer(pointer)] = value;
        EXPECT_THAT(convert({saved(gltf)}), Exits(1, HasSubstr(message))) << pointer;
    }
    const std::string whole = Gltf().glb();
    for (const std::size_t size : {std::size_t{6}, std::size_t{30}, whole.size() - 1}) {
        write("a.glb", whole.substr(0, size));
        EXPECT_THAT(convert({"a.glb"}), Exits(1, HasSubstr("cut short")));
    }
    write("a.gltf",
          R"({"asset": {"version": "2.0"}, "extras": )" + std::string(100000, '[') + std::string(100000, ']') + "}");
    EXPECT_THAT(convert({"a.gltf"}), Exits(1, HasSubstr("nested more than")));
}

/// A valid file with every property that the importer reads. Its scene uses only the first node and mesh.
Gltf with_every_property() {
    Gltf gltf;
    gltf.animate(0, "scale", "LINEAR", {0, 1}, {1, 1, 1, 2, 2, 2});
    gltf.json["accessors"][0]["sparse"] = sparse_vector(gltf, 2, {0, 5, 0});
    gltf.json.update(Json::parse(R"({"scene": 0, "extensionsUsed": ["KHR_node_visibility"],
        "extensionsRequired": ["KHR_node_visibility"], "samplers": [{"wrapS": 33648, "wrapT": 33071}],
        "images": [{"name": "a", "uri": "a.png"}, {"bufferView": 0}],
        "textures": [{"source": 0, "sampler": 0, "extensions": {"EXT_texture_webp": {"source": 1}}}],
        "skins": [{"joints": [0], "inverseBindMatrices": 0}],
        "materials": [{"name": "m", "alphaMode": "BLEND", "emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0},
            "normalTexture": {"index": 0, "scale": 1}, "occlusionTexture": {"index": 0, "strength": 1},
            "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 1], "metallicFactor": 1, "roughnessFactor": 1,
                "metallicRoughnessTexture": {"index": 0},
                "baseColorTexture": {"index": 0, "texCoord": 0, "extensions": {"KHR_texture_transform":
                    {"offset": [0, 0], "rotation": 0, "scale": [1, 1], "texCoord": 0}}}},
            "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 2},
                "KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [1, 1, 1, 1], "specularFactor": [1, 1, 1],
                    "glossinessFactor": 1, "diffuseTexture": {"index": 0},
                    "specularGlossinessTexture": {"index": 0}}}}]})"));
    gltf.json["meshes"].push_back(Json::parse(R"({"weights": [0], "primitives": [{"attributes": {"POSITION": 0},
        "indices": 0, "material": 0, "mode": 4, "targets": [{"POSITION": 0}]}]})"));
    gltf.json["nodes"].push_back(Json::parse(R"({"mesh": 1, "skin": 0, "weights": [1], "children": [2],
        "translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1], "extensions": {
            "KHR_node_visibility": {"visible": true}, "EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 0}}}})"));
    gltf.json["nodes"].push_back({{"matrix", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}}});
    gltf.json["bufferViews"].push_back(Json::parse(R"({"buffer": 0, "byteLength": 4, "byteStride": 4, "extensions": {
        "EXT_meshopt_compression": {"buffer": 0, "byteOffset": 0, "byteLength": 4, "byteStride": 4, "count": 1,
                                    "mode": "ATTRIBUTES", "filter": "NONE"}}})"));
    return gltf;
}

/// Maps the JSON path of each value below `value` to its JSON pointer.
void list_paths(const Json& value, const std::string& path, const std::string& pointer,
                std::map<std::string, std::string>& pointers) {
    if (!value.is_structured()) return;
    for (const auto& child : value.items()) {
        const std::string step = value.is_array() ? "[" + child.key() + "]" : (path.empty() ? "" : ".") + child.key();
        const auto entry = pointers.emplace(path + step, pointer + "/" + child.key()).first;
        list_paths(child.value(), entry->first, entry->second, pointers);
    }
}

TEST_F(GltfIn, RefusesEveryValueOfTheWrongTypeByItsPath) {
    const Gltf valid = with_every_property();
    ASSERT_EQ(convert({saved(valid)}).status, 0);
    std::map<std::string, std::string> pointers, expected;
    list_paths(valid.json, "", "", pointers);
    Arguments files;
    for (const auto& [path, pointer] : pointers) {
        if (path.starts_with("asset")) continue;  // Without a version, the file is not recognised as glTF.
        const Json::json_pointer target(pointer);
        for (const Json& wrong : Json::parse(R"([null, true, 1, "1", [], {}])")) {
            const Json& right = valid.json[target];
            if (wrong.type() == right.type() || (wrong.is_number() && right.is_number())) continue;
            if (wrong.is_null() && path.ends_with(".name")) continue;
            Gltf gltf = valid;
            gltf.json[target] = wrong;
            write(files.emplace_back(std::to_string(files.size()) + ".glb"), gltf.glb());
            expected[files.back()] = files.back() + ": error[damaged]: " + path + " must be ";
        }
    }
    ASSERT_GT(files.size(), 1000);
    files.emplace_back("--verbose");  // Otherwise files with the same error are only counted.
    const Outcome outcome = convert(files);
    EXPECT_EQ(outcome.status, 1);
    for (const auto& [file, message] : expected) EXPECT_NE(outcome.err.find(message), std::string::npos) << message;
}

TEST_F(GltfIn, RefusesAMissingRequiredPropertyByItsPath) {
    const Gltf valid = with_every_property();
    std::map<std::string, std::string> pointers;
    list_paths(valid.json, "", "", pointers);
    for (const std::string path :
         {"accessors[0].count", "accessors[3].type", "accessors[3].componentType", "accessors[0].sparse.count",
          "accessors[0].sparse.indices.componentType", "accessors[0].sparse.values", "bufferViews[0].buffer",
          "bufferViews[0].byteLength", "buffers[0].byteLength", "meshes[1].primitives[0].attributes", "skins[0].joints",
          "animations[0].samplers[0].input", "animations[0].channels[0].sampler",
          "animations[0].channels[0].target.path"}) {
        Gltf gltf = valid;
        const Json::json_pointer target(pointers.at(path));
        gltf.json[target.parent_pointer()].erase(target.back());
        EXPECT_THAT(convert({saved(gltf)}), Exits(1, HasSubstr(path + " is missing")));
    }
}

TEST_F(GltfIn, IgnoresTheTypesOfWhatTheSpecificationLeavesOpen) {
    for (const Json& anything : Json::parse(R"([null, 1, "a", [1], {"targetNames": 1}, {"targetNames": [{}]}])")) {
        Gltf gltf;
        gltf.primitive()["targets"][0]["POSITION"] = 0;
        gltf.json["meshes"][0]["extras"] = anything;
        gltf.json["nodes"][0]["count"] = anything;
        gltf.json["nodes"][0]["extensions"]["ACME_fur"] = anything;
        EXPECT_THAT(info(saved(gltf))["morphs"].dump(), HasSubstr("target0")) << anything;
    }
}

TEST_F(GltfIn, AcceptsAnIndexWithADecimalPointAndANullName) {
    Gltf gltf;
    gltf.json["nodes"][0] = {{"mesh", 0.0}, {"name", nullptr}};
    EXPECT_THAT(corners(saved(gltf)), are(triangle_at(0)));
}

TEST_F(GltfIn, IndicesMayBeSparseWithoutABufferView) {
    Gltf gltf;
    const int one_and_two = gltf.view({1, 2});
    const Json sparse{{"count", 2},
                      {"indices", {{"bufferView", one_and_two}, {"componentType", 5121}}},
                      {"values", {{"bufferView", one_and_two}}}};
    gltf.json["accessors"].push_back({{"componentType", 5121}, {"count", 3}, {"type", "SCALAR"}, {"sparse", sparse}});
    gltf.primitive()["indices"] = 1;
    EXPECT_THAT(corners(saved(gltf)), are(triangle_at(0)));
}

}  // namespace
}  // namespace kiln::test
