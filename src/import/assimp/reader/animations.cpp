#include <fmt/core.h>

#include <cmath>

#include "assimp/reader/parts.hpp"

namespace kiln::offline::assimp {
namespace {

glm::vec4 value_of(const aiVectorKey& key) {
    return {vector_of(key.mValue), 0};
}

glm::vec4 value_of(const aiQuatKey& key) {
    return {key.mValue.x, key.mValue.y, key.mValue.z, key.mValue.w};
}

class TakeReader {
public:
    TakeReader(const aiAnimation& from, const Tree& tree, Warnings& warnings)
        : take{text(from.mName)},
          tree_(tree),
          warnings_(warnings),
          ticks_per_second_(from.mTicksPerSecond > 0 ? from.mTicksPerSecond : 25) {}

    void add(const aiNodeAnim& from) {
        const Placed* placed = find(text(from.mNodeName), moved_);
        if (placed == nullptr) return;
        const auto value = [](const auto& key) { return value_of(key); };
        add_channel(Keyed::translation, placed->node, list(from.mPositionKeys, from.mNumPositionKeys), value);
        add_channel(Keyed::rotation, placed->node, list(from.mRotationKeys, from.mNumRotationKeys), value);
        add_channel(Keyed::scale, placed->node, list(from.mScalingKeys, from.mNumScalingKeys), value);
    }

    void add(const aiMeshMorphAnim& from) {
        const Placed* placed = find(text(from.mName), morphed_);
        for (std::uint32_t morph = 0; placed != nullptr && morph < placed->morph_count; ++morph) {
            add_channel(
                Keyed::weight, placed->first_morph + morph, list(from.mKeys, from.mNumKeys),
                [morph](const aiMeshMorphKey& key) {
                    const std::span shapes = list(key.mValues, key.mNumValuesAndWeights);
                    const auto at = std::ranges::find(shapes, morph);
                    return glm::vec4(at == shapes.end() ? 0 : static_cast<float>(key.mWeights[at - shapes.begin()]));
                });
        }
    }

    /// A lone key only holds a value, and Assimp puts those that it makes up at 0.
    void find_start() {
        std::optional<double> start;
        for (const KeyedChannel& channel : take.channels) {
            if (channel.times.size() > 1) start = std::min(start.value_or(channel.times[0]), channel.times[0]);
        }
        take.start = start.value_or(0);
    }

    KeyedTake take;

private:
    /// Where several nodes have one name, they get its channels in turn.
    const Placed* find(const std::string& name, std::map<std::string, std::size_t>& uses) {
        const auto named = tree_.by_name.find(name);
        if (named != tree_.by_name.end()) {
            return &tree_.placed[named->second[std::min(uses[name]++, named->second.size() - 1)]];
        }
        warnings_.add({Code::skipped, "keys for a node that the file lacks were skipped"});
        return nullptr;
    }

    template <class Key, class Value>
    void add_channel(Keyed property, std::uint32_t target, std::span<Key> keys, const Value& value) {
        if (keys.empty()) return;
        std::vector<std::pair<double, glm::vec4>> in_order;
        for (const Key& key : keys) {
            if (std::isfinite(in_order.emplace_back(key.mTime / ticks_per_second_, value(key)).first)) continue;
            throw Failure({Code::bad_number, fmt::format("the key times of take \"{}\" are not finite", take.name)});
        }
        std::ranges::stable_sort(in_order, {}, &std::pair<double, glm::vec4>::first);
        KeyedChannel& channel = take.channels.emplace_back(KeyedChannel{property, target});
        for (const auto& [time, keyed] : in_order) {
            channel.times.push_back(time);
            channel.values.push_back(keyed);
        }
    }

    const Tree& tree_;
    Warnings& warnings_;
    double ticks_per_second_;
    std::map<std::string, std::size_t> moved_, morphed_;
};

}  // namespace

std::vector<KeyedTake> read_takes(const aiScene& from, const Tree& tree, Warnings& warnings) {
    std::vector<KeyedTake> takes;
    for (const aiAnimation* animation : list(from.mAnimations, from.mNumAnimations)) {
        TakeReader reader(*animation, tree, warnings);
        for (const aiNodeAnim* channel : list(animation->mChannels, animation->mNumChannels)) reader.add(*channel);
        for (const aiMeshMorphAnim* channel : list(animation->mMorphMeshChannels, animation->mNumMorphMeshChannels)) {
            reader.add(*channel);
        }
        if (animation->mNumMeshChannels > 0) warnings.add({Code::skipped, "vertex animation was skipped"});
        reader.find_start();
        takes.push_back(std::move(reader.take));
    }
    return takes;
}

}  // namespace kiln::offline::assimp
