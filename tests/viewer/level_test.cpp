// Pictures of lights, cameras, colliders, references and blending, against values worked out here.
#include <fmt/core.h>

#include <numbers>

#include "exchange/surfaces.hpp"
#include "pictures.hpp"
#include "stage/asset.hpp"

namespace kiln::test {
namespace {

constexpr std::array backdrop{0.033, 0.037, 0.0465};
constexpr const char* matte = R"({"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicFactor": 0},
                                  "extensions": {"KHR_materials_specular": {"specularFactor": 0}}})";

auto is_linear(double red, double green, double blue) {
    const auto byte = [](double v) {
        return static_cast<int>(std::lround(255 * (1.055 * std::pow(v, 1 / 2.4) - 0.055)));
    };
    return is_color(byte(red), byte(green), byte(blue));
}

/// The matte square under the dimmed sky and under light of which 1 would make a white surface white.
auto is_lit_by(double red, double green, double blue) {
    return is_linear(0.5 * (red + 0.4 * 0.245), 0.5 * (green + 0.4 * 0.26), 0.5 * (blue + 0.4 * 0.29));
}

auto is_lit_by(double white) {
    return is_lit_by(white, white, white);
}

/// Half-transparent colours over the backdrop, from back to front.
auto is_blend_of(std::string_view layers) {
    std::array sum = backdrop;
    for (const char layer : layers) {
        for (std::size_t i = 0; i < 3; ++i) sum[i] = sum[i] / 2 + (layer == "rgb"[i] ? 0.5 : 0);
    }
    return is_linear(sum[0], sum[1], sum[2]);
}

std::string glass(const char* color) {
    return fmt::format(R"({{"pbrMetallicRoughness": {{"baseColorFactor": [{}, 0.5]}}, "alphaMode": "BLEND",
                           "doubleSided": true, "extensions": {{"KHR_materials_unlit": {{}}}}}})",
                       color);
}

/// Adds a root node, and returns its index.
int add_node(Gltf& gltf, const std::string& node) {
    const auto index = static_cast<int>(gltf.json["nodes"].size());
    gltf.json["nodes"].push_back(Json::parse(node));
    gltf.json["scenes"][0]["nodes"].push_back(index);
    return index;
}

int add_light(Gltf& gltf, const std::string& light, const std::string& node) {
    Json& lights = gltf.json["extensions"]["KHR_lights_punctual"]["lights"];
    const int index = add_node(gltf, node);
    gltf.json["nodes"].back()["extensions"]["KHR_lights_punctual"]["light"] = lights.size();
    lights.push_back(Json::parse(light));
    return index;
}

int add_camera(Gltf& gltf, const std::string& camera, const std::string& node) {
    const int index = add_node(gltf, node);
    gltf.json["nodes"].back()["camera"] = gltf.json["cameras"].size();
    gltf.json["cameras"].push_back(Json::parse(camera));
    return index;
}

/// Adds a channel to the clip "move" that goes from one value to another in a second.
void animate_number(Gltf& gltf, const std::string& pointer, float from, float to) {
    const int input = gltf.add<float>({0, 1}, 1), output = gltf.add<float>({from, to}, 1);
    Json& clip = gltf.json["animations"][0];
    clip["name"] = "move";
    Json target{{"path", "pointer"}};
    target["extensions"]["KHR_animation_pointer"]["pointer"] = pointer;
    clip["channels"].push_back({{"sampler", clip["samplers"].size()}, {"target", target}});
    clip["samplers"].push_back({{"input", input}, {"output", output}});
}

/// Adds the camera "front", in whose 65 pixels the middle of column c is at x = (c - 32) / 20, and row r at y = (32 -
/// r) / 20.
Gltf with_front_camera(Gltf gltf) {
    add_camera(gltf,
               R"({"type": "orthographic", "orthographic": {"xmag": 1.625, "ymag": 1.625, "znear": 1, "zfar": 20}})",
               R"({"name": "front", "translation": [0, 0, 10]})");
    return gltf;
}

