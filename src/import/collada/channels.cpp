#include "collada/channels.hpp"

#include <charconv>

#include "collada/sources.hpp"
#include "common/uri.hpp"

namespace kiln::offline::collada {
namespace {

using TargetKind = ChannelTarget::Kind;

/// Removes a last "(N)" from a path, and returns N.
std::optional<std::uint32_t> take_index(std::string_view& path) {
    const std::size_t open = path.rfind('(');
    if (open == std::string_view::npos || !path.ends_with(')')) return std::nullopt;
    std::uint32_t index = 0;
    const char* end = path.data() + path.size() - 1;
    if (std::from_chars(path.data() + open + 1, end, index).ptr != end) return std::nullopt;
    path = path.substr(0, open);
    return index;
}

std::uint32_t member_index(std::string_view member, const TransformStep& step) {
    const std::string name = to_lower(member);
    if (name == "angle") return step.kind == TransformStep::Kind::skew ? 0 : 3;
    constexpr std::string_view axes = "xyzw";
    return name.size() == 1 ? static_cast<std::uint32_t>(axes.find(name[0])) : none;
}

ChannelTarget value_target(std::string_view path, std::optional<std::uint32_t> index) {
    constexpr std::string_view members = "XYZWRGBA";
    if (!index && path.size() > 2 && path[path.size() - 2] == '.' &&
        members.find(path.back()) != std::string_view::npos) {
        index = static_cast<std::uint32_t>(members.find(path.back()) % 4);
        path.remove_suffix(2);
    }
    return {.kind = TargetKind::value, .first = index.value_or(0), .is_whole = !index, .path = std::string(path)};
}

/// Blender names a light's or camera's value "NODE-DATA-light/tag", though no element has that id, and leaves out the
/// tag of a light's power. Makes that "NODE/tag".
void mend_blender_path(Element channel, const Hierarchy& hierarchy, std::string& path) {
    const std::size_t slash = path.rfind('/');
    std::string_view id = std::string_view(path).substr(0, slash);
    if (slash == std::string::npos || !(id.ends_with("-light") || id.ends_with("-camera"))) return;
    for (id = id.substr(0, id.rfind('-')); id.find('-') != std::string_view::npos;) {
        id = id.substr(0, id.rfind('-'));
        const std::uint32_t node = hierarchy.find_under(none, Hierarchy::Key::id, id);
        if (node == none || hierarchy.definitions[hierarchy.placed[node].definition].optics.empty()) continue;
        path.erase(id.size(), slash - id.size());
        if (path.ends_with('/') && attribute(channel, "source").ends_with("_energy-sampler")) path += "energy";
        return;
    }
}

class TargetFinder {
public:
    TargetFinder(const Document& document, const Hierarchy& hierarchy) : hierarchy_(hierarchy) {
        for (const Element controller : document.all("controller")) {
            const Element morph = controller.child("morph");
            const Element input = find_input(morph.child("targets"), "MORPH_WEIGHT");
            const Element source = document.find("source", attribute(input, "source"), morph);
            if (!source) continue;
            morphs_.try_emplace(attribute(controller, "id"), morph);
            morphs_.try_emplace(attribute(source, "id"), morph);
            if (source.parent() == morph) morphs_.try_emplace(attribute(source.child("float_array"), "id"), morph);
        }
        morphs_.erase("");
    }

