#pragma once

#define TINYGLTF_NO_FS
#define TINYGLTF_NO_STB_IMAGE
#define TINYGLTF_NO_STB_IMAGE_WRITE
#include <fmt/core.h>
#include <tiny_gltf.h>

#include <optional>
#include <string>
#include <vector>

#include "gltf/container.hpp"

namespace kiln::offline::gltf {

struct BufferSource {
    std::string uri;
    std::size_t size = 0;
};

struct ImageSource {
    std::string name;
    std::string uri;
    int view = -1;
};

/// A glTF file's JSON. Its values have the right types, but no index is checked yet. Buffers and images are kept from
/// tinygltf, which would load and copy them all.
struct Document {
    tinygltf::Model model;
    std::vector<BufferSource> buffers;
    std::vector<ImageSource> images;
};

/// Nothing for version 1. Refuses a required extension that we lack, and warns of the other ones.
std::optional<Document> parse_document(std::string_view json, Warnings& warnings);

template <class... Values>
[[noreturn]] void fail(Code code, fmt::format_string<Values...> format, Values&&... values) {
    throw Failure({code, fmt::format(format, std::forward<Values>(values)...)});
}

/// An index from the file, once it is known to lie in the list.
template <class T>
std::size_t checked(int index, const std::vector<T>& list, std::string_view what) {
    const auto place = static_cast<std::size_t>(index);
    if (index < 0) fail(Code::bad_index, "something needs a {}, and names none", what);
    if (place >= list.size()) fail(Code::bad_index, "it uses {} {}, but has only {}", what, index, list.size());
    return place;
}

template <class T>
const T& element(int index, const std::vector<T>& list, std::string_view what) {
    return list[checked(index, list, what)];
}

/// These give a null value, or `absent`, for what is not there.
const tinygltf::Value& extension(const tinygltf::ExtensionMap& extensions, const std::string& name);
const tinygltf::Value& member(const tinygltf::Value& object, const std::string& key);
double number(const tinygltf::Value& value, double absent);
int index_in(const tinygltf::Value& value, int absent = -1);
glm::vec4 numbers(const tinygltf::Value& array, glm::vec4 absent);

}  // namespace kiln::offline::gltf
