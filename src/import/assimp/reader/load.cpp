#include "assimp/reader/load.hpp"

#include <assimp/config.h>
#include <assimp/importerdesc.h>
#include <assimp/postprocess.h>

#include <assimp/DefaultLogger.hpp>
#include <assimp/Importer.hpp>
#include <set>

#include "assimp/reader/convert.hpp"
#include "import/placement.hpp"
#include "scene/srgb.hpp"

namespace kiln::offline::assimp {
namespace {

/// Collects Assimp's errors, because Assimp often logs one and then returns a partial scene.
class ErrorLog : public Assimp::Logger {
public:
    ErrorLog() = default;
    bool attachStream(Assimp::LogStream* /*stream*/, unsigned /*severity*/) override { return false; }
    bool detachStream(Assimp::LogStream* /*stream*/, unsigned /*severity*/) override { return false; }

    std::vector<std::string> errors;

private:
    void OnVerboseDebug(const char* /*message*/) override {}
    void OnDebug(const char* /*message*/) override {}
    void OnInfo(const char* /*message*/) override {}
    void OnWarn(const char* /*message*/) override {}
    void OnError(const char* message) override {
        constexpr std::size_t max_errors = 10;
        if (errors.size() < max_errors && std::ranges::count(errors, message) == 0) errors.emplace_back(message);
    }
};

/// Truncates a message from Assimp, which may quote any amount of the file, to one short line.
std::string one_line(std::string message) {
    message.resize(std::min<std::size_t>(message.size(), 300));
    std::ranges::replace_if(
        message, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
    return message.erase(message.find_last_not_of(". ") + 1);
}

/// What to name Collada's nodes by: their unique ids, or their display names, which may repeat.
enum class NodeNaming : bool { ids, names };

const aiScene& read_scene(Assimp::Importer& importer, const std::string& path, NodeNaming names) {
    importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, names == NodeNaming::names);
    const aiScene* scene = importer.ReadFile(path, 0);
    if (scene != nullptr && scene->mNumMeshes > 0) {
        scene = importer.ApplyPostProcessing(aiProcess_GenUVCoords | aiProcess_TransformUVCoords);
    }
    if (scene != nullptr && scene->mRootNode != nullptr) return *scene;
    const std::string cause = one_line(importer.GetErrorString());
    if (cause.starts_with("No suitable reader")) {
        throw Failure({Code::unknown_format, "its content is of no format that Assimp reads"});
    }
    throw Failure({Code::reader_failed, "Assimp cannot read it: " + (cause.empty() ? "it gives no reason" : cause),
                   "export it again, best as glTF or FBX"});
}

std::string format_of(const Assimp::Importer& importer) {
    const aiImporterDesc* description =
        importer.GetImporterInfo(static_cast<std::size_t>(importer.GetPropertyInteger("importerIndex", -1)));
    const std::string extensions = description == nullptr ? "" : description->mFileExtensions;
    return extensions.substr(0, extensions.find(' '));
}

bool names_are_ambiguous(const aiScene& scene) {
    const auto has_bones = [](const aiMesh* mesh) { return mesh->HasBones(); };
    if (!scene.HasAnimations() && std::ranges::none_of(as_span(scene.mMeshes, scene.mNumMeshes), has_bones))
        return false;
    std::set<std::string> names;
    for (std::vector<const aiNode*> stack{scene.mRootNode}; !stack.empty();) {
        const aiNode* node = stack.back();
        stack.pop_back();
        if (!names.insert(to_string(node->mName)).second) return true;
        for (const aiNode* child : as_span(node->mChildren, node->mNumChildren)) stack.push_back(child);
    }
    return false;
}

/// The animations of a .zae play at once unless they move the same things, but Assimp may return each separately.
void merge_collada_takes(std::vector<KeyedTake>& takes) {
    if (takes.size() < 2) return;
    std::set<std::pair<std::uint32_t, TargetPath>> animated;
    for (const KeyedTake& take : takes) {
        for (const KeyedChannel& channel : take.channels) {
            if (!animated.emplace(channel.target, channel.property).second) return;
        }
    }
    KeyedTake all{"", std::ranges::min_element(takes, {}, &KeyedTake::start)->start};
    for (KeyedTake& take : takes) std::ranges::move(take.channels, std::back_inserter(all.channels));
    takes = {std::move(all)};
}

/// Converts to metres and Y up. The file's own unit and up axis take precedence over the options.
void convert_to_metres(Scene& scene, const Basis& stated, std::string_view format, const Request& request) {
    ImportOptions assumed;
    if (format != "dae" && format != "gltf") {
        assumed.source_metres_per_unit = request.source_metres_per_unit;
        if (stated.axis == Basis().axis) assumed.source_up = request.source_up;
    }
    change_basis(scene, stated);
    change_basis(scene, assumed_basis(assumed));
    scene.source_metres_per_unit = stated.scale * assumed.source_metres_per_unit;
}

}  // namespace

Scene load(const Request& request, VirtualFileSystem& files, Warnings& warnings) {
    auto* log = new ErrorLog;
    Assimp::DefaultLogger::set(log);  // Takes ownership.
    Assimp::Importer importer;
    importer.SetIOHandler(files.new_io_system());
    const aiScene* from = &read_scene(importer, files.source_name(), NodeNaming::names);
    const std::string format = format_of(importer);
    if (format == "obj" || format == "fbx") {
        throw Failure({Code::unknown_format, "its content looks like a format that kiln reads itself",
                       "if it is that, have its name end in ." + format});
    }
    if (format == "dae" && names_are_ambiguous(*from))
        from = &read_scene(importer, files.source_name(), NodeNaming::ids);
    for (const std::string& error : log->errors) warnings.add({Code::skipped, "Assimp reports: " + one_line(error)});

    Scene scene;
    Hierarchy hierarchy = add_nodes(*from, format, request.stem, scene);
    PropertyKeeper keeper(files[files.source_name()].content.size(), warnings);
    add_level(*from, format, hierarchy, keeper, scene);
    add_materials(*from, format, scene, warnings);
    add_meshes(*from, hierarchy, scene, warnings);
    for (RawMesh& mesh : scene.meshes) {  // These formats predate linear colour, or prescribe sRGB.
        for (Attribute<glm::vec4>& colors : mesh.color_sets) decode_srgb(colors.values);
    }
    if (request.clips) {
        std::vector<KeyedTake> takes = read_animations(*from, hierarchy, warnings);
        if (format == "dae") merge_collada_takes(takes);
        scene.clips =
            sample_takes(takes, scene.nodes, {.frame_rate = request.frame_rate, .even_frames = request.even_frames},
                         files[files.source_name()].content.size());
    }
    importer.FreeScene();
    validate(scene);
    convert_to_metres(scene, hierarchy.basis, format, request);
    return scene;
}

}  // namespace kiln::offline::assimp
