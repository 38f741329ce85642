#pragma once

#include "cache/record.hpp"
#include "write/material_xml.hpp"

namespace kiln::offline {

struct MergedMaterials {
    std::string text;                   ///< What the file should hold.
    std::vector<MaterialFields> edits;  ///< The values in it that are the user's.
    MaterialBase base;
};

/// Merges the XML that the source gives now with the file as it is. A field is the user's once it differs from the
/// base, and until the user deletes it or types the source's value again. With no base, it is if it differs from
/// the source. Throws if the file cannot be read as materials.
MergedMaterials merge_materials(std::string from_source, const std::optional<std::string>& existing,
                                const std::optional<MaterialBase>& base, const std::string& file,
                                const Encoding& encoding, Warnings& warnings);

}  // namespace kiln::offline
