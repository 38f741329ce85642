// libFuzzer's entry. KILN_FUZZ_TARGET names the target.
#include <cstdint>
#include <cstdlib>

#include "base/parallel.hpp"
#include "targets.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const char* const target = std::getenv("KILN_FUZZ_TARGET");
    kiln::offline::with_threads(1, [&] {
        kiln::test::run_fuzz_target(target ? target : "", {reinterpret_cast<const char*>(data), size});
    });
    return 0;
}
