#include "material/merge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/paths.hpp"
#include "texture/image_file.hpp"

namespace kiln::offline {
namespace {

using Units = std::set<std::string>;

/// Returns the units in which `fields` differ from another version.
Units differences(const Fields& fields, const Fields& version) {
    Units units;
    for (const auto& [field, value] : fields) {
        const auto other = version.find(field);
        if (other == version.end() || other->second != value) units.insert(unit_of(field));
    }
    return units;
}

/// Whether two paths are kiln's names for versions of one image.
bool are_cooked_namesakes(std::string_view a, std::string_view b) {
    const auto name_in = [](std::string_view path) {
        return path.substr(path.rfind('/'), path.rfind('-') - path.rfind('/'));
    };
    return is_cooked_image_path(a) && is_cooked_image_path(b) && name_in(a) == name_in(b);
}

/// One <Material> of the existing file, with what is known of the cook that wrote it.
struct Entry {
    MaterialFields material;
    bool is_known = false;  ///< From its checksums or from a base.
    Units changed = {};     ///< Since that cook; all units if nothing is known.
    Units edited = {};      ///< By the time of that cook.
    Units held = {};

    bool is_users(const std::string& unit) const {
        return changed.contains(unit) || edited.contains(unit) || held.contains(unit);
    }
    bool is_plain() const { return changed.empty() && edited.empty() && held.empty() && !material.has_additions; }
    bool has_new_name() const {
        return material.provenance && !material.provenance->has_checksum("Name", material.name);
    }
};

void compare_with_base(std::span<Entry> entries, const MaterialBase& base, const Encoding& encoding) {
    std::map<std::string, Entry*> by_name;
    for (Entry& entry : entries) {
        if (!entry.is_known) by_name.emplace(entry.material.name, &entry);
    }
    if (by_name.empty()) return;
    Warnings ignored;
    for (const std::string& text : base.written) {
        for (const MaterialFields& written : read_material_xml(text, "", ignored, encoding)) {
            if (!by_name.contains(written.name)) continue;
            Entry& entry = *by_name.at(written.name);
            const Units unlike = differences(entry.material.fields, written.fields);
            std::erase_if(entry.changed, [&](const std::string& unit) { return !unlike.contains(unit); });
            entry.is_known = true;
        }
    }
    for (const auto& [name, field] : base.edits) {
        if (by_name.contains(name)) by_name.at(name)->edited.insert(unit_of(field));
    }
}

std::vector<Entry> read_entries(const ExistingMaterials& existing, Warnings& warnings) {
    std::vector<Entry> entries;
    for (MaterialFields& material : read_all_materials(existing.text, existing.file, warnings, existing.encoding)) {
        Entry& entry = entries.emplace_back(Entry{std::move(material)});
        const std::optional<Provenance>& provenance = entry.material.provenance;
        entry.is_known = provenance.has_value();
        for (const auto& [field, value] : entry.material.fields) {
            const std::string unit = unit_of(field);
            if (!provenance || !provenance->has_checksum(field, value)) entry.changed.insert(unit);
            if (provenance && provenance->edited.contains(unit)) entry.edited.insert(unit);
            if (provenance && provenance->held.contains(unit)) entry.held.insert(unit);
        }
    }
    if (existing.base) compare_with_base(entries, *existing.base, existing.encoding);
    return entries;
}

class Merger {
public:
    Merger(std::string_view from_source, const ExistingMaterials& existing, Warnings& warnings)
        : file_(existing.file), warnings_(warnings), entries_(read_entries(existing, warnings)) {
        Warnings ignored;
        for (MaterialFields& material : read_material_xml(from_source, "", ignored)) {
            if (material.provenance) name_checksums_.emplace(material.provenance->name_checksum());
            source_.emplace(material.name, std::move(material.fields));
        }
        carries.resize(entries_.size());
        match_by_name();
        match_renamed();
        for (std::size_t i = 0; i < entries_.size(); ++i) {
            if (const std::optional<std::string>& name = carries[i].into) add_edits(entries_[i], *name);
        }
        keep_unmatched();
    }

    std::vector<Carry> carries;  ///< For each entry.
    std::vector<MaterialFields> edits;

private:
    void warn(Code code, std::string message, std::string hint) {
        warnings_.add({code, std::move(message), std::move(hint), {}, file_});
    }

