#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include "assimp/reader/system.hpp"

namespace kiln::offline::assimp {

bool limit_self(std::uint64_t seconds, std::uint64_t bytes) {
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_PROCESS_MEMORY | JOB_OBJECT_LIMIT_PROCESS_TIME | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    limits.BasicLimitInformation.PerProcessUserTimeLimit.QuadPart = static_cast<LONGLONG>((seconds + 1) * 10'000'000);
    limits.ProcessMemoryLimit = bytes;
    const HANDLE job = CreateJobObjectW(nullptr, nullptr);
    return job != nullptr && SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits) &&
           AssignProcessToJobObject(job, GetCurrentProcess());
}

std::FILE* claim_streams() {
    const int own = _dup(1);
    if (own < 0 || _setmode(0, _O_BINARY) < 0 || _setmode(own, _O_BINARY) < 0) return nullptr;
    _dup2(2, 1);
    return _fdopen(own, "wb");
}

}  // namespace kiln::offline::assimp
