#include "images.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/hash.hpp"
#include "base/output.hpp"
#include "base/report.hpp"
#include "inputs/source_path.hpp"
#include "material/fields.hpp"
#include "material/find_images.hpp"
#include "material/xml.hpp"
#include "plan.hpp"
#include "scene/values.hpp"
#include "texture/image_file.hpp"
#include "texture/pixels.hpp"

namespace kiln::offline {
namespace {

namespace fs = std::filesystem;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

/// Classic engines take a source's Phong colours as they are. The reflectance makes up for that in the specular colour,
/// so that the material converts back to the same highlight.
void restore_phong_values(SceneMaterial& material) {
    if (!material.phong) return;
    const auto peak = [](const Float3& color) { return std::max({color.x, color.y, color.z}); };
    const MaterialValues& phong = *material.phong;
    if (peak(phong.specular) > 1e-4F) material.reflectance *= peak(material.specular) / peak(phong.specular);
    material.ambient = phong.ambient;
    material.diffuse = phong.diffuse;
    material.specular = phong.specular;
    material.emissive = phong.emissive;
}

void keep_classic_maps(SceneMaterial& material, Warnings& warnings) {
    const auto lost = [&](const std::string& what) {
        warnings.add({Code::classic_limit, "classic materials have no " + what, "native output keeps that"});
    };
    if (material.opacity < 1) lost("opacity");
    std::set<TextureRole> roles;
    std::vector<SceneTexture> kept;
    for (const SceneTexture& texture : material.textures) {
        if (texture.role > TextureRole::normal) {
            lost(fmt::format("{} map", name_of(texture.role)));
        } else if (!roles.insert(texture.role).second) {
            lost("layers of maps");
        } else {
            const bool moved = glm::length(loaded(texture.offset)) + glm::length(loaded(texture.scale) - 1.0F) > 1e-6F;
            if (moved || texture.rotation != 0) lost("offset, scale or rotation for a map");
            kept.push_back({{.role = texture.role}, texture.image});
        }
    }
    material.textures = std::move(kept);
}

/// Gives the extension, or nothing if the engine could not load the image. Course A has only Windows' own decoders.
std::optional<std::string> make_loadable(Image& image, const Plan& plan, Warnings& warnings) {
    const std::string name = written_name(image);
    std::string extension = image_extension(image.content, name).value_or(".pnm");
    const bool is_course_b = to_text(plan.material_file).ends_with(".material");
    if (extension == ".dds" && !is_course_b) {
        warnings.add({Code::classic_limit, fmt::format("course A's engine has no DDS loader of its own for {}", name),
                      "save it as PNG"});
    }
    if (is_one_of(extension, {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".gif", ".dds"})) return extension;
    if (extension == ".tga" && is_course_b) return extension;
    if (const std::optional<Pixels> pixels = decode_image(image.content)) {
        image.content = Buffer<char>::copy_of(encode_png(*pixels));
        return ".png";
    }
    warnings.add({Code::texture_invalid,
                  fmt::format("classic engines cannot load {}, and kiln cannot make a PNG of it", name),
                  "save it as PNG"});
    return std::nullopt;
}

/// The engines widen a name byte by byte, so only ASCII opens. What is left of any other gets the content's hash.
std::string bare_name(const Image& image, const std::string& extension, std::span<const std::string> taken) {
    const std::string name = written_name(image);
    std::string stem = name.substr(0, name.rfind('.'));
    const bool changed = std::erase_if(stem, [](char c) { return c < ' ' || c > '~'; }) != 0;
    stem.erase(0, stem.find_first_not_of(' '));
    stem = safe_file_name(stem.empty() ? "image" : stem);
    if (!changed && std::ranges::count(taken, to_lower(stem + extension)) == 0) return stem + extension;
    return fmt::format("{}-{:08x}{}", stem, hash_bytes(image.content) >> 32, extension);
}

/// Course A keeps one cache of images for all models, by bare name, so there the whole texture folder is one scope.
fs::path scope_of(const Plan& plan) {
    fs::path folder = plan.material_file.parent_path();
    for (fs::path at = folder; course_of(plan) == Course::a && at.has_relative_path(); at = at.parent_path()) {
        if (to_lower(to_text(at)).ends_with("resources/textures")) return at;
    }
    return folder;
}

/// The files of a scope by their names in lower case, and the material files that name each.
struct ExistingImages {
    std::multimap<std::string, fs::path> files;
    std::multimap<std::string, fs::path> users;

