#pragma once

#include <gmock/gmock.h>

#include <random>

#include "build/pack.hpp"
#include "kiln/assets.hpp"
#include "kiln/decompress.hpp"
#include "support/files.hpp"

namespace kiln::test {

using testing::ElementsAre;
using testing::HasSubstr;

inline std::span<const std::byte> bytes_of(const std::string& text) {
    return std::as_bytes(std::span(text));
}

inline std::string text_of(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Bytes that do not compress.
inline std::string noise(std::size_t size) {
    std::mt19937 random(1);
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    return bytes;
}

class Packs : public testing::Test {
protected:
    static constexpr const char* weave = "textures/weave-58488b22.png";

    /// A cooked folder with two models, a clip, an image, a bone texture, XML and records.
    void add_cooked_files() const {
        for (const auto& [name, bytes] : read_files(in_repository("tests/upgrade/first_release/project/data"))) {
            write_file(cooked / name, bytes);
        }
    }

    offline::PackOptions options(bool compress = false) const { return {{cooked}, pack_path, {}, compress}; }

    /// Returns the diagnostics, one a line.
    static std::string messages_of(const offline::PackOptions& options) {
        const offline::Report report = offline::make_pack(options).report;
        std::string text;
        for (const offline::Diagnostic& one : report.diagnostics.list()) text += describe(one, "pack") + "\n";
        return text;
    }

    /// Returns the bytes of a pack that must be made without a warning.
    static std::string packed(const offline::PackOptions& options) {
        EXPECT_EQ(messages_of(options), "");
        std::string bytes = read_file(options.output);
        keep_as_seed("kpak", bytes);
        return bytes;
    }

    static std::vector<std::string> names_in(const std::string& bytes) {
        std::vector<std::string> names;
        for (const PackEntry& entry : Pack::open(bytes_of(bytes))->entries()) names.emplace_back(entry.name);
        return names;
    }

    static Assets mounted(std::initializer_list<std::filesystem::path> paths) {
        Assets assets(all_decompressors());
        for (const std::filesystem::path& path : paths) EXPECT_TRUE(assets.mount(path)) << path;
        return assets;
    }

    const TempFolder folder;
    const std::filesystem::path cooked = folder / "cooked", pack_path = folder / "game.kpak";
};

}  // namespace kiln::test
