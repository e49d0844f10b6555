#include <gtest/gtest.h>
#include <ndops.h>

namespace {

// Fails any test that leaves an error unread, so that "and sets no error" is part of every test.
class UnreadErrorCheck : public testing::EmptyTestEventListener {
    void OnTestEnd(const testing::TestInfo &) override {
        if (lastErrorCode() != 0) ADD_FAILURE() << "unexpected error: " << lastErrorMessage();
    }
};

}  // namespace

int main(int argc, char **argv) {
    testing::InitGoogleTest(&argc, argv);
    testing::UnitTest::GetInstance()->listeners().Append(new UnreadErrorCheck);
    return RUN_ALL_TESTS();
}
