#pragma once

#include <kiln/result.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

/// Returns a result's value, or throws its error.
template <class T>
T need(kiln::Result<T> result) {
    if (!result) {
        std::string text;
        for (const std::string_view part : {result.error().file, result.error().subject}) {
            if (!part.empty()) text.append(part).append(": ");
        }
        throw std::runtime_error(text + result.error().message);
    }
    if constexpr (!std::is_void_v<T>) return std::move(*result);
}
