// The properties and their defaults are those of FbxLight and FbxCamera in Autodesk's FBX SDK reference.
#include "fbx/optics.hpp"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>

#include "common/optics.hpp"
#include "fbx/legacy.hpp"

namespace kiln::offline::fbx {
namespace {

using Input = ValueInput<Target>;

enum class ApertureMode : std::uint8_t { both_angles, horizontal, vertical, focal_length };
enum class GateFit : std::uint8_t { none, vertical, horizontal, fill, overscan };

Input input_of(const NodeAttribute& attribute, std::string_view name, double fallback) {
    return {{attribute.object, name}, 0, attribute.properties.number(name, fallback)};
}

/// For a property that FBX 6100 knows by another name.
Input input_of(const NodeAttribute& attribute, std::string_view name, std::string_view old_name, double fallback) {
    return input_of(attribute, attribute.properties.find(name) ? name : old_name, fallback);
}

glm::vec3 local_axis(const NodeAttribute& attribute, const glm::dvec3& axis, const SpaceChange& space) {
    const glm::dquat turn =
        from_euler(attribute.properties.vector(legacy_axis_turn, glm::dvec3(0)), RotationOrder::xyz);
    return glm::conjugate(turn) * axis * space.mirror;
}

/// Returns the candela or lux for each per cent of Intensity. A light that decays in another way than by the square of
/// the distance is matched at one metre.
double intensity_per_cent(const Properties& properties, LightType type, const OpticsContext& context) {
    if (properties.integer("CastLight", 1) == 0 || properties.integer("CastLightOnObject", 1) == 0) return 0;
    if (context.objects.from_principled_blender) return intensity_per_blender_watt(type) / 100;
    double factor = lumens_per_watt / 100;
    if (type == LightType::directional || context.objects.exporter == Exporter::blender) return factor;
    double start = properties.number("DecayStart", 0) * context.space.unit;
    if (!(start > 0)) start = context.objects.exporter == Exporter::maya ? 0.01 : 1;  // Maya works in centimetres.
    const std::int64_t power = std::min<std::int64_t>(properties.integer("DecayType", 0), 3);
    for (std::int64_t i = 0; i < power; ++i) factor *= start;
    return factor;
}

/// Returns the picture's width over its height, or 0 if the file does not say.
double picture_aspect(const NodeAttribute& attribute) {
    const Properties& properties = attribute.properties;
    const double width = input_of(attribute, "AspectWidth", "AspectW", 320).rest;
    const double height = input_of(attribute, "AspectHeight", "AspectH", 200).rest;
    if (!(width > 0 && height > 0)) return 0;
    const double pixel = properties.number("PixelAspectRatio", 1);
    switch (properties.integer("AspectRatioMode", 0)) {
        case 0:  // The window's size. Maya writes its render size here; others leave the default.
            return width == 320 && height == 200 ? 0 : pixel * width / height;
        case 1:  // A fixed ratio.
        case 4:  // A fixed height, with the width as a ratio.
            return width;
        case 3:  // A fixed width, with the height as a ratio.
            return 1 / height;
        default:
            return pixel * width / height;
    }
}

/// Returns the height of a picture that is fitted to a film gate.
double fitted_height(double gate_width, double gate_height, double aspect, GateFit fit) {
    if (fit == GateFit::horizontal) return gate_width / aspect;
    if (fit == GateFit::fill) return std::min(gate_height, gate_width / aspect);
    return fit == GateFit::overscan ? std::max(gate_height, gate_width / aspect) : gate_height;
}

float read_yfov(const NodeAttribute& attribute, std::uint32_t node, ApertureMode mode, double aspect, GateFit fit,
                DrivenValues<Target>& values) {
    std::vector<Input> inputs{input_of(attribute, "FilmWidth", 0.816), input_of(attribute, "FilmHeight", 0.612)};
    if (mode == ApertureMode::focal_length) {
        inputs.push_back(input_of(attribute, "FocalLength", 34.8932762167263));
    } else if (mode == ApertureMode::both_angles) {
        inputs.push_back(input_of(attribute, "FieldOfViewX", 40));
        inputs.push_back(input_of(attribute, "FieldOfViewY", 40));
    } else {
        inputs.push_back(input_of(attribute, "FieldOfView", 25.1149997711182));
    }
    const double squeeze = attribute.properties.number("FilmSqueezeRatio", 1);
    return values.add(node, curve_names::camera_yfov, std::move(inputs), [=](std::span<const double> in) {
        constexpr double millimetres_per_inch = 25.4;
        // The film gate's half width and height, at a distance of 1.
        glm::dvec2 gate(in[0] * squeeze, in[1]);
        if (mode == ApertureMode::focal_length) gate *= millimetres_per_inch / (2 * in[2]);
        if (mode == ApertureMode::horizontal) gate *= half_tangent_of(in[2]) / gate.x;
        if (mode == ApertureMode::vertical) gate *= half_tangent_of(in[2]) / gate.y;
        if (mode == ApertureMode::both_angles) gate = {half_tangent_of(in[2]), half_tangent_of(in[3])};
        return view_angle(fitted_height(gate.x, gate.y, aspect, fit));
    });
}

}  // namespace

bool import_light(const NodeAttribute& attribute, std::uint32_t node, const OpticsContext& context) {
    using namespace curve_names;
    const Properties& properties = attribute.properties;
    DrivenValues<Target>& values = context.values;
    const std::int64_t type = properties.integer("LightType", 0);
    if (type < 0 || type > 2) {
        skip_light(context.warnings);
        return false;
    }
    SceneLight light{.node = node,
                     .type = type == 0   ? LightType::point
                             : type == 1 ? LightType::directional
                                         : LightType::spot,
                     .direction = local_axis(attribute, {0, -1, 0}, context.space)};
    const glm::dvec3 color = properties.vector("Color", glm::dvec3(1));
    const Target color_target{attribute.object, "Color"};
    light.color = {values.add(node, light_red, {color_target, 0, color.r}),
                   values.add(node, light_green, {color_target, 1, color.g}),
                   values.add(node, light_blue, {color_target, 2, color.b})};
    light.intensity = values.add(node, light_intensity, input_of(attribute, "Intensity", 100),
                                 intensity_per_cent(properties, light.type, context));
    if (light.type != LightType::directional && properties.integer("EnableFarAttenuation", 0) != 0)
        light.range = values.add(node, light_range, input_of(attribute, "FarAttenuationEnd", 0), context.space.unit);
    if (light.type == LightType::spot) {
        // These are whole angles. A negative penumbra in Maya makes the inner one the larger.
        const std::vector angles{input_of(attribute, "InnerAngle", "HotSpot", 0),
                                 input_of(attribute, "OuterAngle", "Cone angle", 45)};
        light.inner_cone = values.add(node, light_inner_cone, angles, [](std::span<const double> in) {
            return glm::radians(std::max(std::min(in[0], in[1]), 0.0)) / 2;
        });
        light.outer_cone = values.add(node, light_outer_cone, angles, [](std::span<const double> in) {
            return glm::radians(std::max(in[0], in[1])) / 2;
        });
    }
    return add_light(light, context.scene, context.warnings);
}

bool import_camera(const NodeAttribute& attribute, std::uint32_t node, const OpticsContext& context) {
    using namespace curve_names;
    const Properties& properties = attribute.properties;
    const SpaceChange& space = context.space;
    DrivenValues<Target>& values = context.values;
    const auto mode = static_cast<ApertureMode>(std::clamp<std::int64_t>(properties.integer("ApertureMode", 2), 0, 3));
    double aspect = picture_aspect(attribute);
    if (aspect == 0 && mode == ApertureMode::both_angles) {
        aspect = half_tangent_of(properties.number("FieldOfViewX", 40)) /
                 half_tangent_of(properties.number("FieldOfViewY", 40));
    } else if (aspect == 0) {
        aspect = properties.number("FilmWidth", 0.816) * properties.number("FilmSqueezeRatio", 1) /
                 properties.number("FilmHeight", 0.612);
    }
    const std::int64_t stated_fit = properties.integer("GateFit", 0);
    GateFit fit = stated_fit >= 0 && stated_fit <= 4 ? static_cast<GateFit>(stated_fit) : GateFit::none;
    // Whatever it states, Blender by default lays its sensor's width along the picture's longer side.
    const bool is_blenders = context.objects.exporter == Exporter::blender;
    if (is_blenders || (fit == GateFit::none && mode == ApertureMode::horizontal)) fit = GateFit::horizontal;
    const double fitted_aspect = is_blenders ? std::max(aspect, 1.0) : aspect;

    SceneCamera camera{
        .node = node,
        .aspect = static_cast<float>(aspect),
        .near_plane = values.add(node, camera_near_plane, input_of(attribute, "NearPlane", 10), space.unit),
        .far_plane = values.add(node, camera_far_plane, input_of(attribute, "FarPlane", 4000), space.unit),
        .direction = local_axis(attribute, {1, 0, 0}, space),
        .up = local_axis(attribute, {0, 1, 0}, space)};
    if (properties.integer("CameraProjectionType", 0) == 1) {
        // The gate is a square. Autodesk's is 30 units wide at a zoom of 1; Blender writes the width, as it does
        // meshes.
        const double side = space.unit * (is_blenders ? space.root_scale : 30);
        camera.projection = Projection::orthographic;
        camera.height = values.add(node, camera_height, input_of(attribute, "OrthoZoom", 1),
                                   fitted_height(side, side, fitted_aspect, fit));
    } else {
        camera.yfov = read_yfov(attribute, node, mode, fitted_aspect, fit, values);
    }
    if (properties.number("FilmOffsetX", 0) != 0 || properties.number("FilmOffsetY", 0) != 0)
        skip_lens_shift(context.warnings);
    return add_camera(camera, context.scene, context.warnings);
}

bool is_derived_camera_property(std::string_view name) {
    return name == "Position" || name == "InterestPosition" || name == "UpVector" || name == "FocalLength" ||
           name.starts_with("FieldOfView");
}

}  // namespace kiln::offline::fbx
