#include "support/assertions.h"

#include <cmath>

using testing::AssertionFailure;
using testing::AssertionResult;
using testing::AssertionSuccess;

AssertionResult holds(const Array &array, const Values &expected, double tolerance) {
    if (lastErrorCode() != 0) return AssertionFailure() << "error: " << lastErrorMessage();
    const Values actual = array.values();
    if (actual.size() != expected.size()) {
        return AssertionFailure() << actual.size() << " elements, not " << expected.size();
    }
    for (size_t i = 0; i < actual.size(); i++) {
        if (actual[i] == expected[i] || std::abs(actual[i] - expected[i]) <= tolerance) continue;
        if (std::isnan(actual[i]) && std::isnan(expected[i])) continue;
        return AssertionFailure() << "element " << i << " is " << actual[i] << ", not "
                                  << expected[i] << ", in " << testing::PrintToString(actual);
    }
    return AssertionSuccess();
}

AssertionResult refusedNaming(const Strings &fragments) {
    if (lastErrorCode() == 0) return AssertionFailure() << "no error is set";
    const std::string message = lastErrorMessage();
    for (const std::string &fragment : fragments) {
        if (message.find(fragment) == std::string::npos) {
            return AssertionFailure() << '"' << fragment << "\" is not in \"" << message << '"';
        }
    }
    return AssertionSuccess();
}
