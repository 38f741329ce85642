// A physics engine takes the runtime's colliders as they are, and a ball comes to rest on each.
#include <btBulletDynamicsCommon.h>
#include <gtest/gtest.h>

#include <memory>

#include "sketch.hpp"
#include "support/files.hpp"
#include "support/models.hpp"

namespace kiln::test {
namespace {

btVector3 to_bullet(const Float3& v) {
    return {v.x, v.y, v.z};
}

class BulletLevel {
public:
    explicit BulletLevel(const Model& model) {
        for (const Collider& collider : model.colliders()) {
            btCollisionObject& body = *bodies_.emplace_back(std::make_unique<btCollisionObject>());
            body.setCollisionShape(shapes_.emplace_back(shape_of(collider)).get());
            body.getCollisionShape()->setMargin(collider.radius > 0 ? collider.radius : 0.001F);
            const Float4& q = collider.rotation;
            body.setWorldTransform(btTransform({q.x, q.y, q.z, q.w}, to_bullet(collider.position)));
            world_.addCollisionObject(&body);
        }
    }

    /// Returns the height of the ball's lowest point after two seconds. The ball can only move up and down.
    float drop_ball(const btVector3& from, const btVector3& up) {
        constexpr float radius = 0.2F;
        btSphereShape shape(radius);
        btRigidBody ball(1, nullptr, &shape);
        ball.setWorldTransform(btTransform(btQuaternion::getIdentity(), from));
        ball.setLinearFactor(up);
        world_.setGravity(up * -9.8F);
        world_.addRigidBody(&ball);
        for (int step = 0; step < 480; ++step) world_.stepSimulation(1.0F / 240, 0);
        world_.removeRigidBody(&ball);
        return ball.getWorldTransform().getOrigin().dot(up) - radius;
    }

private:
    std::unique_ptr<btCollisionShape> shape_of(const Collider& collider) {
        const auto vertex_count = static_cast<int>(collider.vertices.size());
        switch (collider.shape) {
            case ColliderShape::box:
                return std::make_unique<btBoxShape>(to_bullet(collider.half_extents));
            case ColliderShape::sphere:
                return std::make_unique<btSphereShape>(collider.radius);
            case ColliderShape::capsule:
                return std::make_unique<btCapsuleShape>(collider.radius, 2 * collider.half_height);
            case ColliderShape::hull:
                return std::make_unique<btConvexHullShape>(&collider.vertices[0].x, vertex_count, int{sizeof(Float3)});
            case ColliderShape::mesh:
                break;
        }
        btIndexedMesh mesh;
        mesh.m_numTriangles = static_cast<int>(collider.indices.size() / 3);
        mesh.m_triangleIndexBase = reinterpret_cast<const unsigned char*>(collider.indices.data());
        mesh.m_triangleIndexStride = 3 * sizeof(std::uint32_t);
        mesh.m_numVertices = vertex_count;
        mesh.m_vertexBase = reinterpret_cast<const unsigned char*>(collider.vertices.data());
        mesh.m_vertexStride = sizeof(Float3);
        arrays_.emplace_back(std::make_unique<btTriangleIndexVertexArray>())->addIndexedMesh(mesh);
        return std::make_unique<btBvhTriangleMeshShape>(arrays_.back().get(), true);
    }

    std::vector<std::unique_ptr<btTriangleIndexVertexArray>> arrays_;
    std::vector<std::unique_ptr<btCollisionShape>> shapes_;
    std::vector<std::unique_ptr<btCollisionObject>> bodies_;
    btDefaultCollisionConfiguration configuration_;
    btCollisionDispatcher dispatcher_{&configuration_};
    btDbvtBroadphase broadphase_;
    btSequentialImpulseConstraintSolver solver_;
    btDiscreteDynamicsWorld world_{&dispatcher_, &broadphase_, &solver_, &configuration_};
};

TEST(Bullet, ABallRestsOnEachKindOfShape) {
    const glm::quat lying = glm::angleAxis(glm::radians(90.0F), glm::vec3(0, 0, 1));
    const Sketch sketch{{floor_soup(20), box_soup({1, 0.25F, 1}), capsule_soup(0.5F, 0), capsule_soup(0.25F, 1)},
                        {{.name = "Level", .translation = {0, 1, 2}, .scale = {-2, 2, 2}},
                         {"Ground-colonly", 0, 0},
                         {.name = "UBX_Step", .mesh = 1, .parent = 0, .translation = {3, 0, 0}},
                         {.name = "USP_Dome", .mesh = 2, .parent = 0, .translation = {6, 0, 0}},
                         {.name = "UCP_Log", .mesh = 3, .parent = 0, .translation = {8.5F, 0.5F, 0}, .rotation = lying},
                         {.name = "UCX_Wall", .mesh = 1, .parent = 0, .translation = {12, 0, 0}, .rotation = lying}}};
    for (const Space space : {Space::gltf, Space::d3d, Space::d3d_z_up}) {
        const std::string bytes = cook_sketch(sketch, {.space = space}).bytes;
        BulletLevel level(open_model(bytes));
        const btVector3 up = space == Space::d3d_z_up ? btVector3(0, 0, 1) : btVector3(0, 1, 0);
        const btVector3 side =
            space == Space::d3d_z_up ? btVector3(0, 2, 0) : btVector3(0, 0, space == Space::d3d ? -2.0F : 2.0F);
        for (const auto& [x, height] : {std::pair(1.0F, 1.0F), {-6, 1.5F}, {-12, 2}, {-18, 2.5F}, {-24, 3}})
            EXPECT_NEAR(level.drop_ball(btVector3(x, 0, 0) + side + up * 4, up), height, 0.01) << x;
    }
}

TEST(Bullet, ABallRestsOnTheSampleLevelFromBothFiles) {
    for (const char* file : {"samples/level/Courtyard.fbx", "samples/level/Courtyard_glTF.glb"}) {
        const std::string bytes = cook_file(in_repository(file), {.space = Space::gltf});
        BulletLevel level(open_model(bytes));
        EXPECT_NEAR(level.drop_ball({-1.5F, 1.5F, 3}, {0, 1, 0}), 0, 0.01) << file;
        EXPECT_NEAR(level.drop_ball({0, 2, -3.5F}, {0, 1, 0}), 0.8, 0.01) << file;
    }
}

}  // namespace
}  // namespace kiln::test