    /// Whether an entry would hold nothing of the user's after this merge.
    bool ends_plain(const Entry& entry) const {
        const auto source = source_.find(entry.material.name);
        if (source == source_.end()) return entry.is_plain();
        return !entry.material.has_additions && users_units(entry, source->second) == Provenance();
    }

    /// The first entry of a name counts, unless it is plain and the user has given its name to another.
    void match_by_name() {
        for (std::size_t i = 0; i < entries_.size(); ++i) {
            const Entry& entry = entries_[i];
            const auto [first, is_new] = by_name_.emplace(entry.material.name, i);
            if (is_new) continue;
            if (entry.has_new_name() && ends_plain(entries_[first->second])) {
                first->second = i;
                continue;
            }
            carries[i].whole = true;
            repeated_.insert(entry.material.name);
            if (!entry.material.provenance || entry.is_plain()) continue;
            warn(Code::duplicate_name,
                 fmt::format("material \"{}\" is in this file twice, and only the first counts", entry.material.name),
                 "delete one of them");
        }
        for (const auto& [name, i] : by_name_) {
            if (source_.contains(name)) {
                carries[i].into = name;
            } else {
                unmatched_.push_back(i);
            }
        }
    }

    /// Whether a source material has every value of an entry that is not the user's.
    static bool could_be(const Entry& entry, const Fields& source) {
        const auto matches = [&](const auto& field) {
            const auto same = source.find(field.first);
            // The file shows these two as the edits of the opacity and the maps decide them.
            const bool may_follow_edits = field.first == "AlphaMode" || field.first == "DoubleSided";
            // An image's file depends on those too.
            const bool is_same = same != source.end() &&
                                 (same->second == field.second || are_cooked_namesakes(same->second, field.second));
            return is_same || entry.is_users(unit_of(field.first)) || (may_follow_edits && !entry.edited.empty());
        };
        return entry.is_known && std::ranges::all_of(entry.material.fields, matches);
    }

    /// A material that is gone and a new one are taken for a rename if each could be the other, and no third could.
    void match_renamed() {
        std::vector<const std::pair<const std::string, Fields>*> added;
        for (const auto& material : source_) {
            if (!by_name_.contains(material.first)) added.push_back(&material);
        }
        for (const std::size_t i : unmatched_) {
            if (entries_[i].is_plain() || repeated_.contains(entries_[i].material.name)) continue;
            const auto matches = [&](const auto* material) { return could_be(entries_[i], material->second); };
            const auto found = std::ranges::find_if(added, matches);
            if (found == added.end() || std::any_of(found + 1, added.end(), matches)) continue;
            const auto is_rival = [&](std::size_t k) { return k != i && could_be(entries_[k], (*found)->second); };
            if (std::ranges::none_of(unmatched_, is_rival)) carries[i].into = (*found)->first;
        }
    }

    void keep_unmatched() {
        for (const std::size_t i : unmatched_) {
            const Entry& entry = entries_[i];
            if (carries[i].into) continue;
            // Without the first entry of a repeated name, the next would begin to count.
            carries[i].whole = !entry.is_plain() || repeated_.contains(entry.material.name);
            if (entry.is_plain()) continue;
            warn(
                Code::material_missing,
                fmt::format("the source has no material \"{}\", so its edits are kept but unused", entry.material.name),
                "if it was renamed, type the new name into its <Name>; otherwise delete it from this file");
        }
    }

    /// Returns the units in which an entry differs from the source, other than by an older version of a cooked image.
    static Units unlike_source(const Entry& entry, const Fields& source) {
        Units units = differences(entry.material.fields, source);
        for (const auto& [field, value] : entry.material.fields) {
            const bool may_be_stale = !entry.material.provenance && is_file_field(field) && source.contains(field);
            if (may_be_stale && are_cooked_namesakes(value, source.at(field))) units.erase(field);
        }
        return units;
    }

