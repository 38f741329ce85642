// The choice of codec, images on their own, [[image]] rules, and the sharing of textures in a project.
#include <cmath>
#include <functional>

#include "builds/builds.hpp"
#include "texture/container.hpp"

namespace kiln::test {
namespace {

using offline::Pixels;
using offline::Texel;
using testing::EndsWith;
using testing::Gt;
using testing::SizeIs;

std::uint8_t noise(std::uint32_t x, std::uint32_t y, std::uint32_t seed = 0) {
    std::uint32_t bits = (x * 7919 + y * 104729 + seed * 15485863) * 2654435761U;
    bits ^= bits >> 15;
    return static_cast<std::uint8_t>(bits * 2246822519U >> 24);
}

std::string png(std::uint32_t width, std::uint32_t height,
                const std::function<Texel(std::uint32_t, std::uint32_t)>& at) {
    Pixels pixels{width, height, offline::Buffer<Texel>(std::size_t{width} * height)};
    for (std::uint32_t i = 0; i < width * height; ++i) {
        pixels.rgba[i] = at(i % width, i / width);
        pixels.has_alpha = pixels.has_alpha || pixels.rgba[i][3] != 255;
    }
    return offline::encode_png(pixels);
}

/// Smooth colours with grain, as in a photograph.
Texel photo_texel(std::uint32_t x, std::uint32_t y) {
    const auto with_grain = [&](std::uint32_t value, std::uint32_t seed) {
        return static_cast<std::uint8_t>(value % 200 + noise(x, y) / 8U + noise(x, y, seed) / 64U);
    };
    return {with_grain(x, 1), with_grain(y, 2), with_grain((x + y) / 2, 3), 255};
}

std::string photo(std::uint32_t width = 72, std::uint32_t height = 64) {
    return png(width, height, photo_texel);
}

/// Swatches of a size that fits no block.
std::string palette(std::uint32_t width, std::uint32_t height) {
    return png(width, height, [](std::uint32_t x, std::uint32_t y) {
        return Texel{noise(x / 30, y / 30, 1), noise(x / 30, y / 30, 2), noise(x / 30, y / 30, 3), 255};
    });
}

/// A Radiance file in which every value is 4.
std::string bright_hdr(std::uint32_t width, std::uint32_t height) {
    std::string file =
        "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y " + std::to_string(height) + " +X " + std::to_string(width) + "\n";
    for (std::uint32_t i = 0; i < width * height; ++i) file += "\x80\x80\x80\x83";
    return file;
}

std::size_t count_of(const std::string& text, const std::string& part) {
    std::size_t count = 0;
    for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
    return count;
}

class CookedImages : public Builds {
protected:
    /// Cooks an image on its own, and returns what `info` says of the result.
    nlohmann::json alone(const std::string& bytes, Arguments more = {}, const std::string& name = "a.png") const {
        write(name, bytes);
        more.push_back(name);
        const Files files = cooked(more);
        EXPECT_THAT(files, SizeIs(1));
        return info("out/" + files.begin()->first);
    }

    Pixels level(const std::string& path, std::size_t face = 0, std::size_t mip = 0) const {
        const std::string file = read(path);
        const offline::EncodedTexture texture = offline::parse_texture(file).value();
        return decode_level(*texture.codec, texture.level(face, mip));
    }

    std::string map_of(const std::string& role, const std::string& model = "out/hut.kmesh") const {
        return info(model)["materials"][0]["textures"].at(role);
    }

    void add_hut(const std::string& folder, const std::string& image) const {
        write("art/" + folder + "/hut.obj", hut_obj);
        write("art/" + folder + "/hut.mtl", "newmtl wall\nmap_Kd " + image);
    }

