#include "draw/renderer.hpp"

#include <bit>
#include <cmath>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_projection.hpp>

#include "draw/markers.hpp"

namespace kiln::viewer {
namespace {

constexpr int shadow_side = 1024;

/// The lights turn with the camera, so that no side of a model is left in the dark.
glm::mat3 light_axes(const Camera& camera, float yaw, float pitch) {
    return Camera{.yaw = camera.yaw + yaw, .pitch = pitch}.axes();
}

glm::mat3 key_axes(const Camera& camera) {
    return light_axes(camera, -42, 48);
}

/// `scene` holds all that is drawn.
FrameBlock frame_for(const Camera& camera, glm::vec2 size, const Box& scene) {
    return {.world_to_clip = camera.world_to_clip(size.x / size.y, scene),
            .eye = {camera.eye(), camera.frustum_height() / size.y},
            .target = {camera.target, camera.distance},
            .key = {key_axes(camera)[2], 0},
            .fill = {light_axes(camera, 70, 10)[2], 0}};
}

/// Returns axes whose third points to a directional light.
glm::mat3 axes_towards(const WorldLight& light) {
    const glm::vec3 back = -light.direction;
    return Camera{.yaw = glm::degrees(std::atan2(back.x, back.z)),
                  .pitch = glm::degrees(std::asin(std::clamp(back.y, -1.0F, 1.0F)))}
        .axes();
}

/// Returns the box around the meshes and the gizmos.
Box reach_of(const FrameInput& input) {
    if (input.crowd) return input.crowd->crowd->bounds;
    Box box = input.actor.conservative_bounds(input.placements);
    for (const glm::vec3& joint : input.actor.source_joints(input.display, input.camera)) box.add(joint);
    for (const std::uint32_t node : marked_nodes(input)) box.add(glm::vec3(input.placements[0].node_to_world(node)[3]));
    if (!input.shows_collision()) return box;
    for (const Placement& placement : input.placements) {
        for (const Collider& collider : placement.model().colliders()) box.add(placement.bounds_of(collider));
    }
    return box;
}

void add_shadows(FrameBlock& frame, const glm::mat3& key, const Box& scene) {
    if (scene.empty()) return;
    const glm::mat4 to_light(glm::transpose(key));
    const Box in_light_space = apply(to_light, scene);
    const glm::vec3 centre = in_light_space.centre();
    const float half = 0.53F * std::max(in_light_space.size().x, in_light_space.size().y),
                depth = glm::length(in_light_space.size());
    if (!(half > 0)) return;
    frame.world_to_shadow = glm::ortho(centre.x - half, centre.x + half, centre.y - half, centre.y + half,
                                       -centre.z - depth, -centre.z + depth) *
                            to_light;
    frame.key.w = 2 * half / shadow_side;
}

}  // namespace

Renderer::Renderer() {
    bind_texture(unit_shadow, GL_TEXTURE_2D, shadow_map_);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, shadow_side, shadow_side, 0, GL_DEPTH_COMPONENT, GL_FLOAT,
                 nullptr);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_BORDER);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_BORDER);
    const glm::vec4 unshadowed(1);
    glTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, &unshadowed.x);
    glBindFramebuffer(GL_FRAMEBUFFER, shadow_framebuffer_);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, shadow_map_, 0);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);

    glBindVertexArray(gizmo_array_);
    glBindBuffer(GL_ARRAY_BUFFER, gizmo_vertices_);
    glEnableVertexAttribArray(0);
    glEnableVertexAttribArray(1);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, sizeof(GizmoVertex), nullptr);
    glVertexAttribPointer(1, 4, GL_FLOAT, GL_FALSE, sizeof(GizmoVertex), buffer_offset(offsetof(GizmoVertex, color)));
}

void Renderer::begin(const FrameBlock& frame) {
    fill_buffer(GL_UNIFORM_BUFFER, frame_, std::as_bytes(std::span(&frame, 1)), GL_STREAM_DRAW);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, frame_);
    glDisable(GL_BLEND);
    glDepthMask(GL_TRUE);
    glDepthFunc(GL_LEQUAL);
    glEnable(GL_POLYGON_OFFSET_FILL);
}

