#pragma once

#include "fbx/records.hpp"

namespace kiln::offline::fbx {

/// A record's numbers, whether it stores them as an array or, as FBX 6100 does, as plain values. Empty for null.
/// T is float, double, std::int64_t, std::uint32_t (in which negative numbers wrap) or a glm vector of floats.
/// Throws if they are damaged or do not make whole Ts. Any number of threads may call it at once.
template <class T>
Buffer<T> read_array(const Record* record);

/// The work that read_array() has to do, roughly in bytes.
std::size_t decoding_cost(const Record* record);

}  // namespace kiln::offline::fbx
