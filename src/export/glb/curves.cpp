// A clip's curves, as channels of KHR_animation_pointer.
#include <fmt/core.h>

#include <charconv>
#include <set>

#include "parts.hpp"

namespace kiln::offline::glb {
namespace {

/// Where a curve's values go, and the factor that they take on the way.
struct Destination {
    std::string pointer;
    float factor = 1;
};

/// Returns the pointer to the number that a curve's dotted name stands for. A key may itself hold dots.
std::optional<Json::json_pointer> find_extra(const Json& extras, std::string_view path, const Json::json_pointer& at) {
    for (std::size_t dot = path.find('.');; dot = path.find('.', dot + 1)) {
        const std::string key(path.substr(0, dot));
        std::size_t index = extras.size();
        if (std::from_chars(key.data(), key.data() + key.size(), index).ptr != key.data() + key.size())
            index = extras.size();
        const Json* item = extras.contains(key)                         ? &extras[key]
                           : extras.is_array() && index < extras.size() ? &extras[index]
                                                                        : nullptr;
        if (dot == std::string_view::npos) return item ? std::optional(at / key) : std::nullopt;
        if (!item) continue;
        if (auto found = find_extra(*item, path.substr(dot + 1), at / key)) return found;
    }
}

class CurveWriter {
public:
    CurveWriter(const Model& model, const Animation& animation, Json& result, Document& document)
        : model_(model), animation_(animation), result_(result), document_(document) {
        for (const Light& light : model.lights()) lights_.emplace(light.node, lights_.size());
        for (const Camera& camera : model.cameras()) cameras_.emplace(camera.node, cameras_.size());
    }

    void write() {
        using namespace curve_names;
        std::map<std::uint32_t, std::set<float>> color_times;
        for (std::size_t i = 0; i < animation_.curve_nodes().size(); ++i) {
            if (animation_.curve_nodes()[i] < 0) continue;
            const auto node = static_cast<std::uint32_t>(animation_.curve_nodes()[i]);
            const Curve curve = animation_.clip().curves()[i];
            std::set<float> times;
            for (const CurveKey& key : curve.keys) times.insert(key.time);
            if (lights_.contains(node) &&
                (curve.name == light_red || curve.name == light_green || curve.name == light_blue)) {
                color_times[node].merge(times);
                continue;
            }
            for (const Destination& to : destinations(node, curve.name)) add(node, {curve.name}, times, to);
        }
        for (const auto& [node, times] : color_times) {
            const std::size_t light = lights_.at(node);
            add(node, {light_red, light_green, light_blue}, times,
                {light_pointer(light, "color"), 1 / color_excess(model_.lights()[light])});
        }
    }

private:
    static std::string light_pointer(std::size_t light, std::string_view member) {
        return fmt::format("/extensions/KHR_lights_punctual/lights/{}/{}", light, member);
    }

    std::vector<Destination> destinations(std::uint32_t node, std::string_view name) {
        using namespace curve_names;
        const float metres = model_.metres_per_unit();
        if (const auto found = lights_.find(node); found != lights_.end()) {
            const std::size_t light = found->second;
            if (name == light_intensity)
                return {{light_pointer(light, "intensity"), color_excess(model_.lights()[light])}};
            if (name == light_range) return {{light_pointer(light, "range"), metres}};
            if (name == light_inner_cone) return {{light_pointer(light, "spot/innerConeAngle")}};
            if (name == light_outer_cone) return {{light_pointer(light, "spot/outerConeAngle")}};
        }
        if (const auto found = cameras_.find(node); found != cameras_.end()) {
            const Camera camera = model_.cameras()[found->second];
            const bool perspective = camera.projection == Projection::perspective;
            const std::string view =
                fmt::format("/cameras/{}/{}/", found->second, perspective ? "perspective" : "orthographic");
            if (name == camera_near_plane) return {{view + "znear", metres}};
            if (name == camera_far_plane) return {{view + "zfar", metres}};
            if (perspective && name == camera_yfov) return {{view + "yfov"}};
            if (perspective && name == camera_aspect) return {{view + "aspectRatio"}};
            if (!perspective && name == camera_height) {
                return {{view + "ymag", metres / 2},
                        {view + "xmag", metres / 2 * (camera.aspect > 0 ? camera.aspect : 1)}};
            }
        }
        // A pointer must lead to a value, so a curve with no property gets one.
        Json& extras = document_["nodes"][node]["extras"];
        const Json::json_pointer root(fmt::format("/nodes/{}/extras", node));
        if (const auto found = find_extra(extras, name, root)) return {{found->to_string()}};
        extras[std::string(name)] = 0.0;
        return {{(root / std::string(name)).to_string()}};
    }

    void add(std::uint32_t node, std::initializer_list<std::string_view> names, const std::set<float>& times,
             const Destination& to) {
        std::vector<CurveId> ids;
        for (const std::string_view name : names) ids.push_back(model_.find_curve(node, name).value());
        std::vector<float> values;
        for (const float time : times) {
            for (const CurveId& id : ids) {
                const std::optional<float> value = animation_.curve(id, time);
                values.push_back(to.factor * (!value                         ? id.rest
                                              : animation_.clip().additive() ? id.rest + *value
                                                                             : *value));
            }
        }
        const std::size_t input = add_times(std::vector(times.begin(), times.end()), document_);
        add_pointer_channel(to.pointer, {{"input", input}, {"output", document_.add_floats(values, ids.size())}},
                            result_, document_);
    }

    const Model& model_;
    const Animation& animation_;
    Json& result_;
    Document& document_;
    std::map<std::uint32_t, std::size_t> lights_, cameras_;  ///< By node.
};

}  // namespace

void add_curves(const Model& model, const Animation& animation, Json& result, Document& document) {
    if (!animation.curve_nodes().empty()) CurveWriter(model, animation, result, document).write();
}

}  // namespace kiln::offline::glb