void Renderer::draw_shadows(MeshPasses& passes) {
    glBindFramebuffer(GL_FRAMEBUFFER, shadow_framebuffer_);
    glViewport(0, 0, shadow_side, shadow_side);
    glClear(GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glPolygonOffset(2, 16);
    passes.draw_shadow_casters();
}

void Renderer::draw_backdrop(const Canvas& canvas, bool gradient) {
    canvas.bind();
    glClear(GL_DEPTH_BUFFER_BIT);
    glDisable(GL_DEPTH_TEST);
    programs_.backdrop.use();
    programs_.backdrop.set("gradient", gradient);
    glBindVertexArray(no_vertices_);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glEnable(GL_DEPTH_TEST);
}

void Renderer::draw_ground(const Camera& camera, Space space) {
    Program& program = programs_.ground;
    program.use();
    program.set("ground_radius", camera.ground_radius());
    program.set("spacing", camera.grid_spacing());
    program.set("second_axis_color", to_linear(axis_colors[space == Space::d3d_z_up ? 1 : 2]));
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glPolygonOffset(3, 64);  // Keeps the ground under a model's own floor at the same height.
    glBindVertexArray(no_vertices_);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

void Renderer::draw_gizmos(GLenum primitive, std::span<const GizmoVertex> vertices) {
    if (vertices.empty()) return;
    programs_.lines.use();
    programs_.lines.set("model_to_world", glm::mat4(1));
    glBindVertexArray(gizmo_array_);
    fill_buffer(GL_ARRAY_BUFFER, gizmo_vertices_, std::as_bytes(vertices), GL_STREAM_DRAW);
    glDrawArrays(primitive, 0, static_cast<GLsizei>(vertices.size()));
}

void Renderer::draw_colliders(GpuModels& models, const FrameInput& input) {
    programs_.lines.use();
    for (const bool behind : {true, false}) {
        glDepthFunc(behind ? GL_GREATER : GL_LEQUAL);
        for (const Placement& placement : input.placements)
            models.at(placement.asset).colliders().draw(programs_.lines, placement, input.display, behind ? 0.2F : 1);
    }
}

DrawCounts Renderer::draw(const Canvas& canvas, GpuModels& models, const FrameInput& input) {
    FrameBlock frame = frame_for(input.camera, canvas.size(), reach_of(input));
    // A crowd is a benchmark: a shadow pass would draw it twice, and each member would bring its own lights.
    const bool full_lighting = !input.crowd && input.display.lit();
    const float exposure = input.placements[0].asset->exposure;
    const Box casters = input.actor.conservative_bounds(input.placements);
    std::optional<LightBuffer> own_lights;
    if (full_lighting && input.display.own_lights && exposure > 0) {
        std::vector<WorldLight> lights = shining_lights(input.actor, input.placements, input.display);
        if (!lights.empty() && lights[0].directional()) add_shadows(frame, axes_towards(lights[0]), casters);
        frame.fill.w = exposure * std::exp2(input.display.exposure);
        own_lights.emplace(std::move(lights));
    } else if (full_lighting) {
        add_shadows(frame, key_axes(input.camera), casters);
    }
    begin(frame);
    MeshPasses passes(models, programs_, input, canvas.size(), own_lights ? &*own_lights : nullptr);
    if (frame.key.w != 0) draw_shadows(passes);

    draw_backdrop(canvas, input.display.ground);
    glPolygonOffset(1, 2);  // Pushes surfaces back, so that lines on them pass the depth test.
    passes.draw_opaque();
    glDepthMask(GL_FALSE);
    if (input.display.ground) draw_ground(input.camera, input.actor.model().space());
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glPolygonOffset(1, 2);
    passes.draw_transparent();
    passes.draw_overlays();
    if (input.shows_collision()) draw_colliders(models, input);

    const Gizmos gizmos = gizmos_for(input);
    draw_gizmos(GL_LINES, gizmos.lines);
    glDepthMask(GL_TRUE);
    if (!gizmos.triangles.empty()) glClear(GL_DEPTH_BUFFER_BIT);
    draw_gizmos(GL_TRIANGLES, gizmos.triangles);
    glDisable(GL_DEPTH_TEST);
    draw_gizmos(GL_LINES, gizmos.lines_on_top);
    canvas.resolve();
    return passes.counts();
}

std::optional<std::uint32_t> Renderer::pick(glm::ivec2 size, glm::ivec2 pixel, GpuModels& models,
                                            const FrameInput& input) {
    // The one pixel fills a target of its own.
    FrameBlock frame = frame_for(input.camera, size, reach_of(input));
    const glm::vec2 centre = glm::vec2(pixel.x, size.y - 1 - pixel.y) + 0.5F;
    frame.world_to_clip = glm::pickMatrix(centre, glm::vec2(1), glm::ivec4(0, 0, size)) * frame.world_to_clip;
    begin(frame);
    const ColorTarget target({1, 1});
    const GlRenderbuffer depth;
    attach_storage(GL_DEPTH_ATTACHMENT, depth, GL_DEPTH_COMPONENT24, {1, 1}, 0);
    glViewport(0, 0, 1, 1);
    glClearColor(0, 0, 0, 0);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glPolygonOffset(0, 0);
    MeshPasses(models, programs_, input, size, nullptr).draw_identities();
    draw_gizmos(GL_TRIANGLES, marker_targets(input));
    glDisable(GL_DEPTH_TEST);
    const auto identity = std::bit_cast<std::uint32_t>(target.read().rgba[0]);
    return identity == 0 ? std::nullopt : std::optional(identity - 1);
}

void Renderer::draw_empty(const Canvas& canvas, const Camera& camera) {
    begin(frame_for(camera, canvas.size(), {}));
    draw_backdrop(canvas, true);
    draw_ground(camera, Space::gltf);
    canvas.resolve();
}

}  // namespace kiln::viewer
