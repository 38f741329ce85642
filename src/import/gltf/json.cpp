#include "gltf/json.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <nlohmann/json.hpp>

namespace kiln::offline::gltf {
namespace {

using Value = nlohmann::json;

const Value::object_t& object_of(const Value& value) {
    return value.get_ref<const Value::object_t&>();
}

Value parse(std::string_view text) {
    try {
        return Value::parse(text);
    } catch (const Value::exception& error) {
        // The rest of the parser's message repeats the position, and quotes what may be megabytes.
        std::string cause = error.what();
        if (const std::size_t dash = cause.find(" - "); dash != std::string::npos) cause.erase(0, dash + 3);
        cause.resize(std::min({cause.size(), cause.find("; last read"), std::size_t{200}}));
        Diagnostic diagnostic{Code::syntax, "it is not valid JSON: " + cause};
        if (const auto* located = dynamic_cast<const Value::parse_error*>(&error)) {
            const std::string_view before = text.substr(0, located->byte - 1);
            diagnostic.place = Place::line(1 + static_cast<std::uint64_t>(std::ranges::count(before, '\n')));
        }
        if (cause.find("UTF-8") != std::string::npos) diagnostic.hint = "save it as UTF-8, or pass --encoding";
        throw Failure(std::move(diagnostic));
    }
}

/// The parser does not recurse, but code that walks its result does.
void check_depth(const Value& value, int depth) {
    constexpr int max_depth = 64;
    if (!value.is_structured()) return;
    if (depth > max_depth) {
        throw Failure({Code::too_large, fmt::format("its JSON is nested more than {} deep", max_depth)});
    }
    for (const Value& child : value) check_depth(child, depth + 1);
}

/// Returns whether `target` is in the tree at `value`. If so, puts the path from `value` in front of `path`.
bool find_path(const Value& value, const Value* target, std::string& path) {
    if (&value == target) return true;
    if (!value.is_structured()) return false;
    for (auto child = value.begin(); child != value.end(); ++child) {
        if (!find_path(*child, target, path)) continue;
        path.insert(0, value.is_object() ? "." + child.key() : fmt::format("[{}]", child - value.begin()));
        return true;
    }
    return false;
}

}  // namespace

JsonDocument::JsonDocument(std::string_view text) : root_(std::make_shared<const Value>(parse(text))) {
    check_depth(*root_, 0);
}

bool Json::is_object() const {
    return !missing_ && value_->is_object();
}

bool Json::is_array() const {
    return !missing_ && value_->is_array();
}

bool Json::is_string() const {
    return !missing_ && value_->is_string();
}

bool Json::is_number() const {
    return !missing_ && value_->is_number();
}

bool Json::is_boolean() const {
    return !missing_ && value_->is_boolean();
}

std::optional<std::int64_t> Json::written_integer() const {
    if (missing_ || !value_->is_number_integer()) return std::nullopt;
    if (value_->is_number_unsigned() && value_->get<std::uint64_t>() > INT64_MAX) return std::nullopt;
    return value_->get<std::int64_t>();
}

void Json::expect(bool has_type, std::string_view type) const {
    if (missing_) fail(Code::damaged, "is missing");
    if (!has_type) fail(Code::damaged, "must be {}", type);
}

Json Json::missing_child(std::string_view key) const {
    Json child(root_, value_);
    child.missing_ = true;
    child.missing_key_ = key;
    return child;
}

Json Json::operator[](std::string_view key) const {
    if (missing_) return *this;
    expect(is_object(), "an object");
    const Value::object_t& object = object_of(*value_);
    const auto member = object.find(key);
    return member == object.end() ? missing_child(key) : Json(root_, &member->second);
}

std::vector<std::pair<std::string_view, Json>> Json::members() const {
    std::vector<std::pair<std::string_view, Json>> result;
    if (missing_) return result;
    expect(is_object(), "an object");
    result.reserve(value_->size());
    for (const auto& [key, value] : object_of(*value_)) result.emplace_back(key, Json(root_, &value));
    return result;
}

std::string_view Json::name() const {
    const Json member = (*this)["name"];
    return member && !member.value_->is_null() ? member.string() : "";
}

std::size_t Json::size() const {
    if (missing_) return 0;
    expect(is_array(), "an array");
    return value_->size();
}

Json Json::at(std::size_t index) const {
    if (missing_) return *this;
    return index < size() ? Json(root_, &(*value_)[index]) : missing_child("");
}

bool Json::boolean() const {
    expect(value_->is_boolean(), "true or false");
    return value_->get<bool>();
}

double Json::number() const {
    expect(is_number(), "a number");
    return value_->get<double>();
}

std::uint64_t Json::whole_number(std::uint64_t max) const {
    expect(is_number(), "a whole number");
    const auto value = value_->get<double>();  // The specification allows 1.0 for 1.
    if (value < 0 || value > static_cast<double>(max) || value != std::floor(value)) {
        fail(Code::damaged, "must be a whole number from 0 to {}", max);
    }
    return static_cast<std::uint64_t>(value);
}

std::uint32_t Json::integer() const {
    return static_cast<std::uint32_t>(whole_number(INT_MAX));
}

std::size_t Json::byte_count() const {
    return whole_number(1'000'000'000'000'000);  // Exact as a double.
}

std::string_view Json::string() const {
    expect(is_string(), "a string");
    return value_->get_ref<const std::string&>();
}

void Json::numbers(std::span<double> into) const {
    if (!is_array() || size() != into.size()) expect(false, fmt::format("an array of {} numbers", into.size()));
    for (std::size_t i = 0; i < into.size(); ++i) into[i] = at(i).number();
}

std::uint32_t Json::index_into(const Json& array) const {
    const std::uint32_t index = integer();
    if (index >= array.size()) {
        fail(Code::bad_index, "refers to {}[{}], but that array has a length of {}", array.path(), index, array.size());
    }
    return index;
}

std::string Json::path() const {
    std::string result;
    find_path(*root_, value_, result);
    if (missing_) result += missing_key_.empty() ? fmt::format("[{}]", value_->size()) : "." + missing_key_;
    return result.starts_with('.') ? result.substr(1) : result;
}

}  // namespace kiln::offline::gltf
