// kiln's side of reading a file with Assimp. Nothing here links to it.
#include <fmt/core.h>

#include <cmath>

#include "assimp/child.hpp"
#include "assimp/messages.hpp"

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
    std::filesystem::path program = beside_this_program(program_name);
    if (std::error_code error; exists(program, error)) return program;
    throw Failure({Code::reader_failed,
                   fmt::format("this format needs Assimp, and its reader {} is missing", to_text(program)),
                   "it is built with kiln where Assimp is installed; without it, export the model as glTF or FBX"});
}

Diagnostic explain(const Child::Ending& ending, const Limits& limits) {
    constexpr const char* limit_hint = "if the file is sound, allow more with --assimp-limits";
    if (ending.timed_out) {
        return {Code::reader_failed, fmt::format("Assimp had not read it after {:.3g} seconds", limits.seconds),
                limit_hint};
    }
    if (ending.status == exit_out_of_memory) {
        return {Code::too_large, fmt::format("Assimp wants more than {:.0f} MB of memory for it", limits.megabytes),
                limit_hint};
    }
    return {Code::reader_failed,
            ending.signal != 0 ? fmt::format("Assimp crashed on it, with signal {}", ending.signal)
                               : fmt::format("Assimp's reader stopped on it, with status {}", ending.status),
            export_hint};
}

class Conversation {
public:
    explicit Conversation(const Limits& limits)
        : limits_(limits),
          child_(find_program(),
                 {fmt::format("{:.0f}", std::ceil(limits.seconds)), fmt::format("{:.0f}", std::ceil(limits.megabytes))},
                 limits.seconds) {}

    void say(Message message) {
        if (!child_.write(encode(std::move(message)))) throw Failure(explain(child_.wait(), limits_));
    }

    Message hear() {
        MessageSize size = 0;
        read({reinterpret_cast<char*>(&size), sizeof size});
        if (static_cast<double>(size) > limits_.megabytes * (1 << 20)) {
            throw std::runtime_error("it announces more than its memory can hold");
        }
        Buffer<char> bytes(size);
        read(bytes);
        return decode(bytes);
    }

private:
    void read(std::span<char> into) {
        if (!child_.read(into)) throw Failure(explain(child_.wait(), limits_));
    }

    Limits limits_;
    Child child_;
};

Result converse(const Source& source, const ImportOptions& options) {
    constexpr int most_files = 10000;
    Conversation conversation(limits_for(source.input.size(), options.assimp_limits));
    conversation.say(Request{source.stem, source.extension, options.source_metres_per_unit, options.source_up,
                             options.frame_rate, options.clips});
    conversation.say(File{true, source.input.read_all()});
    for (int files = 0; files <= most_files; ++files) {
        Message message = conversation.hear();
        if (Result* result = std::get_if<Result>(&message)) return std::move(*result);
        const Want* want = std::get_if<Want>(&message);
        if (want == nullptr) throw std::runtime_error("it speaks out of turn");
        const std::optional<Companion> file = source.find_companion(want->path);
        conversation.say(file ? File{true, file->input.read_all()} : File{});
    }
    throw Failure({Code::too_large, fmt::format("it names more than {} other files", most_files), export_hint});
}

/// The reader hands names on as the file's bytes.
void decode_names(Scene& scene, const Encoding& encoding) {
    if (encoding.is_utf8()) return;
    const auto decode_name = [&](std::string& name) {
        if (!is_utf8(name)) name = encoding.decode(name);
    };
    for (Node& node : scene.nodes) decode_name(node.name);
    for (Mesh& mesh : scene.meshes) decode_name(mesh.name);
    for (Material& material : scene.materials) decode_name(material.name);
    for (Morph& morph : scene.morphs) decode_name(morph.name);
    for (Clip& clip : scene.clips) decode_name(clip.take);
    for (Image& image : scene.images) std::ranges::for_each(image.wanted, decode_name);
}

}  // namespace
}  // namespace assimp

Scene import_other(const Source& source, const ImportOptions& options, Warnings& warnings) {
    assimp::Result result;
    try {
        result = assimp::converse(source, options);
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
