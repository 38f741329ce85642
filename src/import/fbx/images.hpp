#pragma once

#include <map>

#include "fbx/objects.hpp"
#include "scene/material.hpp"

namespace kiln::offline::fbx {

/// Makes one Image for each distinct file that textures ask for.
class ImageTable {
public:
    ImageTable(const Objects& objects, std::vector<Image>& images);

    /// None if the texture has no file of its own.
    std::uint32_t image_of(const Object& texture);

private:
    const Record* find_content(const Object* video, const std::vector<std::string>& paths) const;

    const Objects& objects_;
    std::vector<Image>& images_;
    /// Of several videos with one file, exporters embed it in only one.
    std::map<std::string, const Record*> content_by_path_;
    std::map<std::pair<std::string, const Record*>, std::uint32_t> known_;
};

}  // namespace kiln::offline::fbx
