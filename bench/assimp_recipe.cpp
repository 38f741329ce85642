// Loads a model as home-made Direct3D engines commonly do with Assimp. It writes nothing.
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <cstdio>

int main(int argc, char** argv) {
    if (argc != 2) {
        std::fputs("usage: bench_assimp_recipe SOURCE\n", stderr);
        return 2;
    }
    Assimp::Importer importer;
    const aiScene* scene =
        importer.ReadFile(argv[1], aiProcess_ConvertToLeftHanded | aiProcess_Triangulate | aiProcess_GenUVCoords |
                                       aiProcess_GenNormals | aiProcess_CalcTangentSpace);
    if (scene == nullptr) {
        std::fprintf(stderr, "%s: %s\n", argv[1], importer.GetErrorString());
        return 1;
    }
    std::printf("%u meshes, %u animations\n", scene->mNumMeshes, scene->mNumAnimations);
}
