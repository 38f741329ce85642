#include <fmt/core.h>

#include <bit>
#include <limits>
#include <map>
#include <set>

#include "level/place_lods.hpp"
#include "process/authored_lods.hpp"
#include "scene/lod_screen.hpp"
#include "shipping/surface_distance.hpp"

namespace kiln::offline {
namespace {

/// Leaves the set only the meshes that its levels draw, and shows those. Returns false if there are none.
/// An authoring tool hides all levels but one, whereas a mesh that is hidden within its level stays a mesh of its own.
bool keep_drawn(SceneOf<OrderedMesh>& scene, LodSet& set) {
    const auto is_hidden = [&](std::uint32_t instance) { return scene.nodes[scene.instances[instance].node].hidden; };
    bool shows = false;
    for (LodSet::Level& level : set.levels) {
        std::erase_if(level.instances,
                      [&](std::uint32_t i) { return scene.meshes[scene.instances[i].mesh].slots.empty(); });
        if (std::ranges::all_of(level.instances, is_hidden)) continue;
        std::erase_if(level.instances, is_hidden);
        shows = true;
    }
    const auto is_empty = [](const LodSet::Level& level) { return level.instances.empty(); };
    set.levels.erase(set.levels.begin(), std::ranges::find_if_not(set.levels, is_empty));
    // An empty level with a threshold is where the artist wants nothing drawn.
    std::erase_if(set.levels,
                  [&](const LodSet::Level& level) { return is_empty(level) && !level.distance && !level.coverage; });
    if (set.levels.empty()) return false;
    for (const std::uint32_t instance : set.levels[0].instances) {
        for (std::uint32_t node = scene.instances[instance].node; shows && scene.nodes[node].hidden;) {
            scene.nodes[node].hidden = false;
            if (node != set.levels[0].node) node = scene.nodes[node].parent;
        }
    }
    return true;
}

/// All that a joined mesh is made from. Copies of one set have equal recipes, and share the mesh.
struct LodRecipe {
    std::vector<LodPart> parts;
    /// For each level, the artist's: a distance in the mesh's units, and a share of the screen. Or 0.
    std::vector<std::array<float, 2>> thresholds;

    std::vector<std::uint32_t> key() const {
        std::vector<std::uint32_t> words{static_cast<std::uint32_t>(parts.size())};
        for (const LodPart& part : parts) {
            words.insert(words.end(), {part.mesh, part.level});
            for (const float value : std::bit_cast<std::array<float, 16>>(part.matrix))
                words.push_back(std::bit_cast<std::uint32_t>(value + 0.0F));
            for (const auto* list : {&part.sections, &part.morphs})
                words.insert(words.end(), list->begin(), list->end());
        }
        for (const auto& [distance, coverage] : thresholds) {
            // Turning a copy changes the last bits of its scale.
            words.insert(words.end(), {(std::bit_cast<std::uint32_t>(distance) + 0x2A5) >> 12,
                                       std::bit_cast<std::uint32_t>(coverage)});
        }
        return words;
    }
};

void set_lod_errors(CookedMesh& mesh, const LodRecipe& recipe) {
    const double diagonal = diagonal_of(mesh.bounds());
    float last = 0;
    for (std::size_t i = 0; i < mesh.lods.size(); ++i) {
        const auto [distance, coverage] = recipe.thresholds[i + 1];
        double error = 0;
        if (distance > 0) {
            error = std::max(distance - diagonal / 2, distance / 2.0) / lod_screen_focal;  // To the near side.
        } else if (coverage > 0) {
            error = diagonal / (coverage * lod_screen_rows);
        } else {
            // A level of the same shape may still be plainer, and must not replace the finer one at every distance.
            const double least =
                mesh.lods[i].corners.empty() ? diagonal : std::max(diagonal / lod_screen_rows, 1.25 * last);
            error = std::max<double>(
                least, Surface(mesh.positions, mesh.corners, diagonal).distance_to(mesh.lods[i].corners, 0));
        }
        mesh.lods[i].error = last =
            std::max(last, static_cast<float>(std::min(error, double{std::numeric_limits<float>::max()})));
    }
}

class LodMerger {
public:
    LodMerger(SceneOf<OrderedMesh>& scene, std::vector<RawClip>& clips, Warnings& warnings)
        : scene_(scene),
          clips_(clips),
          warnings_(warnings),
          placer_(scene, clips, budget_),
          toggled_(scene.nodes.size(), false) {
        for (const RawClip& clip : clips) {
            for (const KeyedVisibility& track : clip.visibility_tracks) {
                if (!track.toggles.empty()) toggled_[track.node] = true;
            }
        }
    }

