#include "classic.hpp"
#include "cook.hpp"
#include "find_images.hpp"
#include "open_cooked.hpp"
#include "pipeline/commands.hpp"
#include "read_source.hpp"

namespace kiln::offline {

Report inspect(const std::filesystem::path& file, const CookOptions& options,
               const std::function<void(const Cooked&)>& visit) {
    return attempt(file, [&](Report& report) {
        if (!is_source(file)) return visit(open_file(file));
        Scene scene = cook(options, nullptr, to_text(file.stem()), report);
        find_images(scene, file, options.texture_folders, {}, report.diagnostics);
        Cooked cooked = pack(scene, options, nullptr, report);
        if (is_classic(file)) cooked.classic_layout = classic_layout(file);
        visit(cooked);
    });
}

}  // namespace kiln::offline
