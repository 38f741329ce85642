#include "edit_clips.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/parallel.hpp"
#include "base/paths.hpp"
#include "base/spelling.hpp"
#include "clip_rules.hpp"
#include "process/clip_edits.hpp"
#include "process/clips.hpp"

namespace kiln::offline {
namespace {

/// One clip to make: a take, or a part of one.
struct PlannedClip {
    std::size_t take;
    std::string name;
    ClipSettings settings;
    std::uint64_t name_line = 0;  ///< Of the rule that named it, if one did.
    std::optional<ClipRange> part = {};
};

std::string did_you_mean(std::string_view typed, std::span<const std::string_view> names) {
    return fmt::format("did you mean \"{}\"?", nearest_word(typed, names).word);
}

class ClipEditor {
public:
    ClipEditor(CookedScene& scene, const CookOptions& options, const Rig* skeleton, const ClipReader& read_clips,
               Report& report)
        : scene_(scene),
          options_(options),
          skeleton_(skeleton),
          read_clips_(read_clips),
          report_(report),
          takes_(std::exchange(scene.clips, {})) {}

    void edit(std::string_view stem) {
        for (std::size_t take = 0; take < takes_.size(); ++take) plan(take);
        // A clip that is left out may still be the base of an additive one, so the bases come first.
        std::vector<const RawClip*> bases;
        bases.reserve(plans_.size());
        for (const PlannedClip& planned : plans_) {
            bases.push_back(planned.settings.additive && !planned.settings.skip ? other_base(planned) : nullptr);
        }
        std::vector<std::pair<std::size_t, RootMotionOptions>> kept;  // The plan of each of the scene's clips.
        for (std::size_t i = 0; i < plans_.size(); ++i) {
            const PlannedClip& planned = plans_[i];
            if (planned.settings.skip) continue;
            CookedClip clip = shaped(planned, planned.part ? cut(planned, takes_[planned.take], *planned.part, "split")
                                                           : std::move(takes_[planned.take]));
            if (planned.name_line != 0) clip.file = clip_file_name(stem, planned.name);
            clip.name = planned.name;
            claim_file(planned, clip.file);
            clip.tolerance = planned.settings.error / scene_.metres_per_unit;
            scene_.clips.push_back(std::move(clip));
            kept.emplace_back(i, root_options(planned));
        }
        if (kept.empty()) return;
        const Body& figure = body();
        parallel_tasks(kept.size(), [&](std::size_t i) {
            const auto& [index, root] = kept[i];
            CookedClip& clip = scene_.clips[i];
            clip.travel = measure_travel(clip, figure, root.joint);
            extract_root_motion(clip, figure, root);
            if (plans_[index].settings.additive) subtract(plans_[index], clip, bases[index] ? *bases[index] : clip);
        });
    }

private:
    [[noreturn]] void refuse(const PlannedClip& planned, std::uint64_t line, std::string_view key,
                             std::string_view cause, std::string hint, Code code = Code::syntax) const {
        throw Failure({code,
                       fmt::format("{}: for clip \"{}\" of {}, {}", key, planned.name, to_text(report_.source), cause),
                       std::move(hint), Place::line(line), planned.settings.file});
    }

    /// A clip with a new name gets the rules of both its names.
    void plan(std::size_t take) {
        take_names_.push_back(takes_[take].name);
        const std::vector<const Rule*> rules = options_.rules.matching("clip", takes_[take].name, report_);
        const ClipSettings settings = clip_settings(rules);
        const auto plan_named = [&](const RuleText& name, const std::optional<ClipRange>& part) {
            options_.rules.matching("clip", name.text, report_);  // So that those rules count as used.
            std::vector<const Rule*> all =
                options_.rules.matching_either("clip", name.text, takes_[take].name, report_);
            std::erase_if(all, [&](const Rule* rule) {
                return names_clips(*rule) && !std::ranges::binary_search(rules, rule->order, {}, &Rule::order);
            });
            PlannedClip& planned =
                plans_.emplace_back(PlannedClip{take, name.text, clip_settings(all), name.line, part});
            planned.settings.split = {};
        };
        for (const ClipPart& part : settings.split) plan_named(part.name, part.range);
        if (!settings.split.empty()) return;
        if (settings.name) return plan_named(*settings.name, {});
        plans_.push_back({take, takes_[take].name, settings});
    }

