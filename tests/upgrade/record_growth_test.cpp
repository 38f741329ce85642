// Files from an older and a newer kiln, made by cutting or extending the records that today's kiln writes.
#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>

#include "cooked.hpp"
#include "describe.hpp"
#include "format/version1.hpp"
#include "support/command.hpp"
#include "support/use_everything.hpp"

namespace kiln::test {
namespace {

using namespace format;
using testing::FieldsAre;

Header& header_of(std::string& file) {
    return *reinterpret_cast<Header*>(file.data());
}

std::span<Block> table_of(std::string& file) {
    return {reinterpret_cast<Block*>(file.data() + sizeof(Header)), header_of(file).block_count};
}

Block& block_of(std::string& file, Tag block_tag) {
    for (Block& block : table_of(file)) {
        if (block.tag == block_tag) return block;
    }
    throw std::runtime_error("the file has no such block");
}

/// A range, at byte `field` of each record of `owner`, that points into `target`.
struct Reference {
    Tag target, owner;
    std::size_t field;
};

constexpr Reference references[] = {{attributes_tag, meshes_tag, offsetof(MeshRecord, attributes)},
                                    {targets_tag, meshes_tag, offsetof(MeshRecord, targets)},
                                    {textures_tag, materials_tag, offsetof(MaterialRecord, textures)},
                                    {encodings_tag, mesh_extras_tag, offsetof(MeshExtraRecord, encodings)},
                                    {lods_tag, mesh_extras_tag, offsetof(MeshExtraRecord, lods)}};

/// Cuts a block's records to `size` bytes, or extends them with bytes that are valid as no field. The block moves to
/// the end of the file, so that the other blocks keep their offsets.
std::string resize_records(std::string file, Tag block_tag, std::size_t size) {
    const Block old = block_of(file, block_tag);
    const std::size_t start = (file.size() + alignment - 1) / alignment * alignment;
    file.resize(start);
    for (std::size_t at = old.offset; at < old.offset + old.size; at += old.record_size) {
        std::string record = file.substr(at, old.record_size);
        record.resize(size, '\xFF');
        file += record;
    }
    std::fill_n(&file[old.offset], old.size, '\xFF');
    for (const Reference& reference : references) {
        if (reference.target != block_tag) continue;
        const Block owner = block_of(file, reference.owner);
        for (std::size_t at = owner.offset; at < owner.offset + owner.size; at += owner.record_size) {
            Range& range = *reinterpret_cast<Range*>(&file[at + reference.field]);
            if (range.count == 0) continue;
            range.offset = static_cast<std::uint32_t>(start + (range.offset - old.offset) / old.record_size * size);
        }
    }
    block_of(file, block_tag) = {block_tag, old.flags, static_cast<std::uint16_t>(size), start, file.size() - start};
    std::ranges::sort(table_of(file), {}, &Block::offset);
    header_of(file).file_size = file.size();
    return file;
}

std::vector<Block> growable_blocks(std::string file) {
    std::vector<Block> blocks;
    for (const Block& block : table_of(file)) {
        if (version1_record_size(block.tag) != 0) blocks.push_back(block);
    }
    return blocks;
}

std::string with_longer_records(std::string file, std::size_t added) {
    for (const Block& block : growable_blocks(file)) file = resize_records(file, block.tag, block.record_size + added);
    return file;
}

class RecordGrowth : public testing::Test {
protected:
    void SetUp() override {
        const TempFolder out;
        const Outcome outcome = run_kiln(
            out.path(), {"convert", first_release("project/art/Arm.gltf"), "-o", ".", "--vertex", "compact", "--lods",
                         "2", "--meshlets", "--compress", "--bone-texture", "--root-motion", "extract", "--fps", "4"});
        ASSERT_EQ(outcome.status, 0) << outcome;
        compressed = read_file(out / "Arm.kmesh");
        model = decompressed(compressed);
        clip = read_file(out / "Arm@Bend.kclip");
        bones = read_file(out / "Arm.kbones");
    }

