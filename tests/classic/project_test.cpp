// Course projects: their folders, material files and images.
#include "engine.hpp"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#include <stb_image.h>

namespace kiln::test::engine {
namespace {

class ClassicProject : public Classic {
protected:
    /// A hut whose one image has this name and shade of red.
    void add_hut(const std::string& stem, unsigned char red, const std::string& image = "brick.tga") const {
        const std::string folder = std::filesystem::path(stem).parent_path().string();
        write(stem + ".obj", hut_obj);
        write(folder + "/hut.mtl", "newmtl wall\nKd 0.5 0.25 1\nmap_Kd " + image + "\n");
        write(folder + "/" + image, tga_image(red, 2, 3));
    }

    std::string image_of(const std::string& xml) const { return load_materials(root / xml).at(0).files[0]; }

    /// Decodes the PNG that a material file names, or gives -1.
    int red_of(const std::string& xml) const {
        const std::string png = read_file((root / xml).parent_path() / image_of(xml));
        int width = 0, height = 0;
        stbi_uc* pixel = stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(png.data()),
                                               static_cast<int>(png.size()), &width, &height, nullptr, 3);
        const int red = pixel && pixel[1] == 2 && pixel[2] == 3 ? pixel[0] : -1;
        stbi_image_free(pixel);
        return red;
    }

