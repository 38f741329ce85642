// Reads EXR files through the module kiln-exr, which lies beside the program.
#include <fmt/core.h>
#include <uv.h>

#include "base/parallel.hpp"
#include "base/program.hpp"
#include "decoders/decoders.hpp"
#include "exr/request.hpp"

namespace kiln::offline {
namespace {

#ifdef _WIN32
constexpr const char* exr_module_name = "kiln-exr.dll";
#else
constexpr const char* exr_module_name = "kiln-exr.so";
#endif

/// The module stays loaded. After a failure, the next file tries again.
ReadExr* load_exr_module() {
    const std::u8string path = (program_folder() / exr_module_name).u8string();
    uv_lib_t module{};
    void* function = nullptr;
    if (uv_dlopen(reinterpret_cast<const char*>(path.c_str()), &module) == 0 &&
        uv_dlsym(&module, read_exr_symbol, &function) == 0)
        return reinterpret_cast<ReadExr*>(function);
    std::string cause = fmt::format("EXR files need {} beside this program: {}", exr_module_name, uv_dlerror(&module));
    uv_dlclose(&module);
    refuse_image(std::move(cause));
}

ExrRequest ask_exr_module(ExrRequest request) {
    static ReadExr* const read_exr = load_exr_module();
    const ExrOutcome outcome = read_exr(&request);
    if (outcome == ExrOutcome::out_of_memory) throw std::bad_alloc();
    if (outcome == ExrOutcome::refused) refuse_image(request.cause);
    return request;
}

ImageSize exr_size(std::string_view file) {
    const ExrRequest answer = ask_exr_module({file.data(), file.size()});
    return {answer.width, answer.height, true};
}

void decode_exr(std::string_view file, const ImageSize& size, bool /*is_data*/, const HdrRowSink& sink) {
    constexpr std::size_t rows_per_task = 256;  // The most that any compression puts in one chunk.
    parallel_blocks(size.height, rows_per_task, [&](std::size_t begin, std::size_t end) {
        const auto first = static_cast<std::uint32_t>(begin), count = static_cast<std::uint32_t>(end - begin);
        Buffer<HalfRgba> rows(std::size_t{count} * size.width);
        ask_exr_module({file.data(), file.size(), first, count, reinterpret_cast<std::uint16_t*>(rows.data())});
        for (std::uint32_t y = 0; y < count; ++y) sink(first + y, {&rows[std::size_t{y} * size.width], size.width});
    });
}

}  // namespace

const ImageDecoder exr_decoder{exr_size, nullptr, decode_exr};

}  // namespace kiln::offline
