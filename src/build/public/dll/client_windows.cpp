// kiln::cook for users of the Windows zip, compiled with their game. It loads kiln-cook.dll at the first call, so it
// needs no import library.
#include "boundary.hpp"
#include "kiln/cook.hpp"

#include <windows.h>

namespace kiln {
namespace {

/// The DLL stays loaded. After a failure, the next call tries again.
cook_dll::Cook* find_cook_in_dll() {
    HMODULE dll = nullptr;
#ifdef KILN_COOK_DLL_PATH  // Its bytes as numbers, which no code page can garble.
    static constexpr char8_t path[] = {KILN_COOK_DLL_PATH 0};
    dll = LoadLibraryW(std::filesystem::path(path).make_preferred().c_str());
#endif
    if (dll == nullptr) dll = LoadLibraryW(L"kiln-cook.dll");
    if (dll == nullptr) return nullptr;
    return reinterpret_cast<cook_dll::Cook*>(reinterpret_cast<void (*)()>(GetProcAddress(dll, cook_dll::cook_symbol)));
}

CookResult cook_failure(const char* message) {
    CookResult result;
    result.messages = message;
    result.failed = true;
    return result;
}

std::span<const std::byte> span_of_file(cook_dll::FileBytes file) {
    return {static_cast<const std::byte*>(file.data), file.size};
}

}  // namespace

CookResult cook(const std::filesystem::path& source, const std::filesystem::path& output,
                const std::vector<CookSetting>& settings) {
    cook_dll::Cook* const cook_in_dll = find_cook_in_dll();
    if (cook_in_dll == nullptr) {
        return cook_failure(
            "error: kiln::cook cannot load kiln-cook.dll\n"
            "  put the zip's bin folder on PATH, or copy its files beside this program\n");
    }
    std::vector<cook_dll::Setting> plain;
    for (const CookSetting& setting : settings) plain.push_back({setting.key.c_str(), setting.value.c_str()});
    const cook_dll::Answer* const answer = cook_in_dll(source.c_str(), output.c_str(), plain.data(), plain.size());
    if (answer == nullptr) return cook_failure("error: kiln::cook ran out of memory\n");

    CookResult result;
    result.memory = std::shared_ptr<const cook_dll::Answer>(answer, answer->release);
    result.folder = answer->folder;
    result.messages = answer->messages;
    result.failed = answer->failed;
    result.cooked = answer->cooked;

    const char* const other_release =
        "error: this runtime cannot open what kiln-cook.dll cooked\n  take both from the same zip\n";
    if (answer->model.size != 0) {
        const Result<Model> model = Model::open(span_of_file(answer->model));
        if (!model) return cook_failure(other_release);
        result.model = *model;
    }
    for (const cook_dll::FileBytes& file : std::span(answer->clips, answer->clip_count)) {
        const Result<Clip> clip = Clip::open(span_of_file(file));
        if (!clip) return cook_failure(other_release);
        result.clips.push_back(*clip);
    }
    return result;
}

}  // namespace kiln
