#include "base/trace.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <utility>

namespace kiln::offline {
namespace {

struct ThreadTrace {
    std::vector<TracedSpan> open;
    std::vector<TracedSpan> closed;
};

struct Recorder {
    std::mutex mutex;
    std::deque<ThreadTrace> threads;
    TraceClock::time_point begin;
};

std::atomic<bool> tracing = false;

Recorder& recorder() {
    static Recorder only;
    return only;
}

ThreadTrace& own_trace() {
    thread_local ThreadTrace* own = nullptr;
    if (own == nullptr) {
        const std::lock_guard lock(recorder().mutex);
        own = &recorder().threads.emplace_back();
    }
    return *own;
}

}  // namespace

void start_trace() {
    own_trace();
    recorder().begin = TraceClock::now();
    tracing = true;
}

Trace finish_trace() {
    tracing = false;
    Trace trace{.begin = recorder().begin, .end = TraceClock::now()};
    for (ThreadTrace& thread : recorder().threads) trace.threads.push_back(std::exchange(thread.closed, {}));
    return trace;
}

bool is_tracing() {
    return tracing.load(std::memory_order_relaxed);
}

TraceSpan::TraceSpan(std::string_view name, SpanKind kind) : is_open_(is_tracing()) {
    if (is_open_) own_trace().open.push_back({kind, std::string(name), TraceClock::now(), {}});
}

TraceSpan::~TraceSpan() {
    if (!is_open_) return;
    ThreadTrace& own = own_trace();
    own.open.back().end = TraceClock::now();
    own.closed.push_back(std::move(own.open.back()));
    own.open.pop_back();
}

void trace_stage(std::string_view name, TraceClock::time_point begin) {
    if (!is_tracing()) return;
    ThreadTrace& own = own_trace();
    begin = std::max(begin, own.open.empty() ? recorder().begin : own.open.back().begin);
    for (auto span = own.closed.rbegin(); span != own.closed.rend() && span->end > begin; ++span) {
        if (span->begin < begin) begin = span->end;
    }
    own.closed.push_back({SpanKind::stage, std::string(name), begin, TraceClock::now()});
}

}  // namespace kiln::offline
