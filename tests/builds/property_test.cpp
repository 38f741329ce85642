// After any edits, an incremental build equals a clean one.
#include <algorithm>
#include <cstdlib>
#include <random>
#include <regex>
#include <set>

#include "build/watched_project.hpp"
#include "builds.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;

/// Few names and values, so that edits often meet: shared images, rival images, files that come back.
class RandomEdits : public Builds, public testing::WithParamInterface<int> {
protected:
    std::size_t below(std::size_t count) { return random_() % count; }
    std::string one_of(const Names& words) { return words[below(words.size())]; }
    std::string digit() { return std::to_string(1 + below(3)); }
    std::string folder() { return one_of({"art/", "art/", "art/town/"}); }
    std::string model() { return folder() + one_of({"hut", "inn", "well"}); }
    std::string image() { return one_of({"brick.tga", "Brick.tga", "roof.tga", "roof.png"}); }

    /// Every way of saving, half of them with the old modification time.
    void save(const std::string& path, const std::string& bytes) {
        log_ += "write " + path + ":\n" + (bytes.find('\0') == std::string::npos ? bytes : "") + "\n";
        const bool keep_time = has(path) && below(2) == 0;
        const fs::file_time_type time = keep_time ? last_write_time(root / path) : fs::file_time_type();
        if (has(path)) earlier_.emplace_back(path, read(path));
        if (has(path) && below(3) == 0) {
            write("saving", bytes);
            rename(root / "saving", root / path);
        } else {
            write(path, bytes);
        }
        if (keep_time) last_write_time(root / path, time);
    }

    void drop(const std::string& path) {
        log_ += "remove " + path + "\n";
        if (is_regular_file(root / path)) earlier_.emplace_back(path, read(path));
        remove_all(root / path);
    }

    std::string any_file(const std::string& under) {
        const Names files = list_files(root / under);
        return under + "/" + (files.empty() ? "none" : one_of(files));
    }

    std::string new_obj() {
        std::string text = "mtllib " + one_of({"hut.mtl", "inn.mtl"});
        text += "\nv 0 0 0\nv " + digit() + " 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n";
        text += "usemtl " + one_of({"wall", "roof"}) + "\nf 1/1 2/2 3/3\n";
        return text + one_of({"", "usemtl door\nf 3/3 2/2 1/1\n"});
    }

    std::string new_mtl() {
        std::string text;
        for (const std::string name : {"wall", "roof", "door"}) {
            text += "newmtl " + name + "\nKd 0." + digit() + " 0 1\n";
            if (below(4) == 0) continue;
            text += "map_Kd " + one_of({"", "maps/", "D:\\art\\", "../maps/"});
            text += image() + "\n";
        }
        return text;
    }

    std::string new_settings() {
        std::string text = one_of({"", "", "format = 'classic'\n", "format = 'classic-parts'\n", "space = 'gltf'\n"});
        const bool native = text.find("format") == std::string::npos;
        text += one_of({"", "", "", "only = 'mesh'\n", "only = ['materials', 'clips']\n"});
        text += one_of({"", "", "exclude = 'town'\n"});
        text += one_of({"", "[[asset]]\nfiles = 'town/*'\nscale = 2\n"});
        text += one_of({"", "[[asset]]\nfiles = 'hut.obj'\nname = 'Shed'\n"});
        if (native) text += one_of({"", "[[asset]]\nfiles = 'Robot.fbx'\nbone-texture = true\n"});
        return text + one_of({"", "[[asset]]\nfiles = 'Wave.fbx'\nskeleton = 'Robot.fbx'\n"});
    }

