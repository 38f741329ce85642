#include "assimp/subprocess.hpp"

#include <uv.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <optional>
#include <stdexcept>

#include "base/text.hpp"

namespace kiln::offline::assimp {
namespace {

/// libuv counts a buffer's bytes in 32 bits.
constexpr std::size_t max_chunk_size = 1 << 24;

void check(int status) {
    if (status < 0) throw std::runtime_error(uv_strerror(status));
}

uv_stream_t* stream(uv_pipe_t& pipe) {
    return reinterpret_cast<uv_stream_t*>(&pipe);
}

void close_file(uv_file file) {
    uv_fs_t request;
    if (file >= 0) uv_fs_close(nullptr, &request, file, nullptr);
}

}  // namespace

struct Subprocess::State {
    State() {
        check(uv_loop_init(&loop));
        loop.data = this;
        uv_timer_init(&loop, &timer);
        uv_pipe_init(&loop, &to_child, 0);
        uv_pipe_init(&loop, &from_child, 0);
    }
    State(const State&) = delete;
    State& operator=(const State&) = delete;

    ~State() {
        if (running) uv_process_kill(&process, SIGKILL);
        run_until([&] { return !running; });
        const auto close = [](uv_handle_t* handle, void*) {
            if (uv_is_closing(handle) == 0) uv_close(handle, nullptr);
        };
        uv_walk(&loop, close, nullptr);
        uv_run(&loop, UV_RUN_DEFAULT);
        uv_loop_close(&loop);
        close_file(child_stdin);
    }

    template <class Handle>
    static State& of(Handle* handle) {
        return *static_cast<State*>(handle->loop->data);
    }

    template <class Done>
    void run_until(const Done& done) {
        while (!done()) uv_run(&loop, UV_RUN_ONCE);
    }

    uv_loop_t loop{};
    uv_process_t process{};
    uv_timer_t timer{};
    uv_pipe_t to_child{}, from_child{};
    uv_write_t request{};
    /// The read end of the child's stdin. Keeping it open here prevents SIGPIPE on writing to a dead child.
    uv_file child_stdin = -1;
    bool running = false;
    bool at_eof = false;
    std::optional<int> write_status;
    std::span<char> read_buffer;
    ExitStatus exit_status;
};

Subprocess::Subprocess(const std::filesystem::path& program, std::vector<std::string> arguments, double timeout_seconds)
    : state_(std::make_unique<State>()) {
    State& state = *state_;
    arguments.insert(arguments.begin(), to_text(program));
    std::vector<char*> argv(arguments.size() + 1, nullptr);
    std::ranges::transform(arguments, argv.begin(), [](std::string& argument) { return argument.data(); });

    std::array<uv_file, 2> ends{};
    check(uv_pipe(ends.data(), 0, UV_NONBLOCK_PIPE));
    state.child_stdin = ends[0];
    check(uv_pipe_open(&state.to_child, ends[1]));
    std::array<uv_stdio_container_t, 3> streams{};
    streams[0].flags = UV_INHERIT_FD;
    streams[0].data.fd = state.child_stdin;
    streams[1].flags = static_cast<uv_stdio_flags>(UV_CREATE_PIPE | UV_WRITABLE_PIPE);
    streams[1].data.stream = stream(state.from_child);

    uv_process_options_t options{};
    options.file = argv[0];
    options.args = argv.data();
    options.flags = UV_PROCESS_WINDOWS_HIDE;
    options.stdio = streams.data();
    options.stdio_count = static_cast<int>(streams.size());
    options.exit_cb = [](uv_process_t* process, std::int64_t status, int signal) {
        State& self = State::of(process);
        self.running = false;
        self.exit_status.code = status;
        self.exit_status.signal = signal;
    };
    check(uv_spawn(&state.loop, &state.process, &options));
    state.running = true;

    const auto on_timeout = [](uv_timer_t* timer) {
        State& self = State::of(timer);
        self.exit_status.timed_out = self.at_eof = true;
        if (self.running) uv_process_kill(&self.process, SIGKILL);
        uv_stop(&self.loop);
    };
    uv_timer_start(&state.timer, on_timeout, static_cast<std::uint64_t>(std::min(timeout_seconds, 1e9) * 1000), 0);
}

Subprocess::~Subprocess() = default;

bool Subprocess::write(std::span<const char> bytes) {
    State& state = *state_;
    while (state.running && !bytes.empty()) {
        const std::size_t size = std::min(bytes.size(), max_chunk_size);
        const uv_buf_t chunk = uv_buf_init(const_cast<char*>(bytes.data()), static_cast<unsigned>(size));
        const auto done = [](uv_write_t* request, int status) {
            State::of(request->handle).write_status = status;
            uv_stop(request->handle->loop);
        };
        state.write_status.reset();
        if (uv_write(&state.request, stream(state.to_child), &chunk, 1, done) < 0) return false;
        state.run_until([&] { return state.write_status || !state.running; });
        if (!state.write_status)
            uv_close(reinterpret_cast<uv_handle_t*>(&state.to_child), nullptr);  // Cancels the pending write.
        if (state.write_status != 0) return false;
        bytes = bytes.subspan(size);
    }
    return bytes.empty();
}

bool Subprocess::read(std::span<char> into) {
    State& state = *state_;
    if (into.empty() || state.at_eof) return into.empty();
    const auto on_alloc = [](uv_handle_t* handle, std::size_t, uv_buf_t* chunk) {
        const std::span<char> remaining = State::of(handle).read_buffer;
        *chunk = uv_buf_init(remaining.data(), static_cast<unsigned>(std::min(remaining.size(), max_chunk_size)));
    };
    const auto on_read = [](uv_stream_t* from, ssize_t count, const uv_buf_t*) {
        State& self = State::of(from);
        if (count < 0) self.at_eof = true;
        if (count > 0) self.read_buffer = self.read_buffer.subspan(static_cast<std::size_t>(count));
        if (self.read_buffer.empty()) uv_read_stop(from);
    };
    state.read_buffer = into;
    if (uv_read_start(stream(state.from_child), on_alloc, on_read) < 0) return false;
    state.run_until([&] { return state.read_buffer.empty() || state.at_eof; });
    uv_read_stop(stream(state.from_child));
    return state.read_buffer.empty();
}

Subprocess::ExitStatus Subprocess::wait() {
    state_->run_until([&] { return !state_->running; });
    return state_->exit_status;
}

}  // namespace kiln::offline::assimp
