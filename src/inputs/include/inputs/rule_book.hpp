#pragma once

#include "inputs/rules.hpp"

namespace kiln::offline {

/// All rules of a project. Sources are given by their paths from the project's folder.
class RuleBook {
public:
    RuleBook() = default;
    /// `rules` are in the file's order.
    RuleBook(std::vector<Rule> rules, std::string folder);

    Rules for_source(std::string_view source) const;

    /// Notes which rules the source's cook used. If the cook failed, any of them may be needed.
    void note_use(std::string_view source, const Report& report);

    /// Warns of each rule that no noted source used. The noted reports must still exist.
    Warnings unused() const;

private:
    struct Use {
        std::vector<const Report*> reports;
        bool has_failure = false;
    };

    std::vector<std::shared_ptr<const RuleGroup>> groups_;
    std::string folder_;
    GlobSet files_;           ///< Its ids index `groups_`.
    std::vector<Use> uses_;   ///< For each group.
    std::vector<bool> used_;  ///< For each rule.
};

}  // namespace kiln::offline
