#include "kiln/cook.hpp"

#include <algorithm>

#include "build/project.hpp"
#include "formats/formats.hpp"

namespace kiln {
namespace {

std::vector<offline::Assignment> choices_of(const std::vector<CookSetting>& settings) {
    std::vector<offline::Assignment> choices;
    for (const CookSetting& given : settings) {
        const offline::Setting& setting = offline::setting_named(given.key);
        const auto earlier = std::ranges::find(choices, &setting, &offline::Assignment::setting);
        const bool adds = earlier != choices.end() && setting.value.kind >= offline::Setting::Kind::list;
        offline::Assignment& choice = adds ? *earlier : choices.emplace_back(offline::Assignment{&setting, {}});
        choice.words.push_back(given.value);
        try {
            offline::ConvertOptions trial;
            choice.apply(trial);
        } catch (const offline::Failure& failure) {
            offline::Diagnostic fault = failure.diagnostic();
            fault.message.insert(0, given.key + ": ");
            throw offline::Failure(fault);
        }
    }
    return choices;
}

}  // namespace

CookResult cook(const std::filesystem::path& source, const std::filesystem::path& output,
                const std::vector<CookSetting>& settings) {
    const auto files = std::make_shared<offline::Cooked>();
    const offline::Report report = offline::attempt(source, [&](offline::Report& made) {
        made = offline::build_one(source, {.output = output, .choices = choices_of(settings)});
        if (!made.failed) *files = offline::open_outputs(made);
    });

    CookResult result{.failed = report.failed, .cooked = !report.failed && !report.up_to_date, .memory = files};
    for (const offline::Diagnostic& diagnostic : report.diagnostics.list()) {
        result.messages += describe(diagnostic, offline::to_text(source)) + "\n";
    }
    if (!report.outputs.empty()) result.folder = report.outputs.back().parent_path();
    if (files->model) result.model = files->model->view;
    for (const offline::Opened<Clip>& clip : files->clips) result.clips.push_back(clip.view);
    return result;
}

}  // namespace kiln
