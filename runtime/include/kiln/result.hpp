#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

namespace kiln {

enum class ErrorCode : std::uint8_t {
    unreadable,   ///< The file could not be opened or mapped.
    misaligned,   ///< The bytes do not start at a multiple of 8.
    not_cooked,   ///< The bytes are not a file that kiln wrote.
    wrong_kind,   ///< The file is a cooked file of another kind.
    unsupported,  ///< The file needs a newer runtime.
    truncated,    ///< The file is shorter than its header says.
    corrupt,      ///< The file is inconsistent, or differs from its hash.
    mismatch,     ///< A clip, pose or instance does not match the model.
    compressed,   ///< The model must be opened with kiln::decompress().
    no_room,      ///< A span that the caller passed is too short.
};

struct Error {
    ErrorCode code = ErrorCode::corrupt;
    const char* message = "";  ///< Static English text.
    std::uint64_t offset = 0;  ///< The byte of the file at which the fault was seen.
    /// The name of the joint, clip or event at fault, if there is one. It points into what the call was given.
    std::string_view subject = {};
    std::string_view file = {};  ///< The file that failed, if the call opens several.
};

namespace detail {

/// Prints "kiln: MISTAKE: CAUSE" to stderr and aborts, in every kind of build.
[[noreturn]] void abort_on_misuse(const char* mistake, const char* cause);
/// As above, with the error's file and subject before its message.
[[noreturn]] void abort_on_misuse(const char* mistake, const Error& cause);

}  // namespace detail

/// Holds a value or an error. Test the result first: `*` and `->` on an error print its message and abort the program.
template <class T>
class [[nodiscard]] Result {
public:
    Result(T value) : value_(std::move(value)) {}
    Result(Error error) : error_(error) {}

    explicit operator bool() const { return value_.has_value(); }
    const T& operator*() const { return value_of(*this); }
    const T* operator->() const { return &value_of(*this); }
    T& operator*() { return value_of(*this); }
    T* operator->() { return &value_of(*this); }
    /// Has a meaning only if the result tests false.
    const Error& error() const { return error_; }

private:
    template <class Self>
    static auto& value_of(Self& self) {
        if (!self.value_) detail::abort_on_misuse("a failed Result was dereferenced", self.error_);
        return *self.value_;
    }

    std::optional<T> value_;
    Error error_;
};

/// Holds success or an error.
template <>
class [[nodiscard]] Result<void> {
public:
    Result() = default;
    Result(Error error) : error_(error), failed_(true) {}

    explicit operator bool() const { return !failed_; }
    const Error& error() const { return error_; }

private:
    Error error_;
    bool failed_ = false;
};

/// The outcome of a call that fails only when its arguments do not belong together, such as a span that is too short.
/// It converts to true on success. A caller that cannot fail may discard it; but a failure that is destroyed without
/// having been tested prints its message and aborts the program.
class Status {
public:
    Status() = default;
    Status(Error error) : error_(error), failed_(true), untested_(true) {}
    Status(Status&& other) noexcept { *this = std::move(other); }
    Status& operator=(Status&& other) noexcept {
        abort_if_untested();
        error_ = other.error_;
        failed_ = other.failed_;
        untested_ = std::exchange(other.untested_, false);
        return *this;
    }
    ~Status() { abort_if_untested(); }

    /// Returns a failure that is no mistake of the caller's, and so may be discarded.
    static Status ignorable(Error error) {
        Status status(error);
        status.untested_ = false;
        return status;
    }

    operator bool() const {
        untested_ = false;
        return !failed_;
    }
    /// Has a meaning only if the status tests false. Calling it counts as a test.
    const Error& error() const {
        untested_ = false;
        return error_;
    }

private:
    void abort_if_untested() const {
        if (untested_) detail::abort_on_misuse("a failure was ignored", error_);
    }

    Error error_;
    bool failed_ = false;
    mutable bool untested_ = false;
};

}  // namespace kiln
