// Who owns what in the npy and npz functions. The Python tests compare the formats with NumPy.
#include <cstring>

#include "support/owned_array.h"
#include "support/support.h"
#include "support/temporary_folder.h"

namespace {

using Archive = std::unique_ptr<NdopsArchive, DeleteWith<ndops_npz_close>>;
using Malloced = std::unique_ptr<void, DeleteWith<releaseNumpy>>;

class Npy : public testing::Test {
  protected:
    int saveBoth(std::vector<const char *> names, bool compress) const {
        const NdopsArray *arrays[] = {matrix.get(), flags.get()};
        return ndops_npz_save(path.c_str(), names.data(), arrays, 2, compress);
    }

    const TemporaryFolder folder;
    const std::string path = folder / "file";
    const Values values = {1, 2, 3, 4, 5, 6};
    const Owned matrix = owned(Array::of(NDOPS_FLOAT32, {2, 3}, values, 'f'));
    const Owned flags = owned(Array::vector(NDOPS_BOOL, {0, 1}));
};

TEST_F(Npy, AFileKeepsValuesAndOrder) {
    ASSERT_EQ(ndops_npy_save(path.c_str(), matrix.get()), 0);
    const Array loaded = plain(Owned(ndops_npy_load(path.c_str())));
    EXPECT_TRUE(holds(loaded, values));
    EXPECT_EQ(stridesOf(loaded.info()), (Strides{1, 2}));
}

TEST_F(Npy, EncodingTellsItsSizeAndStaysWithinIt) {
    ASSERT_EQ(ndops_npy_encode(matrix.get(), nullptr, 0), 128 + 24);
    std::string bytes(152, '?');
    EXPECT_EQ(ndops_npy_encode(matrix.get(), bytes.data(), 151), -1);
    EXPECT_TRUE(refusedNaming({"152", "151"}));
    EXPECT_EQ(bytes, std::string(152, '?'));
    EXPECT_EQ(ndops_npy_encode(matrix.get(), bytes.data(), 152), 152);
    EXPECT_TRUE(holds(plain(Owned(ndops_npy_decode(bytes.data(), 152))), values));
    EXPECT_EQ(ndops_npy_decode(bytes.data(), -1), nullptr);
    EXPECT_TRUE(refusedNaming({"size", "-1"}));
}

TEST_F(Npy, AnArrayOutlivesItsArchive) {
    for (const bool compress : {false, true}) {
        ASSERT_EQ(saveBoth({"matrix", "flags"}, compress), 0);
        Archive archive(ndops_npz_open(path.c_str()));
        EXPECT_EQ(ndops_npz_count(archive.get()), 2);
        EXPECT_STREQ(ndops_npz_name(archive.get(), 1), "flags");
        EXPECT_EQ(ndops_npz_name(archive.get(), 2), nullptr);
        EXPECT_TRUE(refusedNaming({"index is 2"}));
        const Owned loaded(ndops_npz_load(archive.get(), "matrix"));
        archive.reset();
        EXPECT_TRUE(holds(plain(loaded), values));
    }
}

TEST_F(Npy, BadNamesWriteNothing) {
    const std::string tooLong(65532, 'n');
    const std::vector<std::pair<const char *, std::string>> cases = {
        {"a", "two arrays"}, {nullptr, "null"}, {"\xff", "UTF-8"}, {tooLong.c_str(), "65531"}};
    for (const auto &[name, cause] : cases) {
        EXPECT_EQ(saveBoth({"a", name}, false), -1);
        EXPECT_TRUE(refusedNaming({cause}));
    }
    EXPECT_FALSE(std::filesystem::exists(path));
}

TEST_F(Npy, Libnd4jsImagesAndStructsAreFreed) {
    const Array source = plain(matrix);
    ASSERT_EQ(ndops_npy_save(path.c_str(), matrix.get()), 0);
    const Malloced file(numpyFromFile(path.c_str()));
    const Malloced made(numpyFromNd4j(source.data(), source.info(), 4));
    EXPECT_EQ(std::memcmp(file.get(), made.get(), 152), 0);
    EXPECT_EQ(wordsOf(Malloced(shapeBufferForNumpyHeader(file.get())).get()),
              wordsOf(shapeBufferForNumpy(file.get())));

    void *array = loadNpyFromHeader(file.get());
    EXPECT_EQ(getNpyArrayData(array), static_cast<char *>(file.get()) + 128);
    EXPECT_EQ(getNpyArrayOrder(array), 'f');
    deleteNPArrayStruct(array);
}

TEST_F(Npy, AStructOutlivesItsMap) {
    ASSERT_EQ(saveBoth({"matrix", "flags"}, true), 0);
    void *map = mapFromNpzFile(path.c_str());
    EXPECT_STREQ(getNpyArrayNameFromMap(map, 1, nullptr), "matrix");
    void *array = getNpyArrayFromMap(map, 1);
    deleteNPArrayMap(map);
    EXPECT_EQ(static_cast<float *>(getNpyArrayData(array))[1], 4);
    deleteNPArrayStruct(array);
}

}  // namespace
