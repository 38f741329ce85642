#include "game/collision.hpp"

#include <btBulletCollisionCommon.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <kiln/vector_math.hpp>

namespace {

btVector3 to_bullet(const kiln::Float3& v) {
    return {v.x, v.y, v.z};
}

/// A mesh's shape refers to `triangles`.
std::unique_ptr<btCollisionShape> make_shape(const kiln::Collider& collider, float scale, btTriangleMesh& triangles) {
    const auto vertex = [&](std::uint32_t index) { return to_bullet(collider.vertices[index] * scale); };
    switch (collider.shape) {
        case kiln::ColliderShape::box:
            return std::make_unique<btBoxShape>(to_bullet(collider.half_extents * scale));
        case kiln::ColliderShape::sphere:
            return std::make_unique<btSphereShape>(collider.radius * scale);
        case kiln::ColliderShape::capsule:
            return std::make_unique<btCapsuleShape>(collider.radius * scale, 2 * collider.half_height * scale);
        case kiln::ColliderShape::hull: {
            auto hull = std::make_unique<btConvexHullShape>();
            hull->setMargin(0);  // Bullet would add it all around.
            for (std::uint32_t i = 0; i < collider.vertices.size(); ++i) hull->addPoint(vertex(i));
            return hull;
        }
        case kiln::ColliderShape::mesh:
            break;
    }
    const std::span<const std::uint32_t> indices = collider.indices;
    for (std::size_t i = 0; i < indices.size(); i += 3)
        triangles.addTriangle(vertex(indices[i]), vertex(indices[i + 1]), vertex(indices[i + 2]));
    return std::make_unique<btBvhTriangleMeshShape>(&triangles, true);
}

std::string_view footstep_sound(const kiln::Model& model, std::uint32_t node) {
    for (const kiln::Instance& instance : model.instances()) {
        if (instance.node != node) continue;
        for (const std::uint32_t material : instance.materials) {
            if (const auto sound = model.materials()[material].properties().text("footstep")) return *sound;
        }
    }
    return {};
}

/// Finds the move that takes the walker out of its deepest contact.
struct DeepestContact : btCollisionWorld::ContactResultCallback {
    explicit DeepestContact(const btCollisionObject& tested) : walker(&tested) {}

    btScalar addSingleResult(btManifoldPoint& point, const btCollisionObjectWrapper* first, int /*part*/, int /*index*/,
                             const btCollisionObjectWrapper* /*second*/, int /*part*/, int /*index*/) override {
        if (const btScalar depth = -point.getDistance(); depth > way_out.length())
            way_out = point.m_normalWorldOnB * (first->getCollisionObject() == walker ? depth : -depth);
        return 0;
    }

    const btCollisionObject* walker;
    btVector3 way_out{0, 0, 0};
};

}  // namespace

struct Collision::Bullet {
    struct Body {
        btTriangleMesh triangles;
        std::unique_ptr<btCollisionShape> shape;
        btCollisionObject object;
        std::string_view sound;
    };

    std::deque<Body> bodies;  // The world refers to all of these, so it comes last.
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btCollisionWorld world{&dispatcher, &broadphase, &configuration};
};

Collision::Collision(std::span<const Object> objects) : bullet_(std::make_unique<Bullet>()) {
    for (const Object& object : objects) {
        // A collider has its own node's scale already. This game scales a prop only evenly, and never mirrors one.
        const float scale = std::cbrt(std::abs(kiln::determinant(object.world)));
        for (const kiln::Collider& collider : object.model().colliders()) {
            const kiln::Float4 turn = kiln::multiply(kiln::rotation_of(object.world), collider.rotation);
            const kiln::Float3 place = kiln::transform_point(object.world, collider.position);
            Bullet::Body& body = bullet_->bodies.emplace_back();
            body.shape = make_shape(collider, scale, body.triangles);
            body.sound = footstep_sound(object.model(), collider.node);
            body.object.setCollisionShape(body.shape.get());
            body.object.setWorldTransform(btTransform(btQuaternion(turn.x, turn.y, turn.z, turn.w), to_bullet(place)));
            body.object.setUserPointer(&body);
            bullet_->world.addCollisionObject(&body.object);
        }
    }
}

Collision::~Collision() = default;

kiln::Float3 Collision::push_out(kiln::Float3 feet) const {
    // The capsule floats a step above the feet, so that slopes and low things pass under it.
    constexpr float radius = 0.35F, height = 1.7F;
    btCapsuleShape capsule(radius, height - step_height - 2 * radius);
    btCollisionObject walker;
    walker.setCollisionShape(&capsule);
    for (int pass = 0; pass < 4; ++pass) {  // A corner takes a pass for each wall.
        walker.getWorldTransform().setOrigin(to_bullet(feet + kiln::Float3{0, (step_height + height) / 2, 0}));
        DeepestContact contact(walker);
        bullet_->world.contactTest(&walker, contact);
        feet = feet + kiln::Float3{float(contact.way_out.x()), 0, float(contact.way_out.z())};
    }
    return feet;
}

std::optional<Collision::Ground> Collision::ground(const kiln::Float3& feet) const {
    const btVector3 step(0, step_height, 0), from = to_bullet(feet) + step, to = to_bullet(feet) - step;
    btCollisionWorld::ClosestRayResultCallback ray(from, to);
    bullet_->world.rayTest(from, to, ray);
    if (!ray.hasHit()) return std::nullopt;
    const auto* body = static_cast<const Bullet::Body*>(ray.m_collisionObject->getUserPointer());
    return Ground{float(ray.m_hitPointWorld.y()), body->sound};
}
