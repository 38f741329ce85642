#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::test {

/// Throws if the file cannot be read.
std::string read_file(const std::filesystem::path& path);

/// Makes the file's folder if need be.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// The files under a folder, hidden ones too: sorted, relative, with forward slashes. None if there is no folder.
std::vector<std::string> list_files(const std::filesystem::path& folder);

/// The bytes of each of list_files().
std::map<std::string, std::string> read_files(const std::filesystem::path& folder);

/// A path in the repository, such as "samples/house/House.obj".
std::filesystem::path in_repository(const std::filesystem::path& relative);

/// A TGA file of one pixel.
std::string tga_image(unsigned char red, unsigned char green = 0, unsigned char blue = 0);

/// Parts the files of a fuzzer's input that holds several, such as an OBJ and its MTL.
inline constexpr std::string_view next_file = "\n--next file--\n";

/// The tests' own inputs are what fuzzing starts from. If KILN_SEED_FOLDER is set, a small one is saved under it.
void keep_as_seed(const std::string& target, const std::string& bytes);

/// An empty folder that is removed with its content. Its parent is private too, so a search of the folders next to
/// it finds nothing.
class TempFolder {
public:
    TempFolder();
    TempFolder(const TempFolder&) = delete;
    TempFolder& operator=(const TempFolder&) = delete;
    ~TempFolder();

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::filesystem::path& relative) const { return path_ / relative; }

private:
    std::filesystem::path path_;
};

}  // namespace kiln::test
