// Owning pointers to the library's handles.
#pragma once

#include <ndops.h>

#include <memory>

template <auto Delete>
struct DeleteWith {
    template <typename Handle>
    void operator()(Handle *handle) const {
        Delete(handle);
    }
};

using Buffer = std::unique_ptr<OpaqueDataBuffer, DeleteWith<deleteDataBuffer>>;
using ContextHandle = std::unique_ptr<OpaqueContext, DeleteWith<deleteGraphContext>>;
using Plan = std::unique_ptr<NdopsPlan, DeleteWith<ndops_plan_delete>>;
using ShapeBuffer =
    std::unique_ptr<OpaqueConstantShapeBuffer, DeleteWith<deleteConstantShapeBuffer>>;
using ShapeList = std::unique_ptr<OpaqueShapeList, DeleteWith<deleteShapeList>>;
using TadPack = std::unique_ptr<OpaqueTadPack, DeleteWith<deleteTadPack>>;
