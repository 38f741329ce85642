// Preloaded into kiln, this makes the nth call that changes the disk go wrong. The environment says how:
//   FAULT_AT=n, with FAULT=kill (a write is first half done), FAULT=full (from then on, nothing new fits) or
//   FAULT=any shell command to run just before. FAULT_LOG=file lists the calls.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace {

template <class Function>
Function* next(Function* /*type*/, const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

std::string path_of(int file) {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(file), ignored);
}

enum class Fate { pass, full, die };

Fate fate_of(const std::string& call) {
    static std::atomic<long> calls = 0;
    const long number = ++calls;
    if (std::FILE* log = std::fopen(variable("FAULT_LOG").c_str(), "a")) {
        std::fprintf(log, "%s\n", call.c_str());
        std::fclose(log);
    }
    const std::string fault = variable("FAULT");
    if (fault.empty() || number < std::stol(variable("FAULT_AT"))) return Fate::pass;
    if (fault == "full") return Fate::full;
    if (fault == "kill") return Fate::die;
    if (number != std::stol(variable("FAULT_AT"))) return Fate::pass;
    unsetenv("LD_PRELOAD");
    return std::system(fault.c_str()) == 0 ? Fate::pass : Fate::die;
}

/// Whether a call that needs room fails.
bool refused(const std::string& call) {
    const Fate fate = fate_of(call);
    if (fate == Fate::die) std::raise(SIGKILL);
    errno = ENOSPC;
    return fate == Fate::full;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

ssize_t write(int file, const void* bytes, size_t size) {
    const auto real = next(write, "write");
    if (file <= STDERR_FILENO || !path_of(file).starts_with('/')) return real(file, bytes, size);
    const Fate fate = fate_of("write " + path_of(file));
    if (fate == Fate::pass) return real(file, bytes, size);
    real(file, bytes, size / 2);
    if (fate == Fate::die) std::raise(SIGKILL);
    errno = ENOSPC;
    return -1;
}

int fsync(int file) {
    return refused("fsync " + path_of(file)) ? -1 : next(fsync, "fsync")(file);
}

int rename(const char* from, const char* to) noexcept {
    return refused(std::string("rename ") + from + " " + to) ? -1 : next(rename, "rename")(from, to);
}

int mkdir(const char* path, mode_t mode) noexcept {
    return refused(std::string("mkdir ") + path) ? -1 : next(mkdir, "mkdir")(path, mode);
}

int remove(const char* path) noexcept {
    refused(std::string("remove ") + path);
    return next(remove, "remove")(path);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
