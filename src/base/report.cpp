#include "base/report.hpp"

#include <utility>

#include "base/trace.hpp"

namespace kiln::offline {

void Timings::finished(std::string_view stage) {
    trace_stage(stage, last_);
    const auto now = std::chrono::steady_clock::now();
    stages_.push_back({stage, std::chrono::duration<double, std::milli>(now - std::exchange(last_, now)).count()});
}

void Timings::add(std::string_view stage, const Timings& other) {
    Stage& sum = stages_.emplace_back(Stage{stage, 0});
    for (const Stage& part : other.stages_) sum.milliseconds += part.milliseconds;
}

void refuse_reference(const SourceReference& reference, std::string_view why, std::string hint) {
    throw Failure({Code::bad_reference,
                   "node \"" + reference.node + "\" stands for " + reference.source + ", " + std::string(why),
                   std::move(hint)});
}

Report attempt(const std::filesystem::path& source, const std::function<void(Report&)>& work) {
    Report report{.source = source};
    continue_attempt(report, work);
    return report;
}

void attempt_optional(const std::filesystem::path& source, const std::function<void(Report&)>& work) {
    const Report report = attempt(source, work);
    if (report.machine_failed()) throw Failure(report.diagnostics.list().back());
}

void continue_attempt(Report& report, const std::function<void(Report&)>& work) {
    const TraceSpan span(is_tracing() ? to_text(report.source) : "", SpanKind::file);
    const std::size_t written = report.outputs.size();
    try {
        work(report);
        return;
    } catch (const Failure& failure) {
        report.diagnostics.add(failure.diagnostic());
    } catch (const std::bad_alloc&) {
        report.diagnostics.add(
            {.code = Code::too_large, .message = "out of memory", .fatal = true, .from_machine = true});
    } catch (const std::exception& error) {
        report.diagnostics.add({.code = Code::internal, .message = error.what(), .fatal = true});
    }
    report.outputs.resize(written);
    report.failed = true;
}

}  // namespace kiln::offline
