#include "print_match.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "json.hpp"

namespace kiln::cli {
namespace {

const char* method_of(const offline::JointMatch& match) {
    return std::array{"exact", "humanoid", "by-name"}.at(static_cast<std::size_t>(match.method));
}

}  // namespace

void print_match(const offline::JointMatch& match) {
    fmt::print("match: {}\ntravel scale: {:.4g}\n", method_of(match), match.scale);
    std::vector<std::array<std::string, 3>> rows{{"model's joint", "clip's joint", "as"}};
    for (const offline::JointMatch::Joint& joint : match.joints)
        rows.push_back({joint.name, fmt::format("{}", fmt::join(joint.sources, " + ")), joint.reason});
    std::array<std::size_t, 2> widths{};
    for (const auto& row : rows) widths = {std::max(widths[0], row[0].size()), std::max(widths[1], row[1].size())};
    for (const auto& row : rows) fmt::print("  {:<{}}  {:<{}}  {}\n", row[0], widths[0], row[1], widths[1], row[2]);
    if (!match.unused.empty()) fmt::print("unused in the clip: {}\n", fmt::join(match.unused, ", "));
    if (!match.at_rest.empty()) fmt::print("at rest in the model: {}\n", fmt::join(match.at_rest, ", "));
}

void print_match_json(const offline::JointMatch& match) {
    Json joints = Json::array();
    for (const offline::JointMatch::Joint& joint : match.joints)
        joints.push_back({{"name", joint.name}, {"sources", joint.sources}, {"as", joint.reason}});
    const Json json{{"match", method_of(match)},
                    {"travel_scale", number(static_cast<float>(match.scale))},
                    {"joints", joints},
                    {"unused", match.unused},
                    {"at_rest", match.at_rest}};
    fmt::print("{}\n", json.dump(2));
}

}  // namespace kiln::cli
