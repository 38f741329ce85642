// The handles of kiln.h, and the conversions between its values and the runtime's.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "kiln.h"
#include "kiln/assets.hpp"

struct kiln_model {
    kiln::ModelAsset asset;
};

struct kiln_clip_set {
    kiln::ModelAsset model;
    kiln::ClipSet set;
};

struct kiln_pose {
    std::shared_ptr<const void> owner;
    kiln::Pose pose;
};

namespace kiln::bridge {

/// Copies between a struct of kiln.h and the runtime's struct of the same layout.
template <class To, class From>
To twin(const From& value) {
    return std::bit_cast<To>(value);
}

template <class To, class From>
To* twins(From* first) {
    static_assert(sizeof(To) == sizeof(From) && alignof(To) == alignof(From));
    return reinterpret_cast<To*>(first);
}

/// The runtime's strings end with a zero byte, but an absent one has no address.
inline const char* c_text(std::string_view text) {
    return text.empty() ? "" : &text.front();
}

template <class Range>
std::uint32_t count_of(const Range& range) {
    return static_cast<std::uint32_t>(range.size());
}

template <class Enum>
std::uint32_t number_of(Enum value) {
    return static_cast<std::uint32_t>(value);
}

inline std::span<const std::byte> bytes_of(const void* bytes, std::size_t size) {
    return {static_cast<const std::byte*>(bytes), size};
}

inline const Animation* animation_of(const kiln_animation* animation) {
    return reinterpret_cast<const Animation*>(animation);
}

inline const kiln_animation* handle_of(const Animation* animation) {
    return reinterpret_cast<const kiln_animation*>(animation);
}

/// Returns the error's status, and describes the error in `out` unless that is null.
kiln_status report(const Error& error, kiln_error* out);

/// Takes a Result or a Status.
template <class Outcome>
kiln_status status_of(const Outcome& outcome, kiln_error* error = nullptr) {
    return outcome ? kiln_status{KILN_OK} : report(outcome.error(), error);
}

template <class Handle, class Value>
Handle* make_handle(Result<Value> result, kiln_error* error) {
    return status_of(result, error) == KILN_OK ? new Handle{std::move(*result)} : nullptr;
}

/// Calls `use` with an element if the list has that index. `use` returns a status, or nothing for success.
template <class Elements, class Use>
kiln_status with_element(const Elements& list, std::uint32_t index, Use use) {
    if (index >= list.size()) return KILN_ERROR_NOT_FOUND;
    if constexpr (std::is_void_v<decltype(use(list[index]))>) {
        use(list[index]);
        return KILN_OK;
    } else {
        return use(list[index]);
    }
}

kiln_properties view_of(const Properties& properties);

}  // namespace kiln::bridge
