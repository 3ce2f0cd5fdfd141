"""Running a prepared network through the C library that onnxruntime's wheels carry.

Its Python package imports numpy, which takes longer than loading and running the model. And these calls release the
GIL, so a hook can do its other work while the model loads.
"""

import ctypes
import os
import weakref
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_float, c_int, c_int64, c_size_t, c_uint32, c_void_p

from cued.workspace.lean.typing import Any

_LIBRARIES = ("libonnxruntime.", "onnxruntime.dll")  # how the name starts
_API_VERSION = 20
# Places in `OrtApi`, the table of functions in onnxruntime_c_api.h. Releases only ever add to its end.
_FUNCTIONS = {
    "GetErrorMessage": 2,
    "CreateEnv": 3,
    "DisableTelemetryEvents": 6,
    "CreateSession": 7,
    "Run": 9,
    "CreateSessionOptions": 10,
    "SetSessionLogSeverityLevel": 22,
    "SetSessionGraphOptimizationLevel": 23,
    "SetIntraOpNumThreads": 24,
    "SessionGetInputCount": 30,
    "SessionGetOutputTypeInfo": 34,
    "SessionGetInputName": 36,
    "SessionGetOutputName": 37,
    "CreateTensorAsOrtValue": 48,
    "GetTensorMutableData": 51,
    "CastTypeInfoToTensorInfo": 55,
    "GetTensorElementType": 60,
    "GetDimensionsCount": 61,
    "GetDimensions": 62,
    "GetTensorShapeElementCount": 64,
    "GetTensorTypeAndShape": 65,
    "AllocatorFree": 76,
    "GetAllocatorWithDefaultOptions": 78,
    "ReleaseEnv": 92,
    "ReleaseStatus": 93,
    "ReleaseSession": 95,
    "ReleaseValue": 96,
    "ReleaseTypeInfo": 98,
    "ReleaseTensorTypeAndShapeInfo": 99,
    "ReleaseSessionOptions": 100,
    "AddSessionConfigEntry": 130,
}
_FATAL_ONLY = 4
_NO_OPTIMISATION = 0
_FLOAT, _INT64 = 1, 7


class _Api:
    """Raises OSError if the library is not there, or a call fails."""

    def __init__(self, package: str) -> None:
        folder = os.path.join(package, "capi")
        names = [name for name in os.listdir(folder) if name.startswith(_LIBRARIES)]
        if len(names) != 1:
            raise OSError(f"{folder} does not hold one library")
        get_base = ctypes.CDLL(os.path.join(folder, names[0])).OrtGetApiBase
        get_base.restype = POINTER(CFUNCTYPE(POINTER(c_void_p), c_uint32))
        self._table = get_base()[0](_API_VERSION)
        if not self._table:
            raise OSError(f"{names[0]} is too old")

    def call(self, name: str, *arguments: object) -> None:
        if status := self._function(name, c_void_p)(*arguments):
            message = self._function("GetErrorMessage", c_char_p)(c_void_p(status))
            self._function("ReleaseStatus", None)(c_void_p(status))
            raise OSError(message.decode(errors="replace"))

    def get(self, kind: type[Any], name: str, *arguments: object) -> Any:
        """What a function writes to its last argument."""
        self.call(name, *arguments, byref(result := kind()))
        return result

    def make(self, owner: ExitStack, kind: str, name: str, *arguments: object) -> c_void_p:
        """An object that is released when its owner closes."""
        made: c_void_p = self.get(c_void_p, name, *arguments)
        owner.callback(self._function(f"Release{kind}", None), made)
        return made

    def _function(self, name: str, result: type[Any] | None) -> Any:
        return CFUNCTYPE(result)(self._table[_FUNCTIONS[name]])


class LibraryNetwork:
    """Raises OSError for whatever it cannot load. `package` is onnxruntime's folder."""

    def __init__(self, package: str, path: str) -> None:
        api = self._api = _Api(package)
        owned = ExitStack()
        weakref.finalize(self, owned.close)  # at exit too, where some releases abort over what is still open
        environment = api.make(owned, "Env", "CreateEnv", _FATAL_ONLY, b"cued")
        api.call("DisableTelemetryEvents", environment)
        options = api.make(owned, "SessionOptions", "CreateSessionOptions")
        api.call("SetIntraOpNumThreads", options, 1)
        api.call("SetSessionLogSeverityLevel", options, _FATAL_ONLY)
        api.call("SetSessionGraphOptimizationLevel", options, _NO_OPTIMISATION)
        api.call("AddSessionConfigEntry", options, b"session.disable_prepacking", b"1")
        native_path = path if os.name == "nt" else os.fsencode(path)
        self._session = api.make(owned, "Session", "CreateSession", environment, native_path, options)
        self._allocator = api.get(c_void_p, "GetAllocatorWithDefaultOptions")
        count = api.get(c_size_t, "SessionGetInputCount", self._session).value
        self.inputs = [self._name("SessionGetInputName", at) for at in range(count)]
        self._output = self._name("SessionGetOutputName", 0)
        output = api.make(owned, "TypeInfo", "SessionGetOutputTypeInfo", self._session, c_size_t(0))
        form = api.get(c_void_p, "CastTypeInfoToTensorInfo", output)
        if not form or api.get(c_int, "GetTensorElementType", form).value != _FLOAT:
            raise OSError(f"{path} does not give 32-bit floats")

    def run(self, inputs: Mapping[str, Sequence[int]]) -> tuple[Sequence[float], int]:
        """The first output as one flat row, and its last dimension."""
        with ExitStack() as owned:
            names = (c_char_p * len(inputs))(*(name.encode() for name in inputs))
            tensors = (c_void_p * len(inputs))(*(self._tensor(owned, row) for row in inputs.values()))
            given = (names, tensors, c_size_t(len(inputs)))
            wanted = (byref(c_char_p(self._output.encode())), c_size_t(1))
            return self._floats(owned, self._api.make(owned, "Value", "Run", self._session, None, *given, *wanted))

    def _name(self, function: str, at: int) -> str:
        name = self._api.get(c_char_p, function, self._session, c_size_t(at), self._allocator)
        text: str = name.value.decode()
        self._api.call("AllocatorFree", self._allocator, name)
        return text

    def _tensor(self, owner: ExitStack, row: Sequence[int]) -> c_void_p:
        shape = (c_int64 * 2)(1, len(row))
        tensor = self._api.make(owner, "Value", "CreateTensorAsOrtValue", self._allocator, shape, c_size_t(2), _INT64)
        self._api.get(POINTER(c_int64 * len(row)), "GetTensorMutableData", tensor).contents[:] = row
        return tensor

    def _floats(self, owner: ExitStack, tensor: c_void_p) -> tuple[list[float], int]:
        api = self._api
        form = api.make(owner, "TensorTypeAndShapeInfo", "GetTensorTypeAndShape", tensor)
        rank = api.get(c_size_t, "GetDimensionsCount", form)
        api.call("GetDimensions", form, shape := (c_int64 * rank.value)(), rank)
        count = api.get(c_size_t, "GetTensorShapeElementCount", form).value
        return api.get(POINTER(c_float), "GetTensorMutableData", tensor)[:count], shape[-1]