    void edit() {
        const std::size_t kind = below(20);
        if (kind < 3) {
            const std::string path = model() + ".obj";
            save(path, new_obj());
        } else if (kind < 6) {
            const std::string path = folder();
            const std::string name = one_of({"hut.mtl", "inn.mtl"});
            save(path + name, new_mtl());
        } else if (kind < 10) {
            std::string path =
                one_of({"art/", "art/maps/", "art/town/", "art/town/maps/", "art/textures/", "textures/"});
            path += image();
            save(path, tga_image(static_cast<unsigned char>(below(3))));
        } else if (kind < 11) {
            const std::string path = model() + ".materials.xml";
            const std::string field = one_of({"<Metallic>1</Metallic>", "<SpecularFile>roof.tga</SpecularFile>"});
            save(path, "<Materials><Material><Name>wall</Name>" + field + "</Material></Materials>");
        } else if (kind < 13) {
            save("art/kiln.toml", new_settings());
        } else if (kind < 14) {
            const std::string name = one_of({"Robot.fbx", "Wave.fbx"});
            save("art/" + name, read_file(in_repository("samples/robot/" + name)));
        } else if (kind < 16) {
            drop(below(6) == 0 ? one_of({"art/town", "art/maps", "textures"}) : any_file("art"));
        } else if (kind < 17) {
            const auto [path, bytes] = earlier_[below(earlier_.size())];
            if (!path.starts_with("out/")) save(path, bytes);
        } else if (kind < 18) {
            const std::string from = model() + ".obj";
            const std::string to = model() + ".obj";
            if (from == to || !has(from)) return;
            save(to, read(from));
            drop(from);
        } else if (kind < 19) {
            if (const std::string path = any_file("out"); !path.starts_with("out/.kiln")) drop(path);
        } else {
            log_ += "build\n";
            build();
        }
    }

    /// Compares out with clean. A source that fails keeps the outputs that it had.
    Names wrong_outputs(bool has_failure) const {
        const Files right = outputs("clean");
        Files got = outputs();
        if (has_failure) std::erase_if(got, [&](const auto& file) { return !right.contains(file.first); });
        Names wrong;
        for (const auto& [name, bytes] : right) {
            if (!got.contains(name) || got[name] != bytes) wrong.push_back(name);
            got.erase(name);
        }
        for (const auto& file : got) wrong.push_back(file.first + " is left over");
        return wrong;
    }

    /// Saves a file that exists, which is what a watch has a short way for.
    void save_again() {
        const std::string path = any_file("art");
        if (path.ends_with(".obj")) save(path, new_obj());
        if (path.ends_with(".mtl")) save(path, new_mtl());
        if (path.ends_with(".tga")) save(path, tga_image(static_cast<unsigned char>(below(3))));
    }

    std::mt19937 random_{static_cast<unsigned>(GetParam())};
    std::vector<std::pair<std::string, std::string>> earlier_{{"art/hut.obj", hut_obj}};
    std::string log_;
};

TEST_P(RandomEdits, IncrementalEqualsClean) {
    for (int step = 0; step < 25; ++step) {
        for (std::size_t count = 1 + below(4); count > 0; --count) edit();
        log_ += "build\n";
        const Outcome incremental = build();
        const Outcome first = kiln({"build", "art", "-o", "clean", "--json"});
        ASSERT_THAT(incremental, Exits(first.status, first.err)) << log_;

        ASSERT_THAT(wrong_outputs(first.status != 0), IsEmpty()) << log_;
        ASSERT_THAT(with_status(build(), "cooked"), IsEmpty()) << log_;
        remove_all(root / "clean");
    }
}

