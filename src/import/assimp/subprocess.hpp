#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace kiln::offline::assimp {

/// A child process with pipes for its stdin and stdout. The process is killed on timeout, or by the destructor.
class Subprocess {
public:
    struct ExitStatus {
        bool timed_out = false;
        int signal = 0;
        std::int64_t code = 0;
    };

    /// Throws std::runtime_error with the cause if the program cannot be started.
    Subprocess(const std::filesystem::path& program, std::vector<std::string> arguments, double timeout_seconds);
    Subprocess(const Subprocess&) = delete;
    Subprocess& operator=(const Subprocess&) = delete;
    ~Subprocess();

    /// Both block until all the bytes are transferred, and return false if the process exits first.
    bool write(std::span<const char> bytes);
    bool read(std::span<char> into);

    ExitStatus wait();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace kiln::offline::assimp