    ChannelTarget find(std::string_view path) const {
        if (path.starts_with('#')) path.remove_prefix(1);
        const std::optional<std::uint32_t> last = take_index(path), previous = take_index(path);
        if (std::optional<ChannelTarget> target = find_in_node(path)) {
            if (target->kind != TargetKind::step) return *target;
            const TransformStep& step = hierarchy_.definitions[target->definition].steps[target->step];
            if (previous && (*previous > 3 || last > 3U || step.kind != TransformStep::Kind::matrix)) return {};
            if (last) {
                target->first = previous ? 4 * *last + previous.value() : *last;
                target->is_whole = false;
                target->has_two_indices = previous.has_value();
            }
            return target->first < step.size() ? *target : ChannelTarget();
        }
        const auto morph = morphs_.find(path.substr(0, path.find('/')));
        if (morph == morphs_.end()) return value_target(path, last);
        return {.kind = TargetKind::weight, .morph = morph->second, .first = last.value_or(0), .is_whole = !last};
    }

private:
    /// Follows an id and the sids after it.
    std::uint32_t find_node(std::string_view path) const {
        using Key = Hierarchy::Key;
        std::uint32_t node = hierarchy_.find_under(none, Key::id, path);  // Some ids hold slashes.
        if (node != none) return node;
        std::size_t slash = path.find('/');
        for (const Key key : {Key::id, Key::sid, Key::name}) {
            if (node == none) node = hierarchy_.find_under(none, key, path.substr(0, slash));
        }
        while (node != none && slash != std::string_view::npos) {
            path.remove_prefix(slash + 1);
            slash = path.find('/');
            node = hierarchy_.find_under(node, Key::sid, path.substr(0, slash));
        }
        return node;
    }

    std::optional<ChannelTarget> find_in_node(std::string_view path) const {
        const std::size_t slash = path.rfind('/');
        if (slash == std::string_view::npos) return std::nullopt;
        std::uint32_t placed = find_node(path.substr(0, slash));
        if (placed == none) placed = find_node(percent_decoded(path.substr(0, slash)));
        if (placed == none) return std::nullopt;
        ChannelTarget target{TargetKind::step, hierarchy_.placed[placed].definition};
        const NodeDefinition& node = hierarchy_.definitions[target.definition];
        const std::string_view sid = path.substr(slash + 1);
        auto step = node.step_sids.find(sid);
        if (const std::size_t dot = sid.rfind('.'); step == node.step_sids.end() && dot != std::string_view::npos) {
            step = node.step_sids.find(sid.substr(0, dot));
            if (step != node.step_sids.end())
                target.first = member_index(sid.substr(dot + 1), node.steps[step->second]);
            target.is_whole = false;
        }
        if (step == node.step_sids.end()) {
            if (sid != "visibility") return std::nullopt;
            return ChannelTarget{TargetKind::visibility, target.definition};
        }
        target.step = step->second;
        return target;
    }

    const Hierarchy& hierarchy_;
    std::map<std::string_view, Element> morphs_;  ///< By each id that may stand for a morph's weights.
};

}  // namespace

AnimationLibrary read_channels(Document& document, Hierarchy& hierarchy) {
    const TargetFinder finder(document, hierarchy);
    AnimationLibrary library;
    const auto add_channel = [&](Element element) {
        ChannelTarget target = finder.find(attribute(element, "target"));
        if (document.is_from_modern_blender()) mend_blender_path(element, hierarchy, target.path);
        if (target.kind == TargetKind::step) hierarchy.definitions[target.definition].is_animated = true;
        library.channels.push_back({element, std::move(target)});
    };
    for (const Element shelf : document.root().children("library_animations")) {
        for (const Element outermost : shelf.children("animation")) {
            library.ranges[outermost].begin = library.channels.size();
            // Each open <animation>, and its next child.
            for (std::vector<std::pair<Element, Element>> stack{{outermost, outermost.first_child()}};
                 !stack.empty();) {
                const auto [animation, child] = stack.back();
                stack.back().second = child.next_sibling();
                if (!child) {
                    library.ranges[animation].end = library.channels.size();
                    stack.pop_back();
                } else if (has_tag(child, "channel")) {
                    add_channel(child);
                } else if (has_tag(child, "animation")) {
                    library.ranges[child].begin = library.channels.size();
                    stack.emplace_back(child, child.first_child());
                }
            }
            if (library.ranges[outermost].begin != library.channels.size()) library.outermost.push_back(outermost);
        }
    }
    return library;
}

}  // namespace kiln::offline::collada