TEST_P(RandomEdits, WatchedEqualsClean) {
    offline::WatchedProject project({.folder = root / "art", .output = root / "out"});
    const auto state = [&] {
        Files files = read_files(root.path());
        std::erase_if(files, [](const auto& file) { return file.first.find(".kiln/") != std::string::npos; });
        return files;
    };
    Files seen = state();
    project.update({});
    for (int step = 0; step < 25; ++step) {
        for (std::size_t count = 1 + below(2); count > 0; --count) below(2) == 0 ? edit() : save_again();
        log_ += "update\n";
        // Its own outputs wake a watch again.
        for (Files now = state(); now != seen; now = state()) {
            std::set<std::string> changed;
            for (const auto& [own, other] : {std::pair(&now, &seen), std::pair(&seen, &now)}) {
                for (const auto& [name, bytes] : *own) {
                    if (!other->contains(name) || other->at(name) != bytes) changed.insert((root / name).string());
                }
            }
            seen = std::move(now);
            project.update(Names(changed.begin(), changed.end()));
        }
        const offline::Build first = offline::build({.folder = root / "art", .output = root / "clean"});
        ASSERT_THAT(wrong_outputs(std::ranges::any_of(first.reports, &offline::Report::failed)), IsEmpty()) << log_;
        remove_all(root / "clean");
    }
}

/// Edits one model's XML among changes of its source, renames, lost records and old copies of the XML.
class RandomMaterialEdits : public RandomEdits {
protected:
    /// A version of the XML, with the edits that it holds.
    struct Version {
        std::string text;
        std::map<std::string, std::string> edits;
    };

    void save_source() {
        write("art/" + stem_ + ".obj", std::regex_replace(hut_obj, std::regex("wall"), name_));
        write("art/hut.mtl", "newmtl " + name_ + "\n" + values_ + "map_Kd brick.tga\n");
    }
    void change_source() {
        values_ = "Ke 0." + digit();
        values_ += " 0 0\nPm 0." + digit();
        values_ += "\nPr 0." + digit() + "\n";
        write("art/brick.tga", tga_image(static_cast<unsigned char>(below(3))));
        save_source();
    }
    void edit_xml() {
        const std::string element = one_of({"Metallic", "Roughness"});
        const std::string& value = edits_[element] = one_of({"0.5", "0.75"});
        write(xml(),
              std::regex_replace(read(xml()), std::regex("<" + element + ">[^<]*"), "<" + element + ">" + value));
    }
    std::string xml() const { return "out/" + stem_ + ".xml"; }

    void step() {
        const std::size_t kind = below(7);
        log_ += std::to_string(kind) + " ";
        if (kind == 0) {
            erase("art/" + stem_ + ".obj");
            stem_ += "x";
            return save_source();
        }
        if (kind == 1) {
            name_ += "x";
            versions_.clear();
            return save_source();
        }
        if (kind == 2) erase("out/.kiln");
        if (kind == 3 && !versions_.empty()) {
            const Version& old = versions_[below(versions_.size())];
            write(xml(), old.text);
            edits_ = old.edits;
        }
        if (below(2) == 0) edit_xml();
        if (below(2) == 0) change_source();
    }

    std::string stem_ = "hut", name_ = "wall", values_;
    std::map<std::string, std::string> edits_;
    std::vector<Version> versions_;
};

TEST_P(RandomMaterialEdits, EqualAnOverrideFileWithTheSameEdits) {
    change_source();
    rebuilt();
    for (int count = 0; count < 12; ++count) {
        versions_.push_back({read(xml()), edits_});
        step();
        ASSERT_THAT(build(), Exits(0, "")) << log_;

        std::string text = "<Materials><Material><Name>" + name_ + "</Name>";
        for (const auto& [element, value] : edits_)
            text.append("<").append(element).append(">").append(value).append("</").append(element).append(">");
        write("art/" + stem_ + ".materials.xml", text + "</Material></Materials>");
        ASSERT_TRUE(read("out/" + stem_ + ".kmesh") == clean()[stem_ + ".kmesh"]) << log_ << read(xml());
        erase("art/" + stem_ + ".materials.xml");
    }
}

int seed_count() {
    const char* count = std::getenv("KILN_SEEDS");
    return count != nullptr ? std::stoi(count) : 12;
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomEdits, testing::Range(0, seed_count()));
INSTANTIATE_TEST_SUITE_P(Seeds, RandomMaterialEdits, testing::Range(0, seed_count()));

}  // namespace
}  // namespace kiln::test
