#include "assimp/child.hpp"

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
constexpr std::size_t largest_piece = 1 << 24;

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

struct Child::State {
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
        close_file(childs_input);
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
    /// While this end is open here too, writing to a child that has died raises no SIGPIPE.
    uv_file childs_input = -1;
    bool running = false;
    bool drained = false;
    std::optional<int> written;
    std::span<char> unfilled;
    Ending ending;
};

Child::Child(const std::filesystem::path& program, std::vector<std::string> arguments, double seconds)
    : state_(std::make_unique<State>()) {
    State& state = *state_;
    arguments.insert(arguments.begin(), to_text(program));
    std::vector<char*> words(arguments.size() + 1, nullptr);
    std::ranges::transform(arguments, words.begin(), [](std::string& word) { return word.data(); });

    std::array<uv_file, 2> ends{};
    check(uv_pipe(ends.data(), 0, UV_NONBLOCK_PIPE));
    state.childs_input = ends[0];
    check(uv_pipe_open(&state.to_child, ends[1]));
    std::array<uv_stdio_container_t, 3> streams{};
    streams[0].flags = UV_INHERIT_FD;
    streams[0].data.fd = state.childs_input;
    streams[1].flags = static_cast<uv_stdio_flags>(UV_CREATE_PIPE | UV_WRITABLE_PIPE);
    streams[1].data.stream = stream(state.from_child);

    uv_process_options_t options{};
    options.file = words[0];
    options.args = words.data();
    options.flags = UV_PROCESS_WINDOWS_HIDE;
    options.stdio = streams.data();
    options.stdio_count = static_cast<int>(streams.size());
    options.exit_cb = [](uv_process_t* process, std::int64_t status, int signal) {
        State& own = State::of(process);
        own.running = false;
        own.ending.status = status;
        own.ending.signal = signal;
    };
    check(uv_spawn(&state.loop, &state.process, &options));
    state.running = true;

    const auto stop = [](uv_timer_t* timer) {
        State& own = State::of(timer);
        own.ending.timed_out = own.drained = true;
        if (own.running) uv_process_kill(&own.process, SIGKILL);
        uv_stop(&own.loop);
    };
    uv_timer_start(&state.timer, stop, static_cast<std::uint64_t>(std::min(seconds, 1e9) * 1000), 0);
}

Child::~Child() = default;

bool Child::write(std::span<const char> bytes) {
    State& state = *state_;
    while (state.running && !bytes.empty()) {
        const std::size_t size = std::min(bytes.size(), largest_piece);
        const uv_buf_t piece = uv_buf_init(const_cast<char*>(bytes.data()), static_cast<unsigned>(size));
        const auto done = [](uv_write_t* request, int status) {
            State::of(request->handle).written = status;
            uv_stop(request->handle->loop);
        };
        state.written.reset();
        if (uv_write(&state.request, stream(state.to_child), &piece, 1, done) < 0) return false;
        state.run_until([&] { return state.written || !state.running; });
        if (!state.written)
            uv_close(reinterpret_cast<uv_handle_t*>(&state.to_child), nullptr);  // Lets go of the bytes.
        if (state.written != 0) return false;
        bytes = bytes.subspan(size);
    }
    return bytes.empty();
}

bool Child::read(std::span<char> into) {
    State& state = *state_;
    if (into.empty() || state.drained) return into.empty();
    const auto offer = [](uv_handle_t* handle, std::size_t, uv_buf_t* piece) {
        const std::span<char> room = State::of(handle).unfilled;
        *piece = uv_buf_init(room.data(), static_cast<unsigned>(std::min(room.size(), largest_piece)));
    };
    const auto take = [](uv_stream_t* from, ssize_t count, const uv_buf_t*) {
        State& own = State::of(from);
        if (count < 0) own.drained = true;
        if (count > 0) own.unfilled = own.unfilled.subspan(static_cast<std::size_t>(count));
        if (own.unfilled.empty()) uv_read_stop(from);
    };
    state.unfilled = into;
    if (uv_read_start(stream(state.from_child), offer, take) < 0) return false;
    state.run_until([&] { return state.unfilled.empty() || state.drained; });
    uv_read_stop(stream(state.from_child));
    return state.unfilled.empty();
}

Child::Ending Child::wait() {
    state_->run_until([&] { return !state_->running; });
    return state_->ending;
}

std::filesystem::path beside_this_program(const std::string& name) {
    std::string path(32768, '\0');
    std::size_t size = path.size();
    check(uv_exepath(path.data(), &size));
    path.resize(size);
    return to_path(path).replace_filename(name);
}

}  // namespace kiln::offline::assimp
