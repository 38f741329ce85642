#include "collada/optics.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "collada/words.hpp"
#include "common/optics.hpp"

namespace kiln::offline::collada {
namespace {

using Inputs = std::span<const double>;

class OpticsReader {
public:
    OpticsReader(Document& document, const OpticsInstance& instance, DrivenValues<std::string>& values)
        : document_(document),
          element_(instance.element),
          node_(instance.node),
          values_(values),
          space_(document.to_file_space(instance.shown_by)),
          is_blenders_(document.is_from_modern_blender()),
          id_(attribute(is_blenders_ ? instance.shown_by : element_, "id")) {
        document.spend_on(element_);
        document.spend(id_.size());
    }

    std::optional<SceneLight> read_light() {
        const Element common = element_.child("technique_common");
        SceneLight light{.node = node_, .direction = space_ * glm::dvec3(0, 0, -1)};
        if (common.child("spot")) {
            light.type = LightType::spot;
            shape_ = common.child("spot");
        } else if (common.child("directional")) {
            light.type = LightType::directional;
            shape_ = common.child("directional");
        } else {
            shape_ = common.child("point");
        }
        // Blender writes an area light as a point light, with its own number for the type.
        if (!shape_ || (document_.is_from("Blender") && text_of(find_extra(element_, "type")) == "4"))
            return std::nullopt;
        if (is_blenders_ && find_extra(element_, "energy")) {
            read_blender_power(light);
        } else {
            read_power(light);
        }
        if (light.type == LightType::spot) read_cone(light);
        if (light.type != LightType::directional && read_flag(find_extra(element_, "use_far_attenuation"), false))
            light.range = values_.add(node_, curve_names::light_range, input("attenuation_far_end", 0), unit());
        return light;
    }

    SceneCamera read_camera() {
        using namespace curve_names;
        const Element common = element_.child("optics").child("technique_common");
        const bool is_flat = !common.child("orthographic").empty();
        shape_ = common.child(is_flat ? "orthographic" : "perspective");
        SceneCamera camera{.node = node_,
                           .projection = is_flat ? Projection::orthographic : Projection::perspective,
                           .near_plane = values_.add(node_, camera_near_plane, input("znear", 0), unit()),
                           .far_plane = values_.add(node_, camera_far_plane, input("zfar", 0), unit()),
                           .direction = space_ * glm::dvec3(0, 0, -1),
                           .up = space_ * glm::dvec3(0, 1, 0)};

        // A file gives any two of these, or one of the first two.
        std::vector inputs{input(is_flat ? "xmag" : "xfov", 0), input(is_flat ? "ymag" : "yfov", 0),
                           input("aspect_ratio", 0)};
        // Blender animates the whole width, and lays that width along the picture's longer side.
        const double x_factor = is_blenders_ && is_flat ? 0.5 : 1, least_aspect = is_blenders_ ? 1 : 0;
        inputs[0].rest /= x_factor;
        const auto half_size = [=](Inputs in) {
            return is_flat ? glm::dvec2(in[0] * x_factor, in[1])
                           : glm::dvec2(half_tangent_of(in[0]), half_tangent_of(in[1]));
        };
        const auto half_height = [=](Inputs in) {
            const glm::dvec2 half = half_size(in);
            return half.y != 0 ? half.y : half.x / (in[2] > 0 ? std::max(in[2], least_aspect) : 1);
        };
        if (inputs[0].rest != 0 && inputs[1].rest != 0) {
            camera.aspect =
                values_.add(node_, camera_aspect, inputs, [=](Inputs in) { return half_size(in).x / half_size(in).y; });
        } else {
            camera.aspect = values_.add(node_, camera_aspect, inputs[2]);
        }
        if (is_flat) {
            camera.height = values_.add(node_, camera_height, inputs,
                                        [=, scale = unit()](Inputs in) { return 2 * scale * half_height(in); });
        } else {
            camera.yfov =
                values_.add(node_, camera_yfov, inputs, [=](Inputs in) { return view_angle(half_height(in)); });
        }
        if (input("shiftx", 0).rest != 0 || input("shifty", 0).rest != 0) skip_lens_shift(document_.warnings());
        return camera;
    }

private:
    /// The file's units in one of the node's.
    double unit() const { return glm::length(space_[0]); }

    /// Exporters put their own values into extras, some within a block such as `<max_light>`.
    Element find_value(const char* tag) const {
        if (const Element value = shape_.child(tag)) return value;
        if (const Element value = find_extra(element_, tag)) return value;
        return find_extra(element_, "max_light").child(tag);
    }

    /// Blender's channels name a value by its tag instead of its sid.
    std::string path_of(const char* tag) const {
        const std::string_view sid = attribute(find_value(tag), "sid");
        return fmt::format("{}/{}", id_, is_blenders_ || sid.empty() ? std::string_view(tag) : sid);
    }

