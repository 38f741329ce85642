// Work that is done on many values at once gives what it gives on each alone.
#include <bit>

#include "fbx/curve.hpp"
#include "fbx/node_maths.hpp"
#include "support.hpp"

namespace kiln::offline::fbx {
namespace {

TEST(FbxBatches, RotationsHaveTheBitsOfSingleOnes) {
    std::vector<dvec3> own, pre;
    for (int i = 0; i < 75; ++i) {
        own.emplace_back(i * 45.0 - 900, i < 40 ? 0 : i * 13.7, i == 9 ? 1e12 : -i * 0.01);
        pre.emplace_back(i % 3 * 90, 0, i);
    }
    const dvec3 post(10, 0, -20);
    for (int order = 0; order < 6; ++order) {
        NodeValues values{.post_rotation = post, .order = static_cast<RotationOrder>(order)};
        const std::vector<glm::dquat> rotations = local_rotations(pre, own, {&post, 1}, values.order, own.size());
        for (std::size_t i = 0; i < own.size(); ++i) {
            values.pre_rotation = pre[i];
            values.rotation = own[i];
            using Bits = std::array<std::uint64_t, 4>;
            ASSERT_EQ(std::bit_cast<Bits>(rotations[i]), std::bit_cast<Bits>(local_rotation(values))) << i;
        }
    }
}

TEST(FbxBatches, ARunOfMomentsHasTheValuesOfSingleOnes) {
    Curve curve{.times = {0, 1, 2, 2 + time_tolerance / 4, 3, 4, 4, 5, 6, 7}, .values = {1, 2, 4, 8, 3, 5, 7, 9, 6, 0}};
    for (const Interpolation shape : {Interpolation::linear, Interpolation::step, Interpolation::step_next}) {
        curve.segments.assign(curve.times.size(), {shape});
        for (const Limit limit : {Limit::before, Limit::at, Limit::after}) {
            for (const double late : {0.0, 0.4, -0.4, 0.9, -1.1, 100.0}) {
                std::vector<Moment> moments;
                for (int frame = -1; frame < 9; ++frame) moments.push_back({frame + late * time_tolerance, limit});
                const std::vector<double> run = sample_curve(curve, moments).values;
                for (std::size_t i = 0; i < moments.size(); ++i) {
                    const std::array<Moment, 2> after_a_leap{{{6.5}, moments[i]}};
                    ASSERT_EQ(run[i], sample_curve(curve, after_a_leap).values[1]) << i << " late by " << late;
                }
            }
        }
    }
}

TEST(FbxBatches, CornersOfALargeMeshShareValuesAndKeepTheirOwn) {
    constexpr int corner_count = 15000;
    const auto number_at = [](int corner) {
        const int number = corner / 6 + corner % 3 * 40 + 1;
        return static_cast<float>(number);
    };
    std::string faces, normals, uvs, colors;
    for (int corner = 0; corner < corner_count; ++corner) {
        faces += corner % 3 == 0 ? "0,1,-3," : "";
        normals += fmt::format("1,0,{},", number_at(corner));
        uvs += fmt::format("{},0,", corner);
        colors += fmt::format("1,1,1,{},", number_at(corner));
    }
    const char* mapping = R"(MappingInformationType: "ByPolygonVertex" ReferenceInformationType: "Direct")";
    const File file = File().model(1, "Scan").geometry(
        2, 1,
        fmt::format(
            "Vertices: [0,0,0,1,0,0,0,1,0] PolygonVertexIndex: [{1}] LayerElementNormal: 0 {{ {0} Normals: [{2}] }} "
            "LayerElementUV: 0 {{ {0} UV: [{3}] }} LayerElementColor: 0 {{ {0} Colors: [{4}] }}",
            mapping, faces, normals, uvs, colors));
    for (const bool big_endian : {false, true}) {
        const Imported imported = import_bytes(as_binary(file, {.big_endian = big_endian}));
        const RawMesh& mesh = imported.scene.meshes.at(0);
        EXPECT_LT(mesh.normals.values.size(), corner_count / 4U);
        for (int corner = 0; corner < corner_count; ++corner) {
            const auto value_of = [&](const auto& attribute) {
                return attribute.values[mesh.indices_of(attribute)[static_cast<std::size_t>(corner)]];
            };
            ASSERT_EQ(value_of(mesh.normals), vec3(1, 0, number_at(corner)));
            ASSERT_EQ(value_of(mesh.uv_sets.at(0)), vec2(corner, 0));
            ASSERT_EQ(value_of(mesh.color_sets.at(0)), vec4(1, 1, 1, number_at(corner)));
        }
    }
}

}  // namespace
}  // namespace kiln::offline::fbx
