#pragma once

#include <ndops.h>

#include <stdexcept>

namespace ndops {

/// A refused call. what() names the op, the value at fault and the rule that it breaks.
class Error : public std::runtime_error {
  public:
    using std::runtime_error::runtime_error;
};

namespace detail {

template <typename T>
T *checked(T *pointer) {
    if (pointer == nullptr) throw Error(lastErrorMessage());
    return pointer;
}

inline int checked(int count) {
    if (count < 0) throw Error(lastErrorMessage());
    return count;
}

}  // namespace detail
}  // namespace ndops
