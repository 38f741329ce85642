#include "open_cooked.hpp"

#include "base/diagnostics.hpp"

namespace kiln::offline {
namespace {

Failure refusal(const Error& error) {
    switch (error.code) {
        case ErrorCode::not_cooked:
            return Failure({Code::unknown_format, error.message, "kiln reads .fbx, .obj and its own .kmesh files"});
        case ErrorCode::unsupported:
            return Failure({Code::unsupported_version, error.message, "use a newer kiln", Place::offset(error.offset)});
        default:
            return Failure(
                {Code::damaged, error.message, "cook it again from its source", Place::offset(error.offset)});
    }
}

}  // namespace

Model open_verified(std::span<const char> bytes) {
    // The hash goes first: damage can pass for a feature that a newer kiln wrote.
    if (const Result<void> verified = verify(std::as_bytes(bytes)); !verified) throw refusal(verified.error());
    const Result<Model> model = Model::open(std::as_bytes(bytes));
    if (!model) throw refusal(model.error());
    return *model;
}

Model open_own(std::span<const char> bytes) {
    const Result<Model> model = Model::open(std::as_bytes(bytes));
    if (!model) {
        throw Failure({Code::bad_number, std::string("the cooked model would not open: ") + model.error().message,
                       "check the source's sizes and transforms, and --scale"});
    }
    return *model;
}

}  // namespace kiln::offline