    std::vector<std::string> written(const std::string& folder) const {
        std::vector<std::string> names = list_files(root / folder);
        std::erase_if(names, [](const std::string& name) {
            return name.find("Assets/") != std::string::npos || name.find(".kiln/") != std::string::npos;
        });
        return names;
    }
};

TEST_F(ClassicProject, OneCommandConvertsCourseAInPlace) {
    add_hut("game/Resources/Assets/town/Hut", 7);
    write("game/Resources/Assets/Floor.OBJ", triangle_obj);
    write("game/Resources/Assets/town/Stray.mesh", "no source");
    for (const char* folder : {"game", "game/Resources/", "game/Resources/Assets"}) {
        EXPECT_THAT(kiln({"convert", folder, "--format", "classic"}), Exits(0, ""));
        EXPECT_THAT(written("game/Resources"),
                    ElementsAre("Models/Floor.mesh", "Models/town/Hut.mesh", "Textures/Floor.xml",
                                "Textures/town/Hut.xml", "Textures/town/brick.png"));
    }
    EXPECT_EQ(red_of("game/Resources/Textures/town/Hut.xml"), 7);
    EXPECT_TRUE(same(draw(model("game/Resources/Models/town/Hut.mesh")), exported({"art/hut.obj"})));

    EXPECT_EQ(
        run_kiln(root / "game/Resources/Assets/town", {"convert", "Hut.obj", "--format", "classic", "--name", "Inn"})
            .status,
        0);
    EXPECT_THAT(written("game/Resources/Models/town"), ElementsAre("Hut.mesh", "Inn.mesh"));
    EXPECT_EQ(image_of("game/Resources/Textures/town/Inn.xml"), "brick.png");
}

TEST_F(ClassicProject, CourseBKeepsTgaAndTakesEitherLayout) {
    add_hut("game/_Assets/town/Hut", 7);
    create_directories(root / "game/_models");
    for (const bool parts : {false, true}) {
        EXPECT_EQ(run_kiln(root / "game", {"convert", ".", "--format", parts ? "classic-parts" : "classic"}).status, 0);
        EXPECT_THAT(written("game"),
                    ElementsAre("_Textures/town/Hut.material", "_Textures/town/brick.tga", "_models/town/Hut.mesh"));
        EXPECT_EQ(load_model(root / "game/_models/town/Hut.mesh", parts).meshes.size(), 1U);
    }
    EXPECT_EQ(read_file(root / "game/_Textures/town/brick.tga"), tga_image(7, 2, 3));
}

TEST_F(ClassicProject, TheCourseFlagGivesOtherFoldersAScheme) {
    add_hut("loose/town/Hut", 7);
    EXPECT_THAT(convert({"loose", "--format", "classic"}), Exits(1, HasSubstr("--course")));
    EXPECT_THAT(kiln({"convert", "loose/town/Hut.obj", "--format", "classic"}), Exits(1, HasSubstr("-o")));
    EXPECT_THAT(convert({"loose", "--format", "classic", "--course", "a", "--name", "x"}),
                Exits(2, HasSubstr("--name")));
    EXPECT_THAT(convert({"loose/", "--format", "classic", "--course", "b"}), Exits(0, ""));
    EXPECT_THAT(written("out"),
                ElementsAre("_Models/town/Hut.mesh", "_Textures/town/Hut.material", "_Textures/town/brick.tga"));
}

TEST_F(ClassicProject, DifferentImagesOfOneNameStayApart) {
    add_hut("one/Hut", 7);
    add_hut("two/Inn", 8, "Brick.TGA");
    for (const bool together : {true, false}) {
        remove_all(root / "out");
        if (together) run({"convert", "one/Hut.obj", "two/Inn.obj", "-o", "out", "--format", "classic"});
        for (const char* source : {"one/Hut.obj", "two/Inn.obj"}) {
            if (!together) run({"convert", source, "-o", "out", "--format", "classic"});
        }
        EXPECT_EQ(red_of("out/Hut.xml"), 7);
        EXPECT_EQ(red_of("out/Inn.xml"), 8);
        EXPECT_THAT(image_of("out/Inn.xml"), MatchesRegex("Brick-[0-9a-f]{8}.png"));
    }
    add_hut("one/Hut", 9);
    run({"convert", "one/Hut.obj", "-o", "out", "--format", "classic"});
    EXPECT_EQ(image_of("out/Hut.xml"), "brick.png");
    EXPECT_EQ(red_of("out/Hut.xml"), 9);
}

TEST_F(ClassicProject, CourseAsImageNamesAreUniqueAcrossFolders) {
    add_hut("Resources/Assets/one/Hut", 7);
    add_hut("Resources/Assets/two/Hut", 8);
    run({"convert", ".", "--format", "classic"});
    EXPECT_NE(image_of("Resources/Textures/one/Hut.xml"), image_of("Resources/Textures/two/Hut.xml"));
    EXPECT_EQ(red_of("Resources/Textures/two/Hut.xml"), 8);
}

TEST_F(ClassicProject, ImageNamesAreAsciiAndMissingOnesLeaveTheirSlotEmpty) {
    add_hut("one/Hut", 7, "벽돌.tga");
    run({"convert", "one/Hut.obj", "-o", "out", "--format", "classic"});
    EXPECT_THAT(image_of("out/Hut.xml"), MatchesRegex("image-[0-9a-f]{8}.png"));
    EXPECT_EQ(red_of("out/Hut.xml"), 7);

    write("art/hut.mtl", "newmtl wall\nKs 1 0 0\nNs 30\nd 0.5\nmap_Kd gone.png\nmap_Ks brick.tga\nmap_Ke brick.tga\n");
    EXPECT_THAT(convert({"art/hut.obj", "--format", "classic"}),
                Exits(0, AllOf(HasSubstr("texture-missing"), HasSubstr("no opacity"), HasSubstr("no emissive map"))));
    const Material material = load_materials(root / "out/hut.xml").at(0);
    EXPECT_THAT(material.files, ElementsAre("", "brick.png", ""));
    EXPECT_EQ(material.colors[2], glm::vec4(1, 0, 0, 30));

    write("art/brick.tga", tga_image(1).substr(0, 19));
    EXPECT_THAT(convert({"art/hut.obj", "--format", "classic"}), Exits(0, HasSubstr("texture-invalid")));
    EXPECT_THAT(output_names(), ElementsAre("hut.mesh", "hut.xml"));
}

}  // namespace
}  // namespace kiln::test::engine