    std::size_t encoded(Arguments more = {}) const {
        more.insert(more.begin(), {"build", "art", "-o", "out", "--explain"});
        const Outcome outcome = kiln(more);
        EXPECT_THAT(outcome, Exits(0, IsEmpty()));
        return count_of(outcome.out, "  encoded ");
    }
};

TEST_F(CookedImages, APhotographGetsBc7AndInfoGivesItsRealError) {
    const nlohmann::json said = alone(photo());
    EXPECT_EQ(said["kind"], "image");
    EXPECT_EQ(said["codec"], "bc7");
    EXPECT_EQ(said["srgb"], true);
    EXPECT_EQ(said["levels"], 7);
    EXPECT_EQ(said["file_size"], read("out/a.dds").size());

    const Pixels stored = level("out/a.dds");
    double squared = 0;
    int largest = 0;
    for (std::uint32_t i = 0; i < stored.rgba.size(); ++i) {
        for (std::size_t k = 0; k < 3; ++k) {
            const int difference = std::abs(stored.rgba[i][k] - photo_texel(i % 72, i / 72)[k]);
            squared += difference * difference;
            largest = std::max(largest, difference);
        }
    }
    EXPECT_NEAR(said["error"]["psnr"].get<double>(), 10 * std::log10(255.0 * 255 * 3 * 72 * 64 / squared), 0.01);
    EXPECT_EQ(said["error"]["max"], largest);
    EXPECT_THAT(kiln({"info", "out/a.dds"}).out, AllOf(HasSubstr("bc7, sRGB"), HasSubstr("72 x 64"), HasSubstr(" dB")));
    EXPECT_EQ(info("a.png"), said) << "a source is cooked in memory";
}

TEST_F(CookedImages, Bc1IsTakenWhereItsErrorIsTinyButNeverForData) {
    // Each block has one colour that BC1 holds exactly, and there are too many colours for a palette.
    const std::string blocks = png(128, 128, [](std::uint32_t x, std::uint32_t y) {
        const auto widened = [](std::uint32_t bits) { return static_cast<std::uint8_t>(bits << 3 | bits >> 2); };
        return Texel{widened(x / 4), 0, widened(y / 4), 255};
    });
    EXPECT_EQ(alone(blocks)["codec"], "bc1");
    const nlohmann::json data = alone(blocks, {"--texture-role", "data"});
    EXPECT_EQ(data["codec"], "bc7");
    EXPECT_EQ(data["srgb"], false);
}

TEST_F(CookedImages, SmallImagesPalettesAndPixelArtKeepTheirColours) {
    const std::string pixel_art = png(128, 96, [](std::uint32_t x, std::uint32_t y) {
        const std::uint32_t color = noise(x, y) % 16U;
        return Texel{noise(color, 1), noise(color, 2), noise(color, 3), 255};
    });
    for (const std::string& image : {photo(40, 30), palette(300, 240), pixel_art}) {
        const nlohmann::json said = alone(image);
        EXPECT_EQ(said["codec"], "rgba8");
        EXPECT_EQ(said["error"]["max"], 0);
        EXPECT_TRUE(std::ranges::equal(level("out/a.dds").rgba, offline::decode_image(image).value().rgba));
    }
}

TEST_F(CookedImages, TheShipPresetKeepsALargePaletteAsItsPng) {
    write("art/hut.mtl", "newmtl wall\nmap_Kd colors.png\n");
    write("art/colors.png", palette(300, 240));
    cooked({"art/hut.obj", "--preset", "ship"});
    EXPECT_EQ(read("out/" + map_of("diffuse")), read("art/colors.png"));
    EXPECT_THAT(read("out/hut.xml"), HasSubstr(">" + map_of("diffuse") + "<"));
    EXPECT_EQ(why({"--preset", "ship"}), "up-to-date");
    cooked({"art/hut.obj", "--preset", "ship", "--textures", "dds"});
    EXPECT_EQ(info()["images"][0]["codec"], "rgba8");
}

TEST_F(CookedImages, AVisibleErrorIsAvoidedOrReportedAlsoFromTheCache) {
    const std::string snow = png(72, 64, [](std::uint32_t x, std::uint32_t y) {
        return Texel{noise(x, y, 1), noise(x, y, 2), noise(x, y, 3), 255};
    });
    EXPECT_EQ(alone(snow)["codec"], "rgba8");
    write("art/brick.tga", snow);
    for (const char* name : {"first", "second"}) {
        EXPECT_THAT(kiln({"convert", "art/hut.obj", "-o", "out", "--texture-codec", "bc1", "--name", name}),
                    Exits(0, HasSubstr("warning[texture-quality]: as bc1, brick.png has a visible error")));
    }
    EXPECT_THAT(convert({"a.png", "--texture-codec", "bc4"}), Exits(0, HasSubstr("keeps only its red")));
    EXPECT_THAT(convert({"art/hut.obj", "--texture-codec", "bc1", "--strict"}), Exits(1, HasSubstr("strict")));
    EXPECT_FALSE(has("out")) << "a texture that no asset commits leaves nothing behind";
}

TEST_F(CookedImages, ACodecOrZstandardBringsItsContainer) {
    EXPECT_EQ(alone(photo(), {"--texture-codec", "none"})["codec"], "rgba8");
    EXPECT_EQ(alone(photo(8, 8), {"--texture-codec", "BC7", "--textures", "ktx2"})["container"], "ktx2");
    EXPECT_EQ(alone(photo(8, 8), {"--texture-codec", "astc", "--texture-effort", "fast"})["container"], "ktx2");
    EXPECT_LT(alone(palette(128, 128), {"--texture-zstd"})["file_size"], 128 * 128);
    EXPECT_THAT(convert({"a.png", "--textures", "dds", "--texture-codec", "astc"}), Exits(2, HasSubstr("ktx2")));
    EXPECT_EQ(cooked({"a.png", "--textures", "copy"}), (Files{{"a.png", read("a.png")}}));
}

TEST_F(CookedImages, EachRoleGetsItsTreatment) {
    const nlohmann::json button = alone(photo(301, 222), {"--texture-role", "interface"});
    EXPECT_EQ(button["width"], 301);
    EXPECT_EQ(button["height"], 222);
    EXPECT_EQ(button["levels"], 1);
    const auto bumps = [](std::uint32_t x, std::uint32_t y) {
        return Texel{static_cast<std::uint8_t>(100 + x), static_cast<std::uint8_t>(100 + y), 250, 255};
    };
    EXPECT_EQ(alone(png(72, 64, bumps), {"--texture-role", "normal"})["codec"], "bc5");
    const auto heights = [](std::uint32_t x, std::uint32_t y) {
        const std::uint8_t grey = photo_texel(x, y)[0];
        return Texel{grey, grey, grey, 255};
    };
    EXPECT_EQ(alone(png(72, 64, heights), {"--texture-role", "data"})["codec"], "bc4");
}

TEST_F(CookedImages, AnHdrImageKeepsItsRange) {
    const nlohmann::json said = alone(bright_hdr(72, 64), {}, "sky.hdr");
    EXPECT_EQ(said["codec"], "bc6h");
    EXPECT_EQ(said["srgb"], false);
    const std::string file = read("out/sky.dds");
    const offline::EncodedTexture sky = offline::parse_texture(file).value();
    EXPECT_NEAR(offline::from_half(decode_hdr_level(*sky.codec, sky.levels[0]).rgb[0][0]), 4, 0.05);
    EXPECT_THAT(convert({"sky.hdr", "--texture-codec", "bc7"}), Exits(0, HasSubstr("is clipped")));

    write("art/brick.tga", bright_hdr(4, 4));
    cooked({"art/hut.obj", "--textures", "dds"});
    EXPECT_EQ(material()["maps"][0]["color_space"], "linear");
    EXPECT_THAT(read("out/hut.xml"), HasSubstr(R"(ColorSpace="linear")"));
}

TEST_F(CookedImages, ACubeMapComesFromSixFacesOrAPanorama) {
    write("art/kiln.toml", "[[image]]\nfiles = \"sky\"\nrole = \"cube\"\n");
    const Names faces{"px", "nx", "py", "ny", "pz", "nz"};
    for (std::size_t i = 0; i < faces.size(); ++i)
        write("art/sky/day_" + faces[i] + ".tga", tga_image(static_cast<unsigned char>(10 * i)));
    write("art/sky/street_front.hdr", bright_hdr(32, 16));
    EXPECT_THAT(rebuilt(), SizeIs(3));
    for (std::size_t i = 0; i < faces.size(); ++i) EXPECT_EQ(level("out/sky/day.dds", i).rgba[0][0], 10 * i);
    EXPECT_EQ(info("out/sky/street_front.dds")["faces"], 6);
    EXPECT_EQ(info("out/sky/street_front.dds")["width"], 8);

    write("art/sky/day_pz.tga", tga_image(99));
    EXPECT_THAT(rebuilt(), SizeIs(1));
    EXPECT_EQ(level("out/sky/day.dds", 4).rgba[0][0], 99);
    write("art/sky/day_pz.tga", photo(2, 2));
    EXPECT_THAT(build().out, HasSubstr("the +Z face is 2 by 2 pixels"));
    erase("art/sky/day_pz.tga");
    EXPECT_THAT(build().out, HasSubstr("the cube map lacks day_pz.tga"));
    EXPECT_TRUE(has("out/sky/day.dds"));
    EXPECT_THAT(convert({"art/brick.tga", "--texture-role", "cube"}), Exits(1, HasSubstr("twice as wide")));
}

TEST_F(CookedImages, AnImageIsAnAssetLikeAnyOther) {
    write("art/kiln.toml", "[[image]]\nfiles = [\"ui\", \"hut.tga\"]\nrole = \"interface\"\n");
    write("art/ui/ok.tga", tga_image(1));
    write("art/hut.tga", tga_image(2));
    write("art/unnamed.tga", tga_image(3));
    EXPECT_THAT(rebuilt({"--depfile", "deps"}), UnorderedElementsAre("art/hut.obj", "art/hut.tga", "art/ui/ok.tga"));
    EXPECT_THAT(read("deps"), HasSubstr("art/ui/ok.tga"));
    EXPECT_THAT(rebuilt(), IsEmpty());
    write("art/ui/ok.tga", tga_image(9));
    EXPECT_THAT(rebuilt(), ElementsAre("art/ui/ok.tga"));
    erase("out/hut.dds");
    EXPECT_THAT(rebuilt(), ElementsAre("art/hut.tga"));
    rebuilt({"--only", "mesh"});
    EXPECT_TRUE(has("out/ui/ok.dds"));

    write("art/ui/ok.png", photo(4, 4));
    EXPECT_THAT(build().out, HasSubstr("output-clash"));
    erase("art/ui");
    rebuilt();
    EXPECT_FALSE(has("out/ui"));
    EXPECT_EQ(outputs(), clean());
}

TEST_F(CookedImages, ASourceIsNeverReplacedOrCookedFromItsOwnTexture) {
    alone(photo(8, 8));
    const std::string dds = read("out/a.dds");
    write("own/a.dds", dds);
    EXPECT_THAT(kiln({"convert", "own/a.dds", "-o", "own", "--texture-codec", "bc1"}),
                Exits(1, HasSubstr("output-clash")));
    EXPECT_EQ(read("own/a.dds"), dds);

    write("flat/kiln.toml", "output = \".\"\n[[image]]\nfiles = \"*\"\nrole = \"color\"\n");
    write("flat/a.tga", tga_image(1));
    for (const char* summary : {"1 cooked, 0 up", "0 cooked, 1 up"})
        EXPECT_THAT(kiln({"build", "flat"}).out, HasSubstr(summary));
    write("bad.png", photo().substr(0, 100));
    EXPECT_THAT(convert({"bad.png"}), Exits(1, HasSubstr("error[texture-invalid]")));
}

TEST_F(CookedImages, RulesSetAModelsImagesAndStaleOnlyWhatTheyMatch) {
    add_hut("town", "wall.png");
    write("art/town/wall.png", png(16, 8, [](std::uint32_t, std::uint32_t) { return Texel{255, 255, 255, 128}; }));
    rebuilt();
    write("art/kiln.toml", "[[image]]\nfiles = \"town/*.png\"\nmax-size = 4\nmips = false\npremultiply = true\n");
    EXPECT_THAT(rebuilt(), ElementsAre("art/town/hut.obj"));
    const nlohmann::json image = info("out/town/hut.kmesh")["images"][0];
    EXPECT_EQ(image["width"], 4);
    EXPECT_EQ(image["height"], 2);
    EXPECT_EQ(image["levels"], 1);
    EXPECT_EQ(image["premultiplied"], true);
    EXPECT_EQ(level("out/town/" + image["path"].get<std::string>()).rgba[0], (Texel{188, 188, 188, 128}));
    EXPECT_NEAR(offline::decode_image(read("out/town/" + image["path"].get<std::string>())).value().rgba[0][0], 255, 1)
        << "GLB export and the viewer get straight alpha";
    EXPECT_FALSE(has("out/town/wall.dds")) << "only a rule with a role cooks an image on its own";
    EXPECT_THAT(map_of("diffuse"), EndsWith(".tga"));

    write("art/kiln.toml", "[[image]]\nfiles = \"*.png\"\ncodec = \"bc9\"\n");
    EXPECT_THAT(kiln({"build", "art"}), Exits(1, HasSubstr("kiln.toml:3")));
    write("art/kiln.toml", "[[image]]\nfiles = \"*.jpg\"\ncodec = \"bc7\"\n");
    EXPECT_THAT(kiln({"build", "art"}), Exits(0, AllOf(HasSubstr("no image matches"), HasSubstr("give it a role"))));
}

TEST_F(CookedImages, ARuleReachesAModelThatWasConvertedOutsideItsProject) {
    why();
    write("art/kiln.toml", "[[image]]\nfiles = \"brick.tga\"\ncodec = \"bc7\"\n");
    rebuilt();
    EXPECT_EQ(info()["images"][0]["codec"], "bc7");
}

TEST_F(CookedImages, AProjectEncodesAndStoresASharedImageOnce) {
    write("art/kiln.toml", "textures = \"dds\"\n");
    write("art/brick.tga", photo());
    for (const std::string folder : {"a", "b", "c/deep", "d", "e"}) {
        add_hut(folder, "brick.tga\nmap_Ke brick.tga");
        write("art/" + folder + "/brick.tga", photo());
    }
    EXPECT_EQ(encoded({"-j", "4"}), 1);
    const std::string path = map_of("diffuse");
    EXPECT_EQ(map_of("emissive", "out/c/deep/hut.kmesh"), "../../" + path);
    EXPECT_EQ(std::ranges::count_if(output_names(), [](const std::string& name) { return name.ends_with(".dds"); }), 1);
    EXPECT_THAT(kiln({"export", "out/c/deep/hut.kmesh", "-o", "hut.glb"}), Exits(0, IsEmpty()));
    EXPECT_THAT(kiln({"convert", "out/c/deep/hut.kmesh", "-o", "old", "--format", "classic"}).err,
                Not(HasSubstr("texture-missing")));

    add_hut("f", "other_name.tga");
    write("art/f/other_name.tga", photo());
    EXPECT_EQ(encoded(), 0);
    erase("art/hut.obj");
    write("art/a/brick.tga", tga_image(5));
    EXPECT_EQ(encoded(), 1);
    EXPECT_TRUE(has("out/" + path)) << "other folders still use it";
    EXPECT_EQ(encoded({"--force", "-j", "4"}), 2);
    EXPECT_EQ(outputs(), clean());
    for (const std::string folder : {"b", "c", "d", "e"}) erase("art/" + folder);
    rebuilt();
    EXPECT_FALSE(has("out/" + path));
}

TEST_F(CookedImages, MapsThatShareAnImagesChannelsShareItsFile) {
    write("art/hut.mtl", "newmtl wall\nmap_Kd leaf.png\nmap_d leaf.png\nmap_Pr orm.png\nmap_Pm orm.png\n");
    write("art/hut.materials.xml", R"(<Materials><Material><Name>wall</Name>
        <Map Role="roughness" Channel="green"/><Map Role="metallic" Channel="blue"/></Material></Materials>)");
    write("art/orm.png", photo());
    write("art/leaf.png", png(8, 8, [](std::uint32_t x, std::uint32_t) {
              return Texel{0, 99, 0, x < 4 ? std::uint8_t{255} : std::uint8_t{0}};
          }));
    cooked({"art/hut.obj", "--textures", "dds"});
    EXPECT_THAT(info()["images"], SizeIs(2));
    EXPECT_EQ(info("out/" + map_of("metallic"))["codec"], "bc7");
    const nlohmann::json maps = material()["maps"];
    for (const nlohmann::json& map : maps) {
        EXPECT_TRUE(map["role"] != "metallic" || map["channel"] == "blue");
        EXPECT_TRUE(map["role"] != "opacity" || map["channel"] == "alpha");
    }
}

TEST_F(CookedImages, MipsFollowTheEditedMaterialAndOnlyItsFileIsEncoded) {
    write("art/kiln.toml", "textures = \"dds\"\n");
    write("art/brick.tga", png(32, 32, [](std::uint32_t x, std::uint32_t y) {
              const std::uint8_t alpha = noise(x, y);
              return Texel{alpha < 128 ? std::uint8_t{255} : std::uint8_t{0},
                           x < 16 ? std::uint8_t{255} : std::uint8_t{0}, 0, alpha};
          }));
    const auto mip = [&](std::size_t index) { return level("out/" + map_of("diffuse"), 0, index); };
    const auto passing = [&](std::size_t index) {
        const Pixels pixels = mip(index);
        return static_cast<double>(std::ranges::count_if(pixels.rgba, [](const Texel& t) { return t[3] >= 204; })) /
               static_cast<double>(pixels.rgba.size());
    };
    EXPECT_EQ(encoded(), 1);
    const int weighted_red = mip(5).rgba[0][0], repeating_green = mip(2).rgba[0][1];
    EXPECT_LT(passing(2), 0.05) << "a blended material's alpha is only averaged";

    replace("out/hut.xml", "<AlphaMode>blend<", "<AlphaMode>mask<");
    replace("out/hut.xml", "<AlphaCutoff>0.5<", "<AlphaCutoff>0.8<");
    EXPECT_EQ(encoded(), 1);
    EXPECT_NEAR(passing(2), passing(0), 0.02);
    EXPECT_THAT(read("out/hut.xml"), HasSubstr(">" + map_of("diffuse") + "<"));
    write("art/hut.obj", hut_obj + "# saved again\n");
    EXPECT_EQ(encoded(), 0);

    replace("out/hut.xml", "<AlphaMode>mask<", "<AlphaMode>opaque<");
    replace("out/hut.xml", R"(WrapU="repeat")", R"(WrapU="clamp")");
    EXPECT_EQ(encoded(), 1);
    EXPECT_THAT(mip(5).rgba[0][0], Gt(weighted_red + 30));
    EXPECT_THAT(mip(2).rgba[0][1], Gt(repeating_green));
    EXPECT_THAT(list_files(root / "out/textures"), SizeIs(1));
}

}  // namespace
}  // namespace kiln::test
