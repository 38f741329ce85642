#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "texture/gpu_texture.hpp"
#include "texture/image_info.hpp"

namespace kiln::offline {

/// A texture that an asset needs.
struct TextureRequest {
    std::string path;  ///< Of its file, as the asset names that.
    std::uint64_t key;
    TextureSource source;
    TextureRecipe recipe;
};

/// What became of a request. The file's bytes stay with whoever served it.
struct ServedTexture {
    TextureOutcome outcome = TextureOutcome::undecodable;
    std::string cause = {};  ///< Why an image cannot be decoded.
    ImageInfo info = {};
    std::uint64_t hash = 0;  ///< The file's hash_content().
    bool is_new = false;     ///< The texture was encoded for this very request.
};

ServedTexture served_as(const CookedTexture& cooked);

/// Makes each texture once, however many threads ask for it, and bounds the memory of those that are in the making.
/// A thread that must wait helps with the texture that it waits for.
class TextureScheduler {
public:
    /// The images in flight have at most this many texels together, unless there is only one.
    static constexpr std::uint64_t usual_budget = std::uint64_t{64} << 20;

    explicit TextureScheduler(std::uint64_t budget = usual_budget) : budget_(budget) {}

    /// Calls `make` for the first request of a key, perhaps on another thread, and gives every request of that key its
    /// result or its exception.
    ServedTexture serve(const TextureRequest& request, const std::function<ServedTexture()>& make);

private:
    struct Work;

    std::uint64_t budget_;
    std::mutex mutex_;
    std::map<std::uint64_t, std::shared_ptr<Work>> by_key_;
    std::list<std::shared_ptr<Work>> in_flight_;
    std::uint64_t texels_in_flight_ = 0;
};

}  // namespace kiln::offline
