#include <cmath>

#include "support.hpp"
#include "support/near.hpp"
#include "support/properties.hpp"

namespace kiln::offline::fbx {
namespace {

using test::IsNear;
using test::spelled;
using testing::FloatNear;

std::string typed(const std::string& name, const std::string& type, const std::string& values,
                  const std::string& flags = "A+U") {
    return fmt::format("P: \"{}\",\"{}\",\"\",\"{}\"{}{}\n", name, type, flags, values.empty() ? "" : ",", values);
}

/// Settings such as {"Intensity", "50"}.
std::string settings(const std::vector<std::pair<std::string, std::string>>& list) {
    std::string text;
    for (const auto& [name, values] : list) text += property(name, values);
    return text;
}

/// The model "A" has the id 1, and its attribute the id 2.
File with_attribute(const std::string& kind, const std::string& attribute, const std::string& model = {}) {
    File file;
    file.object("Model", 1, "A", kind, properties(model)).link(1, 0);
    return file.object("NodeAttribute", 2, "", kind, properties(attribute)).link(2, 1);
}

SceneCamera camera_of(const std::vector<std::pair<std::string, std::string>>& list) {
    return import_file(with_attribute("Camera", settings(list))).scene.cameras.at(0);
}

TEST(FbxProperties, KeepTheirTypesWithoutTheExportersOwn) {
    File file;
    file.model(1, "A", 0,
               typed("on", "Bool", "1") + typed("hp", "Integer", "4,1,10") + typed("mass", "Number", "2,0,9") +
                   typed("code", "KString", "\"12\"") + typed("at", "Vector", "1,2,3.5") +
                   typed("team", "Enum", "1,\"red~blue\"") + typed("loot", "Compound", "") +
                   typed("loot|gold", "int", "5") + typed("loot|key|name", "KString", "\"a\"") +
                   typed("opens", "Reference", "") + typed("currentUVSet", "KString", "\"map1\"") +
                   typed("MaxHandle", "int", "3", "UH") + typed("Maya|base", "float", "1") +
                   typed("Size", "double", "1", "A"));
    file.model(2, "Door").link(2, 1, "opens");
    const Imported imported = import_file(file);
    EXPECT_EQ(spelled(imported.scene.nodes.at(0).properties),
              "{on: true, hp: 4, mass: 2.0, code: '12', at: (1, 2, 3.5), team: 'blue', "
              "loot: {gold: 5, key: {name: 'a'}}, opens: 'Door'}");
    EXPECT_THAT(imported.warnings, IsEmpty());
}

TEST(FbxProperties, MaxsTextHasTypesByItsSpelling) {
    const std::string lines =
        "hp = 30\r\nmass=-1.5\r\ncode = 007\r\nid = 1E5\r\nname = &quot;12&quot;\r\n"
        "lit = True\r\nat = [1, 2,3.5]\r\n\r\nsolid\r\nsay = a = b\r\nhp = 1";
    File file;
    const Imported imported =
        import_bytes(as_text(file.model(1, "A", 0, typed("UDP3DSMAX", "KString", "\"" + lines + "\""))));
    EXPECT_EQ(spelled(imported.scene.nodes.at(0).properties),
              "{hp: 30, mass: -1.5, code: '007', id: '1E5', name: '12', lit: true, at: (1, 2, 3.5), solid: true, "
              "say: 'a = b'}");
    EXPECT_THAT(imported.warnings, ElementsAre(HasSubstr("the name of an earlier one")));
}

TEST(FbxProperties, NestingAndCopiesAreLimited) {
    std::string path = "a";
    for (int i = 0; i < 5000; ++i) path += "|a";
    File deep;
    EXPECT_THAT(import_file(deep.model(1, "A", 0, typed(path, "int", "1"))).warnings,
                ElementsAre(HasSubstr("nested more than 32 deep")));

    File shared = with_attribute("Null", typed("text", "KString", "\"" + std::string(100'000, 'x') + "\""));
    for (int id = 10; id < 1000; ++id) shared.model(id, "B").link(2, id);
    EXPECT_THAT(error_of(as_text(shared)), HasSubstr("bytes of properties"));
}

TEST(FbxLights, HaveCandelaAndHalfAngles) {
    const SceneLight light = import_file(with_attribute("Light", settings({{"LightType", "2"},
                                                                           {"Color", "1,0.5,0"},
                                                                           {"Intensity", "50"},
                                                                           {"DecayType", "2"},
                                                                           {"DecayStart", "2"},
                                                                           {"InnerAngle", "60"},
                                                                           {"OuterAngle", "90"},
                                                                           {"EnableFarAttenuation", "1"},
                                                                           {"FarAttenuationEnd", "7"}})))
                                 .scene.lights.at(0);
    EXPECT_EQ(light.type, LightType::spot);
    EXPECT_THAT(light.color, IsNear(vec3(1, 0.5, 0)));
    EXPECT_FLOAT_EQ(light.intensity, 683 * 0.5F * 2 * 2);
    EXPECT_FLOAT_EQ(light.range, 7);
    EXPECT_THAT(vec2(light.inner_cone, light.outer_cone), IsNear(glm::radians(vec2(30, 45))));
    EXPECT_THAT(light.direction, IsNear(vec3(0, -1, 0)));
}

TEST(FbxLights, TakeNothingFromTheTemplateOfCameras) {
    File file = with_attribute("Light", "");
    file.rest = "Definitions: { ObjectType: \"NodeAttribute\" { PropertyTemplate: \"FbxCamera\" { " +
                properties(property("Color", "0.8,0.8,0.8")) + " } } }";
    EXPECT_THAT(import_file(file).scene.lights.at(0).color, IsNear(vec3(1)));
}

TEST(FbxLights, AnAreaLightIsCounted) {
    const Imported imported = import_file(with_attribute("Light", property("LightType", "3")));
    EXPECT_THAT(imported.scene.lights, IsEmpty());
    EXPECT_THAT(imported.warnings, ElementsAre(HasSubstr("area")));
}

TEST(FbxLights, BeforeFbx6000TheAxisIsAmongTheLimits) {
    const File file{.objects =
                        "Model: \"L\" { Version: 194 Limits: { RXAxis: -90 } Type: \"Light\" LightType: 2 "
                        "Intensity: 200 ConeAngle: 60 }",
                    .version = 5800};
    const SceneLight light = import_file(file).scene.lights.at(0);
    EXPECT_THAT(light.direction, IsNear(vec3(0, 0, -1)));
    EXPECT_THAT(vec2(light.intensity, glm::degrees(light.outer_cone)), IsNear(vec2(1366, 30)));
}

TEST(FbxCameras, EachApertureModeAndGateFitGivesTheVerticalAngle) {
    // The film is 2 by 1 inches and the picture is square. Each lens sees 90 degrees across the film.
    const auto tangent = [](const std::string& mode, const std::string& angle, const std::string& fit) {
        const SceneCamera camera = camera_of({{"FilmWidth", "2"},
                                              {"FilmHeight", "1"},
                                              {"AspectWidth", "500"},
                                              {"AspectHeight", "500"},
                                              {"FocalLength", "25.4"},
                                              {"FieldOfViewX", "90"},
                                              {"FieldOfViewY", "53.130102"},
                                              {"FieldOfView", angle},
                                              {"ApertureMode", mode},
                                              {"GateFit", fit}});
        EXPECT_EQ(camera.aspect, 1);
        return std::tan(camera.yfov / 2);
    };
    for (const auto& [mode, angle] : {std::pair("0", "1"), {"1", "90"}, {"2", "53.130102"}, {"3", "1"}}) {
        const vec4 by_fit(tangent(mode, angle, "1"), tangent(mode, angle, "2"), tangent(mode, angle, "3"),
                          tangent(mode, angle, "4"));
        EXPECT_THAT(by_fit, IsNear(vec4(0.5, 1, 0.5, 1))) << mode;
    }
}

TEST(FbxCameras, AnOrthographicViewIsThirtyUnitsTimesItsZoom) {
    const SceneCamera camera = camera_of({{"CameraProjectionType", "1"},
                                          {"OrthoZoom", "2"},
                                          {"AspectWidth", "200"},
                                          {"AspectHeight", "300"},
                                          {"GateFit", "2"}});
    EXPECT_EQ(camera.projection, Projection::orthographic);
    EXPECT_FLOAT_EQ(camera.height, 90);
}

TEST(FbxCameras, FaceTheirTargetAtRestAndInClips) {
    File file =
        with_attribute("Camera", "", property("Lcl Translation", "0,0,4") + property("Lcl Rotation", "10,20,30"));
    file.model(3, "Target").link(3, 1, "LookAtProperty");
    file.stack(10, "Pan", 0, 2).animate(20, 11, 3, "Lcl Translation", {keys({{0, 0}, {2, 4}})});
    const Imported imported = import_file(file);
    const SceneCamera& camera = imported.scene.cameras.at(0);
    const auto turned = [&](const vec3& axis, int frame) { return glm::mat3(imported.matrix("A", frame)) * axis; };
    EXPECT_THAT(turned(camera.direction, -1), IsNear(vec3(0, 0, -1)));
    EXPECT_THAT(turned(camera.direction, 2), IsNear(glm::normalize(vec3(1, 0, -1))));
    EXPECT_THAT(turned(camera.up, 2), IsNear(vec3(0, 1, 0)));
}

TEST(FbxNamedCurves, FollowTheFilesValuesThroughTheirFormulas) {
    File file =
        with_attribute("Camera", settings({{"ApertureMode", "3"}, {"FilmHeight", "1"}, {"FocalLength", "12.7"}}),
                       typed("door|open", "Bool", "0") + typed("still", "Number", "3"));
    file.stack(10, "Zoom", 0, 2).animate(20, 11, 2, "FocalLength", {keys({{0, 12.7}, {2, 127}})});
    file.animate(30, 11, 1, "door|open", {keys({{0, 0, 0x2}, {0.7, 1, 0x2}})});
    file.animate(40, 11, 1, "still", {keys({{0, 3}, {2, 3}})});
    const Imported imported = import_file(file);
    EXPECT_THAT(imported.warnings, IsEmpty());
    const std::vector<KeyedCurve>& curves = imported.scene.clips.at(0).curves;
    ASSERT_EQ(curves.size(), 2U);
    EXPECT_EQ(curves[0].name, "door.open");
    EXPECT_THAT(vec2(curves[0].at(0.699F), curves[0].at(0.701F)), IsNear(vec2(0, 1)));
    EXPECT_EQ(curves[1].name, "camera.yfov");
    for (const float time : {0.0F, 0.1F, 0.45F, 1.3F, 2.0F})
        EXPECT_THAT(curves[1].at(time), FloatNear(2 * std::atan(1 / (1 + 4.5F * time)), 3e-3F)) << time;
}

TEST(FbxLodGroups, HaveTheirChildrenInTheOrderOfTheConnections) {
    const auto levels_of = [](const std::string& more) {
        File file = with_attribute("LodGroup", typed("Thresholds|Level0", "Distance", "64,\"cm\"", "") + more);
        file.object("Model", 3, "Far", "Null").object("Model", 4, "Near", "Null").link(4, 1).link(3, 1);
        const Imported imported = import_file(file);
        const std::vector<LodGroup::Level> levels = imported.scene.lod_groups.at(0).levels;
        EXPECT_EQ(levels.at(0).node, imported.node("Near"));
        EXPECT_EQ(levels.at(1).node, imported.node("Far"));
        return levels;
    };
    EXPECT_EQ(levels_of("").at(1).distance, 0.64F);
    EXPECT_EQ(levels_of(property("ThresholdsUsedAsPercentage", "1")).at(1).coverage, 0.64F);
}

}  // namespace
}  // namespace kiln::offline::fbx
