// NumPy's npy and npz files. A save that fails leaves any old file unchanged.
#pragma once

#include <map>

#include "array.hpp"

namespace ndops {

using NamedArrays = std::map<std::string, Array>;

enum class Compression { none, deflate };

inline Array load_npy(const std::string &path) {
    return Array::adopt(ndops_npy_load(path.c_str()));
}

inline void save_npy(const std::string &path, const Array &array) {
    detail::checked(ndops_npy_save(path.c_str(), array.handle()));
}

inline NamedArrays load_npz(const std::string &path) {
    const std::unique_ptr<NdopsArchive, void (*)(NdopsArchive *)> archive(
        detail::checked(ndops_npz_open(path.c_str())), ndops_npz_close);
    NamedArrays arrays;
    for (int index = 0; index < ndops_npz_count(archive.get()); index++) {
        const char *name = ndops_npz_name(archive.get(), index);
        arrays.emplace(name, Array::adopt(ndops_npz_load(archive.get(), name)));
    }
    return arrays;
}

inline void save_npz(const std::string &path, const NamedArrays &arrays,
                     Compression compression = Compression::none) {
    std::vector<const char *> names;
    std::vector<const NdopsArray *> handles;
    for (const auto &[name, array] : arrays) {
        names.push_back(name.c_str());
        handles.push_back(array.handle());
    }
    detail::checked(ndops_npz_save(path.c_str(), names.data(), handles.data(),
                                   static_cast<int>(arrays.size()),
                                   compression == Compression::deflate));
}

}  // namespace ndops
