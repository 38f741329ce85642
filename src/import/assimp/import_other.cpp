// Imports a file by running kiln-assimp in a subprocess. This side does not link to Assimp.
#include <fmt/core.h>

#include <cmath>

#include "assimp/messages.hpp"
#include "assimp/subprocess.hpp"
#include "base/program.hpp"

namespace kiln::offline {
namespace assimp {
namespace {

#ifdef _WIN32
constexpr const char* program_name = "kiln-assimp.exe";
#else
constexpr const char* program_name = "kiln-assimp";
#endif

constexpr const char* export_hint = "export it again, best as glTF or FBX";

struct Limits {
    double seconds;
    double megabytes;
};

Limits limits_for(std::uint64_t source_size, double factor) {
    const double megabytes = static_cast<double>(source_size) / (1 << 20);
    return {std::min(factor * (60 + 2 * megabytes), 1e6), std::min(factor * (2048 + 64 * megabytes), 1e9)};
}

std::filesystem::path find_program() {
    std::filesystem::path program = program_folder() / program_name;
    if (std::error_code error; exists(program, error)) return program;
    throw Failure({Code::reader_failed,
                   fmt::format("this format needs Assimp, and its reader {} is missing", to_text(program)),
                   "it is built with kiln where Assimp is installed; without it, export the model as glTF or FBX"});
}

Diagnostic describe_exit(const Subprocess::ExitStatus& exit_status, const Limits& limits) {
    constexpr const char* limit_hint = "if the file is sound, allow more with --assimp-limits";
    if (exit_status.timed_out) {
        return {Code::reader_failed, fmt::format("Assimp had not read it after {:.3g} seconds", limits.seconds),
                limit_hint};
    }
    if (exit_status.code == exit_out_of_memory) {
        return {Code::too_large, fmt::format("Assimp wants more than {:.0f} MB of memory for it", limits.megabytes),
                limit_hint};
    }
    return {Code::reader_failed,
            exit_status.signal != 0 ? fmt::format("Assimp crashed on it, with signal {}", exit_status.signal)
                                    : fmt::format("Assimp's reader stopped on it, with status {}", exit_status.code),
            export_hint};
}

class ReaderConnection {
public:
    explicit ReaderConnection(const Limits& limits)
        : limits_(limits),
          process_(
              find_program(),
              {fmt::format("{:.0f}", std::ceil(limits.seconds)), fmt::format("{:.0f}", std::ceil(limits.megabytes))},
              limits.seconds) {}

    void send(Message message) {
        if (!process_.write(encode(std::move(message)))) throw Failure(describe_exit(process_.wait(), limits_));
    }

    Message receive() {
        MessageSize size = 0;
        read({reinterpret_cast<char*>(&size), sizeof size});
        if (static_cast<double>(size) > limits_.megabytes * (1 << 20)) {
            throw std::runtime_error("it announced a message larger than its memory limit");
        }
        Buffer<char> bytes(size);
        read(bytes);
        return decode(bytes);
    }

private:
    void read(std::span<char> into) {
        if (!process_.read(into)) throw Failure(describe_exit(process_.wait(), limits_));
    }

    Limits limits_;
    Subprocess process_;
};

ImportResult run_reader(const Source& source, const ImportOptions& options) {
    constexpr int max_files = 10000;
    ReaderConnection reader(limits_for(source.input.size(), options.assimp_limits));
    reader.send(Request{source.stem, source.extension, options.source_metres_per_unit, options.source_up,
                        options.frame_rate, options.clips, options.even_frames});
    reader.send(File{true, source.input.read_all()});
    for (int files = 0; files <= max_files; ++files) {
        Message message = reader.receive();
        if (ImportResult* result = std::get_if<ImportResult>(&message)) return std::move(*result);
        const FileRequest* want = std::get_if<FileRequest>(&message);
        if (want == nullptr) throw std::runtime_error("it sent an unexpected message");
        const std::optional<Companion> file = source.find_companion(want->path);
        reader.send(file ? File{true, file->input.read_all()} : File{});
    }
    throw Failure({Code::too_large, fmt::format("it names more than {} other files", max_files), export_hint});
}

/// Converts names to UTF-8. kiln-assimp returns them in the source's own encoding.
void decode_names(Scene& scene, const Encoding& encoding) {
    if (encoding.is_utf8()) return;
    const auto decode_name = [&](std::string& name) {
        if (!is_utf8(name)) name = encoding.decode(name);
    };
    for (SceneNode& node : scene.nodes) decode_name(node.name);
    for (RawMesh& mesh : scene.meshes) decode_name(mesh.name);
    for (SceneMaterial& material : scene.materials) decode_name(material.name);
    for (SceneMorph& morph : scene.morphs) decode_name(morph.name);
    for (RawClip& clip : scene.clips) decode_name(clip.take);
    for (Image& image : scene.images) std::ranges::for_each(image.wanted, decode_name);
}

}  // namespace
}  // namespace assimp

Scene import_other(const Source& source, const ImportOptions& options, Warnings& warnings) {
    assimp::ImportResult result;
    try {
        result = assimp::run_reader(source, options);
    } catch (const Failure&) {
        throw;
    } catch (const std::runtime_error& error) {
        throw Failure({Code::reader_failed, fmt::format("{} does not work: {}", assimp::program_name, error.what()),
                       "install it again along with kiln"});
    }
    for (Diagnostic& diagnostic : result.diagnostics) {
        if (diagnostic.fatal) throw Failure(std::move(diagnostic));
        warnings.add(std::move(diagnostic));
    }
    assimp::decode_names(result.scene, options.encoding);
    return std::move(result.scene);
}

}  // namespace kiln::offline
