#pragma once

#include <memory>

#include "build/project.hpp"

namespace kiln::offline {

/// A project that is built again and again. It remembers which sources use each file, so after a save it cooks those
/// first, and looks at the others only if the save can have consequences for them.
class WatchedProject {
public:
    explicit WatchedProject(BuildOptions options);
    ~WatchedProject();

    /// Brings the outputs up to date. `changed` has the absolute paths that a Watcher of paths() has reported; the
    /// first call needs none. Returns whether the whole project was built, which alone can change paths().
    bool update(std::span<const std::string> changed, const Progress& progress = {});

    /// The state of every source after update(). Those that it did not look at count as up to date.
    const Build& build() const;
    std::vector<std::filesystem::path> paths() const;

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace kiln::offline
