"""Collective algorithms written in Python.

A rank runs an `async` function. What it posts is noted here, and handed to the simulator when it next awaits; no
simulated time passes in between.
"""

import inspect
import re
import zlib
from collections.abc import Awaitable, Callable, Coroutine, Generator, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from operator import index as whole
from types import CodeType
from typing import Any, NamedTuple, TypeVar

from . import _core
from .errors import Error, InputError

_Instruction = tuple[int, ...]


class _Kind(IntEnum):
    SEND = 0
    RECEIVE = 1
    WAIT = 2
    COPY = 3
    REDUCE = 4
    COMPUTE = 5


@dataclass(frozen=True, slots=True)
class Slice:
    """Bytes of one of a rank's buffers. It holds no data."""

    buffer: int
    offset: int
    size: int

    def sub(self, start: int, size: int) -> "Slice":
        if not 0 <= whole(start) <= start + whole(size) <= self.size:
            raise InputError(f"bytes {start} to {start + size} are not within a slice of {self.size}")
        return Slice(self.buffer, self.offset + start, size)

    def block(self, index: int, count: int, element: int = 1) -> "Slice":
        """One of `count` parts, of whole elements. Where those do not divide, the first parts have one more."""
        if not 0 <= index < count:
            raise InputError(f"there is no block {index} of {count}")
        each, longer = divmod(self.size // element, count)
        return self.sub((index * each + min(index, longer)) * element, (each + (index < longer)) * element)

    def _numbers(self) -> tuple[int, int, int]:
        return self.buffer, self.offset, self.size


class Call:
    """One rank's arguments. An algorithm reads `input` and leaves its result in `output`; a bcast has only that."""

    def __init__(self, frame: _core.Frame, facts: dict[str, Any]) -> None:
        self._frame = frame
        self._scratch: int = facts["scratch"]
        self._blocks: int = facts["blocks"]
        self.input = Slice(*facts["input"])
        self.output = Slice(*facts["output"])
        self.root: int = facts["root"]
        self.element: int = facts["element"]
        """The datatype's size."""
        self.commutative: bool = facts["commutative"]
        self.segment: int = facts["segment"]
        self.radix: int = facts["radix"]
        self.window: int = facts["window"]

    def scratch(self, size: int, index: int = 0) -> Slice:
        """Of one of four buffers that the algorithm has to itself."""
        if not 0 <= index < 4 or whole(size) < 0:
            raise InputError(f"there is no scratch buffer {index} of {size} bytes; they are numbered 0 to 3")
        return Slice(self._scratch + index, 0, size)

    def input_block(self, rank: int) -> Slice:
        """The part for a rank, in a scatter, a reduce-scatter or an alltoall."""
        return self._block(self.input, rank, False)

    def output_block(self, rank: int) -> Slice:
        """The part from a rank, in a gather, an allgather or an alltoall."""
        return self._block(self.output, rank, True)

    def _block(self, buffer: Slice, rank: int, of_output: bool) -> Slice:
        if not 0 <= rank < self._blocks:
            raise InputError(f"the call has no block for rank {rank}")
        return buffer.sub(*self._frame.block(rank, of_output))


class Request:
    """A send or receive in progress."""

    def __init__(self, number: int) -> None:
        self._number = number


class _Blocking:
    """Hands over what has been posted when it is awaited."""

    def __init__(self, comm: "Communicator", name: str) -> None:
        self.comm = comm
        self.name = name

    def __await__(self) -> Generator[list[_Instruction], None, None]:
        if self.comm._unawaited is not self:
            raise InputError(f"one comm.{self.name}() is awaited twice")
        self.comm._unawaited = None
        posted, self.comm._posted = self.comm._posted, []
        yield posted


class Communicator:
    """One rank's handle on the ranks of a collective. All but `isend`, `irecv` and `node_of` must be awaited."""

    def __init__(self, frame: _core.Frame, facts: dict[str, Any]) -> None:
        self._frame = frame
        self._posted: list[_Instruction] = []
        self._open: set[Request] = set()
        self._requests = 0
        self._unawaited: _Blocking | None = None
        self.rank: int = facts["rank"]
        self.size: int = facts["size"]

    def node_of(self, rank: int) -> int:
        return self._frame.node_of(self._member(rank))

    def isend(self, data: Slice, destination: int, tag: int = 0) -> Request:
        return self._post(_Kind.SEND, data, destination, tag)

    def irecv(self, data: Slice, source: int, tag: int = 0) -> Request:
        return self._post(_Kind.RECEIVE, data, source, tag)

    def wait(self, requests: Request | Iterable[Request]) -> Awaitable[None]:
        """Until all are complete."""
        return self._wait("wait", [requests] if isinstance(requests, Request) else requests)

    def send(self, data: Slice, destination: int, tag: int = 0) -> Awaitable[None]:
        return self._wait("send", [self.isend(data, destination, tag)])

    def recv(self, data: Slice, source: int, tag: int = 0) -> Awaitable[None]:
        return self._wait("recv", [self.irecv(data, source, tag)])

    def sendrecv(self, sent: Slice, destination: int, received: Slice, source: int, tag: int = 0) -> Awaitable[None]:
        return self._wait("sendrecv", [self.isend(sent, destination, tag), self.irecv(received, source, tag)])

    def copy(self, source: Slice, target: Slice) -> Awaitable[None]:
        return self._on_slices("copy", _Kind.COPY, source, target)

    def reduce(self, left: Slice, right: Slice, result: Slice) -> Awaitable[None]:
        """Applies the collective's operator: result = left op right."""
        return self._on_slices("reduce", _Kind.REDUCE, left, right, result)

    def compute(self, microseconds: float) -> Awaitable[None]:
        """Other work of the algorithm's own, such as compressing."""
        if not 0 <= microseconds < 1e12:
            raise InputError(f"cannot compute for {microseconds} us")
        return self._block("compute", (_Kind.COMPUTE, round(microseconds * 1e6)))

    def _member(self, rank: int) -> int:
        if not 0 <= whole(rank) < self.size:
            raise InputError(f"rank {self.rank} names rank {rank}, but the ranks are 0 to {self.size - 1}")
        return rank

    def _note(self, instruction: _Instruction) -> None:
        self._check_awaited()
        self._posted.append(instruction)

    def _post(self, kind: _Kind, data: Slice, peer: int, tag: int) -> Request:
        if not 0 <= whole(tag) < 1 << 31:
            raise InputError(f"a tag is from 0 to 2^31 - 1, not {tag}")
        self._requests += 1
        self._note((kind, *data._numbers(), self._member(peer), tag, self._requests))
        request = Request(self._requests)
        self._open.add(request)
        return request

    def _block(self, name: str, instruction: _Instruction) -> _Blocking:
        self._note(instruction)
        self._unawaited = _Blocking(self, name)
        return self._unawaited

    def _wait(self, name: str, requests: Iterable[Request]) -> _Blocking:
        numbers = []
        for request in requests:
            if request in self._open:
                self._open.remove(request)
                numbers.append(request._number)
            elif not isinstance(request, Request):
                raise TypeError(f"wait takes what isend and irecv return, not a {type(request).__name__}")
        return self._block(name, (_Kind.WAIT, *numbers))

    def _on_slices(self, name: str, kind: _Kind, *slices: Slice) -> _Blocking:
        if len({each.size for each in slices}) > 1:
            raise InputError(f"{name} takes slices of one size, not of {[each.size for each in slices]} bytes")
        return self._block(name, (kind, *(number for each in slices for number in each._numbers())))

    def _check_awaited(self) -> None:
        if self._unawaited is not None:
            raise InputError(f"comm.{self._unawaited.name}() lacks its await")


Algorithm = Callable[[Communicator, Call], Coroutine[Any, Any, None]]
_A = TypeVar("_A", bound=Algorithm)


class _Declaration(NamedTuple):
    operation: str
    name: str
    summary: str
    segment: str | None
    radix: int | None
    window: int | None


class _Registered(NamedTuple):
    declaration: _Declaration
    function: Algorithm


_registry: dict[tuple[str, str], _Registered] = {}


def _outline(code: CodeType) -> str:
    """The same in every process."""
    constants = [_outline(each) if isinstance(each, CodeType) else
                 sorted(map(repr, each)) if isinstance(each, frozenset) else each for each in code.co_consts]
    return repr((code.co_code, code.co_names, constants))


def _summary_of(function: Algorithm) -> str:
    """With a checksum of its code, by which a journal or a worker notices that it has changed."""
    code = getattr(function, "__code__", None)
    words = (inspect.getdoc(function) or "Written in Python").splitlines()[0]
    return words if code is None else f"{words} (code {zlib.crc32(_outline(code).encode()):08x})"


def _register(registered: _Registered) -> None:
    if _summary_of(registered.function) != registered.declaration.summary:  # pickle sends only a function's name
        raise Error(f"a worker has an earlier {registered.declaration.name}; start the executor anew")
    key = registered.declaration.operation, registered.declaration.name
    if key not in _registry or _registry[key].declaration != registered.declaration:
        _core.register_collective(*registered.declaration)
    _registry[key] = registered


def _named_in(scenario: str) -> list[_Registered]:
    """Those that it may use, however it spells them."""
    letters = re.sub("[-_ ]", "", scenario.lower())
    return [each for (_, name), each in _registry.items() if f'"{name.replace("-", "")}"' in letters]


def _drive(operation: str, name: str, frame: _core.Frame) -> Iterator[list[_Instruction]]:
    """One rank's run, for the core."""
    facts = frame.facts()
    comm = Communicator(frame, facts)
    for posted in _registry[operation, name].function(comm, Call(frame, facts)).__await__():
        if not isinstance(posted, list):
            raise InputError(f"{name} awaits something that is not the communicator's")
        yield posted
    comm._check_awaited()
    if comm._open:
        raise InputError(f"rank {comm.rank} leaves {name} without waiting for {len(comm._open)} of its requests")


def collective(operation: str, name: str | None = None, *, segment: int | str | None = None, radix: int | None = None,
               window: int | None = None) -> Callable[[_A], _A]:
    """Registers `async def function(comm, call)` as an algorithm, by default under its own name with hyphens.

    It takes those of the workload's `segment`, `radix` and `window` that have a default here.
    """
    def register(function: _A) -> _A:
        if not inspect.iscoroutinefunction(function):
            raise TypeError("a collective is an `async def`")
        own = function.__name__.strip("_").replace("_", "-").lower() if name is None else name
        declaration = _Declaration(operation.lower().replace("_", "-"), own, _summary_of(function),
                                   None if segment is None else str(segment), radix, window)
        _register(_Registered(declaration, function))
        return function

    if not isinstance(operation, str):
        raise TypeError('name the operation, as in @hopcast.collective("allreduce")')
    return register
