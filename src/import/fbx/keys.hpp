#pragma once

#include "fbx/records.hpp"
#include "fbx/tangents.hpp"

namespace kiln::offline::fbx {

/// How many of the file's units of time make a second.
double ticks_per_second(const Document& document);

/// For an AnimationCurve, or a Channel of FBX 6100.
bool has_keys(const Record& curve);

/// Decodes one curve after another into the same memory. Each thread needs its own.
class CurveReader {
public:
    explicit CurveReader(const Document& document);

    /// The result lasts until the next call. Throws unless the record has keys, whole, finite and in order.
    const Curve& read(const Record& record);

private:
    void read_arrays(const Record& record);
    void read_styles(const Record& record);
    void read_list(const Record& list, const Record* count);
    void check_order(Place place) const;

    const Document& document_;
    double ticks_per_second_;
    Curve curve_;
    std::vector<KeyStyle> styles_;
    /// What the curve's arrays came from. A node's curves mostly have the same times, and still ones the same values.
    const Record* times_ = nullptr;
    const Record* values_ = nullptr;
};

}  // namespace kiln::offline::fbx
