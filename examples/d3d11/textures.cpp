#include "textures.hpp"

#include <kiln/dxgi.hpp>
#include <kiln/mapped_file.hpp>
#include <kiln/texture.hpp>
#include <vector>

#include "images.hpp"

namespace {

using View = ComPtr<ID3D11ShaderResourceView>;
using Parts = std::vector<D3D11_SUBRESOURCE_DATA>;

/// `parts` are the mip levels, or else the layers of an `array`.
View upload(ID3D11Device* device, DXGI_FORMAT format, UINT width, UINT height, const Parts& parts, bool array = false) {
    const UINT levels = array ? 1 : UINT(parts.size()), layers = array ? UINT(parts.size()) : 1;
    const D3D11_TEXTURE2D_DESC description{
        width, height, levels, layers, format, {1, 0}, D3D11_USAGE_IMMUTABLE, D3D11_BIND_SHADER_RESOURCE};
    ComPtr<ID3D11Texture2D> texture;
    check(device->CreateTexture2D(&description, parts.data(), &texture), "making a texture");

    // Left to itself, Direct3D would not view a texture of one layer as an array.
    D3D11_SHADER_RESOURCE_VIEW_DESC as_array{format, D3D11_SRV_DIMENSION_TEXTURE2DARRAY};
    as_array.Texture2DArray = {0, levels, 0, layers};
    View view;
    check(device->CreateShaderResourceView(texture.Get(), array ? &as_array : nullptr, &view), "viewing a texture");
    return view;
}

View upload_image(ID3D11Device* device, const Image& image, bool srgb) {
    return upload(device, srgb ? DXGI_FORMAT_B8G8R8A8_UNORM_SRGB : DXGI_FORMAT_B8G8R8A8_UNORM, image.width,
                  image.height, {{image.bytes.data(), 4 * image.width}});
}

/// A DDS or KTX2 file goes to the GPU straight from its bytes.
View upload_cooked(ID3D11Device* device, std::span<const std::byte> bytes, kiln::ColorSpace color_space) {
    const kiln::TextureFile file = check(kiln::TextureFile::open(bytes), "reading a texture");
    Parts parts;
    for (UINT index = 0; index < file.level_count(); ++index) {
        const kiln::TextureLevel level = file.level(index);
        parts.push_back({level.bytes.data(), level.row_pitch});
    }
    return upload(device, kiln::dxgi_format(file.gpu_format(color_space)), file.width(), file.height(), parts);
}

}  // namespace

View upload_bones(ID3D11Device* device, const kiln::BoneTexture& bones) {
    const UINT pitch = bones.width() * UINT{sizeof(kiln::Float4)};
    Parts layers;
    for (std::size_t i = 0; i < bones.layers(); ++i)
        layers.push_back({&bones.texels()[i * bones.height() * pitch], pitch});
    return upload(device, DXGI_FORMAT_R32G32B32A32_FLOAT, bones.width(), bones.height(), layers, true);
}

View upload_map(ID3D11Device* device, const kiln::Texture& map, const std::filesystem::path& folder) {
    const auto path = (folder / std::u8string(map.path.begin(), map.path.end())).make_preferred();
    if (path.extension() != ".dds" && path.extension() != ".ktx2")
        return upload_image(device, load_image(path), map.color_space == kiln::ColorSpace::srgb);
    return upload_cooked(device, check(kiln::MappedFile::open(path), "opening a texture").bytes(), map.color_space);
}
