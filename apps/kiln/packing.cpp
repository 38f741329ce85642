#include "packing.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "build/pack.hpp"
#include "json.hpp"

namespace kiln::cli {
namespace {

std::string describe_totals(const offline::PackTotals& totals) {
    return fmt::format("{} {}, {} distinct; {} bytes for {} bytes of loose files", totals.entries,
                       totals.entries == 1 ? "file" : "files", totals.contents, totals.size, totals.loose_size);
}

/// Calls visit(entry, first) for each entry. `first` names an earlier entry whose bytes it shares, or is empty.
template <class Visit>
void visit_entries(const Pack& pack, const Visit& visit) {
    std::unordered_map<const std::byte*, std::string_view> firsts;
    for (const PackEntry& entry : pack.entries()) {
        const auto [first, is_new] =
            firsts.try_emplace(entry.stored.empty() ? nullptr : entry.stored.data(), entry.name);
        visit(entry, is_new ? std::string_view() : first->second);
    }
}

void print_pack(const Pack& pack, const offline::PackTotals& totals) {
    fmt::print("{:>12} {:>12}  name\n", "bytes", "stored");
    visit_entries(pack, [](const PackEntry& entry, std::string_view first) {
        fmt::print("{:>12} {:>12}  {}{}\n", entry.size, first.empty() ? entry.stored.size() : 0,
                   offline::printable(entry.name), first.empty() ? "" : " = " + offline::printable(first));
    });
    fmt::print("pack, verified: {}\n", describe_totals(totals));
}

void print_pack_json(const Pack& pack, const offline::PackTotals& totals) {
    Json entries = Json::array();
    visit_entries(pack, [&](const PackEntry& entry, std::string_view first) {
        entries.push_back({{"name", entry.name},
                           {"size", entry.size},
                           {"stored_size", entry.stored.size()},
                           {"compressed", entry.compressed},
                           {"hash", fmt::format("{:016x}", entry.hash)},
                           {"same_as", first.empty() ? Json() : Json(first)}});
    });
    const Json all{{"kind", "pack"},
                   {"file_size", totals.size},
                   {"loose_size", totals.loose_size},
                   {"distinct", totals.contents},
                   {"entries", std::move(entries)}};
    fmt::print("{}\n", all.dump(2));
}

}  // namespace

offline::Report run_pack(const Arguments& arguments) {
    offline::WrittenPack written =
        offline::make_pack({arguments.files, arguments.options.output, arguments.bases, arguments.compress_pack,
                            arguments.options.force, arguments.share_clips});
    if (!written.report.failed && !arguments.quiet) {
        fmt::print("packed {}: {}\n", offline::printable(offline::to_text(arguments.options.output)),
                   describe_totals(written.totals));
    }
    return std::move(written.report);
}

offline::Report run_pack_info(const Arguments& arguments) {
    return offline::inspect_pack(arguments.files[0], arguments.json ? print_pack_json : print_pack);
}

}  // namespace kiln::cli