    /// Makes the host, which is the set's first instance, show the joined mesh.
    void merge(const LodSet& set);

    /// Makes the joined meshes.
    void finish();

    /// Removes the morphs of coarser levels that a finer level's morph now stands for.
    void drop_replaced_morphs();

private:
    void match_morphs(std::span<LodPart> parts);
    void warn_of_losses(const LodSet& set);

    SceneOf<OrderedMesh>& scene_;
    std::vector<RawClip>& clips_;
    Warnings& warnings_;
    Budget budget_ = Budget::of_placed_vertices();
    LodPlacer placer_;
    std::vector<bool> toggled_;
    std::vector<LodRecipe> recipes_;
    std::map<std::vector<std::uint32_t>, std::uint32_t> known_;
    std::set<std::uint32_t> replaced_morphs_;
};

/// A morph of a coarser level follows the finer morph with its name, if their in-betweens are alike.
void LodMerger::match_morphs(std::span<LodPart> parts) {
    std::map<std::pair<std::string_view, std::vector<float>>, std::uint32_t> known;
    for (LodPart& part : parts) {
        const std::vector<VertexTarget>& targets = scene_.meshes[part.mesh].mesh.targets;
        budget_.spend(targets.size());
        std::set<std::uint32_t> taken;
        while (part.morphs.size() < targets.size()) {
            const std::uint32_t own = targets[part.morphs.size()].morph;
            std::vector<float> weights;
            for (std::size_t i = part.morphs.size(); i < targets.size() && targets[i].morph == own; ++i)
                weights.push_back(targets[i].full_weight);
            const std::uint32_t first = known.try_emplace({scene_.morphs[own].name, weights}, own).first->second;
            const std::uint32_t morph = part.level > 0 && taken.insert(first).second ? first : own;
            part.morphs.insert(part.morphs.end(), weights.size(), morph);
            if (morph != own) replaced_morphs_.insert(own);
        }
    }
}

void LodMerger::warn_of_losses(const LodSet& set) {
    const RawInstance& host = scene_.instances[set.levels[0].instances[0]];
    for (const LodSet::Level& level : set.levels) {
        for (const std::uint32_t i : level.instances) {
            const RawInstance& part = scene_.instances[i];
            const std::string& name = scene_.nodes[part.node].name;
            if (!part.skin.empty() && !host.skin.empty() && part.dual_quaternion != host.dual_quaternion) {
                warnings_.add(
                    {Code::bad_lod,
                     fmt::format("\"{}\" blends its skin in another way than its finest level, whose way is used",
                                 name),
                     "give all levels the same skinning method"});
            }
            if (level.instances.size() > 1 && toggled_[part.node] && !toggled_[level.node]) {
                warnings_.add(
                    {Code::bad_lod,
                     fmt::format("a clip hides \"{}\", but the meshes of a level are shown and hidden as one", name),
                     "give that mesh levels of its own"});
            }
        }
    }
}

void LodMerger::merge(const LodSet& set) {
    warn_of_losses(set);
    RawInstance& host = scene_.instances[set.levels[0].instances[0]];
    const float scale = placer_.scale_of(host);
    LodRecipe recipe;
    std::map<std::uint32_t, std::uint32_t> sections;
    RawInstance joined{host.node};
    for (std::uint32_t i = 0; i < set.levels.size(); ++i) {
        const LodSet::Level& level = set.levels[i];
        recipe.thresholds.push_back({scale > 0 ? level.distance.value_or(0) / scale : 0, level.coverage.value_or(0)});
        for (const std::uint32_t index : level.instances) {
            const RawInstance& instance = scene_.instances[index];
            LodPart& part = recipe.parts.emplace_back(LodPart{instance.mesh, i});
            for (const std::uint32_t slot : scene_.meshes[instance.mesh].slots) {
                const auto [section, is_new] =
                    sections.try_emplace(instance.materials[slot], static_cast<std::uint32_t>(sections.size()));
                if (is_new) joined.materials.push_back(section->first);
                part.sections.push_back(section->second);
            }
            if (host.skin.empty() || &instance == &host) joined.dual_quaternion |= instance.dual_quaternion;
        }
    }
    joined.skin = placer_.place(set, recipe.parts);
    match_morphs(recipe.parts);

    joined.mesh = static_cast<std::uint32_t>(scene_.meshes.size() + recipes_.size());
    const std::uint32_t next_mesh = joined.mesh;
    // A mesh is stored once for each skin in any case.
    if (joined.skin.empty()) joined.mesh = known_.try_emplace(recipe.key(), next_mesh).first->second;
    const bool is_new = joined.mesh == next_mesh;
    host = std::move(joined);
    if (!is_new) return;
    budget_.spend(set.levels.size() * sections.size());
    for (const LodPart& part : recipe.parts) budget_.spend(scene_.meshes[part.mesh].mesh.positions.size());
    recipes_.push_back(std::move(recipe));
}

void LodMerger::finish() {
    const std::size_t first = scene_.meshes.size();
    scene_.meshes.resize(first + recipes_.size());
    parallel_tasks(recipes_.size(), [&](std::size_t i) {
        const LodRecipe& recipe = recipes_[i];
        scene_.meshes[first + i] = join_lods(scene_.meshes, recipe.parts, recipe.thresholds.size());
        CookedMesh& mesh = scene_.meshes[first + i].mesh;
        mesh.name = std::string(without_lod_suffix(mesh.name));
        set_lod_errors(mesh, recipe);
        std::set<std::string_view> named;
        for (const LodPart& part : recipe.parts) {
            for (const SceneProperty& property : scene_.meshes[part.mesh].mesh.properties) {
                if (named.insert(property.name).second) mesh.properties.push_back(property);
            }
        }
    });
}

void LodMerger::drop_replaced_morphs() {
    if (replaced_morphs_.empty()) return;
    std::vector<bool> shown(scene_.meshes.size(), false);
    for (const RawInstance& instance : scene_.instances) shown[instance.mesh] = true;
    for (std::size_t i = 0; i < shown.size(); ++i) {
        if (!shown[i]) scene_.meshes[i].mesh.targets.clear();
        for (const VertexTarget& target : scene_.meshes[i].mesh.targets) replaced_morphs_.erase(target.morph);
    }
    std::vector<std::uint32_t> numbers;
    for (SceneMorph& morph : std::exchange(scene_.morphs, {})) {
        const bool replaced = replaced_morphs_.contains(static_cast<std::uint32_t>(numbers.size()));
        numbers.push_back(replaced ? none : static_cast<std::uint32_t>(scene_.morphs.size()));
        if (!replaced) scene_.morphs.push_back(std::move(morph));
    }
    for (OrderedMesh& mesh : scene_.meshes) {
        for (VertexTarget& target : mesh.mesh.targets) target.morph = numbers[target.morph];
    }
    for (RawClip& clip : clips_) {
        for (SampledWeights& track : clip.weight_tracks) track.morph = numbers[track.morph];
        std::erase_if(clip.weight_tracks, [](const SampledWeights& track) { return track.morph == none; });
    }
}

/// Returns the sets that have several levels. Marks the instances that their finest levels do not show.
std::vector<LodSet> take_lod_sets(SceneOf<OrderedMesh>& scene, std::vector<bool>& dropped, Warnings& warnings) {
    LodSets found = find_lod_sets(scene, scene.instances, warnings);
    scene.lod_groups.clear();
    dropped.assign(scene.instances.size(), false);
    for (const std::uint32_t instance : found.surplus) dropped[instance] = true;
    std::vector<LodSet> sets;
    for (LodSet& set : found.sets) {
        if (!keep_drawn(scene, set) || set.levels.size() < 2) continue;
        for (std::size_t i = 1; i < set.levels.size(); ++i) {
            for (const std::uint32_t instance : set.levels[i].instances) dropped[instance] = true;
        }
        sets.push_back(std::move(set));
    }
    return sets;
}

void drop_instances(std::vector<RawInstance>& instances, const std::vector<bool>& dropped) {
    if (std::find(dropped.begin(), dropped.end(), true) == dropped.end()) return;
    std::vector<RawInstance> all = std::exchange(instances, {});
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (!dropped[i]) instances.push_back(std::move(all[i]));
    }
}

}  // namespace

void merge_lods(SceneOf<OrderedMesh>& scene, std::vector<RawClip>& clips, Warnings& warnings) {
    std::vector<bool> dropped;
    const std::vector<LodSet> sets = take_lod_sets(scene, dropped, warnings);
    if (sets.empty()) return drop_instances(scene.instances, dropped);
    LodMerger merger(scene, clips, warnings);
    for (const LodSet& set : sets) {
        merger.merge(set);
        for (const std::uint32_t instance : std::span(set.levels[0].instances).subspan(1)) dropped[instance] = true;
    }
    merger.finish();
    drop_instances(scene.instances, dropped);
    merger.drop_replaced_morphs();
}

std::size_t keep_finest_lods(SceneOf<OrderedMesh>& scene, Warnings& warnings) {
    std::vector<bool> dropped;
    std::size_t count = 0;
    for (const LodSet& set : take_lod_sets(scene, dropped, warnings)) count += set.levels.size() - 1;
    drop_instances(scene.instances, dropped);
    return count;
}

}  // namespace kiln::offline
