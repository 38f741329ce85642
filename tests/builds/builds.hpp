#pragma once

#include "cli/project.hpp"

namespace kiln::test {

using testing::Contains;
using testing::Not;
using testing::UnorderedElementsAre;

using Names = std::vector<std::string>;

/// The sources that have this status in a run's JSON.
inline Names with_status(const Outcome& outcome, const std::string& status) {
    Names sources;
    const nlohmann::json json = outcome.json();
    for (const auto& asset : json["assets"]) {
        if (asset["status"] == status) sources.push_back(asset["source"]);
    }
    return sources;
}

/// A project whose outputs are kept from one run to the next.
class Builds : public Project {
protected:
    std::string read(const std::string& path) const { return read_file(root / path); }
    bool has(const std::string& path) const { return exists(root / path); }
    void erase(const std::string& path) const { EXPECT_NE(remove_all(root / path), 0U) << path; }

    void replace(const std::string& path, const std::string& old, const std::string& text) const {
        std::string bytes = read(path);
        ASSERT_THAT(bytes, HasSubstr(old));
        write(path, bytes.replace(bytes.find(old), old.size(), text));
    }

    void add_sample(const std::string& sample, const std::string& path) const {
        write(path, read_file(in_repository("samples/" + sample)));
    }

    Outcome build(Arguments arguments = {}, const std::string& setup = ":") const {
        arguments.insert(arguments.begin(), {"build", "art", "-o", "out", "--json"});
        return kiln(arguments, setup);
    }

    /// The sources that a build, which must succeed, had to cook.
    Names rebuilt(const Arguments& arguments = {}) const {
        const Outcome outcome = build(arguments);
        EXPECT_EQ(outcome.status, 0) << outcome;
        return with_status(outcome, "cooked");
    }

    /// What --explain says of converting the hut again.
    std::string why(Arguments arguments = {}) const {
        arguments.insert(arguments.begin(), {"convert", "art/hut.obj", "-o", "out", "--json", "--explain"});
        const Outcome outcome = kiln(arguments);
        EXPECT_EQ(outcome.status, 0) << outcome;
        const nlohmann::json asset = outcome.json()["assets"][0];
        return asset.value("reason", asset["status"].get<std::string>());
    }

    /// What a first build would write.
    Files clean() const {
        kiln({"build", "art", "-o", "clean"});
        Files files = outputs("clean");
        remove_all(root / "clean");
        return files;
    }

    nlohmann::json material() const { return info()["materials"][0]; }
};

}  // namespace kiln::test
