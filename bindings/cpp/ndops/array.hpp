#pragma once

#include <initializer_list>
#include <memory>
#include <utility>

#include "dtype.hpp"
#include "indexing.hpp"

namespace ndops {

/// A handle to an n-dimensional array. Copying the handle shares the elements, as a view does, and
/// `const` protects the handle alone. The memory lasts until the last array that shares it goes.
class Array {
  public:
    /// No array yet. Using it throws.
    Array() = default;
    Array(const Array &) = default;
    Array(Array &&) = default;

    /// Rebinds the handle. `a[0] = b` would change nothing, so it does not compile: use assign().
    Array &operator=(const Array &) & = default;
    Array &operator=(Array &&) & = default;

    // Making arrays.

    static Array zeros(const Shape &shape, DType dtype = DType::float32, Order order = Order::c) {
        return adopt(ndops_array_zeros(static_cast<int>(dtype), count(shape), shape.data(),
                                       static_cast<char>(order)));
    }

    template <typename T>
    static Array full(const Shape &shape, T value) {
        return zeros(shape, dtype_of<T>()).assign(value);
    }

    template <typename T>
    static Array scalar(T value) {
        Array array = zeros({}, dtype_of<T>());
        *array.data<T>() = value;
        return array;
    }

    /// A copy of the values. Follow with reshape() for any other rank.
    template <typename T>
    static Array vector(const std::vector<T> &values) {
        Array array = zeros({static_cast<int64_t>(values.size())}, dtype_of<T>());
        std::copy(values.begin(), values.end(), array.data<T>());
        return array;
    }

    template <typename T>
    static Array vector(std::initializer_list<T> values) {
        return vector(std::vector<T>(values));
    }

    template <typename T>
    static Array matrix(std::initializer_list<std::initializer_list<T>> rows) {
        const size_t columns = rows.size() == 0 ? 0 : rows.begin()->size();
        std::vector<T> values;
        for (const auto &row : rows) {
            if (row.size() != columns) {
                throw Error("a row has " + std::to_string(row.size()) + " values; the first has " +
                            std::to_string(columns));
            }
            values.insert(values.end(), row);
        }
        return vector(values).reshape(
            {static_cast<int64_t>(rows.size()), static_cast<int64_t>(columns)});
    }

    /// An array over your own memory, in c order, and read-only if that is const. The memory must
    /// outlive the array and its views, which hold on to `owner`.
    template <typename T>
    static Array wrap(T *data, const Shape &shape, std::shared_ptr<const void> owner = nullptr) {
        using Owner = std::shared_ptr<const void>;
        auto held = std::make_unique<Owner>(std::move(owner));
        NdopsArray *handle = detail::checked(ndops_array_wrap(
            const_cast<std::remove_const_t<T> *>(data), static_cast<int>(dtype_of<T>()),
            count(shape), shape.data(), nullptr, std::is_const_v<T>,
            [](void *released) { delete static_cast<Owner *>(released); }, held.get()));
        held.release();
        return adopt(handle);
    }

    // Exchange with C.

    /// Takes over what a C function returned, or throws its error if that is null.
    static Array adopt(NdopsArray *handle) {
        return Array(Handle(detail::checked(handle), ndops_array_delete));
    }

    /// Uses a handle that stays its owner's, and must outlive the array.
    static Array borrow(const NdopsArray *handle) {
        return Array(Handle(Handle(), const_cast<NdopsArray *>(handle)));
    }

    NdopsArray *handle() const {
        if (!handle_) throw Error("the array has no value: it was never given one, or was moved");
        return handle_.get();
    }

    /// Takes over the tensor, unless this throws.
    static Array from_dlpack(DLManagedTensorVersioned *tensor) {
        return adopt(ndops_array_from_dlpack(tensor));
    }

    /// Whoever consumes the tensor calls its deleter.
    DLManagedTensorVersioned *to_dlpack() const {
        return detail::checked(ndops_array_to_dlpack(handle()));
    }

    // What it is.

    DType dtype() const { return static_cast<DType>(ndops_array_dtype(handle())); }
    int rank() const { return ndops_array_rank(handle()); }
    /// The number of elements.
    int64_t size() const { return ndops_array_length(handle()); }
    int64_t size(int axis) const { return ndops_array_dims(handle())[resolve_axis(axis)]; }
    Shape shape() const { return per_axis(ndops_array_dims(handle())); }
    /// In elements.
    Strides strides() const { return per_axis(ndops_array_strides(handle())); }
    bool is_read_only() const { return ndops_array_is_read_only(handle()); }

    // Its elements.

    /// The first element; the others lie as strides() says. T must match the dtype, and must be
    /// const if the array is read-only.
    template <typename T>
    T *data() const {
        if (dtype() != dtype_of<T>()) {
            throw Error("the array has dtype " + to_string(dtype()) + ", not " +
                        to_string(dtype_of<T>()));
        }
        if (!std::is_const_v<T> && is_read_only()) {
            throw Error("the array is read-only; ask for a pointer to const");
        }
        return static_cast<T *>(ndops_array_data(handle()));
    }

