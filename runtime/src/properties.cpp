// Properties: their checks, and their views.
#include "kiln/properties.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "check_level.hpp"
#include "format/level.hpp"
#include "kiln/model.hpp"

namespace kiln {
namespace format {
namespace {

class PropertyChecker {
public:
    explicit PropertyChecker(Reader& reader)
        : reader_(reader), all_(reader.records<PropertyRecord>(properties_tag)), unvisited_(all_.size()) {}

    /// Counting the visits keeps the time linear, even if ranges overlap or form a cycle.
    void check(Range range, std::uint32_t depth, const void* place, bool is_vector = false) {
        Records<PropertyRecord> rest = all_;
        const Records<PropertyRecord> properties = reader_.take(rest, range, place);
        if (properties.empty() || !reader_.check(depth <= max_property_depth && properties.size() <= unvisited_, place,
                                                 "properties overlap, or are nested too deeply")) {
            return;
        }
        unvisited_ -= properties.size();
        for (const auto property : properties) {
            reader_.check(!is_vector || property.type == static_cast<std::uint32_t>(PropertyType::number),
                          property.place, "a vector holds something other than numbers");
            check(property, depth);
        }
    }

private:
    void check(const Located<PropertyRecord>& property, std::uint32_t depth) {
        reader_.check_string(property.name, property.place);
        if (!reader_.check(property.type <= static_cast<std::uint32_t>(PropertyType::table), property.place,
                           "unknown type of property", ErrorCode::unsupported)) {
            return;
        }
        const auto type = static_cast<PropertyType>(property.type);
        const auto range = std::bit_cast<Range>(property.value);
        if (type == PropertyType::number) {
            reader_.check((property.value >> 52 & 0x7FF) != 0x7FF, property.place, "a number is not finite");
        } else if (type == PropertyType::text) {
            reader_.check_string(range, property.place);
        } else if (type == PropertyType::vector) {
            // A vector is one value, so its components add no level. They must be numbers, which ends the descent.
            if (reader_.check(range.count >= 2 && range.count <= 4, property.place, "a vector has the wrong size") &&
                !reader_.error()) {
                check(range, depth, property.place, true);
            }
        } else if (type == PropertyType::list || type == PropertyType::table) {
            check(range, depth + 1, property.place);
        }
    }