    /// File names that differ only in letter case are one on Windows.
    void claim_file(const PlannedClip& planned, const std::string& file) {
        const PlannedClip& first = *files_.try_emplace(folded_name(file), &planned).first->second;
        if (&first == &planned || (first.name_line == 0 && planned.name_line == 0)) return;
        const PlannedClip& named = planned.name_line != 0 ? planned : first;
        throw Failure(
            {Code::duplicate_name,
             fmt::format("two clips of {} would be called \"{}\": those from \"{}\" and \"{}\"",
                         to_text(report_.source), named.name, take_names_[first.take], take_names_[planned.take]),
             "give each a name of its own, or leave one out with skip = true", Place::line(named.name_line),
             named.settings.file});
    }

    /// A time just past the end is a rounded duration.
    double seconds(const PlannedClip& planned, const RawClip& clip, const ClipTime& time, std::string_view key) const {
        if (time.unit == ClipTime::Unit::end) return clip.duration;
        const bool in_frames = time.unit == ClipTime::Unit::frames;
        const double moment = in_frames ? time.value / clip.frame_rate : time.value;
        const auto last_frame = static_cast<double>(clip.grid_frame_count() - 1);
        if (in_frames ? time.value <= last_frame : moment <= clip.duration + 0.005)
            return std::min(moment, clip.duration);
        refuse(planned, time.line, key,
               fmt::format("{} is past the end, at {:.4g} s or frame {}",
                           in_frames ? fmt::format("frame {}", time.value) : fmt::format("{} s", time.value),
                           clip.duration, last_frame),
               "times and frames count from 0, and \"end\" is the last moment");
    }

    CookedClip cut(const PlannedClip& planned, const CookedClip& clip, const ClipRange& range, std::string_view key) {
        const double from = seconds(planned, clip, range.from, key), to = seconds(planned, clip, range.to, key);
        if (to < from) {
            refuse(planned, range.to.line, key,
                   fmt::format("the range ends at {:.4g} s, before it starts at {:.4g} s", to, from),
                   "give the start first, and then the end");
        }
        CookedClip part{cut_clip(clip, from, to), clip.name, clip.file};
        if (key == "split") {
            split_frames_ += static_cast<double>(part.frame_count);
            check_frame_count(split_frames_, part.tracks.size() + part.weight_tracks.size(), part.take);
        }
        return part;
    }

    const Body& body() {
        if (!body_) body_.emplace(scene_, skeleton_);
        return *body_;
    }

    /// A name may leave out a namespace, and differ in letter case.
    std::uint32_t joint_named(const PlannedClip& planned, const RuleText& name, std::string_view key) const {
        const std::string folded = folded_name(name.text);
        std::vector<std::string_view> names;
        std::uint32_t alike = none;
        for (std::uint32_t node = 0; node < scene_.nodes.size(); ++node) {
            const std::string_view own = names.emplace_back(scene_.nodes[node].name);
            if (own == name.text) return node;
            if (alike == none &&
                (folded_name(own) == folded || folded_name(own.substr(own.find_last_of(":|") + 1)) == folded))
                alike = node;
        }
        if (alike != none) return alike;
        refuse(planned, name.line, key, fmt::format("there is no joint \"{}\"", name.text),
               did_you_mean(name.text, names));
    }

    RootMotionOptions root_options(const PlannedClip& planned) const {
        const ClipSettings& settings = planned.settings;
        RootMotionOptions root(settings.root_motion.value_or(options_.root_motion));
        root.travel = settings.root_travel.value_or(root.travel);
        root.yaw = settings.root_yaw.value_or(root.yaw);
        root.height = settings.root_height.value_or(root.height);
        if (settings.root_joint) root.joint = joint_named(planned, *settings.root_joint, "root-joint");
        return root;
    }

    void add_foot_plants(const PlannedClip& planned, CookedClip& clip) {
        std::vector<Foot> feet;
        std::vector<std::string> names;
        if (const std::optional<std::uint64_t> line = planned.settings.plants_all_feet) {
            feet = body().feet;
            for (const Foot& foot : feet) names.push_back("plant " + scene_.nodes[foot.joints[0]].name);
            if (feet.empty())
                refuse(planned, *line, "foot-plants", "no feet can be found",
                       "name them, as in foot-plants = { step = \"Leg_End\" }");
        }
        for (const auto& [event, joint] : planned.settings.planted_joints) {
            feet.push_back(body().foot_at(joint_named(planned, joint, "foot-plants")));
            names.push_back(event);
        }
        if (feet.empty()) return;
        const std::vector<std::vector<float>> plants = find_foot_plants(clip, body(), feet);
        for (std::size_t foot = 0; foot < feet.size(); ++foot) {
            for (const float time : plants[foot]) clip.events.push_back({names[foot], time});
        }
    }

