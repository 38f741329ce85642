#include <gmock/gmock.h>

#include <cstring>
#include <set>

#include "scene/vertex_spec.hpp"
#include "scene/vertex_values.hpp"
#include "shapes.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

std::string failure_of(const std::function<void()>& work) {
    try {
        work();
    } catch (const offline::Failure& failure) {
        return failure.diagnostic().message + "; " + failure.diagnostic().hint;
    }
    return "no failure";
}

std::string messages(const Shipped& shipped) {
    std::string all;
    for (const offline::Diagnostic& warning : shipped.warnings.list()) all += warning.message;
    return all;
}

template <class Vertex>
Vertex vertex_at(const Mesh& mesh, std::uint32_t index) {
    Vertex vertex;
    std::memcpy(&vertex, &mesh.vertex_bytes[index * sizeof vertex], sizeof vertex);
    return vertex;
}

double angle(const glm::dvec3& a, const glm::dvec3& b) {
    return std::atan2(glm::length(glm::cross(a, b)), glm::dot(a, b));
}

Scene tiled_torus(float tiles) {
    Scene scene = torus();
    for (glm::vec2& uv : scene.meshes[0].uv_sets[0].values) uv = uv * tiles - 0.3F;
    scene.images.push_back({.path = "a.png"});
    scene.materials[0].textures.push_back({.image = 0});
    return scene;
}

/// Each point of a small sheet hangs on `influences` of `joints` joints.
Scene crowded_skin(std::uint32_t joints, std::uint32_t influences) {
    Scene scene;
    offline::RawMesh& mesh = add_sheet(scene, 20, 20, [](float u, float v) { return glm::vec3(u, v, 0); });
    for (std::uint32_t i = 0; i < joints; ++i) {
        scene.nodes.push_back({"joint" + std::to_string(i)});
        scene.instances[0].skin.push_back({i + 1});
    }
    mesh.weights.starts = {0};
    for (std::uint32_t i = 0; i < mesh.positions.size(); ++i) {
        for (std::uint32_t k = 0; k < influences; ++k)
            mesh.weights.influences.push_back({(i + k) % joints, static_cast<float>(1 + (i * 7 + k * k * i) % 23)});
        mesh.weights.starts.push_back((i + 1) * influences);
    }
    return scene;
}

TEST(CompactVertex, UnpacksAsTheManualSaysWithinItsStatedErrors) {
    struct Vertex {
        glm::u16vec4 position;
        glm::i8vec4 normal, tangent;
        glm::u16vec2 uv;
    };
    const Shipped full(tiled_torus(3), {}), compact(tiled_torus(3), {"compact"});
    const Mesh given = full.mesh(), mesh = compact.mesh();
    ASSERT_EQ(mesh.vertex_stride, 20);
    ASSERT_EQ(triangles_of(mesh, mesh.sections), triangles_of(given, given.sections));
    const VertexAttribute position = mesh.layout[0], uv = mesh.layout[3];

    std::array<double, 4> errors{};
    for (std::uint32_t i = 0; i < mesh.vertex_count; ++i) {
        const auto v = vertex_at<Vertex>(mesh, i);
        const glm::vec3 p = glm::vec3(v.position) / 65535.0F * loaded(position.scale) + loaded(position.bias);
        const glm::vec2 t = glm::vec3(v.uv, 0) / 65535.0F * loaded(uv.scale) + loaded(uv.bias);
        const glm::vec2 slide = glm::abs(t - glm::vec2(read(given, Semantic::uv, i)));
        errors[0] = std::max<double>(errors[0], glm::distance(glm::vec4(p, 1), read(given, Semantic::position, i)));
        errors[1] = std::max(errors[1], angle(v.normal, read(given, Semantic::normal, i)));
        errors[2] = std::max(errors[2], angle(v.tangent, read(given, Semantic::tangent, i)));
        errors[3] = std::max<double>({errors[3], slide.x, slide.y});
        ASSERT_EQ(v.position.w, 65535);
        ASSERT_EQ(v.tangent.w, 127 * read(given, Semantic::tangent, i).w);
        ASSERT_EQ(glm::vec4(p, 1), read(mesh, Semantic::position, i));
        ASSERT_EQ(glm::clamp(p, loaded(mesh.bounds.lower), loaded(mesh.bounds.upper)), p);
    }
    // Half a step on each axis.
    const std::array bounds{0.87 * 3 / 65535, 0.87 / 127, 0.87 / 127, 0.51 * 3 / 65535};
    for (std::size_t i = 0; i < 4; ++i) {
        EXPECT_NEAR(mesh.layout[i].error, errors[i], errors[i] / 1000) << i;
        EXPECT_LT(errors[i], bounds[i]) << i;
        EXPECT_EQ(given.layout[i].error, 0);
    }
    EXPECT_EQ(uv.name, "map");
    EXPECT_EQ(messages(compact), "");
}

