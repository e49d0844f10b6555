// ndops for C++17: arrays, views, operators, files, graphs, and a typed function for each op.
// Apache-2.0.
//
// These headers only call the C library in ndops.h, and turn its errors into ndops::Error.
#pragma once

#include "ndops/array.hpp"
#include "ndops/call.hpp"
#include "ndops/files.hpp"
#include "ndops/graph.hpp"
#include "ndops/operators.hpp"
#include "ndops/ops.hpp"
#include "ndops/print.hpp"
#include "ndops/strings.hpp"
#include "ndops/user_op.hpp"
