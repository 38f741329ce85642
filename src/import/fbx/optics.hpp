// Lights and cameras.
#pragma once

#include "common/driven_values.hpp"
#include "fbx/space.hpp"
#include "fbx/takes.hpp"

namespace kiln::offline::fbx {

/// What makes a model a light, a camera or a LOD group.
struct NodeAttribute {
    ObjectIndex object = none;  ///< A NodeAttribute, or in FBX 6100 the model itself.
    Properties properties = {};
};

struct OpticsContext {
    const Objects& objects;
    const SpaceChange& space;
    DrivenValues<Target>& values;
    Scene& scene;
    Warnings& warnings;
};

/// Both return whether the scene has gained one.
bool import_light(const NodeAttribute& attribute, std::uint32_t node, const OpticsContext& context);
bool import_camera(const NodeAttribute& attribute, std::uint32_t node, const OpticsContext& context);

/// Returns whether a camera's property only restates others, which exporters animate too.
bool is_derived_camera_property(std::string_view name);

}  // namespace kiln::offline::fbx
