#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace kiln::offline {

/// A linear least-squares problem in which each equation has only unknowns that are near each other. Time and memory
/// grow in proportion to the number of unknowns.
class BandedLeastSquares {
public:
    struct Term {
        std::size_t unknown;
        double factor;
    };

    /// No equation may span more than `width` unknowns.
    BandedLeastSquares(std::size_t unknowns, std::size_t width);

    /// Asks for the sum of the terms to be `value`. No two may have one unknown. The error is multiplied by `weight`
    /// before it is squared.
    void add(std::span<const Term> terms, double value, double weight);

    /// Uses a Cholesky factorisation of the normal equations, which must determine every unknown.
    std::vector<double> solve() &&;

private:
    /// Indexed by column, from `index + 1 - width_` to `index`.
    double* row(std::size_t index) { return lower_.data() + (index + 1) * (width_ - 1); }

    std::size_t width_;
    std::vector<double> lower_, values_;
};

}  // namespace kiln::offline
