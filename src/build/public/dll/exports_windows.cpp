// kiln-cook.dll's side of boundary.hpp.
#include <span>

#include "boundary.hpp"
#include "import/cooked.hpp"
#include "kiln/cook.hpp"

namespace kiln::cook_dll {
namespace {

struct OwningAnswer : Answer {
    CookResult result;
    std::vector<FileBytes> clip_files;
};

std::unique_ptr<OwningAnswer> answer_for(CookResult cooked) {
    auto answer = std::make_unique<OwningAnswer>();
    const CookResult& result = answer->result = std::move(cooked);
    const auto& files = *static_cast<const offline::Cooked*>(result.memory.get());
    if (files.model) answer->model = {files.model->bytes.data(), files.model->bytes.size()};
    for (const auto& clip : files.clips) answer->clip_files.push_back({clip.bytes.data(), clip.bytes.size()});
    answer->clips = answer->clip_files.data();
    answer->clip_count = answer->clip_files.size();
    answer->folder = result.folder.c_str();
    answer->messages = result.messages.c_str();
    answer->failed = result.failed;
    answer->cooked = result.cooked;
    answer->release = [](const Answer* done) { delete static_cast<const OwningAnswer*>(done); };
    return answer;
}

}  // namespace

extern "C" __declspec(dllexport) const Answer* kiln_cook(const wchar_t* source, const wchar_t* output,
                                                         const Setting* settings, std::size_t count) {
    try {
        std::vector<CookSetting> copies;
        for (const Setting& setting : std::span(settings, count)) copies.push_back({setting.key, setting.value});
        return answer_for(cook(source, output, copies)).release();
    } catch (...) {  // Another compiler's code could not catch it.
        return nullptr;
    }
}

static_assert(std::is_same_v<decltype(kiln_cook), Cook>);

}  // namespace kiln::cook_dll
