// What passes between kiln-cook.dll, which MinGW compiled, and a game from any compiler: C's types and nothing else.
#pragma once

#include <cstddef>

namespace kiln::cook_dll {

struct FileBytes {
    const void* data;
    std::size_t size;
};

/// A CookResult. The DLL owns it, and all that it points to, until `release` is called.
struct Answer {
    FileBytes model;  ///< Empty if there is none.
    const FileBytes* clips;
    std::size_t clip_count;
    const wchar_t* folder;
    const char* messages;
    bool failed;
    bool cooked;
    void (*release)(const Answer*);
};

struct Setting {
    const char* key;
    const char* value;
};

/// The DLL's one function. Returns null only if memory has run out.
using Cook = const Answer*(const wchar_t* source, const wchar_t* output, const Setting* settings, std::size_t count);
inline constexpr const char* cook_symbol = "kiln_cook";

}  // namespace kiln::cook_dll
