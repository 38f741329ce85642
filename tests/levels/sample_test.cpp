// The expected values are those that samples/generator/level.py gives Blender, in Blender's axes and units.
#include <cmath>
#include <glm/gtc/constants.hpp>

#include "import/import.hpp"
#include "support/files.hpp"
#include "support/models.hpp"
#include "support/near.hpp"
#include "support/properties.hpp"

namespace kiln::test {
namespace {

constexpr float candela_per_watt = 683 / (4 * glm::pi<float>());

class SampleLevel : public testing::TestWithParam<const char*> {
protected:
    std::filesystem::path path() const { return in_repository("samples/level") / GetParam(); }
};

/// A cooked level, seen in Blender's axes.
class Courtyard {
public:
    Courtyard(const std::filesystem::path& path, Space space)
        : bytes_(cook_file(path, {.space = space})), model_(open_model(bytes_)), matrices_(rest_matrices(model_)) {}

    const Model& model() const { return model_; }

    template <class Item>
    Item find(List<Item> items, std::string_view name) const {
        for (const Item& item : items) {
            if (item.node == model_.find_node(name)) return item;
        }
        throw std::runtime_error("nothing is on " + std::string(name));
    }

    glm::vec3 position(std::uint32_t node) const { return in_blender(node, {0, 0, 0, 1}); }
    glm::vec3 axis(std::uint32_t node, const Float3& local) const { return in_blender(node, {to_glm(local), 0}); }

private:
    glm::vec3 in_blender(std::uint32_t node, const glm::vec4& local) const {
        const glm::vec3 v = to_glm(local.w == 0 ? transform_normal(matrices_[node], {local.x, local.y, local.z})
                                                : transform_point(matrices_[node], {local.x, local.y, local.z}));
        if (model_.space() == Space::d3d) return {v.x, v.z, v.y};
        return model_.space() == Space::d3d_z_up ? glm::vec3(v.x, -v.y, v.z) : glm::vec3(v.x, -v.z, v.y);
    }

