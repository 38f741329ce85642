#include "inputs/rules.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/hash.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"

namespace kiln::offline {
namespace {

void spell_value(const RuleValue& value, std::string& text) {
    text += fmt::format("{} {} {} {} {} {}{}", static_cast<int>(value.type), value.number, value.items.size(),
                        value.key.size(), value.text.size(), value.key, value.text);
    for (const RuleValue& item : value.items) spell_value(item, text);
}

std::uint64_t hash_rules(std::span<const Rule* const> rules) {
    std::uint64_t hash = 0;
    for (const Rule* rule : rules) hash = hash_values(*rule, hash);
    return hash;
}

}  // namespace

void RuleValue::refuse(std::string message, std::string hint) const {
    throw Failure({Code::syntax, std::move(message), std::move(hint), Place::line(line)});
}

bool RuleValue::as_flag() const {
    if (type != Type::flag) refuse("must be true or false, without quotes");
    return number != 0;
}

double RuleValue::as_number() const {
    if (type != Type::number || !std::isfinite(number)) refuse("must be a number, without quotes");
    return number;
}

double RuleValue::as_positive() const {
    if (as_number() <= 0) refuse("must be a positive number");
    return number;
}

const std::string& RuleValue::as_text() const {
    if (type != Type::text) refuse("must be text in quotes");
    return text;
}

std::size_t RuleValue::as_choice(const std::vector<std::string_view>& words) const {
    const auto found = std::ranges::find(words, to_lower(text));
    if (type != Type::text || found == words.end())
        refuse(fmt::format("must be one of \"{}\"", fmt::join(words, "\", \"")));
    return static_cast<std::size_t>(found - words.begin());
}

std::span<const RuleValue> RuleValue::as_list() const {
    return type == Type::list ? std::span<const RuleValue>(items) : std::span<const RuleValue>(this, 1);
}

std::span<const RuleValue> RuleValue::as_table() const {
    if (type != Type::table) refuse("must be a table, such as { name = 1 }");
    return items;
}

void Rule::for_values(std::vector<std::string_view> names,
                      const std::function<void(std::size_t, const RuleValue&)>& visit) const {
    for (const RuleValue& value : values) {
        const auto key = std::ranges::find(names, value.key);
        if (key == names.end()) {
            names.insert(names.end(), {"files", "match"});
            throw Failure({Code::syntax, fmt::format("there is no setting \"{}\" for [[{}]]", value.key, kind->name),
                           fmt::format("did you mean \"{}\"?", nearest_word(value.key, names).word),
                           Place::line(value.line), file});
        }
        try {
            visit(static_cast<std::size_t>(key - names.begin()), value);
        } catch (const Failure& failure) {
            Diagnostic fault = failure.diagnostic();
            if (!fault.file.empty()) throw;
            fault.message = fmt::format("{}: {}", value.key, fault.message);
            if (fault.place.unit == Place::Unit::nowhere) fault.place = Place::line(value.line);
            fault.file = file;
            throw Failure(fault);
        }
    }
}

std::uint64_t hash_values(const Rule& rule, std::uint64_t earlier) {
    std::string text = fmt::format("{};", earlier);
    for (const RuleValue& value : rule.values) spell_value(value, text);
    return hash_bytes(text);
}

std::vector<const Rule*> Rules::find(std::string_view kind, std::string_view name) const {
    std::vector<const Rule*> found;
    for (const auto& group : groups_) {
        if (group->kind->name != kind) continue;
        for (const std::size_t index : group->names.find(name)) found.push_back(&group->rules[index]);
    }
    std::ranges::sort(found, {}, &Rule::order);
    return found;
}

std::vector<const Rule*> Rules::matching(std::string_view kind, std::string_view name, Report& report) const {
    std::vector<const Rule*> found = find(kind, name);
    report.rule_answers.push_back({std::string(kind), std::string(name), hash_rules(found)});
    return found;
}

std::vector<const Rule*> Rules::find_either(std::string_view kind, std::string_view name,
                                            std::string_view other_name) const {
    std::vector<const Rule*> found;
    std::ranges::set_union(find(kind, name), find(kind, other_name), std::back_inserter(found), {}, &Rule::order,
                           &Rule::order);
    return found;
}

// The answer's kind is followed by a space and the other name.
std::vector<const Rule*> Rules::matching_either(std::string_view kind, std::string_view name,
                                                std::string_view other_name, Report& report) const {
    std::vector<const Rule*> found = find_either(kind, name, other_name);
    report.rule_answers.push_back({fmt::format("{} {}", kind, other_name), std::string(name), hash_rules(found)});
    return found;
}

bool Rules::still_give(const RuleAnswer& answer) const {
    const std::string_view kind = answer.kind;
    const std::size_t space = kind.find(' ');
    if (space == std::string_view::npos) return hash_rules(find(kind, answer.name)) == answer.hash;
    return hash_rules(find_either(kind.substr(0, space), answer.name, kind.substr(space + 1))) == answer.hash;
}

std::uint64_t Rules::hash(std::string_view kind) const {
    std::string hashes;
    for (const auto& group : groups_) {
        if (group->kind->name == kind) hashes += fmt::format("{};", group->hash);
    }
    return hash_bytes(hashes);
}

}  // namespace kiln::offline
