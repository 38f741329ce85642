#include "inputs/rule_book.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/hash.hpp"
#include "base/spelling.hpp"

namespace kiln::offline {
namespace {

/// Finding the nearest name takes a look at all names.
constexpr std::size_t most_suggestions = 20;

std::string suggestion_for(const Rule& rule, std::span<const Report* const> reports) {
    std::vector<std::string_view> names;
    for (const Report* report : reports) {
        for (const RuleAnswer& answer : report->rule_answers) {
            if (answer.kind == rule.kind->name) names.push_back(answer.name);
        }
    }
    if (names.empty()) return fmt::format("the rule's sources have no {}s", rule.kind->name);
    return fmt::format("did you mean \"{}\"?", nearest_word(rule.match.at(0), names).word);
}

}  // namespace

RuleBook::RuleBook(std::vector<Rule> rules, std::string folder) : folder_(std::move(folder)), used_(rules.size()) {
    std::map<std::pair<std::string_view, std::vector<std::string>>, std::shared_ptr<RuleGroup>> groups;
    for (std::size_t order = 0; order < rules.size(); ++order) {
        Rule& rule = rules[order];
        rule.order = order;
        if (rule.files.empty()) rule.files = {"**"};
        if (rule.match.empty()) rule.match = {"*"};
        std::shared_ptr<RuleGroup>& group = groups[{rule.kind->name, rule.files}];
        if (!group) {
            group = std::make_shared<RuleGroup>(RuleGroup{rule.kind, GlobSet(rule.kind->style)});
            for (const std::string& glob : rule.files) files_.add(glob, groups_.size());
            groups_.push_back(group);
        }
        for (const std::string& glob : rule.match) group->names.add(glob, group->rules.size());
        group->hash =
            hash_values(rule, hash_bytes(fmt::format("{} {} {}", group->hash, order, fmt::join(rule.match, "\n"))));
        group->rules.push_back(std::move(rule));
    }
    uses_.resize(groups_.size());
}

Rules RuleBook::for_source(std::string_view source) const {
    std::vector<std::shared_ptr<const RuleGroup>> groups;
    for (const std::size_t index : files_.find(source)) groups.push_back(groups_[index]);
    return {std::move(groups), folder_};
}

void RuleBook::note_use(std::string_view source, const Report& report) {
    for (const std::size_t index : files_.find(source)) {
        const RuleGroup& group = *groups_[index];
        uses_[index].reports.push_back(&report);
        uses_[index].has_failure = uses_[index].has_failure || report.failed;
        for (const RuleAnswer& answer : report.rule_answers) {
            if (answer.kind != group.kind->name) continue;
            for (const std::size_t rule : group.names.find(answer.name)) used_[group.rules[rule].order] = true;
        }
    }
}

Warnings RuleBook::unused() const {
    std::vector<std::pair<const Rule*, const Use*>> idle;
    for (std::size_t i = 0; i < groups_.size(); ++i) {
        for (const Rule& rule : groups_[i]->rules) {
            if (!used_[rule.order] && !uses_[i].has_failure) idle.emplace_back(&rule, &uses_[i]);
        }
    }
    std::ranges::sort(idle, {}, [](const auto& one) { return one.first->order; });

    Warnings warnings;
    for (std::size_t i = 0; i < idle.size(); ++i) {
        const auto [rule, use] = idle[i];
        if (use->reports.empty()) {
            warnings.add({Code::skipped, fmt::format("no source matches \"{}\"", rule->files[0]),
                          "globs start from this file's folder", Place::line(rule->line), rule->file});
        } else {
            const std::string among = rule->files[0] == "**" ? "" : fmt::format(" of \"{}\"", rule->files[0]);
            warnings.add({Code::skipped, fmt::format("no {}{} matches \"{}\"", rule->kind->name, among, rule->match[0]),
                          i < most_suggestions ? suggestion_for(*rule, use->reports) : "", Place::line(rule->line),
                          rule->file});
        }
    }
    return warnings;
}

}  // namespace kiln::offline
