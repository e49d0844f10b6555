// How callers learn which ops exist, and their hashes.
#include <map>
#include <sstream>

#include "support/support.h"

namespace {

Strings split(const std::string &text, char separator) {
    std::istringstream stream(text);
    Strings pieces;
    for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
    return pieces;
}

// Each name's hash, read from getAllCustomOps as ND4J reads it.
std::map<std::string, int64_t> listedHashes() {
    std::map<std::string, int64_t> hashes;
    for (const std::string &record : split(getAllCustomOps(), ';')) {
        const Strings fields = split(record, ':');
        EXPECT_EQ(fields.size(), 7u) << record;
        EXPECT_TRUE(hashes.emplace(fields.at(0), std::stoll(fields.at(1))).second) << record;
    }
    return hashes;
}

TEST(OpHash, IsLibnd4jsForAnyName) {
    EXPECT_EQ(ndops_op_hash("add"), -5176033361941572836);
    EXPECT_EQ(ndops_op_hash("Conv2D"), -1637140380760460323);
    EXPECT_EQ(ndops_op_hash("switch"), -1988317239813741487);
}

TEST(OpHash, RefusesNull) {
    ndops_op_hash(nullptr);
    EXPECT_TRUE(refusedNaming({"ndops_op_hash", "null"}));
}

TEST(CustomOpList, GivesEachOpItsOwnHash) {  // MapTests_1
    const auto hashes = listedHashes();
    for (const char *name :
         {"add", "Pow", "equals", "reduce_sum", "argmax", "cast", "matmul", "softmax", "concat",
          "unique", "compat_string_split", "adam_updater", "permute"}) {
        ASSERT_EQ(hashes.count(name), 1u) << name;
        EXPECT_EQ(hashes.at(name), ndops_op_hash(name)) << name;
    }
}

TEST(CustomOpList, DeclaresOperandAndArgumentCountsAsLibnd4jDoes) {
    for (const char *record :
         {"matmul:-273014250715117663:2:1:0:0:-2:;", "concat:1715560391506571477:-1:1:0:0:0:;",
          "adam_updater:-1578899133148837120:3:3:1:0:0:;"}) {
        EXPECT_PRED_FORMAT2(testing::IsSubstring, record, getAllCustomOps());
    }
}

TEST(CustomOpList, GivesASynonymTheOriginalsHash) {  // Test_Synonyms_1 to 3
    const auto hashes = listedHashes();
    EXPECT_EQ(hashes.at("RDiv"), ndops_op_hash("reversedivide"));
    EXPECT_EQ(hashes.at("mmul"), ndops_op_hash("matmul"));
}

TEST(CustomOpList, ASynonymsOwnHashRunsTheOpToo) {
    const Array z = Array::scalar(NDOPS_FLOAT32);
    EXPECT_EQ(Context({floats({}, {4}), floats({}, {10})}, {z}).run("RDiv"), kOk);
    EXPECT_TRUE(holds(z, {2.5}));
}

TEST(LegacyOpList, GroupsOpsByFamily) {  // MapTests_1
    std::map<int, std::string> groups;
    for (const std::string &group : split(getAllOperations(), '>')) {
        if (!group.empty()) groups[std::stoi(group)] = group;
    }
    const std::map<int, std::string> samples = {
        {1, "-1:12:Square<<"},   {5, "-1:0:Mean<<"},
        {6, "-1:3:Prod<<"},      {8, "-1:1:All<<"},
        {9, "-1:0:IndexMax<<"},  {10, "-1:39:RELU<<"},
        {12, "-1:2:Multiply<<"}, {14, "-1:3:Multiply<<"},
        {16, "-1:3:Dot<<"},      {17, "-1:0:SummaryStatsVariance<<"}};
    for (const auto &[number, entry] : samples) {
        EXPECT_PRED_FORMAT2(testing::IsSubstring, entry, groups[number]) << "group " << number;
    }
}

TEST(Schema, MentionsEveryListedName) {
    const std::string schema = ndops_schema();
    for (const auto &[name, hash] : listedHashes()) {
        EXPECT_NE(schema.find('"' + name + '"'), std::string::npos) << name;
    }
}

TEST(OpLists, AreBuiltOnceAndKept) {
    for (auto list : {getAllCustomOps, getAllOperations, ndops_schema}) {
        const void *first = list();
        EXPECT_EQ(list(), first);
    }
}

}  // namespace
