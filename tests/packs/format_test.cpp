// Opening a pack, whole or damaged.
#include <fstream>

#include "packs.hpp"
#include "runtime/count_allocations.hpp"
#include "support/use_everything.hpp"
#include "write/write_pack_index.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace kiln::test {
namespace {

using format::ContentCodec;
using format::ContentRecord;
using offline::IndexedName;

ContentRecord plain_content(std::uint64_t offset, std::uint64_t size) {
    return {offset, size, size, 0, ContentCodec::copy, 0};
}

std::string index_of(const std::vector<IndexedName>& names, const std::vector<ContentRecord>& contents) {
    const offline::Buffer<char> index = offline::write_pack_index(names, contents);
    return {index.data(), index.size()};
}

/// Returns why a pack with this index does not open.
std::string fault_of(const std::vector<IndexedName>& names, const std::vector<ContentRecord>& contents) {
    const std::string bytes =
        index_of(names, contents) + std::string(contents.back().offset + contents.back().stored_size, 'x');
    const Result<Pack> pack = Pack::open(bytes_of(bytes));
    return pack ? "none" : pack.error().message;
}

TEST_F(Packs, FindsEveryNameInAnyLetterCaseWithoutAllocating) {
    std::vector<std::string> names{"_", "a",   "a.b", "a/b", "aB", "Ac", "long folder/name 1", "Long folder/name 2",
                                   "Z", "걷기"};
    std::vector<IndexedName> indexed;
    indexed.reserve(names.size());
    for (const std::string& name : names) indexed.push_back({name, 0});
    const std::string bytes = index_of(indexed, {plain_content(0, 0)});
    const std::size_t before = allocation_count();
    const Result<Pack> pack = Pack::open(bytes_of(bytes));
    for (const std::string& name : names) EXPECT_EQ(pack->find(name)->name, name);
    EXPECT_EQ(pack->find("LONG FOLDER/NAME 1")->name, "long folder/name 1");
    for (const char* absent : {"", "a/", "b", "zz", "걷", "\x7F"}) EXPECT_FALSE(pack->find(absent)) << absent;
    EXPECT_EQ(allocation_count(), before);
}

TEST_F(Packs, OpeningChecksTheIndex) {
    const ContentRecord first = plain_content(0, 20);
    EXPECT_EQ(fault_of({{"a", 0}, {"b", 1}}, {first, plain_content(32, 5)}), "none");
    EXPECT_THAT(fault_of({{"b", 0}, {"a", 0}}, {first}), HasSubstr("out of order"));
    EXPECT_THAT(fault_of({{"A", 0}, {"a", 0}}, {first}), HasSubstr("out of order"));
    EXPECT_THAT(fault_of({{"a", 1}}, {first}), HasSubstr("out of range"));
    EXPECT_THAT(fault_of({{"\xFF", 0}}, {first}), HasSubstr("UTF-8"));
    for (const char* name : {"", "/a", "a/", "a//b", "../a", "a/..", "./a", "a\\b", "C:a", "a\nb"}) {
        EXPECT_THAT(fault_of({{name, 0}}, {first}), HasSubstr("relative path")) << name;
    }
    for (const ContentRecord& second : {plain_content(16, 30), plain_content(24, 5)}) {
        EXPECT_THAT(fault_of({{"a", 0}}, {first, second}), HasSubstr("misplaced"));
    }
    EXPECT_THAT(fault_of({{"a", 0}}, {plain_content(16, UINT64_MAX - 15), first}), HasSubstr("misplaced"));
    EXPECT_THAT(fault_of({{"a", 0}}, {{0, 20, 21, 0, ContentCodec::copy, 0}}), HasSubstr("disagree"));
    EXPECT_THAT(fault_of({{"a", 0}}, {{0, 20, 1 << 20, 0, ContentCodec::zstandard, 0}}), HasSubstr("disagree"));
    EXPECT_THAT(fault_of({{"a", 0}}, {{0, 20, 20, 0, ContentCodec{2}, 0}}), HasSubstr("unknown codec"));
}

TEST_F(Packs, VerifyingNoticesAnyChangedByteAndOpeningAnyCut) {
    write_file(cooked / "a/plain", "five!");
    write_file(cooked / "empty", "");
    write_file(cooked / "same", "five!");
    write_file(cooked / "shrinks", std::string(300, 'z'));
    const std::string whole = packed(options(true));
    EXPECT_TRUE(verify(bytes_of(whole)));
    EXPECT_EQ(Model::open(bytes_of(whole)).error().code, ErrorCode::wrong_kind);
    EXPECT_EQ(Pack::open(bytes_of(whole))->find("same")->hash, XXH64("five!", 5, 0));
    for (std::size_t at = 0; at < whole.size(); ++at) {
        EXPECT_FALSE(Pack::open(bytes_of(whole).first(at)));
        for (const char bits : {'\x01', '\x10', '\x80'}) {
            std::string changed = whole;
            changed[at] = static_cast<char>(changed[at] ^ bits);
            EXPECT_FALSE(verify(bytes_of(changed))) << at;
            if (const Result<Pack> pack = Pack::open(bytes_of(changed))) use_everything(*pack, bytes_of(changed));
        }
    }
    std::string changed = whole;
    changed.back() ^= 1;
    const Pack pack = *Pack::open(bytes_of(changed));
    EXPECT_EQ(pack.verify().error().file, "shrinks");
    Assets assets(all_decompressors());
    assets.mount(pack);
    EXPECT_EQ(assets.read("shrinks").error().code, ErrorCode::corrupt);
}

TEST_F(Packs, EntriesMayBeLargerThanFourGibibytesAndLiePastThat) {
    constexpr std::uint64_t hole = std::uint64_t{5} << 30;
    {
        std::ofstream file(pack_path, std::ios::binary);
        file << index_of({{"hole", 0}, {"tail", 1}}, {plain_content(0, hole), plain_content(hole, 4)});
        file.seekp(hole, std::ios::cur) << "last";
    }
    const Assets assets = mounted({pack_path});
    EXPECT_EQ(assets.read("hole")->bytes.size(), hole);
    EXPECT_EQ(text_of(assets.read("tail")->bytes), "last");
}

TEST_F(Packs, AStoredPackOpensWhole) {
    const std::filesystem::path stored = in_repository("tests/upgrade/packs/first.kpak");
    const std::string bytes = read_file(stored);
    EXPECT_TRUE(verify(bytes_of(bytes)));
    EXPECT_THAT(names_in(bytes),
                ElementsAre("Arm.kbones", "Arm.kmesh", "Arm@Bend.kclip", "copy/Arm@Bend.kclip", "Sign.kmesh", weave));
    const Assets assets = mounted({stored});
    add_cooked_files();
    for (const std::string& name : names_in(bytes)) {
        EXPECT_EQ(text_of(assets.read(name)->bytes),
                  read_file(cooked / name.substr(name.starts_with("copy/") ? 5 : 0)));
    }
}

}  // namespace
}  // namespace kiln::test
