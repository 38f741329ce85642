#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::offline {

/// Files that appear whole or not at all. Each is written under a temporary name, and none takes its real name
/// before all are written. Those not committed are removed.
class Outputs {
public:
    Outputs() = default;
    Outputs(const Outputs&) = delete;
    Outputs& operator=(const Outputs&) = delete;
    ~Outputs();

    /// Makes the file's folder if need be.
    void stage(const std::filesystem::path& path, std::span<const char> bytes);

    /// Renames the files in the order in which they were staged.
    void commit();

private:
    struct Staged {
        std::filesystem::path temporary;
        std::filesystem::path path;
    };
    std::vector<Staged> staged_;
};

/// Makes a name from a source fit to be part of one file's name on any system: it cannot lead to another folder.
std::string safe_file_name(std::string_view name);

}  // namespace kiln::offline