    ExistingImages(const fs::path& scope, bool with_folders) {
        std::error_code error;
        for (fs::recursive_directory_iterator at(scope, error), end; !error && at != end; at.increment(error)) {
            if (!with_folders) at.disable_recursion_pending();
            const std::string extension = extension_of(at->path());
            files.emplace(to_lower(to_text(at->path().filename())), at->path());
            // A file that does not parse names nothing, and is reported when its own model is cooked.
            if (is_one_of(extension, {".xml", ".material"}))
                attempt_optional(*at, [this](Report& report) { add_user(report); });
        }
        if (error && !means_absent(error)) fail_to_read(to_text(scope), "folder", error);
    }

    void add_user(Report& report) {
        const Buffer<char> bytes = Input::open(report.source).read_all();
        for (const MaterialFields& material : read_material_xml({bytes.data(), bytes.size()}, "", report.diagnostics)) {
            for (const auto& [field, value] : material.fields) {
                if (is_file_field(field)) users.emplace(to_lower(value), report.source);
            }
        }
    }

    /// An existing image of this name may be replaced if kiln wrote it or a material file in `requesters` names it, and
    /// no other material file that will stay names it.
    bool is_taken(const std::string& name, std::uint64_t hash, const std::set<fs::path>& requesters,
                  RunCache& cache) const {
        for (auto [file, last] = files.equal_range(name); file != last; ++file) {
            bool ours = cache.is_regenerated(file->second), others = false;
            for (auto [user, end] = users.equal_range(name); user != end; ++user) {
                if (user->second.parent_path() != file->second.parent_path()) continue;
                ours = ours || requesters.contains(user->second);
                others = others || (!requesters.contains(user->second) && !cache.is_regenerated(user->second));
            }
            if (ours && !others) continue;
            bool same = false;
            attempt_optional(file->second,
                             [&](Report& r) { same = hash_bytes(Input::open(r.source).read_all()) == hash; });
            if (!same) return true;
        }
        return false;
    }
};

}  // namespace

void prepare_classic_images(SceneBase& scene, const Plan& plan, Warnings& warnings) {
    std::vector<bool> used(scene.images.size(), false);
    for (SceneMaterial& material : scene.materials) {
        restore_phong_values(material);
        keep_classic_maps(material, warnings);
        material.bump_holds.reset();
        for (const SceneTexture& texture : material.textures) used[texture.image] = true;
    }
    std::vector<std::string> taken = hashed_images(plan);
    std::map<std::uint64_t, std::string> names_by_content;
    for (std::size_t i = 0; i < scene.images.size(); ++i) {
        Image& image = scene.images[i];
        if (std::exchange(image.path, {}).empty() || !used[i]) continue;
        const std::optional<std::string> extension = make_loadable(image, plan, warnings);
        if (!extension) continue;
        image.path =
            names_by_content.try_emplace(hash_bytes(image.content), bare_name(image, *extension, taken)).first->second;
        taken.push_back(to_lower(image.path));
    }
}

std::vector<std::pair<std::string, std::uint64_t>> requested_images(SceneBase& scene, const Plan& plan) {
    Warnings later;
    prepare_classic_images(scene, plan, later);
    std::vector<std::pair<std::string, std::uint64_t>> requests;
    for (const Image& image : scene.images) {
        if (!image.path.empty()) requests.emplace_back(to_lower(image.path), hash_bytes(image.content));
    }
    return requests;
}

void find_taken_names(std::span<Job> jobs, std::span<const Outline> outlines, RunCache& cache) {
    struct Claim {
        std::set<std::uint64_t> hashes;
        std::set<fs::path> material_files;
    };
    std::map<std::pair<fs::path, std::string>, Claim> claims;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        for (const auto& [name, hash] : outlines[i].images) {
            Claim& claim = claims[{scope_of(jobs[i].plan), name}];
            claim.hashes.insert(hash);
            claim.material_files.insert(jobs[i].plan.material_file);
        }
    }
    std::map<fs::path, ExistingImages> scopes;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        Plan& plan = jobs[i].plan;
        for (const auto& [name, hash] : outlines[i].images) {
            const fs::path scope = scope_of(plan);
            const Claim& claim = claims.at({scope, name});
            const ExistingImages& existing =
                scopes.try_emplace(scope, scope, course_of(plan) == Course::a).first->second;
            if (claim.hashes.size() > 1 || existing.is_taken(name, hash, claim.material_files, cache))
                add_hashed_image(plan, name);
        }
    }
}

}  // namespace kiln::offline
