// What differs on Windows, where an open file stands in the way of replacing it.
#include <gmock/gmock.h>
#include <windows.h>

#include "base/diagnostics.hpp"
#include "base/instructions.hpp"
#include "base/output.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "kiln/mapped_file.hpp"
#include "support/files.hpp"

namespace kiln::offline {
namespace {

using namespace std::string_view_literals;
using namespace test;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::ThrowsMessage;

#if defined(__GNUC__) && defined(__x86_64__)
TEST(Windows, TheProcessorCheckAgreesWithTheCompilers) {
    EXPECT_EQ(runs_avx2(Instructions::best),
              __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma"));
}
#endif

TEST(Windows, AFileThatAGameHasMappedIsReplacedAndTheGameKeepsTheOldBytes) {
    const TempFolder folder;
    write_file(folder / u8"집.kmesh", "old");
    {
        const Result<MappedFile> mapped = MappedFile::open(folder / u8"집.kmesh");
        ASSERT_TRUE(mapped);
        replace_file(folder / u8"집.kmesh", "newer"sv, Durable::no);
        EXPECT_EQ(read_file(folder / u8"집.kmesh"), "newer");
        EXPECT_EQ(std::string_view(reinterpret_cast<const char*>(mapped->bytes().data()), mapped->bytes().size()),
                  "old");
    }
    EXPECT_THAT(read_files(folder.path()), ElementsAre(Pair("집.kmesh", "newer")));
}

TEST(Windows, AFileThatAProgramHoldsStaysAsItWasAndIsNamed) {
    const TempFolder folder;
    write_file(folder / "a.xml", "old");
    const HANDLE held =
        CreateFileW((folder / "a.xml").c_str(), GENERIC_READ, FILE_SHARE_READ, nullptr, OPEN_EXISTING, 0, nullptr);
    EXPECT_THAT([&] { replace_file(folder / "a.xml", "new"sv, Durable::no); },
                ThrowsMessage<Failure>(HasSubstr("a.xml")));
    CloseHandle(held);
    EXPECT_THAT(read_files(folder.path()), ElementsAre(Pair("a.xml", "old")));
}

TEST(Windows, ANetworkShareIsARoot) {
    EXPECT_EQ(folder_of("//server/share/a"), "//server/share");
    EXPECT_EQ(folder_of("//server/share"), "//server/share");
    EXPECT_EQ(to_text(normal_path(absolute_path("\\\\server\\share\\a\\..\\b"))), "//server/share/b");
}

}  // namespace
}  // namespace kiln::offline