TEST(CompactVertex, LeavesUvsInTheUnitSquareUnscaled) {
    const Shipped compact(torus(), {"compact"});
    EXPECT_EQ(loaded(compact.mesh().layout[3].scale), glm::vec3(1));
    EXPECT_EQ(loaded(compact.mesh().layout[3].bias), glm::vec3(0));
}

TEST(CompactVertex, WeightsAddUpToOneAndStayInOrder) {
    for (const std::uint32_t influences : {3U, 4U, 7U, 14U}) {
        const Shipped full(crowded_skin(30, influences), {}), compact(crowded_skin(30, influences), {"compact"});
        const Mesh mesh = compact.mesh();
        const std::uint32_t sets = (influences + 3) / 4;
        ASSERT_EQ(mesh.vertex_stride, 20 + 8 * sets);
        for (std::uint32_t i = 0; i < mesh.vertex_count; ++i) {
            long sum = 0, last = 255;
            for (std::uint32_t set = 0; set < sets; ++set) {
                ASSERT_EQ(read(mesh, Semantic::joints, i, set), read(full.mesh(), Semantic::joints, i, set));
                for (int k = 0; k < 4; ++k) {
                    const float weight = read(mesh, Semantic::weights, i, set)[k];
                    ASSERT_NEAR(weight, read(full.mesh(), Semantic::weights, i, set)[k], 1.0 / 255);
                    ASSERT_LE(std::lround(255 * weight), last);
                    sum += last = std::lround(255 * weight);
                }
            }
            ASSERT_EQ(sum, 255);
        }
    }
}

TEST(CompactVertex, WidensJointsPast256) {
    EXPECT_EQ(Shipped(crowded_skin(256, 2), {"compact"}).mesh().vertex_stride, 28);
    EXPECT_EQ(Shipped(crowded_skin(257, 2), {"compact"}).mesh().vertex_stride, 32);
}

TEST(CompactVertex, MeshesThatMeetRoundAlikeAndOthersKeepTheirPrecision) {
    Scene scene;
    add_sheet(scene, 4, 16, [](float u, float v) { return glm::vec3(-0.37F * u, v / 3, v * v / 7); });
    add_sheet(scene, 4, 16, [](float u, float v) { return glm::vec3(5.3F * u, v / 3, v * v / 7); });
    add_sheet(scene, 4, 4, [](float u, float v) { return glm::vec3(u, v, 9) / 64.0F; });
    const Shipped compact(std::move(scene), {"compact"});
    const auto edge = [&](std::size_t index) {
        std::set<std::array<float, 3>> points;
        for (std::uint32_t i = 0; i < compact.mesh(index).vertex_count; ++i) {
            const glm::vec4 p = read(compact.mesh(index), Semantic::position, i);
            if (std::abs(p.x) < 0.01F) points.insert({p.x, p.y, p.z});
        }
        return points;
    };
    EXPECT_EQ(edge(0).size(), 17);
    EXPECT_EQ(edge(0), edge(1));
    EXPECT_EQ(compact.mesh(2).layout[0].scale.x, 1.0F / 64);
}

TEST(CompactVertex, WarnsWhereRoundingShows) {
    Scene large = torus();
    large.nodes[0].rest.scale = glm::vec3(400);
    EXPECT_THAT(messages(Shipped(std::move(large), {"compact"})), HasSubstr("moves the vertices of mesh \"sheet\""));

    Scene uneven;
    add_sheet(uneven, 20, 20, [](float u, float v) { return glm::vec3(u == 1 ? 10 : u / 1000, v / 1000, 0); });
    EXPECT_THAT(messages(Shipped(std::move(uneven), {"compact"})), HasSubstr("misshapes"));

    EXPECT_THAT(messages(Shipped(tiled_torus(100), {"compact"})), HasSubstr("moves the UVs"));
    Scene bare = tiled_torus(100);
    bare.materials[0].textures.clear();
    EXPECT_EQ(messages(Shipped(std::move(bare), {"compact"})), "");

    for (const float red : {0.3F, 4.0F}) {
        Scene lit = torus();
        lit.meshes[0].color_sets.push_back({"", {lit.meshes[0].positions.size(), {red, 0, 0, 1}}});
        EXPECT_EQ(messages(Shipped(std::move(lit), {"compact"})).find("colours") != std::string::npos, red > 1);
    }
}