    PathInput input(const char* tag, double fallback) const {
        return {path_of(tag), 0, to_number(text_of(find_value(tag))).value_or(fallback)};
    }

    void read_color(const glm::dvec3& color, double factor, SceneLight& light) {
        const std::string path = path_of("color");
        light.color = {values_.add(node_, curve_names::light_red, {path, 0, color.r}, factor),
                       values_.add(node_, curve_names::light_green, {path, 1, color.g}, factor),
                       values_.add(node_, curve_names::light_blue, {path, 2, color.b}, factor)};
    }

    /// Blender's `<color>` includes the watts, but its animation does not.
    void read_blender_power(SceneLight& light) {
        read_color({input("red", 1).rest, input("green", 1).rest, input("blue", 1).rest}, 1, light);
        light.intensity = values_.add(node_, curve_names::light_intensity, input("energy", 1),
                                      intensity_per_blender_watt(light.type));
    }

    /// The intensity is what gives the same light at one metre.
    void read_power(SceneLight& light) {
        glm::dvec3 color(1);
        const std::vector<std::string_view> words = read_names(shape_.child("color"));
        for (std::size_t i = 0; i < words.size() && i < 3; ++i)
            color[static_cast<int>(i)] = to_number(words[i]).value_or(1);
        const double peak = std::max({color.r, color.g, color.b, 1.0});
        read_color(color, 1 / peak, light);
        const double metre = 1 / (unit() * document_.basis().scale);
        light.intensity = values_.add(
            node_, curve_names::light_intensity,
            {input(find_value("intensity") ? "intensity" : "multiplier", 1), input("constant_attenuation", 1),
             input("linear_attenuation", 0), input("quadratic_attenuation", 0)},
            [=](Inputs in) {
                const double attenuation = in[1] + (in[2] + in[3] * metre) * metre;
                return lumens_per_watt * peak * in[0] / (attenuation > 0 ? attenuation : 1);
            });
    }

    /// The file's angles are whole ones, in degrees.
    void read_cone(SceneLight& light) {
        std::vector inputs{input("falloff_angle", 180)};
        std::function<glm::dvec2(Inputs)> angles;
        if (document_.is_from("Blender")) {                 // Its exponent is the share of the cone that fades.
            inputs[0].rest = glm::radians(inputs[0].rest);  // It animates the angle in radians.
            inputs.push_back(input("falloff_exponent", 0));
            angles = [](Inputs in) { return glm::degrees(in[0]) * glm::dvec2(1 - in[1], 1); };
        } else if (find_value("penumbra_angle")) {  // Maya's lies on each side of the cone.
            inputs.push_back(input("penumbra_angle", 0));
            angles = [](Inputs in) { return glm::dvec2(in[0], in[0] + 2 * in[1]); };
        } else if (find_value("outer_cone") || find_value("hotspot_beam")) {
            inputs.push_back(input(find_value("outer_cone") ? "outer_cone" : "hotspot_beam", 0));
            angles = [](Inputs in) { return glm::dvec2(in[0], in[1]); };
        } else {  // With an exponent, the light fades from its axis on.
            inputs.push_back(input("falloff_exponent", 0));
            angles = [](Inputs in) { return glm::dvec2(in[1] > 0 ? 0 : in[0], in[0]); };
        }
        light.inner_cone = values_.add(node_, curve_names::light_inner_cone, inputs, [angles](Inputs in) {
            return glm::radians(std::max(std::min(angles(in).x, angles(in).y), 0.0)) / 2;
        });
        light.outer_cone = values_.add(node_, curve_names::light_outer_cone, inputs, [angles](Inputs in) {
            return glm::radians(std::max(angles(in).x, angles(in).y)) / 2;
        });
    }

    Document& document_;
    Element element_;
    std::uint32_t node_;
    DrivenValues<std::string>& values_;
    glm::dmat3 space_;
    bool is_blenders_;
    std::string_view id_;  ///< As channels have it. Blender's name the node.
    Element shape_;        ///< Such as `<spot>` or `<perspective>`.
};

}  // namespace

bool import_light(Document& document, const OpticsInstance& instance, DrivenValues<std::string>& values, Scene& scene) {
    const std::optional<SceneLight> light = OpticsReader(document, instance, values).read_light();
    if (!light) skip_light(document.warnings());
    return light && add_light(*light, scene, document.warnings());
}

bool import_camera(Document& document, const OpticsInstance& instance, DrivenValues<std::string>& values,
                   Scene& scene) {
    return add_camera(OpticsReader(document, instance, values).read_camera(), scene, document.warnings());
}

}  // namespace kiln::offline::collada