    /// Does the edits that come before root motion.
    CookedClip shaped(const PlannedClip& planned, CookedClip clip) {
        const ClipSettings& settings = planned.settings;
        if (settings.trim) clip = cut(planned, clip, *settings.trim, "trim");
        if (settings.loop) close_loop(clip, body(), root_options(planned).joint);
        for (const auto& [name, times] : settings.events) {
            for (const ClipTime& time : times)
                clip.events.push_back({name, static_cast<float>(seconds(planned, clip, time, "events"))});
        }
        add_foot_plants(planned, clip);
        std::ranges::stable_sort(clip.events, {}, &ClipEvent::time);
        return clip;
    }

    /// Returns the clip that an additive clip names as its base, or null if that is the clip itself.
    const RawClip* other_base(const PlannedClip& planned) {
        const AdditiveBase& base = planned.settings.additive.value();
        if (base.file) return &base_in_file(planned, *base.file, base.clip);
        if (!base.clip) return nullptr;
        const std::string folded = folded_name(base.clip->text);
        if (const auto known = own_bases_.find(folded); known != own_bases_.end()) return &known->second;

        std::vector<std::string_view> names;
        for (const PlannedClip& other : plans_) {
            if (folded_name(names.emplace_back(other.name)) != folded) continue;
            const CookedClip& take = takes_[other.take];
            CookedClip& own = own_bases_[folded] =
                shaped(other, other.part ? cut(other, take, *other.part, "split") : take);
            extract_root_motion(own, body(), root_options(other));
            return &own;
        }
        refuse(planned, base.clip->line, "additive", fmt::format("the source has no clip \"{}\"", base.clip->text),
               did_you_mean(base.clip->text, names) + " For a clip of another source, add file = \"...\"");
    }

    /// The base loses its root motion as the additive clip does, or the difference would hold that motion.
    const RawClip& base_in_file(const PlannedClip& planned, const RuleText& file, const std::optional<RuleText>& name) {
        const auto [entry, is_new] = other_files_.try_emplace(file.text);
        if (is_new) {
            Rig rig = skeleton_ ? *skeleton_ : bare_rig(scene_);
            if (!skeleton_) rig.origin = scene_.origin;
            try {
                entry->second = read_clips_(to_path(options_.rules.folder()) / to_path(file.text), rig);
            } catch (const Failure& failure) {
                const Diagnostic& fault = failure.diagnostic();
                if (fault.from_machine) throw;
                refuse(planned, file.line, "additive", fmt::format("{}: {}", file.text, fault.message),
                       "name a source with a clip for this skeleton, by its path from this file's folder", fault.code);
            }
        }
        std::vector<std::string_view> names;
        for (const CookedClip& clip : entry->second) {
            names.push_back(clip.name);
            if (name ? folded_name(clip.name) != folded_name(name->text) : entry->second.size() > 1) continue;
            const RootMotionOptions root = root_options(planned);
            const auto [base, is_first] =
                other_bases_.try_emplace({&clip, root.travel, root.yaw, root.height, root.joint}, clip);
            if (is_first) extract_root_motion(base->second, body(), root);
            return base->second;
        }
        if (name)
            refuse(planned, name->line, "additive", fmt::format("{} has no clip \"{}\"", file.text, name->text),
                   did_you_mean(name->text, names));
        refuse(planned, file.line, "additive", fmt::format("{} has several clips", file.text),
               fmt::format("choose one, as in clip = \"{}\"", names.at(0)));
    }

    void subtract(const PlannedClip& planned, CookedClip& clip, const RawClip& base) const {
        const std::optional<ClipTime>& time = planned.settings.additive.value().time;
        if (!time) return make_additive(clip, base, scene_);
        const double moment = seconds(planned, base, *time, "additive");
        make_additive(clip, cut_clip(base, moment, moment), scene_);
    }

    CookedScene& scene_;
    const CookOptions& options_;
    const Rig* skeleton_;
    const ClipReader& read_clips_;
    Report& report_;
    std::vector<CookedClip> takes_;
    std::vector<std::string> take_names_;
    std::vector<PlannedClip> plans_;
    std::optional<Body> body_;
    std::map<std::string, const PlannedClip*> files_;
    std::map<std::string, CookedClip> own_bases_;
    std::map<std::string, std::vector<CookedClip>> other_files_;
    std::map<std::tuple<const CookedClip*, RootMotion, RootMotion, RootMotion, std::uint32_t>, CookedClip> other_bases_;
    double split_frames_ = 0;
};

}  // namespace

void edit_clips(CookedScene& scene, const CookOptions& options, const Rig* skeleton, std::string_view stem,
                const ClipReader& read_clips, Report& report) {
    ClipEditor(scene, options, skeleton, read_clips, report).edit(stem);
}

}  // namespace kiln::offline
