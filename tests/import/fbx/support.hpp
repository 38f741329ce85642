// Tests spell a file as FBX text, but with arrays as `[1,2,3]`. It is then written in both forms.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <glm/glm.hpp>
#include <glm/gtc/matrix_transform.hpp>

#include "import/import.hpp"

namespace kiln::offline::fbx {

using glm::dmat4;
using glm::dvec3;
using glm::vec2;
using glm::vec3;
using glm::vec4;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::FloatEq;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pointwise;

struct File {
    std::string objects = {};
    std::string connections = {};
    /// Later properties win, so a test can add to these. A metre and one frame a second keep sums simple.
    std::string settings = {};
    std::string rest = {};  ///< More top-level records. Before version 6000, the content of Takes.
    std::string header = {};
    int version = 7400;

    /// `id` 0 is the scene.
    File& link(int source, int destination, const std::string& property = {});
    /// A node that inherits its parent's whole matrix, unless its properties say otherwise.
    File& model(int id, const std::string& name, int parent = 0, const std::string& properties = {});
    /// A geometry for a model. Its content follows that of a triangle, unless it has vertices of its own.
    File& geometry(int id, int model, const std::string& content = {});
    File& object(const std::string& kind, int id, const std::string& name, const std::string& subkind,
                 const std::string& content = {});
    /// A stack, and its bottom layer with the next id.
    File& stack(int id, const std::string& name, double start, double stop);
    /// A curve node, and its curves with the next three ids. An empty curve is left out.
    File& animate(int id, int layer, int target, const std::string& property, const std::vector<std::string>& curves,
                  const std::string& defaults = {});
};

inline const std::string triangle = "Vertices: [1,0,0, 0,2,0, 0,0,3] PolygonVertexIndex: [0,1,-3]\n";

std::string property(const std::string& name, const std::string& values, const std::string& flags = "A");
std::string properties(const std::string& list);
std::string ticks(double seconds);

struct Key {
    double time = 0;
    double value = 0;
    std::uint32_t flags = 0x4;
    float right = 0;
    float next_left = 0;
    std::uint32_t weights = 3333 | 3333 << 16;
};
/// An AnimationCurve's content.
std::string keys(const std::vector<Key>& list);

struct BinaryStyle {
    bool big_endian = false;
    bool deflated = true;
};
std::string as_text(const File& file);
std::string as_binary(const File& file, BinaryStyle style = {});

struct Imported {
    Scene scene;
    std::vector<std::string> warnings;  ///< Each as "code: message", and " xN" if it happened N times.

    std::uint32_t node(const std::string& name) const;
    /// The names of the nodes that have a track.
    std::vector<std::string> tracked(std::size_t clip = 0) const;
    /// A node's matrix in model space, at rest or at a frame of a clip.
    dmat4 matrix(const std::string& name, int frame = -1, std::size_t clip = 0) const;
    /// An instance's points in model space, skinned if it has a skin.
    std::vector<dvec3> points(std::size_t instance = 0, int frame = -1) const;
};

Imported import_bytes(const std::string& bytes, const ImportOptions& options = {});
/// Imports both forms, and expects them to agree.
Imported import_file(const File& file, const ImportOptions& options = {});
/// Everything in a scene, for comparing.
std::string dump(const Scene& scene);

/// What a user would read.
std::string error_of(const std::string& bytes, const ImportOptions& options = {});
/// The text form's, expecting the binary form to fail for the same cause.
std::string error_of(const File& file, const ImportOptions& options = {});

dmat4 move(double x, double y, double z);
dmat4 scale(double x, double y, double z);
/// Euler angles in degrees. The axis that `order` names first turns first.
dmat4 turn(double x, double y, double z, std::string_view order = "xyz");

testing::AssertionResult near(const dmat4& actual, const dmat4& expected);
/// Whether the points are those of `triangle` under this matrix.
testing::AssertionResult is_triangle_at(const std::vector<dvec3>& points, const dmat4& matrix);

}  // namespace kiln::offline::fbx
