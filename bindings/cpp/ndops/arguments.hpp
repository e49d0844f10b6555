#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "dtype.hpp"

namespace ndops::detail {

template <typename T>
int count(const std::vector<T> &list) {
    return static_cast<int>(list.size());
}

/// The named arguments of a call or a node, which is the `Builder`.
template <typename Builder>
class Arguments {
  public:
    template <typename T, IfNumber<T> = 0>
    Builder &argument(std::string name, T value) {
        Argument &added = arguments_.emplace_back(std::move(name));
        if constexpr (std::is_floating_point_v<T>) {
            added.real = static_cast<double>(value);
        } else {
            added.integer = static_cast<int64_t>(value);
        }
        return builder();
    }

    Builder &argument(std::string name, DType value) {
        return argument(std::move(name), static_cast<int>(value));
    }

    Builder &argument(std::string name, std::vector<int64_t> values) {
        if (!values.empty()) arguments_.emplace_back(std::move(name)).list = std::move(values);
        return builder();
    }

    template <typename T>
    Builder &argument(std::string name, const std::optional<T> &value) {
        return value ? argument(std::move(name), *value) : builder();
    }

  protected:
    std::vector<NdopsArgument> named_arguments() const {
        std::vector<NdopsArgument> named;
        named.reserve(arguments_.size());
        for (const auto &[name, integer, real, list] : arguments_) {
            named.push_back(
                {name.c_str(), integer, real, list.empty() ? nullptr : list.data(), count(list)});
        }
        return named;
    }

  private:
    struct Argument {
        explicit Argument(std::string called) : name(std::move(called)) {}

        std::string name;
        int64_t integer = 0;
        double real = 0;
        std::vector<int64_t> list;
    };

    Builder &builder() { return static_cast<Builder &>(*this); }

    std::vector<Argument> arguments_;
};

}  // namespace ndops::detail
