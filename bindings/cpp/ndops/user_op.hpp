// Ops of your own. ndops_register_op() in ndops.h states what the two functions see.
#pragma once

#include <functional>

#include "array.hpp"

namespace ndops {

/// The inputs and arguments of one call. Keep neither it nor its arrays after returning.
class Invocation {
  public:
    explicit Invocation(const NdopsCall &call) : call_(call) {}

    int input_count() const { return call_.input_count; }

    Array input(int index) const {
        return Array::borrow(call_.inputs[detail::resolve("input", index, call_.input_count)]);
    }

    /// T is the declared type: an integer, std::vector<int64_t>, a float, bool or DType.
    template <typename T>
    T argument(const std::string &name) const {
        const NdopsArgument *first = call_.arguments, *last = first + call_.argument_count;
        const auto found =
            std::find_if(first, last, [&](const NdopsArgument &each) { return name == each.name; });
        if (found == last) throw Error("no argument named " + name + " is declared");
        if constexpr (std::is_same_v<T, std::vector<int64_t>>) {
            return T(found->list, found->list + found->length);
        } else if constexpr (std::is_same_v<T, DType>) {
            return static_cast<T>(found->integer);
        } else {
            return found->integer != 0 ? static_cast<T>(found->integer)
                                       : static_cast<T>(found->real);
        }
    }

  private:
    const NdopsCall &call_;
};

struct OutputType {
    DType dtype;
    Shape shape;
};

using Infer = std::function<std::vector<OutputType>(const Invocation &)>;
using Compute = std::function<void(const Invocation &, const std::vector<Array> &outputs)>;

namespace detail {

struct UserOp {
    Infer infer;
    Compute compute;

    /// An exception must not unwind into the library, so it becomes a message.
    template <typename Step>
    static const char *message_from(const Step &step) noexcept {
        thread_local std::string message;
        try {
            step();
            return nullptr;
        } catch (const std::exception &error) {
            return (message = error.what()).c_str();
        } catch (...) {
            return "the op threw something that is not a std::exception";
        }
    }

    static const char *call_infer(const NdopsCall *call, NdopsShapes *shapes) {
        return message_from([&] {
            const auto &op = *static_cast<const UserOp *>(call->state);
            for (const auto &[dtype, shape] : op.infer(Invocation(*call))) {
                checked(ndops_shapes_add(shapes, static_cast<int>(dtype),
                                         static_cast<int>(shape.size()), shape.data()));
            }
        });
    }

    static const char *call_compute(const NdopsCall *call, NdopsArray *const *handles, int count) {
        return message_from([&] {
            std::vector<Array> outputs(static_cast<size_t>(count));
            std::transform(handles, handles + count, outputs.begin(), Array::borrow);
            static_cast<const UserOp *>(call->state)->compute(Invocation(*call), outputs);
        });
    }
};

}  // namespace detail

/// Adds an op for the life of the process; run it with Call. If either function throws, the call
/// fails with that message. Both may run on many threads at once.
inline void register_op(const std::string &declaration, Infer infer, Compute compute) {
    using detail::UserOp;
    auto op = std::make_unique<UserOp>(UserOp{std::move(infer), std::move(compute)});
    detail::checked(ndops_register_op(declaration.c_str(), op->infer ? UserOp::call_infer : nullptr,
                                      op->compute ? UserOp::call_compute : nullptr, op.get()));
    op.release();
}

/// For an op whose outputs have the first input's dtype and shape.
inline void register_op(const std::string &declaration, Compute compute) {
    register_op(declaration, nullptr, std::move(compute));
}

}  // namespace ndops
