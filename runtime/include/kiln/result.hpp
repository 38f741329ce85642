#pragma once

#include <cstdint>
#include <optional>
#include <utility>

namespace kiln {

enum class ErrorCode : std::uint8_t {
    unreadable,   ///< The file could not be opened or mapped.
    misaligned,   ///< The bytes do not start at a multiple of 8.
    not_cooked,   ///< Not a file that kiln wrote.
    wrong_kind,   ///< A cooked file of another kind.
    unsupported,  ///< Needs a newer runtime.
    truncated,    ///< Shorter than its header says.
    corrupt,      ///< Inconsistent, or different from its hash.
    mismatch,     ///< A clip that does not fit the model.
    compressed,   ///< A model for kiln::decompress().
    no_room,      ///< The caller's memory is too small.
};

struct Error {
    ErrorCode code = ErrorCode::corrupt;
    const char* message = "";  ///< Static English text.
    std::uint64_t offset = 0;  ///< Where in the file the fault was seen.
};

/// A value, or the reason why there is none. Test it before reaching for the value.
template <class T>
class [[nodiscard]] Result {
public:
    Result(T value) : value_(std::move(value)) {}
    Result(Error error) : error_(error) {}

    explicit operator bool() const { return value_.has_value(); }
    const T& operator*() const { return *value_; }
    const T* operator->() const { return &*value_; }
    T& operator*() { return *value_; }
    T* operator->() { return &*value_; }
    const Error& error() const { return error_; }

private:
    std::optional<T> value_;
    Error error_;
};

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

}  // namespace kiln
