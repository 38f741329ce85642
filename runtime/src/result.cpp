#include "kiln/result.hpp"

#include <cstdio>
#include <cstdlib>
#include <initializer_list>

namespace kiln::detail {

void abort_on_misuse(const char* mistake, const char* cause) {
    std::fprintf(stderr, "kiln: %s: %s\n", mistake, cause);
    std::abort();
}

void abort_on_misuse(const char* mistake, const Error& cause) {
    std::fprintf(stderr, "kiln: %s: ", mistake);
    for (const std::string_view name : {cause.file, cause.subject}) {
        if (!name.empty()) std::fprintf(stderr, "%.*s: ", static_cast<int>(name.size()), name.data());
    }
    std::fprintf(stderr, "%s\n", cause.message);
    std::abort();
}

}  // namespace kiln::detail
