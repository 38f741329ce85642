#include <windows.h>

#include <algorithm>
#include <string>

#include "system/fonts.hpp"

namespace kiln::viewer {
namespace {

/// A font that every Windows since 10 has, for the characters of one range.
struct Script {
    char32_t first, last;
    const char* file;
};

constexpr Script scripts[] = {
    {0x0900, 0x0DFF, "Nirmala.ttf"},   // Indic
    {0x0E00, 0x0EFF, "LeelawUI.ttf"},  // Thai and Lao
    {0x1100, 0x11FF, "malgun.ttf"},    // Hangul letters
    {0x2190, 0x2BFF, "seguisym.ttf"},  // Arrows and symbols
    {0x3130, 0x318F, "malgun.ttf"},    // Hangul letters on their own
    {0xAC00, 0xD7AF, "malgun.ttf"},    // Hangul syllables
    {0x3000, 0x30FF, "YuGothM.ttc"},   // Kana
    {0xFF00, 0xFFEF, "YuGothM.ttc"},   // Full and half widths
    {0x3400, 0x9FFF, "msyh.ttc"},      // Han
};

}  // namespace

std::vector<FontFile> find_fonts(std::span<const char32_t> characters) {
    std::wstring windows(MAX_PATH, L'\0');
    windows.resize(GetWindowsDirectoryW(windows.data(), MAX_PATH));

    std::vector<FontFile> files;
    const auto add = [&](const char* name) {
        const std::filesystem::path path = std::filesystem::path(windows) / "Fonts" / name;
        std::error_code ignored;
        if (std::ranges::count(files, path, &FontFile::path) == 0 && exists(path, ignored)) files.push_back({path});
    };
    add("segoeui.ttf");
    for (const Script& script : scripts) {
        if (std::ranges::any_of(characters, [&](char32_t c) { return c >= script.first && c <= script.last; }))
            add(script.file);
    }
    return files;
}

}  // namespace kiln::viewer
