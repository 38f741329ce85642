#include "ply/body.hpp"

#include <map>

#include "base/parallel.hpp"
#include "common/decimals.hpp"
#include "common/workspaces.hpp"

namespace kiln::offline::ply {
namespace {

/// Points a sink at a block's first record. Its lists keep their memory.
void aim(Sink& sink, const Request& request, std::size_t first_record) {
    if (const auto* floats = std::get_if<Column<float>>(&request.destination)) {
        sink.kind = Sink::Kind::floats;
        sink.floats = floats->first + first_record * floats->stride;
        sink.stride = floats->stride;
    } else if (const auto* doubles = std::get_if<Column<double>>(&request.destination)) {
        sink.kind = Sink::Kind::doubles;
        sink.doubles = doubles->first + first_record * doubles->stride;
        sink.stride = doubles->stride;
    } else {
        const bool of_floats = std::holds_alternative<Lists<float>*>(request.destination);
        sink.kind = of_floats ? Sink::Kind::float_lists : Sink::Kind::index_lists;
    }
}

/// Gathers one property's lists from the blocks. Nearly always all lists have one length. A block's place is then
/// known, and its values go there at once, so that they never take their memory twice.
template <class T>
class ListJoiner {
public:
    /// `bytes` is the size of the file, in which each value takes at least one.
    ListJoiner(Lists<T>& whole, std::size_t records, std::size_t blocks, std::size_t bytes)
        : whole_(whole), bytes_(bytes), parts_(blocks) {
        whole_.sizes.resize(records);
    }

    /// The first block must be added before any other. Others may be added in parallel.
    void add(std::size_t block, std::size_t first_record, Lists<T>& lists) {
        if (block == 0 && lists.values.size() % lists.sizes.size() == 0) {
            length_ = lists.values.size() / lists.sizes.size();
            if (length_ <= std::min(bytes_, max_values) / whole_.sizes.size())
                whole_.values.resize(length_ * whole_.sizes.size());
        }
        std::copy(lists.sizes.begin(), lists.sizes.end(), &whole_.sizes[first_record]);
        Part& part = parts_[block];
        if (whole_.values.empty() || lists.values.size() != length_ * lists.sizes.size()) {
            part.own = Buffer<T>::copy_of(lists.values);
            part.values = part.own;
        } else {
            part.values = {&whole_.values[length_ * first_record], lists.values.size()};
            std::copy(lists.values.begin(), lists.values.end(), part.values.begin());
            part.placed = true;
        }
        lists.sizes.clear();
        lists.values.clear();
    }

    void finish() {
        if (std::all_of(parts_.begin(), parts_.end(), [](const Part& part) { return part.placed; })) return;
        std::vector<std::size_t> starts{0};
        for (const Part& part : parts_) starts.push_back(starts.back() + part.values.size());
        if (starts.back() > max_values)
            throw Failure(
                {Code::too_large, "the file has over two billion values in one property's lists", "split it"});
        Buffer<T> values(starts.back());
        parallel_tasks(parts_.size(),
                       [&](std::size_t i) { std::ranges::copy(parts_[i].values, values.data() + starts[i]); });
        whole_.values = std::move(values);
    }

private:
    static constexpr std::size_t max_values = (std::size_t{1} << 31) - 1;

    struct Part {
        std::span<T> values;
        Buffer<T> own;
        bool placed = false;
    };

    Lists<T>& whole_;
    std::size_t bytes_;
    std::size_t length_ = 0;
    std::vector<Part> parts_;
};

}  // namespace

Body::Body(const Header& header, const TextInput& input)
    : elements_(header.elements.data()), bytes_(input.read_all(scan_padding)), blocks_(header.elements.size()) {}

std::string_view Body::bytes() const {
    return {bytes_.data(), bytes_.size() - scan_padding};
}

void Body::read(const Element& element, std::span<const Request> requests, Warnings& warnings) const {
    const auto number_of = [&](const Request& r) {
        return static_cast<std::size_t>(r.property - element.properties.data());
    };
    const std::vector<Block>& blocks = blocks_[index_of(element)];
    std::map<std::size_t, ListJoiner<std::uint32_t>> index_lists;
    std::map<std::size_t, ListJoiner<float>> float_lists;
    for (const Request& request : requests) {
        if (!request.property) continue;
        if (auto* const* lists = std::get_if<Lists<std::uint32_t>*>(&request.destination))
            index_lists.try_emplace(number_of(request), **lists, element.count, blocks.size(), bytes_.size());
        if (auto* const* lists = std::get_if<Lists<float>*>(&request.destination))
            float_lists.try_emplace(number_of(request), **lists, element.count, blocks.size(), bytes_.size());
    }

    struct Workspace {
        std::vector<Sink> sinks;
        Decoder decoder;
    };
    Workspaces<Workspace> workspaces;
    std::vector<Decoded> results(blocks.size());
    const auto read_block = [&](std::size_t i) {
        workspaces.lend([&](Workspace& own) {
            const std::size_t first = blocks[i].first_record;
            own.sinks.resize(element.properties.size());
            for (const Request& request : requests) {
                if (request.property) aim(own.sinks[number_of(request)], request, first);
            }
            if (!own.decoder) own.decoder = make_decoder(element, own.sinks);
            results[i] = own.decoder(blocks[i], own.sinks);
            for (auto& [number, joiner] : index_lists) joiner.add(i, first, own.sinks[number].index_lists);
            for (auto& [number, joiner] : float_lists) joiner.add(i, first, own.sinks[number].float_lists);
        });
    };
    if (blocks.empty()) return;
    read_block(0);
    parallel_tasks(blocks.size() - 1, [&](std::size_t i) { read_block(i + 1); });
    for (auto& [number, joiner] : index_lists) joiner.finish();
    for (auto& [number, joiner] : float_lists) joiner.finish();

    const auto first = std::ranges::find_if(results, [](const Decoded& result) { return result.long_lines > 0; });
    if (first == results.end()) return;
    Diagnostic warning{.code = Code::skipped,
                       .message = "skipped values that the header does not declare, at the end of a line",
                       .place = place_at(first->first_long_line),
                       .count = 0};
    for (const Decoded& result : results) warning.count += result.long_lines;
    warnings.add(std::move(warning));
}

Body::Decoder Body::make_decoder(const Element& element, std::span<const Sink>) const {
    return [this, &element](const Block& block, std::span<Sink> sinks) { return decode(element, block, sinks); };
}

Place Body::place_of(const Element& element, std::size_t record) const {
    const std::vector<Block>& blocks = blocks_[index_of(element)];
    Block block = std::ranges::upper_bound(blocks, record, {}, &Block::first_record)[-1];
    block.count = record - block.first_record;
    std::vector<Sink> sinks(element.properties.size());
    return place_at(decode(element, block, sinks).end);
}

}  // namespace kiln::offline::ply
