#include "write_trace.hpp"

#include <fmt/format.h>

#include <array>
#include <iterator>

#include "base/output.hpp"
#include "base/text.hpp"
#include "json.hpp"

namespace kiln::cli {

void write_trace(const offline::Trace& trace, const std::filesystem::path& path) {
    constexpr std::array categories{"file", "stage", "loop", "task"};
    std::string text = R"({"displayTimeUnit":"ms","traceEvents":[)";
    const auto add = [&](std::size_t thread, const char* category, const std::string& name, auto begin, auto end) {
        using Microseconds = std::chrono::duration<double, std::micro>;
        fmt::format_to(std::back_inserter(text),
                       "{}\n"
                       R"({{"ph":"X","pid":1,"tid":{},"cat":"{}","name":{},"ts":{:.3f},"dur":{:.3f}}})",
                       text.back() == '[' ? "" : ",", thread + 1, category, Json(offline::printable(name)).dump(),
                       Microseconds(begin - trace.begin).count(), Microseconds(end - begin).count());
    };
    add(0, "run", "kiln", trace.begin, trace.end);
    for (std::size_t thread = 0; thread < trace.threads.size(); ++thread) {
        for (const offline::TracedSpan& span : trace.threads[thread]) {
            add(thread, categories.at(static_cast<std::size_t>(span.kind)), span.name, span.begin, span.end);
        }
    }
    text += "\n]}\n";
    offline::replace_file(path, text);
}

}  // namespace kiln::cli