class LevelPictures : public Exchange {
protected:
    Image seen(const std::string& file, const Words& options = {}, const std::string& camera = "front") const {
        return render(root, file, Words{"--size", "65x65", "--camera", camera, "--no-ground"} + options);
    }
    Image seen(const Gltf& gltf, const Words& options = {}, const std::string& camera = "front") const {
        return seen(saved(gltf), options, camera);
    }

    /// Returns the first and last column, and the first and last row, of the pixels that count.
    static std::array<int, 4> extent(const Image& image, const std::function<bool(const Rgb&)>& counts) {
        std::array<int, 4> found{image.width, -1, image.height, -1};
        for (int y = 0; y < image.height; ++y) {
            for (int x = 0; x < image.width; ++x) {
                if (counts(image.at(x, y)))
                    found = {std::min(found[0], x), std::max(found[1], x), std::min(found[2], y),
                             std::max(found[3], y)};
            }
        }
        return found;
    }
    static auto spans(int left, int right, int top, int bottom) {
        const auto near = [](int value) { return AllOf(testing::Ge(value - 1), testing::Le(value + 1)); };
        return ElementsAre(near(left), near(right), near(top), near(bottom));
    }
    static bool is_drawn(const Rgb& p) { return p[0] > 80; }
    static bool is_green(const Rgb& p) { return p[1] > p[0] + 25 && p[1] > p[2] + 15; }

    const Words in_centimetres{"--space", "d3d-z-up", "--units", "cm"};
};

TEST_F(LevelPictures, APointLightFallsOffWithDistanceAndRangeInAnyUnit) {
    Gltf gltf = with_front_camera(square(matte));
    add_light(gltf, R"({"type": "point", "intensity": 700, "range": 1.6, "color": [1, 0.5, 0]})",
              R"({"name": "lamp", "translation": [0, 0, 1], "scale": [3, 3, 3]})");
    const auto lux = [](double radius) {
        const double distance = std::hypot(radius, 1);
        return (1 - std::pow(distance / 1.6, 4)) / std::pow(distance, 3);
    };
    const double metered = lux(std::sqrt(0.4 / std::numbers::pi));  // At the edge of the brightest tenth of the square.
    for (const Words& options : {Words{}, in_centimetres}) {
        const Image image = seen(gltf, options);
        for (const int column : {32, 42, 50}) {
            const double light = lux((column - 32) / 20.0) / metered;
            EXPECT_THAT(image.at(column, 32), is_lit_by(light, light / 2, 0)) << column;
        }
    }
    EXPECT_THAT(seen(gltf, {"--exposure", "-2"}).middle(), is_lit_by(lux(0) / metered / 4, lux(0) / metered / 8, 0));
    EXPECT_THAT(seen(gltf, {"--hide", "lamp"}).middle(), is_lit_by(0));
    EXPECT_EQ(seen(gltf, {"--default-lights"}).middle(), seen(with_front_camera(square(matte))).middle());
}

TEST_F(LevelPictures, ASpotLightFollowsItsNodeAndItsCurve) {
    // The sun sets the exposure, because the spot light is off at rest.
    Gltf gltf = with_front_camera(square(matte));
    add_light(gltf, R"({"type": "directional", "intensity": 100, "color": [0, 0, 1]})", "{}");
    const int spot = add_light(gltf, R"({"type": "spot", "intensity": 0, "color": [1, 0, 0],
                                         "spot": {"innerConeAngle": 0.2, "outerConeAngle": 0.6}})",
                               "{}");
    gltf.animate(spot, "translation", "LINEAR", {0, 1}, {0, 0, 1, -1, 0, 1});
    animate_number(gltf, "/extensions/KHR_lights_punctual/lights/1/intensity", 0, 160);
    const Image image = seen(gltf, in_centimetres + Words{"--clip", "move", "--time", "0.5"});
    const double cosine = 1 / std::hypot(0.4, 1), cone = (cosine - std::cos(0.6)) / (std::cos(0.2) - std::cos(0.6));
    EXPECT_THAT(image.at(22, 32), is_lit_by(0.8, 0, 1));
    EXPECT_THAT(image.at(30, 32), is_lit_by(0.8 * cone * cone * std::pow(cosine, 3), 0, 1));
    EXPECT_THAT(image.at(40, 32), is_lit_by(0, 0, 1));
}

