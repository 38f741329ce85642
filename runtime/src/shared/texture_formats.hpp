// The only table of what containers and graphics APIs call each texture format. A number that does not exist is 0.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "kiln/texture.hpp"

namespace kiln::format {

struct TextureFormatRow {
    struct Block {
        std::uint32_t side, bytes;
    };
    struct Numbers {
        std::uint32_t linear = 0, srgb = 0;

        constexpr std::uint32_t in(ColorSpace space) const {
            return space == ColorSpace::srgb && srgb != 0 ? srgb : linear;
        }
        constexpr bool has(std::uint32_t number) const { return number != 0 && (number == linear || number == srgb); }
    };
    struct GlUpload {
        std::uint32_t format = 0, type = 0;
        const char* extension = nullptr;
    };
    /// How a DDS file without a DX10 header names the format.
    struct Legacy {
        std::array<std::string_view, 2> four_ccs = {};
        std::array<std::uint32_t, 4> bit_masks = {};  ///< Of red, green, blue and alpha.
    };

    std::string_view name;
    Block block;
    Numbers dxgi;
    std::uint32_t dxgi_typeless;
    Numbers vulkan;
    Numbers gl;
    GlUpload upload = {};
    Legacy legacy = {};
};

inline constexpr TextureFormatRow::GlUpload gl_s3tc{0, 0, "GL_EXT_texture_compression_s3tc"},
    gl_bptc{0, 0, "GL_ARB_texture_compression_bptc"}, gl_astc{0, 0, "GL_KHR_texture_compression_astc_ldr"};

/// In the order of TextureFormat.
// clang-format off
inline constexpr std::array<TextureFormatRow, 19> texture_formats{{
    // Name      Block    DXGI, typeless  Vulkan      OpenGL
    {"r8",      {1, 1},  {61},     60, {9},        {0x8229},         {0x1903, 0x1401}},
    {"rg8",     {1, 2},  {49},     48, {16},       {0x822B},         {0x8227, 0x1401}},
    {"rgba8",   {1, 4},  {28, 29}, 27, {37, 43},   {0x8058, 0x8C43}, {0x1908, 0x1401}, {{}, {0xFF, 0xFF00, 0xFF0000, 0xFF000000}}},
    {"bgra8",   {1, 4},  {87, 91}, 90, {44, 50},   {0x8058, 0x8C43}, {0x80E1, 0x1401}, {{}, {0xFF0000, 0xFF00, 0xFF, 0xFF000000}}},
    {"bgrx8",   {1, 4},  {88, 93}, 92, {},         {0x8051, 0x8C41}, {0x80E1, 0x1401}, {{}, {0xFF0000, 0xFF00, 0xFF, 0}}},
    {"bgr8",    {1, 3},  {},       0,  {30, 36},   {0x8051, 0x8C41}, {0x80E0, 0x1401}, {{}, {0xFF0000, 0xFF00, 0xFF, 0}}},
    {"rgba16f", {1, 8},  {10},     0,  {97},       {0x881A},         {0x1908, 0x140B}, {{std::string_view("q\0\0\0", 4)}}},
    {"bc1",     {4, 8},  {71, 72}, 70, {133, 134}, {0x83F1, 0x8C4D}, gl_s3tc, {{"DXT1"}}},
    {"bc2",     {4, 16}, {74, 75}, 73, {135, 136}, {0x83F2, 0x8C4E}, gl_s3tc, {{"DXT3"}}},
    {"bc3",     {4, 16}, {77, 78}, 76, {137, 138}, {0x83F3, 0x8C4F}, gl_s3tc, {{"DXT5"}}},
    {"bc4",     {4, 8},  {80},     79, {139},      {0x8DBB},         {},      {{"ATI1", "BC4U"}}},
    {"bc5",     {4, 16}, {83},     82, {141},      {0x8DBD},         {},      {{"ATI2", "BC5U"}}},
    {"bc6h",    {4, 16}, {95},     94, {143},      {0x8E8F},         gl_bptc},
    {"bc6h_signed", {4, 16}, {96}, 0,  {144},      {0x8E8E},         gl_bptc},
    {"bc7",     {4, 16}, {98, 99}, 97, {145, 146}, {0x8E8C, 0x8E8D}, gl_bptc},
    {"astc4x4", {4, 16}, {},       0,  {157, 158}, {0x93B0, 0x93D0}, gl_astc},
    {"astc5x5", {5, 16}, {},       0,  {161, 162}, {0x93B2, 0x93D2}, gl_astc},
    {"astc6x6", {6, 16}, {},       0,  {165, 166}, {0x93B4, 0x93D4}, gl_astc},
    {"astc8x8", {8, 16}, {},       0,  {171, 172}, {0x93B7, 0x93D7}, gl_astc},
}};
// clang-format on
static_assert(texture_formats.size() == static_cast<std::size_t>(TextureFormat::astc8x8) + 1);

constexpr const TextureFormatRow& row_of(TextureFormat format) {
    return texture_formats[static_cast<std::size_t>(format)];
}

}  // namespace kiln::format
