// The single header after <windows.h> with all of its macros, as in a new Visual Studio project.
#undef NOMINMAX
#include <d3d11.h>
#include <windows.h>

// MinGW can leave out these, which Microsoft's headers define.
#ifndef min
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#endif
#define small char

#define KILN_IMPLEMENTATION
#include "meshkiln.hpp"

#if !defined(min) || !defined(max) || !defined(near) || !defined(far) || !defined(small) || !defined(interface)
#error The header has to leave the macros as they were.
#endif

/// Succeeds if the model has a skin, whose weights are described as Direct3D needs.
int wmain(int /*argc*/, wchar_t** argv) {
    const auto file = kiln::MappedFile::open(argv[1]);
    if (!file || !kiln::verify(file->bytes())) return 1;
    const auto model = kiln::Model::open(file->bytes());
    if (!model) return 1;
    for (const kiln::Mesh& mesh : model->meshes()) {
        const auto weights = mesh.attribute(kiln::Semantic::weights);
        if (!weights) continue;
        const auto element = kiln::input_element<D3D11_INPUT_ELEMENT_DESC>(*weights);
        return element.SemanticName != std::string_view("BLENDWEIGHT") ||
               element.Format != DXGI_FORMAT_R16G16B16A16_UNORM || element.AlignedByteOffset != weights->offset ||
               element.InputSlotClass != D3D11_INPUT_PER_VERTEX_DATA;
    }
    return 1;
}
