#include "skeleton.hpp"

#include "classic.hpp"
#include "cook.hpp"
#include "open_cooked.hpp"
#include "read_source.hpp"

namespace kiln::offline {

Skeleton load_skeleton(const CookOptions& options, bool with_clips, Inputs& inputs) {
    const std::filesystem::path& path = options.skeleton;
    return about_file(path, [&] {
        if (options.format != Format::native) return load_classic_skeleton(options, inputs);
        Cooked cooked;
        if (is_source(path)) {
            // Its warnings are about the model, and come when that is cooked.
            Report report{.source = path};
            CookOptions plain = options;  // These leave the rig as it is.
            plain.lods = 0;
            plain.meshlets = false;
            plain.compress = false;
            Scene scene = cook(plain, nullptr, to_text(path.stem()), inputs, report);
            if (!with_clips) scene.clips.clear();
            cooked = pack(scene, plain, nullptr, report);
        } else {
            cooked = open_file(path, inputs);
            if (cooked.model && with_clips) cooked.clips = open_own_clips(cooked.model->view, path, inputs);
        }
        if (!cooked.model) {
            throw Failure({Code::skeleton_mismatch, "--skeleton takes a model, and this file has no mesh",
                           "name the character's .kmesh or its source"});
        }
        Rig rig = rig_of(cooked.model->view);
        return Skeleton{std::move(cooked), std::move(rig)};
    });
}

}  // namespace kiln::offline
