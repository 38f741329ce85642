// What each thread did and when, for --trace. Until a trace is started, a span costs one test.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::offline {

using TraceClock = std::chrono::steady_clock;

/// The spans of a thread nest. Loops and their tasks give the task graph; the other kinds only name what they hold.
enum class SpanKind : std::uint8_t { file, stage, loop, task };

struct TracedSpan {
    SpanKind kind;
    std::string name;
    TraceClock::time_point begin;
    TraceClock::time_point end;
};

struct Trace {
    TraceClock::time_point begin;
    TraceClock::time_point end;
    std::vector<std::vector<TracedSpan>> threads;  ///< The starting thread first. Spans are in the order of their ends.
};

/// Call these two while no other thread works and no span is open.
void start_trace();
Trace finish_trace();

bool is_tracing();

/// Records its own lifetime.
class TraceSpan {
public:
    explicit TraceSpan(std::string_view name, SpanKind kind = SpanKind::stage);
    TraceSpan(const TraceSpan&) = delete;
    TraceSpan& operator=(const TraceSpan&) = delete;
    ~TraceSpan();

private:
    bool is_open_;
};

/// Records a stage that this thread has just finished. Its start is put later where the stage would not nest otherwise.
void trace_stage(std::string_view name, TraceClock::time_point begin);

}  // namespace kiln::offline