TEST(ExactVertex, FillsAnEnginesStruct) {
    struct Vertex {
        glm::vec2 uv;
        glm::vec4 position;
        std::uint32_t spare;
        glm::vec3 normal, tangent, bitangent;
        glm::u8vec4 color;
        glm::vec2 lightmap;
        glm::vec4 joints, weights;
        std::array<std::uint32_t, 2> tail;
    };
    const auto scene = [] {
        Scene two = arm();
        add_sheet(two, 1, 1, [](float u, float v) { return glm::vec3(u, v, u); }).uv_sets.clear();
        return two;
    };
    const Shipped full(scene(), {});
    const Shipped exact(scene(), {"uv, position:float4, pad:4, normal, tangent:float3, bitangent, color:unorm8x4, uv1, "
                                  "joints:float4, weights:float4, pad:8"});
    for (const Instance& instance : exact.model.instances()) {
        const Mesh mesh = exact.mesh(instance.mesh), given = full.mesh(instance.mesh);
        ASSERT_EQ(mesh.vertex_stride, sizeof(Vertex));
        for (std::uint32_t i = 0; i < mesh.vertex_count; ++i) {
            const auto v = vertex_at<Vertex>(mesh, i);
            ASSERT_EQ(v.position, read(given, Semantic::position, i));
            ASSERT_EQ(v.normal, glm::vec3(read(given, Semantic::normal, i)));
            ASSERT_EQ(v.color, glm::u8vec4(255));
            ASSERT_EQ(v.lightmap, glm::vec2(0));
            ASSERT_EQ(v.spare | v.tail[0] | v.tail[1], 0);
            if (instance.skinned) {
                const glm::vec4 tangent = read(given, Semantic::tangent, i);
                ASSERT_EQ(v.uv, glm::vec2(read(given, Semantic::uv, i)));
                ASSERT_EQ(v.tangent, glm::vec3(tangent));
                ASSERT_EQ(v.bitangent, tangent.w * glm::cross(v.normal, v.tangent));
                ASSERT_EQ(v.joints, read(given, Semantic::joints, i));
                ASSERT_EQ(v.weights, read(given, Semantic::weights, i));
            } else {
                ASSERT_NEAR(glm::determinant(glm::mat3(v.normal, v.tangent, v.bitangent)), 1, 1e-5);
                ASSERT_EQ(v.joints, glm::vec4(instance.joint, 0, 0, 0));
                ASSERT_EQ(v.weights, glm::vec4(1, 0, 0, 0));
            }
        }
    }
}

TEST(ExactVertex, EveryFormatPosesAsTheFullVertexDoes) {
    const auto posed = [](const Shipped& shipped) {
        Pose pose(shipped.model);
        pose.transforms()[1].rotation = {0.6F, 0, 0, 0.8F};
        pose.morph_weights()[0] = 0.5F;
        pose.update();
        std::vector<PosedVertex> vertices(shipped.mesh().vertex_count);
        pose.deform(shipped.model.instances()[0], vertices);
        return vertices;
    };
    const std::vector<PosedVertex> given = posed(Shipped(arm(), {}));
    for (const char* vertex :
         {"compact", "position:half4,normal:half4,tangent:half4,uv:half2,joints:uint32x4,weights:unorm8x4",
          "weights,joints:uint16x4,tangent:snorm16x4,normal:snorm16x4,position:unorm16x4",
          "position,normal:float4,tangent:float3,bitangent:snorm8x4,joints:float4,weights:float4"}) {
        const std::vector<PosedVertex> vertices = posed(Shipped(arm(), {vertex}));
        ASSERT_EQ(vertices.size(), given.size());
        for (std::size_t i = 0; i < given.size(); ++i) {
            ASSERT_LT(glm::distance(loaded(vertices[i].position), loaded(given[i].position)), 1e-3) << vertex;
            ASSERT_LT(glm::distance(loaded(vertices[i].normal), loaded(given[i].normal)), 2e-2) << vertex;
            ASSERT_LT(glm::distance(loaded(vertices[i].tangent), loaded(given[i].tangent)), 2e-2) << vertex;
        }
    }
}

TEST(ExactVertex, WhatIsLeftOutSplitsNoVertices) {
    EXPECT_EQ(Shipped(torus(), {"position,uv"}).mesh().vertex_count, 49 * 25);
    EXPECT_EQ(Shipped(torus(), {"position"}).mesh().vertex_count, 48 * 24);
}

