#include "retarget/banded_least_squares.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kiln::offline {

BandedLeastSquares::BandedLeastSquares(std::size_t unknowns, std::size_t width)
    : width_(width), lower_(unknowns * width, 0), values_(unknowns, 0) {}

void BandedLeastSquares::add(std::span<const Term> terms, double value, double weight) {
    const Term* const first = terms.data();
    for (const Term *term = first, *end = first + terms.size(); term != end; ++term) {
        const double weighted = weight * weight * term->factor;
        double* const own = row(term->unknown);
        for (const Term* other = first; other != end; ++other) {
            if (other->unknown <= term->unknown) own[other->unknown] += weighted * other->factor;
        }
        values_[term->unknown] += weighted * value;
    }
}

std::vector<double> BandedLeastSquares::solve() && {
    double* const x = values_.data();
    const auto start_of = [&](std::size_t i) { return i + 1 - std::min(i + 1, width_); };
    for (std::size_t i = 0; i < values_.size(); ++i) {
        double* const own = row(i);
        const std::size_t start = start_of(i);
        for (std::size_t j = start; j <= i; ++j) {
            const double* const other = row(j);
            double sum = own[j];
            for (std::size_t k = start; k < j; ++k) sum -= own[k] * other[k];
            own[j] = j < i ? sum / other[j] : std::sqrt(sum);
            x[i] = j < i ? x[i] - own[j] * x[j] : x[i] / own[i];
        }
    }
    for (std::size_t i = values_.size(); i-- > 0;) {
        const double* const own = row(i);
        x[i] /= own[i];
        for (std::size_t j = start_of(i); j < i; ++j) x[j] -= own[j] * x[i];
    }
    return std::move(values_);
}

}  // namespace kiln::offline
