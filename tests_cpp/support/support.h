// All that a test file needs. Nothing here reaches the library except through ndops.h.
#pragma once

#include <gtest/gtest.h>
#include <ndops.h>

#include "support/array.h"
#include "support/assertions.h"
#include "support/custom_op.h"
#include "support/handles.h"
#include "support/legacy_op.h"
#include "support/shape_info.h"
#include "support/thread_count.h"
