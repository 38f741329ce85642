#pragma once

#include <functional>

#include "fbx/records.hpp"

namespace kiln::offline::fbx {

/// Decodes a record's numbers, stored as an array or, in FBX 6100, as plain values. A null record has none.
/// T is float, double, std::int64_t, std::uint32_t (in which negative numbers wrap) or a glm vector of floats.
/// Throws if the numbers are damaged or do not make whole Ts. Thread-safe.
template <class T>
Buffer<T> read_array(const Record* record);

/// Returns the count of a record's numbers if they are deflated, and otherwise 0.
std::size_t deflated_count(const Record* record);

/// As read_array() for a deflated array of glm vectors, but passes them on in order, a few at a time. Damage may only
/// show, and throw, after the last piece.
template <class T>
void read_in_pieces(const Record& record, const std::function<void(std::span<T>)>& read_piece);

/// Estimates the work of read_array(), in bytes.
std::size_t decoding_cost(const Record* record);

}  // namespace kiln::offline::fbx