    std::string bytes_;
    Model model_;
    std::vector<Matrix> matrices_;
};

void expect_blenders_lights(const Courtyard& level) {
    const Light sun = level.find(level.model().lights(), "Sun");
    EXPECT_EQ(sun.type, LightType::directional);
    EXPECT_THAT(glm::vec4(to_glm(sun.color), sun.intensity / 683), IsNear(glm::vec4(1, 0.9, 0.75, 3)));
    EXPECT_THAT(level.axis(sun.node, sun.direction), IsNear(glm::normalize(glm::vec3(-6, 7, -8))));

    const Light fire = level.find(level.model().lights(), "Fire");
    EXPECT_EQ(fire.type, LightType::point);
    EXPECT_THAT(glm::vec2(fire.intensity / candela_per_watt, fire.range), IsNear(glm::vec2(40, 8)));
    EXPECT_THAT(level.position(fire.node), IsNear(glm::vec3(2.6, 4.2, 2.5)));

    const Light lamp = level.find(level.model().lights(), "GateLamp");
    EXPECT_EQ(lamp.type, LightType::spot);
    EXPECT_THAT(glm::vec2(lamp.intensity / candela_per_watt, lamp.range), IsNear(glm::vec2(120, 0)));
    EXPECT_THAT(glm::degrees(glm::vec2(lamp.inner_cone, lamp.outer_cone)), IsNear(glm::vec2(22.5, 30)));
    EXPECT_THAT(level.axis(lamp.node, lamp.direction), IsNear(glm::normalize(glm::vec3(0, 0.8, -3.2))));
}

void expect_blenders_cameras(const Courtyard& level) {
    const Camera view = level.find(level.model().cameras(), "Overview");
    EXPECT_EQ(view.projection, Projection::perspective);
    // A 32 mm lens before a sensor 36 mm wide, and a picture of 16 by 9.
    EXPECT_THAT(glm::vec3(std::tan(view.yfov / 2), view.aspect, view.near_plane),
                IsNear(glm::vec3(18.0 / 32 * 9 / 16, 16.0 / 9, 0.1)));
    EXPECT_FLOAT_EQ(view.far_plane, 100);
    const glm::vec3 forward = glm::normalize(glm::vec3(-5, 12.5, -5.9));
    EXPECT_THAT(level.axis(view.node, view.direction), IsNear(forward));
    EXPECT_THAT(level.axis(view.node, view.up), IsNear(glm::normalize(glm::vec3(0, 0, 1) - forward * forward.z)));

    const Camera map = level.find(level.model().cameras(), "Map");
    EXPECT_EQ(map.projection, Projection::orthographic);
    EXPECT_THAT(glm::vec4(map.height * map.aspect, map.height, map.near_plane, map.far_plane),
                IsNear(glm::vec4(24, 13.5, 1, 40)));
    EXPECT_THAT(level.axis(map.node, map.direction), IsNear(glm::vec3(0, 0, -1)));
    EXPECT_THAT(level.axis(map.node, map.up), IsNear(glm::vec3(0, 1, 0)));
}

TEST_P(SampleLevel, HasBlendersLightsAndCamerasInEverySpace) {
    for (const Space space : {Space::d3d, Space::d3d_z_up, Space::gltf, Space::opengl}) {
        SCOPED_TRACE(static_cast<int>(space));
        const Courtyard level(path(), space);
        expect_blenders_lights(level);
        expect_blenders_cameras(level);
    }
}

TEST_P(SampleLevel, HasBlendersPropertiesAndCurves) {
    offline::Warnings warnings;
    const std::string bytes = read_file(path());
    const offline::Importer import = path().extension() == ".fbx" ? offline::import_fbx : offline::import_gltf;
    const offline::Scene scene = import({offline::Input::from_memory(bytes), "a", {}}, {}, warnings);
    EXPECT_THAT(warnings.list(), testing::IsEmpty());

    const auto value = [](const auto& owners, std::string_view owner, std::string_view name) {
        const auto found = std::ranges::find_if(owners, [&](const auto& each) { return each.name == owner; });
        const offline::SceneProperty* property =
            found == owners.end() ? nullptr : find_property(found->properties, name);
        return property ? spelled(property->value) : "nothing";
    };
    for (const auto& [name, expected] : {std::pair("hp", "30"),
                                         {"mass", "12.5"},
                                         {"key", "'007'"},
                                         {"locked", "true"},
                                         {"exit", "(0, 1.5, -8)"},
                                         {"reward", "{gold: 25, item: 'map'}"}}) {
        EXPECT_EQ(value(scene.nodes, "Gate", name), expected);
    }
    EXPECT_EQ(value(scene.meshes, "Floor-col", "lightmap_scale"), "2");
    EXPECT_EQ(value(scene.materials, "Paving", "footstep"), "'stone'");
    EXPECT_THAT(spelled(scene.properties),
                testing::AnyOf("{title: 'The courtyard', par_time: 42.5}", "{par_time: 42.5, title: 'The courtyard'}"));

    const std::vector<offline::KeyedCurve>& curves = scene.clips.at(0).curves;
    ASSERT_EQ(curves.size(), 2U);
    for (const offline::KeyedCurve& curve : curves) {
        const bool is_fire = scene.nodes[curve.node].name == "Fire";
        EXPECT_EQ(curve.name, is_fire ? "light.intensity" : "glow");
        EXPECT_THAT(glm::vec2(curve.at(0.25F), curve.at(0.8F)),
                    IsNear(is_fire ? candela_per_watt * glm::vec2(50, 30) : glm::vec2(0.25, 0.8)));
    }
}

INSTANTIATE_TEST_SUITE_P(Formats, SampleLevel, testing::Values("Courtyard.fbx", "Courtyard_glTF.glb"));

}  // namespace
}  // namespace kiln::test
