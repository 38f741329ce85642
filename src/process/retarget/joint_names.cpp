#include "retarget/joint_names.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "shared/names.hpp"

namespace kiln::offline {
namespace {

using NameWords = std::vector<std::string>;

/// Splits at separators, around numbers and at capitals: "Bip01LUpperArm" is bip, 01, l, upper and arm.
NameWords words_of(std::string_view name) {
    enum class Kind : std::uint8_t { other, digit, lower, capital };
    const auto kind = [&](std::size_t i) {
        const char c = i < name.size() ? name[i] : ' ';
        if (c >= '0' && c <= '9') return Kind::digit;
        return c >= 'a' && c <= 'z' ? Kind::lower : c >= 'A' && c <= 'Z' ? Kind::capital : Kind::other;
    };
    NameWords words;
    for (std::size_t start = 0, end = 1; start < name.size(); ++end) {
        const Kind last = kind(end - 1), next = kind(end);
        const bool goes_on = next == Kind::capital ? last == Kind::capital && kind(end + 1) != Kind::lower
                             : next == Kind::lower ? last == Kind::lower || last == Kind::capital
                                                   : next == Kind::digit && last == Kind::digit;
        if (goes_on) continue;
        std::string word = last != Kind::other ? to_lower(name.substr(start, end - start)) : "";
        // These run into the next word where a name is all of one case.
        for (const std::string_view first : {"left", "right", "hand"}) {
            if (word.size() <= first.size() || !word.starts_with(first)) continue;
            words.emplace_back(first);
            word.erase(0, first.size());
        }
        if (!word.empty()) words.push_back(std::move(word));
        start = end;
    }
    return words;
}

/// `list` has a space before and after each word.
bool is_listed(std::string_view list, const std::string& word) {
    return list.find(' ' + word + ' ') != std::string_view::npos;
}

struct Spelling {
    JointWord word;
    std::string_view endings;
};

constexpr std::array joint_spellings{
    Spelling{JointWord::root, " root reference master motion trajectory "},
    Spelling{JointWord::hips, " hips pelvis "},
    Spelling{JointWord::spine, " spine chest "},
    Spelling{JointWord::neck, " neck "},
    Spelling{JointWord::head, " head "},
    Spelling{JointWord::clavicle, " clavicle collar collarbone "},
    Spelling{JointWord::shoulder, " shoulder "},
    Spelling{JointWord::upper_arm, " arm upperarm uparm armupper shldr "},
    Spelling{JointWord::forearm, " forearm lowerarm lowarm armlower elbow "},
    Spelling{JointWord::wrist, " wrist "},
    Spelling{JointWord::hand, " hand "},
    Spelling{JointWord::hip, " hip "},
    Spelling{JointWord::thigh, " thigh upleg upperleg legupper "},
    Spelling{JointWord::leg, " leg "},
    Spelling{JointWord::shin, " shin calf lowerleg lowleg leglower knee "},
    Spelling{JointWord::foot, " foot ankle "},
    Spelling{JointWord::toe, " toe toes toebase ball "},
    Spelling{JointWord::thumb, " thumb thumbmetacarpal "},
    Spelling{JointWord::index, " index "},
    Spelling{JointWord::middle, " middle mid "},
    Spelling{JointWord::ring, " ring "},
    Spelling{JointWord::little, " little pinky "},
};

/// The words before those that name the joint are a prefix, and "fore arm" goes before "arm".
JointWord last_word_of(const NameWords& words) {
    for (std::size_t count = std::min<std::size_t>(2, words.size()); count > 0; --count) {
        const std::string ending = (count == 2 ? words[words.size() - 2] : "") + words.back();
        for (const Spelling& spelling : joint_spellings) {
            if (is_listed(spelling.endings, ending)) return spelling.word;
        }
    }
    return JointWord::unknown;
}

}  // namespace

JointName read_joint_name(std::string_view name) {
    name = format::strip_namespace(name.substr(name.rfind('|') + 1));
    JointName result{.deforms = name.starts_with("DEF-")};
    NameWords words = words_of(name);
    const auto has = [&](std::string_view list) {
        return std::ranges::any_of(words, [&](const std::string& word) { return is_listed(list, word); });
    };
    if (has(" ik fk pole target ctrl control mch tweak ")) return result;
    if (has(" twist roll ")) return {JointWord::twist, 0, result.deforms};

    // A Biped's "Finger12" is the third joint of finger 1.
    JointWord numbered = JointWord::unknown;
    if (words.size() > 2 && words[words.size() - 2] == "finger" && words.back()[0] >= '0' && words.back()[0] <= '4')
        numbered = static_cast<JointWord>(static_cast<int>(JointWord::thumb) + words.back()[0] - '0');

    // A prefix may hold a side of its own, so the last one counts.
    bool has_side = false;
    for (const std::string& word : words) {
        if (!is_listed(" l left r right ", word)) continue;
        has_side = true;
        result.side = word[0] == 'r' ? 1 : 0;
    }
    std::erase_if(words, [](const std::string& word) {
        return word[0] <= '9' ||
               is_listed(" l left r right c m x jnt joint bind def finger proximal intermediate distal ", word);
    });
    result.word = last_word_of(words);
    if (result.word < JointWord::thumb && numbered != JointWord::unknown) result.word = numbered;
    if (result.word == JointWord::hip && !has_side) result.word = JointWord::hips;
    const bool is_no_finger = result.word >= JointWord::thumb && has(" foot toe in ");
    if (has_side != (result.word >= JointWord::clavicle) || is_no_finger) result.word = JointWord::unknown;
    if (!has_side || result.word == JointWord::unknown) result.side = 0;
    return result;
}

}  // namespace kiln::offline