    std::string compressed, model, clip, bones;
};

TEST_F(RecordGrowth, LongerRecordsAreReadAsFarAsTheyAreKnown) {
    const auto view = open_view<Model>(model);
    ASSERT_GE(growable_blocks(model).size(), 13) << "the model must have every kind of record";
    ASSERT_GE(growable_blocks(clip).size(), 3);
    for (const std::size_t added : {4U, 40U}) {  // Four more bytes also misalign the 64-bit fields.
        const std::string long_model = with_longer_records(model, added), long_clip = with_longer_records(clip, added),
                          long_bones = with_longer_records(bones, added);
        const auto long_view = open_view<Model>(long_model);
        EXPECT_EQ(describe(long_view), describe(view));
        EXPECT_NO_THROW(use_everything(long_view, bytes_of(long_model)));
        EXPECT_EQ(describe(open_view<Clip>(long_clip), long_view), describe(open_view<Clip>(clip), view));
        EXPECT_EQ(describe(open_view<BoneTexture>(long_bones)), describe(open_view<BoneTexture>(bones)));
        EXPECT_EQ(decompressed(with_longer_records(compressed, added)), model);
    }
}

TEST_F(RecordGrowth, AShorterMaterialHasDefaultsForTheValuesThatItLacks) {
    const std::string file =
        resize_records(model, materials_tag, offsetof(MaterialRecord, values) + offsetof(MaterialValues, metallic));
    const Material whole = open_view<Model>(model).materials()[0], cut = open_view<Model>(file).materials()[0];
    EXPECT_EQ(whole.metallic, 0.375F);
    EXPECT_EQ(whole.roughness, 0.75F);
    EXPECT_EQ(cut.metallic, 0);
    EXPECT_EQ(cut.roughness, 1);
    EXPECT_EQ(cut.shininess, whole.shininess);
    EXPECT_EQ(cut.textures[1].path, whole.textures[1].path);
    EXPECT_EQ(open_view<Model>(file).materials()[1].name, "paint");
}

TEST_F(RecordGrowth, AShorterTextureHasDefaultsForTheValuesThatItLacks) {
    const std::string file =
        resize_records(model, textures_tag, offsetof(TextureRecord, values) + offsetof(TextureValues, scale));
    const List<Texture> whole = open_view<Model>(model).materials()[0].textures;
    const List<Texture> cut = open_view<Model>(file).materials()[0].textures;
    EXPECT_THAT(whole[0].scale, FieldsAre(2, 3));
    EXPECT_THAT(cut[0].scale, FieldsAre(1, 1));
    EXPECT_EQ(cut[0].rotation, 0);
    EXPECT_EQ(cut[0].offset.x, whole[0].offset.x);
    EXPECT_EQ(cut[0].wrap_v, Wrap::mirror);
    EXPECT_EQ(cut[1].role, TextureRole::normal);
    EXPECT_EQ(cut[1].strength, 1);
}

TEST_F(RecordGrowth, AMissingStringOrRangeIsEmpty) {
    const std::string file = resize_records(resize_records(model, clip_files_tag, offsetof(ClipFileRecord, path)),
                                            materials_tag, offsetof(MaterialRecord, textures));
    const auto view = open_view<Model>(file);
    EXPECT_EQ(view.clips()[0].name, "Bend");
    EXPECT_STREQ(view.clips()[0].path.data(), "");
    EXPECT_TRUE(view.materials()[0].textures.empty());
}

TEST_F(RecordGrowth, ShorterRecordsOfClipsAndBoneTexturesHaveDefaults) {
    const std::string short_clip = resize_records(clip, clip_tag, offsetof(ClipRecord, flags));
    const auto view = open_view<Model>(model);
    EXPECT_EQ(describe(open_view<Clip>(short_clip), view), describe(open_view<Clip>(clip), view));
    EXPECT_EQ(open_view<Clip>(short_clip).root_joint(), "");

    const std::string short_bones = resize_records(bones, baked_clips_tag, offsetof(BakedClipRecord, bounds));
    const BakedClip baked = open_view<BoneTexture>(short_bones).clips()[0];
    EXPECT_EQ(baked.frame_count, 5);
    EXPECT_THAT(baked.bounds.upper, FieldsAre(0, 0, 0));
}

/// Cuts each block's records to each size. A file that still opens must be safe to use.
template <class View, class Use>
void expect_every_cut_is_contained(const std::string& file, const Use& use) {
    std::size_t opened = 0, refused = 0;
    for (const Block& block : growable_blocks(file)) {
        for (std::size_t size = 4; size < block.record_size; size += 4) {
            const std::string cut = resize_records(file, block.tag, size);
            const Result<View> view = View::open(bytes_of(cut));
            if (view) use(*view, cut);
            ++(view ? opened : refused);
        }
    }
    EXPECT_GT(opened, 0);
    EXPECT_GT(refused, 0);
}

TEST_F(RecordGrowth, RecordsOfAnyShorterSizeAreRefusedOrHarmless) {
    const auto view = open_view<Model>(model);
    const auto play = [&](const auto& cut, const std::string&) { use_everything(view, cut); };
    expect_every_cut_is_contained<Model>(
        model, [](const Model& cut, const std::string& file) { use_everything(cut, bytes_of(file)); });
    expect_every_cut_is_contained<Clip>(clip, play);
    expect_every_cut_is_contained<BoneTexture>(bones, play);
}

TEST_F(RecordGrowth, ImpossibleRecordSizesAreRefused) {
    const auto refusal = [](const std::string& file) -> std::string {
        const Result<Model> view = Model::open(bytes_of(file));
        return view ? "none" : view.error().message;
    };
    const std::string wrong_size = "a block's record size is wrong";
    EXPECT_EQ(refusal(resize_records(model, nodes_tag, sizeof(NodeRecord) + 2)), wrong_size);
    EXPECT_EQ(refusal(resize_records(model, rest_pose_tag, 2 * sizeof(Transform))), wrong_size) << "a fixed array";

    std::string file = model;
    block_of(file, nodes_tag).record_size = 0;
    EXPECT_EQ(refusal(file), wrong_size);
    block_of(file, nodes_tag).record_size = 1000;
    EXPECT_EQ(refusal(file), "a block does not hold whole records");
    file = model;
    header_of(file).version = 1;
    EXPECT_EQ(refusal(file), wrong_size);
}

}  // namespace
}  // namespace kiln::test