    Reader& reader_;
    Records<PropertyRecord> all_;
    std::size_t unvisited_;
};

Properties properties_of(OwnerKind kind, detail::Owner owner) {
    if (owner.file == nullptr) return {};
    const auto blocks =
        array_at<Block>(owner.file, {sizeof(Header), reinterpret_cast<const Header*>(owner.file)->block_count});
    const auto block = std::find_if(blocks.begin(), blocks.end(), [](const Block& b) { return b.tag == owners_tag; });
    if (block == blocks.end()) return {};
    const std::uint32_t size = record_size_of(*block);
    const RecordSpan owners{owner.file + block->offset, static_cast<std::uint32_t>(block->size / size), size};
    const std::pair wanted(kind, owner.index);
    for (std::size_t low = 0, high = owners.count; low < high;) {
        const std::size_t middle = (low + high) / 2;
        const auto record = read_record<OwnerRecord>(owners, middle);
        const std::pair found(record.kind, record.index);
        if (found == wanted) return {owner.file, records_at(owner.file, properties_tag, record.properties)};
        if (found < wanted) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return {};
}

}  // namespace

void check_properties(Reader& reader, std::size_t node_count, std::size_t mesh_count, std::size_t material_count) {
    const std::array<std::size_t, 4> counts{1, node_count, mesh_count, material_count};
    PropertyChecker checker(reader);
    std::uint64_t next = 0;
    for (const auto owner : reader.records<OwnerRecord>(owners_tag)) {
        const auto kind = static_cast<std::uint32_t>(owner.kind);
        const std::uint64_t key = std::uint64_t{kind} << 32 | owner.index;
        reader.check(kind < counts.size() && owner.index < counts[kind] && key >= next, owner.place,
                     "properties do not match their owner");
        checker.check(owner.properties, 1, owner.place);
        next = key + 1;
    }
}

}  // namespace format

template <>
Property List<Property>::operator[](std::size_t index) const {
    const auto record = format::read_record<format::PropertyRecord>(records_, index);
    Property property;
    property.file_ = file_;
    property.name_ = format::string_at(file_, record.name);
    property.value_ = record.value;
    property.type_ = static_cast<PropertyType>(record.type);
    return property;
}

std::optional<bool> Property::boolean() const {
    if (type_ == PropertyType::boolean || (type_ == PropertyType::integer && value_ <= 1)) return value_ != 0;
    return std::nullopt;
}

std::optional<std::int64_t> Property::integer() const {
    if (type_ == PropertyType::integer) return static_cast<std::int64_t>(value_);
    const auto real = std::bit_cast<double>(value_);
    if (type_ != PropertyType::number || real < -0x1p63 || real >= 0x1p63) return std::nullopt;
    const auto whole = static_cast<std::int64_t>(real);
    return static_cast<double>(whole) == real ? std::optional(whole) : std::nullopt;
}

std::optional<double> Property::number() const {
    if (type_ == PropertyType::number) return std::bit_cast<double>(value_);
    if (type_ == PropertyType::integer) return static_cast<double>(static_cast<std::int64_t>(value_));
    return std::nullopt;
}

std::optional<Float4> Property::vector() const {
    const Properties components = items();
    if (type_ == PropertyType::table || components.size() < 2 || components.size() > 4) return std::nullopt;
    constexpr double largest = std::numeric_limits<float>::max();
    std::array<float, 4> values{};
    for (std::size_t i = 0; i < components.size(); ++i) {
        const std::optional<double> value = components[i].number();
        if (!value) return std::nullopt;
        values[i] = static_cast<float>(std::clamp(*value, -largest, largest));
    }
    return std::bit_cast<Float4>(values);
}

std::optional<std::string_view> Property::text() const {
    if (type_ != PropertyType::text) return std::nullopt;
    return format::string_at(file_, std::bit_cast<format::Range>(value_));
}

Properties Property::items() const {
    if (type_ != PropertyType::vector && type_ != PropertyType::list && type_ != PropertyType::table) return {};
    return {file_, format::records_at(file_, format::properties_tag, std::bit_cast<format::Range>(value_))};
}

std::optional<Property> Properties::find(std::string_view name) const {
    for (const Property& property : *this) {
        if (property.name() == name) return property;
    }
    return std::nullopt;
}

std::optional<bool> Properties::boolean(std::string_view name) const {
    const std::optional<Property> found = find(name);
    return found ? found->boolean() : std::nullopt;
}

std::optional<std::int64_t> Properties::integer(std::string_view name) const {
    const std::optional<Property> found = find(name);
    return found ? found->integer() : std::nullopt;
}

std::optional<double> Properties::number(std::string_view name) const {
    const std::optional<Property> found = find(name);
    return found ? found->number() : std::nullopt;
}

std::optional<Float4> Properties::vector(std::string_view name) const {
    const std::optional<Property> found = find(name);
    return found ? found->vector() : std::nullopt;
}

std::optional<std::string_view> Properties::text(std::string_view name) const {
    const std::optional<Property> found = find(name);
    return found ? found->text() : std::nullopt;
}

Properties Properties::items(std::string_view name) const {
    const std::optional<Property> found = find(name);
    return found ? found->items() : Properties();
}

Properties Model::properties() const {
    return format::properties_of(format::OwnerKind::model, {file_, 0});
}

Properties Node::properties() const {
    return format::properties_of(format::OwnerKind::node, owner);
}

Properties Mesh::properties() const {
    return format::properties_of(format::OwnerKind::mesh, owner);
}

Properties Material::properties() const {
    return format::properties_of(format::OwnerKind::material, owner);
}

}  // namespace kiln