    Provenance users_units(const Entry& entry, const Fields& source) const {
        const Units unlike = unlike_source(entry, source);
        const std::optional<Provenance>& own = entry.material.provenance;
        // Only a tool writes every classic element. A person writes a few, or copies another material.
        const bool is_complete =
            entry.material.fields.contains("SpecularFile") && entry.material.fields.contains("Ambient.A");
        const bool is_copy = own && entry.has_new_name() && name_checksums_.contains(own->name_checksum());
        if (!entry.is_known && is_complete) return {.held = unlike};
        if (!entry.is_known || is_copy) return {.edited = unlike};

        Provenance units{.edited = entry.edited, .held = entry.held};
        for (const std::string& unit : entry.changed) {
            const bool was_users = units.edited.erase(unit) + units.held.erase(unit) != 0;
            // Typing the source's value releases an edit. A base may be older than the file, and so proves less.
            if (unlike.contains(unit) || (own && !was_users)) units.edited.insert(unit);
        }
        for (const std::string& unit : units.edited) units.held.erase(unit);
        std::erase_if(units.held, [&](const std::string& unit) { return !unlike.contains(unit); });
        return units;
    }

    void add_edits(const Entry& entry, const std::string& name) {
        const Provenance units = users_units(entry, source_.at(name));
        if (units.edited.empty() && units.held.empty()) return;
        MaterialFields& own = edits.emplace_back(MaterialFields{.name = name, .provenance = units});
        for (const auto& field : entry.material.fields) {
            const std::string unit = unit_of(field.first);
            if (units.edited.contains(unit) || units.held.contains(unit)) own.fields.insert(field);
        }
        if (units.held.empty()) return;
        warn(Code::edits_held,
             fmt::format("material \"{}\" keeps this file's {}: kiln cannot tell whether the difference from the "
                         "source is an edit",
                         name, fmt::join(units.held, ", ")),
             "in its <Cooked> element, delete Held to follow the source, or rename Held to Edited to keep the values; "
             "--reset-materials discards all edits");
    }

    const std::string& file_;
    Warnings& warnings_;
    std::vector<Entry> entries_;
    std::map<std::string, Fields> source_;
    std::set<std::string, std::less<>> name_checksums_;  ///< Of the source's materials.
    std::map<std::string, std::size_t> by_name_;         ///< The entry that counts.
    std::set<std::string> repeated_;
    std::vector<std::size_t> unmatched_;
};

bool have_same_content(std::string_view text, const ExistingMaterials& existing) {
    Warnings ignored;
    const auto content = [](const MaterialFields& m) { return std::tie(m.name, m.fields, m.provenance); };
    return std::ranges::equal(read_all_materials(text, "", ignored),
                              read_all_materials(existing.text, "", ignored, existing.encoding), {}, content, content);
}

}  // namespace

MergedMaterials merge_materials(std::string from_source, const std::optional<ExistingMaterials>& existing,
                                Warnings& warnings) {
    if (!existing || existing->text == from_source) return {std::move(from_source)};
    Merger merger(from_source, *existing, warnings);
    MergedMaterials merged{carry_additions(set_material_fields(from_source, existing->file, merger.edits),
                                           existing->text, merger.carries, existing->encoding),
                           std::move(merger.edits)};
    merged.plain = merged.text == from_source;
    // A file that already says the right things keeps its layout too.
    if (!merged.plain && have_same_content(merged.text, *existing)) merged.text = existing->text;
    return merged;
}

bool holds_edits(const ExistingMaterials& existing) {
    Warnings ignored;
    const std::vector<Entry> entries = read_entries(existing, ignored);
    const std::string empty = set_material_fields("", "", {});
    return !std::ranges::all_of(entries, &Entry::is_plain) ||
           carry_additions(empty, existing.text, std::vector<Carry>(entries.size()), existing.encoding) != empty;
}

std::string relocated(const ExistingMaterials& existing, const std::string& way_back) {
    Warnings ignored;
    std::vector<MaterialFields> changes;
    for (const Entry& entry : read_entries(existing, ignored)) {
        MaterialFields change{entry.material.name};
        for (const auto& [field, value] : entry.material.fields) {
            if (is_file_field(field) && !value.empty() && entry.is_users(field))
                change.fields[field] = to_text(normal_path(to_path(way_back) / to_path(value)));
        }
        if (!change.fields.empty()) changes.push_back(std::move(change));
    }
    return changes.empty() || way_back.empty()
               ? existing.text
               : set_material_fields(existing.text, existing.file, changes, existing.encoding);
}

}  // namespace kiln::offline