    /// The only element, converted to T.
    template <typename T>
    T item() const {
        if (size() != 1)
            throw Error("the array has " + std::to_string(size()) + " elements, not 1");
        return *astype(dtype_of<T>()).template data<T>();
    }

    /// The elements in c order, converted to T.
    template <typename T>
    std::vector<T> to_vector() const {
        const Array converted = astype(dtype_of<T>());
        const T *first = converted.data<T>();
        return std::vector<T>(first, first + size());
    }

    /// A copy in c order, converted.
    Array astype(DType to) const { return zeros(shape(), to).assign(*this); }

    /// A copy in c order.
    Array copy() const { return astype(dtype()); }

    /// Overwrites the elements with `values`, broadcast and converted.
    const Array &assign(const Array &values) const {
        NdopsArray *const operands[] = {handle(), values.handle()};
        detail::checked(ndops_run_into("assign", operands, 2, nullptr, 0, operands, 1));
        return *this;
    }

    template <typename T, detail::IfNumber<T> = 0>
    const Array &assign(T value) const {
        return assign(scalar(value));
    }

    // Views, which share the elements. Negative axes and positions count from the back.

    /// One position along an axis, which goes.
    Array index(int axis, int64_t position) const {
        const auto at = resolve_axis(axis);
        Shape lengths = shape();
        Strides steps = strides();
        const int64_t offset = detail::resolve("index", position, lengths[at]) * steps[at];
        lengths.erase(lengths.begin() + static_cast<std::ptrdiff_t>(at));
        steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(at));
        return view(lengths, steps, offset);
    }

    Array slice(int axis, const Slice &range) const {
        const auto at = resolve_axis(axis);
        Shape lengths = shape();
        Strides steps = strides();
        const detail::Span span = detail::resolve(range, lengths[at]);
        const int64_t offset = span.first * steps[at];
        lengths[at] = span.count;
        if (span.count > 1) steps[at] *= range.step;
        return view(lengths, steps, offset);
    }

    Array operator[](int64_t position) const { return index(0, position); }
    Array operator[](const Slice &range) const { return slice(0, range); }

    /// A position or a slice for each leading axis: a(1, all, Slice(0, 2)) is NumPy's a[1, :, 0:2].
    template <typename... Selectors>
    Array operator()(const Selectors &...selectors) const {
        if (static_cast<int>(sizeof...(selectors)) > rank()) {
            throw Error(std::to_string(sizeof...(selectors)) + " indices were given; the rank is " +
                        std::to_string(rank()));
        }
        return select(0, selectors...);
    }

    /// Axis i of the result is axis order[i]. With no order, the axes are reversed.
    Array transpose(const std::vector<int64_t> &order = {}) const {
        const NdopsArgument argument{"order", 0, 0, order.data(), count(order)};
        NdopsArray *const input = handle(), *result = nullptr;
        ndops_run("permute", &input, 1, &argument, order.empty() ? 0 : 1, &result, 1);
        return adopt(result);
    }

    /// A view if strides can make it, and otherwise a copy. One length may be -1.
    Array reshape(const Shape &lengths) const {
        return adopt(ndops_array_reshape(handle(), count(lengths), lengths.data()));
    }

    /// Any view that stays within the memory. `offset` counts elements from this array's first.
    Array view(const Shape &lengths, const Strides &steps, int64_t offset = 0) const {
        if (lengths.size() != steps.size()) {
            throw Error(std::to_string(steps.size()) + " strides were given for " +
                        std::to_string(lengths.size()) + " axes");
        }
        return adopt(
            ndops_array_view(handle(), count(lengths), lengths.data(), steps.data(), offset));
    }

  private:
    using Handle = std::shared_ptr<NdopsArray>;

    explicit Array(Handle handle) : handle_(std::move(handle)) {}

    static int count(const std::vector<int64_t> &list) { return static_cast<int>(list.size()); }

    std::vector<int64_t> per_axis(const int64_t *first) const { return {first, first + rank()}; }

    size_t resolve_axis(int axis) const {
        return static_cast<size_t>(detail::resolve("axis", axis, rank()));
    }

    Array select(int) const { return *this; }

    template <typename... Rest>
    Array select(int axis, int64_t position, const Rest &...rest) const {
        return index(axis, position).select(axis, rest...);
    }

    template <typename... Rest>
    Array select(int axis, const Slice &range, const Rest &...rest) const {
        return slice(axis, range).select(axis + 1, rest...);
    }

    Handle handle_;
};

namespace detail {

inline std::vector<NdopsArray *> handles(const std::vector<Array> &arrays) {
    std::vector<NdopsArray *> list;
    list.reserve(arrays.size());
    for (const Array &array : arrays) list.push_back(array.handle());
    return list;
}

inline std::vector<Array> adopt_all(const std::vector<NdopsArray *> &made) {
    std::vector<Array> arrays(made.size());
    std::transform(made.begin(), made.end(), arrays.begin(), Array::adopt);
    return arrays;
}

}  // namespace detail
}  // namespace ndops
