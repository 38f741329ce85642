#pragma once

#include <functional>
#include <map>
#include <string>

#include "assimp/messages.hpp"

namespace Assimp {
class IOSystem;
}

namespace kiln::offline::assimp {

/// All the files that Assimp sees: the source, as if in the working folder, and those that kiln hands over.
class Files {
public:
    Files(std::string source_name, File source, std::function<File(const std::string&)> fetch);

    const std::string& source_name() const { return source_name_; }
    File& operator[](const std::string& path);

    /// For an importer, which deletes it. This object must outlive that.
    Assimp::IOSystem* new_system();

private:
    std::string source_name_;
    std::function<File(const std::string&)> fetch_;
    std::map<std::string, File> known_;
};

}  // namespace kiln::offline::assimp
