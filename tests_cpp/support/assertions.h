// Predicates for EXPECT_TRUE that explain their failures.
#pragma once

#include <gtest/gtest.h>

#include "support/array.h"

// The array has these values, each within `tolerance`. NaN matches NaN. An unread error fails it.
testing::AssertionResult holds(const Array &array, const Values &expected, double tolerance = 0);

// An error is set, and its message has each of the fragments. Reading it clears it.
testing::AssertionResult refusedNaming(const Strings &fragments);
