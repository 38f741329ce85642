#include "draw/renderer.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <kiln/vector_math.hpp>
#include <optional>
#include <utility>

#include "draw/units.hpp"

namespace {

constexpr std::size_t max_lights = 8;
constexpr int shadow_size = 2048;

/// Tells the shaders what the game's models use. A driver that draws in software pays for every branch, taken or not.
std::string shader_defines(const Game& game) {
    bool dual_quaternions = false, masks = false;
    int roles = 0;
    for (const Object* object : game.objects()) {
        for (const kiln::Instance& instance : object->model().instances()) dual_quaternions |= instance.dual_quaternion;
        for (const kiln::Material& material : object->model().materials()) {
            masks |= material.alpha_mode == kiln::AlphaMode::mask;
            for (int role = 0; role < role_count; ++role) {
                if (material.texture(static_cast<kiln::TextureRole>(role))) roles |= 1 << role;
            }
        }
    }
    const auto define = [](const std::string& name, int value) {
        return "#define " + name + " " + std::to_string(value) + "\n";
    };
    return define("MAX_LIGHTS", int(max_lights)) + define("DUAL_QUATERNIONS", int(dual_quaternions)) +
           define("MASKS", int(masks)) + define("ROLES", roles);
}

/// Gives the level's lights to the program in use. Returns the view of the first directional light, which is the sun.
std::optional<View> set_lights(const Level& level, const Program& program) {
    std::optional<View> sun;
    const std::size_t count = std::min(level.lights().size(), max_lights);
    program.set("light_count", int(count));
    program.set("sun", -1);
    for (std::size_t i = 0; i < count; ++i) {
        const kiln::Light& light = level.lights()[i];
        const kiln::Matrix node = level.scenery().matrix_of(light.node);
        const kiln::Float3 direction = kiln::normalize(kiln::transform_direction(node, light.direction));
        const std::string name = "lights[" + std::to_string(i) + "].";
        program.set(name + "position", kiln::translation_of(node));
        program.set(name + "range", light.range);
        program.set(name + "direction", direction);
        program.set(name + "type", int(light.type));
        program.set(name + "color", light.color);
        program.set(name + "intensity", light.intensity);
        program.set(name + "cos_inner", std::cos(light.inner_cone));
        program.set(name + "cos_outer", std::cos(light.outer_cone));
        if (sun || light.type != kiln::LightType::directional) continue;
        sun = sun_view(direction, level.scenery().model().bounds());
        program.set("sun", int(i));
        program.set("to_sun", sun->to_clip);
    }
    return sun;
}

}  // namespace

Renderer::Renderer(const kiln::Assets& assets, const Game& game)
    : game_(game), lit_(assets, shader_defines(game)), shadow_(assets, shader_defines(game) + "#define SHADOW_PASS\n") {
    Images images;
    for (const Object* object : game.objects()) {
        if (models_.contains(object->asset.name)) continue;
        GpuModel model{Materials(assets, object->asset, images), {}};
        for (const kiln::Mesh& mesh : object->model().meshes()) model.meshes.emplace_back(mesh);
        models_.emplace(object->asset.name, std::move(model));
    }

    for (const Program* program : {&lit_, &shadow_}) {
        program->use();
        program->set("palette", palette_unit);
        program->set("more_influences", influences_unit);
        program->set("shadow_map", shadow_unit);
    }
    GLuint depths = 0;
    glGenTextures(1, &depths);
    glActiveTexture(GL_TEXTURE0 + shadow_unit);
    glBindTexture(GL_TEXTURE_2D, depths);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, shadow_size, shadow_size, 0, GL_DEPTH_COMPONENT, GL_FLOAT,
                 nullptr);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glActiveTexture(GL_TEXTURE0);  // The shadow map stays on its unit.
    glGenFramebuffers(1, &shadow_framebuffer_);
    glBindFramebuffer(GL_FRAMEBUFFER, shadow_framebuffer_);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, depths, 0);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);

    glEnable(GL_DEPTH_TEST);
    glEnable(GL_FRAMEBUFFER_SRGB);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    glClearColor(0.22F, 0.36F, 0.58F, 1);
}

void Renderer::add_parts(const Object& object, const View& view, int height) {
    const GpuModel& model = models_.at(object.asset.name);
    for (const kiln::Instance& instance : object.model().instances()) {
        if (!object.pose.visible(instance.node)) continue;
        const kiln::Mesh mesh = object.model().meshes()[instance.mesh];
        const kiln::Matrix to_world = object.world * object.pose.palette()[instance.joint];
        const kiln::Lod lod =
            mesh.choose_lod(kiln::pixels_per_unit(mesh.bounds, to_world, view.eye, view.zoom * float(height) / 2));
        for (std::size_t i = 0; i < lod.sections.size(); ++i) {
            const kiln::Section& section = lod.sections[i];
            const std::uint32_t material = instance.materials[i];
            const bool blended = object.model().materials()[material].alpha_mode == kiln::AlphaMode::blend;
            const kiln::Float3 centre = (section.bounds.lower + section.bounds.upper) * 0.5F;
            const float distance = kiln::length(kiln::transform_point(to_world, centre) - view.eye);
            parts_.push_back({&object, &model, instance, section, material, blended, distance});
        }
    }
}

void Renderer::draw_parts(std::span<const Part> parts, const View& view, const Program& program) const {
    program.use();
    program.set("eye", view.eye);
    program.set("to_clip", view.to_clip);
    program.set("w_row", view.w_row);
    palette_.bind(palette_unit);
    const Object* posed = nullptr;
    for (const Part& part : parts) {
        const Object& object = *part.object;
        if (std::exchange(posed, &object) != &object) palette_.fill(std::as_bytes(object.pose.palette()));
        program.set("world", object.world);
        program.set("rigid_joint", part.instance.skinned ? -1 : int(part.instance.joint));
        program.set("dual_quaternion", part.instance.dual_quaternion ? 1 : 0);
        program.set("glow", object.glow[part.instance.node]);
        glFrontFace(object.pose.mirrored(part.instance) != (kiln::determinant(object.world) < 0) ? GL_CW : GL_CCW);
        part.model->materials.bind(part.material, program);
        part.model->meshes[part.instance.mesh].draw(part.section, program);
    }
    glDepthMask(GL_TRUE);  // Or else the next glClear would keep the depths.
}

void Renderer::draw_shadows(std::span<const Part> parts, const View& sun) const {
    glBindFramebuffer(GL_FRAMEBUFFER, shadow_framebuffer_);
    glViewport(0, 0, shadow_size, shadow_size);
    glClear(GL_DEPTH_BUFFER_BIT);
    draw_parts(parts, sun, shadow_);
}

void Renderer::draw(GLuint framebuffer, int width, int height) {
    const kiln::Float3 chest = kiln::translation_of(game_.robot().object().world) + kiln::Float3{0, 1.4F, 0};
    const View view = follow_view(game_.level().scenery(), chest, game_.orbit(), float(width) / float(height));
    parts_.clear();
    for (const Object* object : game_.objects()) add_parts(*object, view, height);
    const auto blended = std::stable_partition(parts_.begin(), parts_.end(), [](const Part& p) { return !p.blended; });
    std::stable_sort(blended, parts_.end(), [](const Part& a, const Part& b) { return a.distance > b.distance; });

    lit_.use();
    if (const std::optional<View> sun = set_lights(game_.level(), lit_)) draw_shadows({parts_.begin(), blended}, *sun);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glViewport(0, 0, width, height);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    draw_parts(parts_, view, lit_);
}
