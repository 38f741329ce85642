#include "shipping.hpp"

#include "process/authored_lods.hpp"
#include "process/shipping.hpp"

namespace kiln::offline {

Shipping shipping_of(const CookOptions& options) {
    const Shipping preset = options.preset == Preset::ship
                                ? Shipping{.vertex = {VertexSpec::Kind::compact}, .lods = 3, .compress = true}
                                : Shipping{};
    return {options.vertex.value_or(preset.vertex), options.lods.value_or(preset.lods), options.meshlets,
            options.compress.value_or(preset.compress)};
}

void settle_authored_lods(SceneOf<OrderedMesh>& scene, std::vector<RawClip>& clips, const CookOptions& options,
                          Warnings& warnings) {
    if (options.holds_lods) {
        merge_lods(scene, clips, warnings);
    } else if (const std::size_t count = keep_finest_lods(scene, warnings); count > 0) {
        warnings.add({.code = Code::classic_limit,
                      .message = "classic files have no levels of detail, so only the finest is kept",
                      .hint = "native output keeps them",
                      .count = count});
    }
}

void ship_meshes(CookedScene& scene, const Shipping& shipping, Report& report) {
    if (shipping.vertex.kind != VertexSpec::Kind::full) {
        choose_layouts(scene, shipping.vertex, report.diagnostics);
        report.timings.finished("round");
    }
    if (shipping.lods > 0) {
        make_lods(scene, shipping.lods);
        report.timings.finished("lods");
    }
    if (shipping.meshlets) {
        for_each_mesh(scene, [](CookedMesh& mesh, std::size_t) { make_meshlets(mesh); });
        report.timings.finished("meshlets");
    }
}

}  // namespace kiln::offline
