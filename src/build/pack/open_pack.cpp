#include <fmt/core.h>

#include <cstring>
#include <unordered_set>

#include "base/paths.hpp"
#include "format/container.hpp"
#include "inputs/placeholder.hpp"
#include "pack/steps.hpp"

namespace kiln::offline {
namespace {

Failure pack_refusal(const Error& error) {
    const Place place = Place::offset(error.offset);
    switch (error.code) {
        case ErrorCode::unreadable:
            return Failure({Code::unreadable, error.message});
        case ErrorCode::not_cooked:
        case ErrorCode::wrong_kind:
            return Failure({Code::unknown_format, "this is not a pack", "kiln pack makes one"});
        case ErrorCode::unsupported:
            return Failure({Code::unsupported_version, error.message, "use a newer kiln", place});
        default:
            return Failure({Code::damaged,
                            error.file.empty() ? error.message : fmt::format("{}: {}", error.file, error.message),
                            "pack its folder again", place});
    }
}

}  // namespace

MappedPack open_pack(const std::filesystem::path& path) {
    return about_file(path, [&] {
        refuse_placeholder(Input::open(path), "");
        Result<MappedFile> file = MappedFile::open(path);
        if (!file) throw pack_refusal(file.error());
        const Result<Pack> pack = Pack::open(file->bytes());
        if (!pack) throw pack_refusal(pack.error());
        if (const Result<void> verified = pack->verify(); !verified) throw pack_refusal(verified.error());
        return MappedPack{std::move(*file), *pack};
    });
}

bool is_pack(const std::filesystem::path& file) {
    if (extension_of(file) == ".kpak") return true;
    format::Header header{};
    attempt(file, [&](Report&) {
        const std::string head = Input::open(file).head(sizeof header);
        std::memcpy(&header, head.data(), head.size());
    });
    return header.magic == format::magic && header.kind == format::Kind::pack;
}

Report inspect_pack(const std::filesystem::path& file,
                    const std::function<void(const Pack&, const PackTotals&)>& visit) {
    return attempt(file, [&](Report&) {
        const MappedPack pack = open_pack(file);
        PackTotals totals{.entries = pack.view.entries().size(), .size = pack.file.bytes().size()};
        std::unordered_set<const std::byte*> places;
        for (const PackEntry& entry : pack.view.entries()) {
            totals.loose_size += entry.size;
            places.insert(entry.stored.empty() ? nullptr : entry.stored.data());
        }
        totals.contents = places.size();
        visit(pack.view, totals);
    });
}

}  // namespace kiln::offline
