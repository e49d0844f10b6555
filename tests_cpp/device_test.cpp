// The functions with nothing to do on a CPU, and those that are not supported.
#include "support/support.h"

namespace {

TEST(Device, HasNoContextsStreamsOrEvents) {  // CreateContextTests_1 and 2, CreateTest_1
    for (auto create : {createContext, createStream, createEvent, getConstantSpace}) {
        EXPECT_EQ(create(), nullptr);
    }
    for (auto use : {destroyEvent, streamSynchronize, eventSynchronize}) EXPECT_EQ(use(nullptr), 0);
    EXPECT_EQ(registerEvent(nullptr, nullptr), 0);
}

TEST(Device, IsTheCpu) {  // InitializeTest_1
    initializeDevicesAndFunctions();
    setGridLimit(512);
    EXPECT_EQ(setDevice(1), 0);
    EXPECT_EQ(getDevice(), 0);
    EXPECT_EQ(getAvailableDevices(), 0);
    EXPECT_STREQ(getDeviceName(0), "x86-compatible CPU");
    for (auto version : {getDeviceMajor, getDeviceMinor}) EXPECT_EQ(version(0), 0);
    for (auto memory : {getDeviceFreeMemory, getDeviceTotalMemory}) EXPECT_EQ(memory(0), 0);
    EXPECT_EQ(getDeviceFreeMemoryDefault(), 0);
}

TEST(Device, PeerAccessIsAlwaysAvailable) {  // P2PTest_1
    for (bool enable : {true, false}) {
        enableP2P(enable);
        checkP2P();
        EXPECT_TRUE(isP2PAvailable());
    }
}

TEST(Device, OneLaunchContextHoldsNothing) {
    OpaqueLaunchContext *context = defaultLaunchContext();
    ASSERT_NE(context, nullptr);
    EXPECT_EQ(defaultLaunchContext(), context);
    for (auto part : {lcScalarPointer, lcReductionPointer, lcAllocationPointer, lcExecutionStream,
                      lcCopyStream, lcBlasHandle, lcSolverHandle}) {
        EXPECT_EQ(part(context), nullptr);
    }
}

// Calls a function with zeros and nulls.
template <typename Result, typename... Parameters>
Result callBlank(Result (*function)(Parameters...)) {
    return function(Parameters{}...);
}

#define EXPECT_UNSUPPORTED(function, result) \
    EXPECT_EQ(callBlank(function), result);  \
    EXPECT_TRUE(refusedNaming({#function ":", "not supported"}))

TEST(Unsupported, GraphFunctionsFailAndSaySo) {  // Test_GraphReuse_1 and 2
    EXPECT_UNSUPPORTED(registerGraph, 1);
    EXPECT_UNSUPPORTED(unregisterGraph, 1);
    EXPECT_UNSUPPORTED(execCustomOpWithScope, 1);
    EXPECT_UNSUPPORTED(executeFlatGraph, nullptr);
    EXPECT_UNSUPPORTED(executeStoredGraph, nullptr);
    EXPECT_UNSUPPORTED(getGraphState, nullptr);
    EXPECT_UNSUPPORTED(getResultWrapperSize, 0);
    EXPECT_UNSUPPORTED(getResultWrapperPointer, nullptr);
    EXPECT_UNSUPPORTED(getVariablesSetSize, 0);
    EXPECT_UNSUPPORTED(getVariablesSetStatus, 1);
    EXPECT_UNSUPPORTED(getVariable, nullptr);
    EXPECT_UNSUPPORTED(getVariableId, 0);
    EXPECT_UNSUPPORTED(getVariableIndex, 0);
    EXPECT_UNSUPPORTED(getVariableName, nullptr);
    EXPECT_UNSUPPORTED(getVariableShape, nullptr);
    EXPECT_UNSUPPORTED(getVariableBuffer, nullptr);
}

TEST(Unsupported, AggregatesAndDescriptorsSaySo) {
    callBlank(execAggregate);
    EXPECT_TRUE(refusedNaming({"execAggregate:", "not supported"}));
    callBlank(execAggregateBatch);
    EXPECT_TRUE(refusedNaming({"execAggregateBatch:", "not supported"}));
    callBlank(batchExecutor);
    EXPECT_TRUE(refusedNaming({"batchExecutor:", "not supported"}));
    EXPECT_UNSUPPORTED(constantBuffer, nullptr);
}

TEST(Unsupported, DeletersAcceptOnlyNull) {
    deleteGraphState(nullptr);
    deleteResultWrapper(nullptr);
    deleteVariablesSet(nullptr);
    EXPECT_EQ(lastErrorCode(), 0);
    deleteGraphState(junk<void>());
    EXPECT_TRUE(refusedNaming({"deleteGraphState", "not supported"}));
}

}  // namespace