TEST_F(LevelPictures, TheSunCastsShadows) {
    Gltf gltf = with_front_camera(square(matte));
    add_node(gltf, R"({"mesh": 0, "translation": [0.5, 0, 1], "scale": [0.2, 0.2, 1]})");
    add_light(gltf, R"({"type": "directional", "intensity": 5})", R"({"rotation": [0, 0.3826834, 0, 0.9238795]})");
    const Image image = seen(gltf);
    EXPECT_THAT(image.at(22, 32), is_lit_by(0));
    EXPECT_THAT(image.at(32, 32), is_lit_by(1));
}

TEST_F(LevelPictures, EachMeshTakesItsOwnOfHundredsOfLights) {
    Gltf gltf = with_front_camera(square(matte));
    for (int i = 0; i < 300; ++i)
        add_light(gltf, R"({"type": "point", "intensity": 1e9, "range": 1})", R"({"translation": [0, 0, 5]})");
    for (int i = 0; i < 300; ++i) {
        const char* light =
            i < 50 ? R"({"type": "point", "intensity": 1e-6})" : R"({"type": "point", "color": [1, 0, 0]})";
        add_light(gltf, light, R"({"translation": [0, 0, 100]})");
    }
    add_light(gltf, R"({"type": "point", "intensity": 250, "color": [0, 1, 0]})", R"({"translation": [0, 0, 100]})");
    EXPECT_THAT(seen(gltf).middle(), is_lit_by(0.5, 0.5, 0));
}

TEST_F(LevelPictures, ACameraHasItsFieldOfViewRollAndPlanesInEverySpace) {
    Gltf gltf = square(matte);
    // From 4 m, the picture is 6.5 m high. The camera lies on its right side, so the world's right is its top.
    add_camera(
        gltf, R"({"type": "perspective", "perspective": {"yfov": 1.3646331, "znear": 3, "zfar": 5}})",
        R"({"name": "eye, rolled", "translation": [1, 0, 4], "rotation": [0, 0, -0.7071068, 0.7071068], "scale": [2, 2, 2]})");
    add_node(gltf, R"({"mesh": 0, "translation": [1, 0, 1.1]})");
    add_node(gltf, R"({"mesh": 0, "translation": [1, 0, -1.1], "scale": [9, 9, 1]})");
    animate_number(gltf, "/cameras/0/perspective/yfov", 1.3646331F, 0.7717613F);
    for (const std::string& space : every_space) {
        EXPECT_THAT(extent(seen(gltf, {"--space", space, "--units", "cm"}, "eye, rolled"), is_drawn),
                    spans(22, 42, 32, 52))
            << space;
    }
    EXPECT_THAT(extent(seen(gltf, {"--clip", "move", "--time", "1"}, "eye, rolled"), is_drawn), spans(12, 52, 32, 64));
}

TEST_F(LevelPictures, APictureTakesItsCamerasShapeOrShowsMore) {
    Gltf gltf = with_front_camera(square(matte));
    gltf.json["cameras"][0]["orthographic"]["xmag"] = 26;
    const Image wide = render(root, saved(gltf), {"--camera", "front", "--no-ground"});
    EXPECT_THAT((std::array{wide.width, wide.height}), ElementsAre(1024, 64));
    gltf.json["cameras"][0]["orthographic"]["xmag"] = 3.25;
    EXPECT_THAT(extent(seen(gltf), is_drawn), spans(22, 42, 22, 42));
    EXPECT_THAT(kiln({"render", "a.glb", "-o", "a.png", "--camera", "back"}),
                Exits(1, AllOf(HasSubstr("no camera called \"back\""), HasSubstr("it has: front"))));
}

