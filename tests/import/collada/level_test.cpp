#include <glm/trigonometric.hpp>
#include <numbers>

#include "support.hpp"
#include "support/properties.hpp"

namespace kiln::test {
namespace {

std::string extra(const std::string& profile, const std::string& content) {
    return tag("extra", tag("technique profile='" + profile + "'", content));
}

const offline::KeyedCurve& curve_named(const offline::Scene& scene, std::string_view name) {
    const std::vector<offline::KeyedCurve>& curves = scene.clips.at(0).curves;
    return curves.at(
        static_cast<std::size_t>(std::ranges::find(curves, name, &offline::KeyedCurve::name) - curves.begin()));
}

TEST(ColladaProperties, ComeFromEachExportersPlaceForThem) {
    Dae file;
    file.nodes = tag("node id='n'",
                     extra("FCOLLADA",
                           "<visibility>1</visibility><user_properties>hp = 30&#13;&#10;key = cellar</user_properties>"
                           "<dynamic_attributes><door><open sid='o' type='float'>0</open><at type='float3'>1 2 3</at>"
                           "<lit type='bool'>1</lit><code>12</code></door></dynamic_attributes>") +
                         extra("OpenCOLLADAMaya",
                               "<originalMayaNodeId sid='originalMayaNodeId' type='string'>n</originalMayaNodeId>"
                               "<param sid='lives' type='int'>3</param>") +
                         extra("MyGame", "<team>red</team>"));
    file.libraries = tag("library_animations", animation("a", "n/o", "0 2", "0 1"));
    const ImportedDae imported = import_dae(file.text());
    EXPECT_EQ(spelled(imported.scene.nodes.at(0).properties),
              "{hp: 30, key: 'cellar', door: {open: 0.0, at: (1, 2, 3), lit: true, code: '12'}, lives: 3, "
              "MyGame: {team: 'red'}}");
    EXPECT_FLOAT_EQ(curve_named(imported.scene, "door.open").at(0.5F), 0.25F);
    EXPECT_THAT(imported.warnings, testing::IsEmpty());
}

TEST(ColladaLights, FollowTheFilesUnitAndAxesAndEachGetsANode) {
    Dae file;
    file.asset = "<unit meter='0.01'/><up_axis>Z_UP</up_axis>";
    const std::string spot =
        "<color sid='c'>2 1 0</color><constant_attenuation>0</constant_attenuation>"
        "<quadratic_attenuation>0.0004</quadratic_attenuation><falloff_angle>40</falloff_angle>";
    file.libraries = tag("library_lights", tag("light id='spot'", tag("technique_common", tag("spot", spot)) +
                                                                      extra("MAYA", tag("penumbra_angle", "5"))) +
                                               tag("light id='sky'", tag("technique_common", "<ambient/>"))) +
                     tag("library_animations", animation("a", "spot/c.G", "0 1", "1 2"));
    file.nodes = tag("node id='n'", "<instance_light url='#spot'/><instance_light url='#spot'/>") +
                 tag("node", "<instance_light url='#sky'/>");
    const ImportedDae imported = import_dae(file.text());
    ASSERT_EQ(imported.scene.lights.size(), 2U);
    const offline::SceneLight& light = imported.scene.lights[1];
    EXPECT_EQ(imported.scene.nodes.at(light.node).parent, imported.scene.lights[0].node);
    EXPECT_THAT(light.color, IsNear(glm::vec3(1, 0.5, 0)));
    EXPECT_FLOAT_EQ(light.intensity, 683.0F * 2 / 4);
    EXPECT_THAT(glm::degrees(glm::vec2(light.inner_cone, light.outer_cone)), IsNear(glm::vec2(20, 25)));
    EXPECT_THAT(light.direction, IsNear(glm::vec3(0, -1, 0)));
    EXPECT_FLOAT_EQ(curve_named(imported.scene, "light.color.g").at(1), 1);
    EXPECT_THAT(imported.warnings, ElementsAre(HasSubstr("ambient")));
}

/// The values are those that make_fixtures.py gives Blender.
TEST(ColladaLights, BlendersOwnValuesAndTheirAnimationComeBack) {
    const ImportedDae imported = import_dae(read_file(in_repository("tests/import/collada/blender/optics.dae")));
    const offline::Scene& scene = imported.scene;
    EXPECT_THAT(imported.warnings, testing::IsEmpty());
    const auto ends = [&](std::string_view name) {
        const offline::KeyedCurve& curve = curve_named(scene, name);
        return glm::vec2(curve.keys.front().value, curve.keys.back().value);
    };
    constexpr float candela_per_watt = 683 / (4 * std::numbers::pi_v<float>);
    const offline::SceneLight& light = scene.lights.at(0);
    EXPECT_THAT(glm::vec3(light.intensity / candela_per_watt, light.inner_cone, light.outer_cone),
                IsNear(glm::vec3(40, 0.375, 0.5)));
    EXPECT_THAT(light.color, IsNear(glm::vec3(1, 0.5, 0.25)));
    EXPECT_THAT(ends("light.intensity") / candela_per_watt, IsNear(glm::vec2(40, 60)));
    EXPECT_THAT(ends("light.color.g"), IsNear(glm::vec2(0.5, 1)));
    EXPECT_THAT(ends("light.outer_cone"), IsNear(glm::vec2(0.5, 0.25)));
    // The sensor is 36 mm wide, and the picture 16 by 9.
    EXPECT_THAT(glm::tan(ends("camera.yfov") / 2.0F), IsNear(18.0F * 9 / (16.0F * glm::vec2(32, 50))));
    EXPECT_THAT(ends("camera.height"), IsNear(glm::vec2(9, 18)));
    EXPECT_FLOAT_EQ(std::max(scene.cameras.at(0).height, scene.cameras.at(1).height), 9);
}

}  // namespace
}  // namespace kiln::test
