#include <thread>

#include "support/support.h"

namespace {

void failWithDtype(int unknownDtype) {
    allocateDataBuffer(1, unknownDtype, false);
}

TEST(ErrorState, ReadingTheCodeDoesNotClearIt) {
    failWithDtype(71);
    EXPECT_EQ(lastErrorCode(), 1);
    EXPECT_EQ(lastErrorCode(), 1);
    EXPECT_TRUE(refusedNaming({"71"}));
}

TEST(ErrorState, ALaterSuccessDoesNotClearIt) {
    const Array x = floats({1}, {3});
    failWithDtype(71);
    EXPECT_EQ(Context({x, x}, {x}).run("add"), kOk);
    EXPECT_TRUE(refusedNaming({"71"}));
    EXPECT_TRUE(holds(x, {6}));
}

TEST(ErrorState, ReadingTheMessageClearsTheCodeAndKeepsTheText) {
    failWithDtype(71);
    const char *message = lastErrorMessage();
    const std::string copy = message;
    EXPECT_EQ(lastErrorCode(), 0);
    EXPECT_EQ(lastErrorMessage(), copy);
    EXPECT_EQ(message, copy);
}

TEST(ErrorState, TheLatestErrorWins) {
    failWithDtype(71);
    failWithDtype(72);
    EXPECT_TRUE(refusedNaming({"72"}));
}

TEST(ErrorState, BelongsToOneThread) {
    failWithDtype(71);
    std::thread([] {
        EXPECT_EQ(lastErrorCode(), 0);
        EXPECT_STREQ(lastErrorMessage(), "");
        failWithDtype(72);
        EXPECT_TRUE(refusedNaming({"72"}));
    }).join();
    EXPECT_TRUE(refusedNaming({"71"}));
}

TEST(ErrorState, DeletingNullIsNoError) {
    deleteDataBuffer(nullptr);
    deleteConstantShapeBuffer(nullptr);
    deleteTadPack(nullptr);
    deleteShapeList(nullptr);
    deleteGraphContext(nullptr);
    ndops_plan_delete(nullptr);
    EXPECT_EQ(lastErrorCode(), 0);
}

TEST(ErrorState, NothingIsPrinted) {
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const Array x = floats({1}, {3});
    legacy::transformSame(987, x, x);
    Context({x}, {x}).run("no_such_op");
    const std::string printed =
        testing::internal::GetCapturedStderr() + testing::internal::GetCapturedStdout();
    EXPECT_EQ(printed, "");
    EXPECT_TRUE(refusedNaming({"execCustomOp2"}));
}

}  // namespace
