#include "support/files.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <random>

namespace kiln::test {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path) {
    std::string bytes(fs::file_size(path), '\0');
    std::ifstream file(path, std::ios::binary);
    if (!file.read(bytes.data(), std::ssize(bytes))) throw std::runtime_error("cannot read " + path.string());
    return bytes;
}

void write_file(const fs::path& path, std::string_view bytes) {
    fs::create_directories(path.parent_path());
    std::ofstream file(path, std::ios::binary);
    if (!file.write(bytes.data(), std::ssize(bytes)).flush()) throw std::runtime_error("cannot write " + path.string());
}

std::vector<std::string> list_files(const fs::path& folder) {
    std::vector<std::string> names;
    if (!fs::exists(folder)) return names;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        if (!entry.is_directory()) names.push_back(entry.path().lexically_relative(folder).generic_string());
    }
    std::sort(names.begin(), names.end());
    return names;
}

std::map<std::string, std::string> read_files(const fs::path& folder) {
    std::map<std::string, std::string> files;
    for (const std::string& name : list_files(folder))
        files[name] = read_file(folder / std::u8string(name.begin(), name.end()));
    return files;
}

fs::path in_repository(const fs::path& relative) {
    return KILN_SOURCE_DIR / relative;
}

std::string tga_image(unsigned char red, unsigned char green, unsigned char blue) {
    const std::initializer_list<unsigned char> bytes{0, 0, 2, 0, 0, 0,  0, 0,    0,     0,  0,
                                                     0, 1, 0, 1, 0, 24, 0, blue, green, red};
    return {bytes.begin(), bytes.end()};
}

void keep_as_seed(const std::string& target, const std::string& bytes) {
    const char* folder = std::getenv("KILN_SEED_FOLDER");
    if (folder == nullptr || bytes.size() > 16384) return;
    write_file(fs::path(folder) / target / std::to_string(std::hash<std::string>()(bytes)), bytes);
}

TempFolder::TempFolder() {
    fs::path parent;
    do {
        parent = fs::temp_directory_path() / ("kiln-test-" + std::to_string(std::random_device()()));
    } while (!fs::create_directory(parent));
    path_ = fs::canonical(parent) / "work";
    fs::create_directory(path_);
}

TempFolder::~TempFolder() {
    std::error_code ignored;
    fs::remove_all(path_.parent_path(), ignored);
}

}  // namespace kiln::test
