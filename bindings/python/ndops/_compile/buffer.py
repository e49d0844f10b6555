"""Memory that a trace made. A graph changes nothing in place, so each write gives the memory a new value."""

from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from .nodes import Node
from .regions import Region

if TYPE_CHECKING:
    from .trace import Trace


def _address(view: NDArray[Any]) -> int:
    return int(view.__array_interface__["data"][0])


class Buffer:
    """It is the `base` of every NumPy view of its memory, however NumPy made that."""

    def __init__(self, trace: "Trace", memory: NDArray[Any]) -> None:
        """The memory is dense, with its axes in any order."""
        self.trace, self._nodes = trace, trace.nodes
        self.__array_interface__ = memory.__array_interface__
        self._memory = memory.transpose(sorted(range(memory.ndim), key=lambda axis: -memory.strides[axis]))
        # The elements in the order of memory, or None while they do not depend on the arguments.
        self._content: Node | None = None
        self._views: dict[tuple[Region, Any], Node] = {}
        # Why it may not be written to. One that is lent takes constants all the same.
        self.frozen: str | None = None
        self.is_lent = False

    @staticmethod
    def behind(view: Any) -> "Buffer | None":
        while view is not None and not isinstance(view, Buffer):
            view = getattr(view, "base", None)
        return view

    @property
    def is_constant(self) -> bool:
        return self._content is None

    def _region(self, view: NDArray[Any]) -> Region:
        size, offset = view.itemsize, _address(view) - _address(self._memory)
        if offset % size or self._memory.nbytes % size:
            self.trace.refuse(f"a view as {view.dtype} must start, and its memory must end, at a whole element")
        return Region(offset // size, view.shape, tuple(stride // size for stride in view.strides))

    def read(self, view: NDArray[Any]) -> Node:
        assert self._content
        nodes, region = self._nodes, self._region(view)
        if (key := (region, view.dtype)) not in self._views:
            whole = nodes.bitcast(self._content, view.dtype)
            if box := next(region.boxes(whole.shape), None):
                elements = nodes.slice(nodes.reshape(whole, box.whole), box.sides)
            else:
                positions = nodes.constant(region.positions())
                elements = nodes.apply(b"gather", [nodes.flatten(whole), positions], positions.shape)
            self._views[key] = nodes.arrange(elements, region.shape, region.strides)
        return self._views[key]

    def remember(self, view: NDArray[Any], value: Node) -> None:
        """Until the next write, reading this view adds nothing to the graph."""
        self._views[self._region(view), view.dtype] = value

    def keep_around(self, view: NDArray[Any]) -> None:
        """Call it before the memory changes, so that the constants which a write leaves alone are not lost."""
        if self._content is None and view.nbytes < self._memory.nbytes:
            self._content = self._nodes.constant(self._memory)

    def write(self, view: NDArray[Any], value: Node, *, is_laid_out: bool = True) -> None:
        """Unless the value is laid out as the view is, it is copied: layouts decide the order of sums."""
        nodes, region = self._nodes, self._region(view)
        part, self._views = nodes.line_up(value, region.strides), {}
        if view.nbytes == self._memory.nbytes:
            part = self._ascending(part, region)
            self._content = part if is_laid_out else nodes.compact(part)
            if is_laid_out:
                self.remember(view, value)
            return
        assert self._content
        whole = nodes.bitcast(self._content, view.dtype)
        if box := next((box for box in region.boxes(whole.shape) if box.is_solid), None):
            inputs = nodes.reshape(whole, box.whole), nodes.reshape(self._ascending(part, region), box.shape)
            starts = tuple(min(side[0], side[-1]) for side in box.sides)
            changed = nodes.apply(b"insert_tensor", inputs, box.whole, starts=starts)
        else:
            flat, positions = nodes.flatten(whole), nodes.constant(region.positions().ravel())
            changed = nodes.apply(b"scatter_upd", [flat, positions, nodes.flatten(part)], flat.shape)
        self._content = nodes.reshape(changed, whole.shape)

    def _ascending(self, part: Node, region: Region) -> Node:
        """Reverses the axes that run backwards through memory."""
        if all(stride > 0 for _, stride in region.axes):
            return part
        lined_up = self._nodes.reshape(part, tuple(length for length, _ in region.axes))
        return self._nodes.slice(
            lined_up, [range(length)[:: 1 if stride > 0 else -1] for length, stride in region.axes]
        )
