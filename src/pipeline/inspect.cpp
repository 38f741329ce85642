#include "base/output.hpp"
#include "cook.hpp"
#include "open_cooked.hpp"
#include "pipeline/commands.hpp"
#include "read_source.hpp"
#include "write/write.hpp"

namespace kiln::offline {

Report inspect(const std::filesystem::path& file, const CookOptions& options,
               const std::function<void(const Model&)>& visit) {
    return attempt(file, [&](Report& report) {
        if (is_source(file)) {
            visit(open_own(write_model(cook(options, {}, report))));
        } else {
            visit(open_verified(Input::open(file).read_all()));
        }
    });
}

Report export_obj(const std::filesystem::path& file, const CookOptions& options, const std::filesystem::path& output) {
    return inspect(file, options, [&](const Model& model) {
        std::error_code error;
        if (std::filesystem::equivalent(file, output, error)) {
            throw Failure({Code::output_clash, "the output would replace this file", "choose another name with -o"});
        }
        Outputs outputs;
        outputs.stage(output, write_obj(model));
        outputs.commit();
    });
}

}  // namespace kiln::offline