TEST_F(LevelPictures, CollisionIsAnOverlay) {
    Gltf gltf = with_front_camera(square(matte));
    const int corners =
        gltf.add<float>({-1, -1, -1, 1, -1, -1, -1, 1, -1, 1, 1, -1, -1, -1, 1, 1, -1, 1, -1, 1, 1, 1, 1, 1}, 3);
    const int indices = gltf.add<std::uint16_t>(
        {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5},
        1);
    gltf.json["meshes"][1]["primitives"][0] = {{"attributes", {{"POSITION", corners}}}, {"indices", indices}};
    add_node(gltf, R"({"name": "UBX_shape_00", "mesh": 1, "translation": [0.5, 0.25, 0], "scale": [0.75, 0.5, 0.25]})");
    EXPECT_EQ(seen(gltf).share(is_green), 0);
    EXPECT_THAT(extent(seen(gltf, in_centimetres + Words{"--show", "collision"}), is_green), spans(27, 57, 17, 37));
    gltf.json["nodes"].back()["name"] = "UCX_shape_00";
    EXPECT_THAT(extent(seen(gltf, {"--show", "collision"}), is_green), spans(27, 57, 17, 37));
}

TEST_F(LevelPictures, AFileOfMarkersShowsThem) {
    Gltf gltf = with_front_camera({});
    gltf.json.erase("meshes");
    gltf.json["nodes"][0] = Json::parse(R"({"name": "spawn", "translation": [-1, 1, 0], "extras": {"team": 1}})");
    add_light(gltf, R"({"type": "point"})", R"({"translation": [1, -0.5, 0]})");
    const auto is_pink = [](const Rgb& p) { return p[0] > p[1] + 25 && p[2] > p[1] + 25; };
    const auto is_yellow = [](const Rgb& p) { return p[1] > p[2] + 25; };
    const Image image = seen(gltf);
    EXPECT_THAT(extent(image, is_pink), spans(11, 13, 11, 13));
    EXPECT_THAT(extent(image, is_yellow), spans(51, 53, 41, 43));
    const Image framed = seen(gltf, {}, "60,20");
    EXPECT_GT(framed.share(is_pink) * framed.share(is_yellow), 0);
}

TEST_F(LevelPictures, ReferencedModelsAreAtTheirNodesAndLoadedOnce) {
    write("art/props/tile.glb", square(matte).glb());
    Gltf pair, level = with_front_camera({}), plain = with_front_camera(square(matte));
    pair.json["nodes"][0] =
        Json::parse(R"({"name": "inner", "extras": {"source": "tile.glb"}, "translation": [2, 0, 0]})");
    write("art/props/pair.glb", pair.glb());
    const std::string mirrored =
        R"("translation": [-1, 1, 0], "scale": [-0.5, 0.25, 1], "rotation": [0, 0.2588, 0, 0.9659])";
    level.json["nodes"][0] =
        Json::parse(R"({"name": "one", "extras": {"source": "props/tile.glb"}, )" + mirrored + "}");
    add_node(level, R"({"name": "two", "extras": {"source": "props/pair.glb"}, "scale": [0.5, 0.5, 0.5]})");
    write("art/level.glb", level.glb());
    plain.json["nodes"][0] = Json::parse(R"({"mesh": 0, )" + mirrored + "}");
    add_node(plain, R"({"mesh": 0, "translation": [1, 0, 0], "scale": [0.5, 0.5, 0.5]})");

    const Image expected = seen(plain);
    ASSERT_GT(expected.share(is_drawn), 0.1);
    EXPECT_EQ(difference(seen("art/level.glb", in_centimetres), expected), 0);
    EXPECT_THAT(extent(seen("art/level.glb", {"--hide", "one"}), is_drawn), spans(42, 62, 22, 42));
    EXPECT_EQ(viewer::load_asset(root / "art/level.glb", {}).asset->referenced.size(), 2);

    cooked({"art/level.glb", "art/props/pair.glb", "art/props/tile.glb"});
    EXPECT_EQ(difference(seen("out/level.kmesh"), expected), 0);
    for (const std::string& name : output_names()) {
        if (name.ends_with("pair.kmesh")) remove(root / "out" / name);
    }
    EXPECT_THAT(kiln({"render", "out/level.kmesh", "-o", "a.png", "--size", "16x16"}),
                Exits(0, HasSubstr("node \"two\" is left empty")));

    write("art/kiln.toml", "");
    pair.json["nodes"][0]["extras"]["source"] = "../level.glb";
    write("art/props/pair.glb", pair.glb());
    EXPECT_THAT(kiln({"render", "art/level.glb", "-o", "a.png"}),
                Exits(1, AllOf(HasSubstr("bad-reference"), HasSubstr("\"inner\""))));
}

