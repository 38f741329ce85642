#pragma once

#include "base/output.hpp"
#include "inputs/disk.hpp"
#include "material/texture_scheduler.hpp"

namespace kiln::offline {

/// The textures of one run. Each is encoded once, whatever assets and names ask for it, and goes straight to a
/// temporary file, so an asset holds none in memory. The file takes its name when the first asset that uses it commits.
class TextureStore {
public:
    /// Takes the name of a texture's file, and the share of it that is done. Several threads may call it at once.
    using Progress = std::function<void(std::string_view name, float share)>;

    explicit TextureStore(Disk& disk) : disk_(disk) {}
    TextureStore(const TextureStore&) = delete;
    TextureStore& operator=(const TextureStore&) = delete;
    /// Removes the files that no asset has committed, and the folders that held nothing else.
    ~TextureStore();

    /// Where a texture goes.
    struct Place {
        std::string path;             ///< As records hold it.
        std::filesystem::path shown;  ///< As messages name it.
        bool force;                   ///< The file is written even if it is right already.
    };

    /// `earlier` returns the bytes that an earlier run made for the request, or none.
    ServedTexture serve(const TextureRequest& request, const Place& place,
                        const std::function<Buffer<char>()>& earlier);

    /// Gives a served texture's file its name, unless the file has that already.
    void publish(std::uint64_t key, const std::string& path);

    Progress progress;

private:
    void hold(std::uint64_t key, const Place& place, std::span<const char> bytes, std::uint64_t hash);
    void hold_copy(std::uint64_t key, const Place& place, std::uint64_t hash);

    Disk& disk_;
    TextureScheduler scheduler_;
    std::mutex mutex_;
    /// For each key, its files by their paths. A file that is in place has a null pointer.
    std::map<std::uint64_t, std::map<std::string, std::unique_ptr<Outputs>>> files_;
};

}  // namespace kiln::offline
