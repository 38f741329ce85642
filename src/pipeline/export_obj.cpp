#include "base/output.hpp"
#include "find_clip.hpp"
#include "pipeline/commands.hpp"
#include "write/write.hpp"

namespace kiln::offline {

namespace fs = std::filesystem;

Report export_obj(const fs::path& file, const CookOptions& options, const ExportOptions& wanted) {
    return inspect(file, options, [&](const Cooked& cooked) {
        if (!cooked.model) {
            throw Failure(
                {Code::nothing_to_cook, "the file has no mesh", "export the model, and name a clip with --clip"});
        }
        if (std::error_code error; fs::equivalent(file, wanted.output, error)) {
            throw Failure({Code::output_clash, "the output would replace this file", "choose another name with -o"});
        }
        const Model& model = cooked.model->view;
        Pose pose(model);
        Matrix world;
        if (!wanted.clip.empty()) {
            Clips loaded;
            const kiln::Clip clip = find_clip(cooked, file, options, wanted.clip, loaded);
            bind_clip(model, clip).sample(wanted.time, pose);
            pose.update();
            world = kiln::to_matrix(clip.root_motion(0, wanted.time));
        }
        Outputs outputs;
        outputs.stage(wanted.output, write_obj(model, pose, world));
        outputs.commit();
    });
}

}  // namespace kiln::offline