TEST_F(LevelPictures, BlendingGoesFromBackToFrontAcrossModelsAndWithinAMesh) {
    write("green.glb", square(glass("0, 1, 0")).glb());
    Gltf gltf = square(glass("1, 0, 0"));
    add_node(gltf, R"({"name": "near", "mesh": 0, "translation": [0, 0, 0.2]})");
    add_node(gltf, R"({"extras": {"source": "green.glb"}, "translation": [0, 0, 0.1]})");
    add_node(gltf, R"({"extras": {"source": "green.glb"}, "translation": [0, 0, -0.1]})");
    EXPECT_THAT(seen(gltf, {}, "0,0").middle(), is_blend_of("grgr"));
    EXPECT_THAT(seen(gltf, {}, "180,0").middle(), is_blend_of("rgrg"));
    EXPECT_THAT(seen(gltf, {"--hide", "near"}, "0,0").middle(), is_blend_of("grg"));

    Gltf panes = square(glass("1, 1, 1"));
    std::vector<float> positions, colors;
    for (const float z : {0.1F, -0.1F, 0.0F}) {
        for (const auto& [x, y] : {std::pair{-1.0F, -1.0F}, {1.0F, -1.0F}, {0.0F, 1.0F}}) {
            positions.insert(positions.end(), {x, y, z});
            colors.insert(colors.end(), {z > 0 ? 1.0F : 0, z == 0 ? 1.0F : 0, z < 0 ? 1.0F : 0});
        }
    }
    panes.primitive() = {{"attributes", {{"POSITION", panes.add(positions, 3)}, {"COLOR_0", panes.add(colors, 3)}}},
                         {"material", 0}};
    EXPECT_THAT(seen(panes, {}, "0,0").middle(), is_blend_of("bgr"));
    EXPECT_THAT(seen(panes, {}, "180,0").middle(), is_blend_of("rgb"));
}

TEST_F(LevelPictures, ACrowdBlendsMemberByMember) {
    Gltf gltf = square(glass("1, 0, 0"));
    gltf.json["materials"].push_back(Json::parse(glass("0, 1, 0")));
    gltf.json["meshes"][1] = gltf.json["meshes"][0];
    gltf.json["meshes"][1]["primitives"][0]["material"] = 1;
    add_node(gltf, R"({"mesh": 1, "translation": [0, 0, -0.2]})");
    const Words along_a_file{"--crowd", "4", "--aim", "1.25,0,0,8"};
    EXPECT_THAT(seen(gltf, along_a_file, "0,0").middle(), is_blend_of("grgr"));
    EXPECT_THAT(seen(gltf, along_a_file, "180,0").middle(), is_blend_of("rgrg"));
}

TEST_F(LevelPictures, AMeshIsHiddenByItsNameOrByANodeAboveIt) {
    Gltf gltf = with_front_camera(square(matte));
    gltf.json["meshes"][0]["name"] = "quad";
    gltf.json["scenes"][0]["nodes"].erase(0);
    add_node(gltf, R"({"name": "group", "children": [0]})");
    for (const char* name : {"quad", "group"}) EXPECT_EQ(seen(gltf, {"--hide", name}).share(is_drawn), 0) << name;
    EXPECT_THAT(kiln({"render", "a.glb", "-o", "a.png", "--hide", "roof"}),
                Exits(1, HasSubstr("no node or mesh called \"roof\"")));
}

// A roughness of 0.5 is a shininess of 30, and the sun is behind the camera.
TEST_F(LevelPictures, APhongHighlightIsScaledByTheReflectance) {
    Gltf gltf = with_front_camera(square(
        R"({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0, "roughnessFactor": 0.5}})"));
    add_light(gltf, R"({"type": "directional"})", "{}");
    constexpr double highlight = 0.04 * (30 + 8) / 8;
    EXPECT_THAT(seen(gltf, {"--show", "phong"}).middle(), is_linear(highlight, highlight, highlight));
}

}  // namespace
}  // namespace kiln::test
