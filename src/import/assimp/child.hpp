#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace kiln::offline::assimp {

/// Another program, with pipes for its stdin and stdout. It is killed when its time is up, or with this object.
class Child {
public:
    struct Ending {
        bool timed_out = false;
        int signal = 0;
        std::int64_t status = 0;
    };

    /// Throws std::runtime_error with the cause if it cannot be started.
    Child(const std::filesystem::path& program, std::vector<std::string> arguments, double seconds);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    /// These wait, and return false if the program ends first.
    bool write(std::span<const char> bytes);
    bool read(std::span<char> into);

    Ending wait();

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// The file of that name in the running program's folder.
std::filesystem::path beside_this_program(const std::string& name);

}  // namespace kiln::offline::assimp
