// A game that cooks through kiln-cook.dll. It has no manifest, so its code page is not UTF-8.
#ifdef KILN_COOK
#include "meshkiln.hpp"
#else
#include <kiln/cook.hpp>
#endif

#include <cstdio>

int main() {
    const auto cook_robot = [] { return kiln::cook(u8"원본/robot/Robot.fbx", u8"결과", {{"space", "opengl"}}); };
    const kiln::CookResult first = cook_robot(), again = cook_robot();
    const kiln::CookResult by_assimp = kiln::cook(u8"원본/면.stl", "stl");
    const kiln::CookResult refused = kiln::cook(u8"원본/house/House.obj", "house", {{"space", "sideways"}});
    for (const kiln::CookResult* result : {&first, &again, &by_assimp}) std::fputs(result->messages.c_str(), stdout);

    if (!first.model || !first.cooked || first.model->space() != kiln::Space::opengl) return 1;
    if (!again.model || again.cooked || again.clips.empty() || again.clips[0].duration() <= 0) return 2;
    if (!exists(again.folder / "Robot.kmesh")) return 3;
    if (!by_assimp.model) return 4;
    return refused.failed && refused.messages.find("space") != std::string::npos ? 0 : 5;
}