TEST(ExactVertex, RefusesASkinThatItCannotHold) {
    const auto failure = [](std::uint32_t joints, std::uint32_t influences, const char* vertex) {
        return failure_of([&] { Shipped(crowded_skin(joints, influences), {vertex}); });
    };
    EXPECT_THAT(failure(9, 2, "position"), HasSubstr("add joints and weights"));
    EXPECT_THAT(failure(300, 2, "position,joints,weights"), HasSubstr("300 joints, too many for uint8x4"));
    EXPECT_EQ(failure(300, 5, "position,joints:uint16x4,weights,joints1:uint16x4,weights1"), "no failure");
}

TEST(ExactVertex, RefitsASkinToTheSetsThatItHas) {
    const Shipped four(crowded_skin(12, 10), {"position,joints,weights"});
    EXPECT_THAT(messages(four), HasSubstr("has up to 10 joints a vertex; refitted to 4"));
    const Shipped twelve(crowded_skin(12, 10), {"position,joints,weights,joints1,weights1,joints2,weights2"});
    EXPECT_EQ(twelve.mesh().influence_sets(), 3);
    EXPECT_EQ(messages(twelve), "");
}

TEST(ExactVertex, WarnsOfAttributesThatAMeshLacks) {
    EXPECT_EQ(messages(Shipped(torus(), {"position,normal,tangent,bitangent,uv,joints,weights"})), "");
    EXPECT_THAT(messages(Shipped(torus(), {"position,uv,uv1"})),
                testing::AllOf(HasSubstr("asks for uv1"), HasSubstr("it is zero")));
    EXPECT_THAT(messages(Shipped(torus(), {"position,color"})), HasSubstr("it is white"));
    Scene bare = torus();
    bare.meshes[0].uv_sets.clear();
    EXPECT_THAT(messages(Shipped(std::move(bare), {"position,tangent"})), HasSubstr("has no UVs"));
}

TEST(VertexSpec, HasOneSpelling) {
    const std::string spelt = "pad:8,position:float3,uv1:half2,pad:4";
    EXPECT_EQ(to_string(offline::parse_vertex_spec("pad:4,pad:4, position0 ,\r\n uv1 : half2,pad:4")), spelt);
    EXPECT_EQ(to_string(offline::parse_vertex_spec(spelt)), spelt);
}

TEST(VertexSpec, SaysWhatIsWrong) {
    for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
             {"", "no attribute \"\""},
             {"small", "give full, compact, or a list"},
             {"position,", "no attribute \"\""},
             {"normal", "no position"},
             {"position,uv,uv0", "uv is in the list twice"},
             {"position,normal1", "the last of its kind is normal"},
             {"position:snorm8x4", "it takes float3, float4, half4, unorm16x4"},
             {"position:", "cannot be \"\""},
             {"position,pad:3", "multiple of 4"},
             {"position,pad", "multiple of 4"},
             {"position,pad:4294967292", "multiple of 4"},
             {"position,pad:248", "at most 256"},
             {"position,joints", "in pairs"},
             {"position,joints1,weights1", "needs a first set"},
             {"position,joints,weights,joints2,weights2", "joints2 needs joints1"},
             {"position,joints,weights,joints1,weights1:float4", "same format"}}) {
        EXPECT_THAT(failure_of([&, &spec = text] { offline::parse_vertex_spec(spec); }), HasSubstr(cause)) << text;
    }
}

TEST(Half, IsTheNearestOneByIeee754) {
    const auto store = [](double value) {
        std::array<std::uint16_t, 2> bits{};
        const glm::vec4 given{glm::dvec4(value)};
        glm::vec4 back;
        offline::store({Semantic::uv, 0, VertexFormat::half2}, {&given, 1}, reinterpret_cast<char*>(bits.data()),
                       &back);
        return std::pair(int{bits[0]}, double{back.x});
    };
    const auto value_of = [](int bits) {
        return bits < 1024 ? std::ldexp(bits, -24) : std::ldexp(1024 + bits % 1024, bits / 1024 - 25);
    };
    for (int bits = 1; bits < 0x7C00; ++bits) {
        ASSERT_EQ(store(value_of(bits)), std::pair(bits, value_of(bits)));
        ASSERT_EQ(store(-value_of(bits)), std::pair(bits | 0x8000, -value_of(bits)));
        ASSERT_EQ(store((value_of(bits - 1) + value_of(bits)) / 2).first, bits & ~1);
    }
    EXPECT_EQ(store(1e9).second, 65504);
}

}  // namespace
}  // namespace kiln::test
