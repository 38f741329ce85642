#include "assimp/reader/files.hpp"

#include <assimp/MemoryIOWrapper.h>

#include <assimp/IOSystem.hpp>

namespace kiln::offline::assimp {
namespace {

class System : public Assimp::IOSystem {
public:
    explicit System(Files& files) : files_(files) {}

    bool Exists(const char* path) const override { return files_[path].found; }
    char getOsSeparator() const override { return '/'; }

    Assimp::IOStream* Open(const char* path, const char* mode) override {
        if (mode[0] != 'r' || !Exists(path)) return nullptr;
        const Buffer<char>& content = files_[path].content;
        return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(content.data()), content.size());
    }
    void Close(Assimp::IOStream* stream) override { delete stream; }

private:
    Files& files_;
};

}  // namespace

Files::Files(std::string source_name, File source, std::function<File(const std::string&)> fetch)
    : source_name_(std::move(source_name)), fetch_(std::move(fetch)) {
    known_[source_name_] = std::move(source);
}

File& Files::operator[](const std::string& path) {
    const auto [entry, is_new] = known_.try_emplace(path.starts_with("./") ? path.substr(2) : path);
    if (is_new) entry->second = fetch_(entry->first);
    return entry->second;
}

Assimp::IOSystem* Files::new_system() {
    return new System(*this);
}

}  // namespace kiln::offline::assimp
