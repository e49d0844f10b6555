// Ops registered through the C++ binding.
#include <gtest/gtest.h>

#include <ndops.hpp>

namespace ndops {
namespace {

TEST(CppUserOp, ReadsTypedArgumentsAndReportsExceptions) {
    register_op(
        R"({"name": "user_offset", "inputs": [{"name": "x"}], "outputs": [{"name": "z"}],
                    "arguments": [{"name": "by", "type": "ints"},
                                  {"name": "scale", "type": "float", "default": 0.5}]})",
        [](const Invocation &call, const std::vector<Array> &outputs) {
            const auto by = call.argument<std::vector<int64_t>>("by");
            if (by.empty()) throw std::invalid_argument("by is empty");
            outputs[0].assign(call.input(0) + Array::vector(by) * call.argument<double>("scale"));
        });
    const Array x = Array::vector({1.0, 2.0});
    EXPECT_EQ(Call("user_offset").input(x).argument("by", {2, 4}).result().to_vector<int>(),
              (std::vector{2, 4}));
    try {
        Call("user_offset").input(x).result();
        ADD_FAILURE() << "nothing was thrown";
    } catch (const Error &error) {
        EXPECT_STREQ(error.what(), "ndops_run: user_offset: by is empty");
    }
}

}  // namespace
}  // namespace ndops
