"""The few calls of the CUDA driver that running a PTX kernel takes."""

import ctypes
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_uint, c_uint64, c_void_p

DEVICE_ATTRIBUTES = {
    "sm_count": 16,
    "clock_khz": 13,
    "memory_clock_khz": 36,
    "memory_bus_bits": 37,
    "l2_bytes": 38,
}
FUNCTION_REGISTERS = 4
FUNCTION_MAX_DYNAMIC_SHARED_BYTES = 8
JIT_ERROR_LOG, JIT_ERROR_LOG_BYTES = 5, 6


class DriverError(Exception):
    pass


class Kernel:
    """A function with its launch shape and its arguments, each as the bytes of its parameter."""

    def __init__(
        self, function: c_void_p, grid: list[int], block: list[int], shared: int, arguments: list[bytes]
    ) -> None:
        self.function = function
        self.shape = [c_uint(n) for n in [*(grid + [1, 1])[:3], *(block + [1, 1])[:3], shared]]
        self._values = [ctypes.create_string_buffer(a, len(a)) for a in arguments]
        self.pointers = (c_void_p * len(arguments))(*map(ctypes.addressof, self._values))


class Card:
    """The first GPU. Everything runs in order, in one stream."""

    def __init__(self) -> None:
        try:
            self._library = ctypes.CDLL("libcuda.so.1")
        except OSError as error:
            raise DriverError(f"the CUDA driver cannot be loaded: {error}") from error
        self._device = c_int()
        context = c_void_p()
        self._stream = c_void_p()
        self._call("cuInit", 0)
        self._call("cuDeviceGet", byref(self._device), 0)
        self._call("cuDevicePrimaryCtxRetain", byref(context), self._device)
        self._call("cuCtxSetCurrent", context)
        self._call("cuStreamCreate", byref(self._stream), 0)

    def _call(self, name: str, *arguments: object) -> None:
        if status := getattr(self._library, name)(*arguments):
            text = c_char_p()
            self._library.cuGetErrorString(status, byref(text))
            raise DriverError(f"{name}: {(text.value or b'unknown error').decode()}")

    def _integer(self, name: str, *arguments: object) -> int:
        value = c_int()
        self._call(name, byref(value), *arguments)
        return value.value

    def name(self) -> str:
        text = ctypes.create_string_buffer(256)
        self._call("cuDeviceGetName", text, len(text), self._device)
        return text.value.decode()

    def properties(self) -> dict[str, int]:
        found = {
            k: self._integer("cuDeviceGetAttribute", n, self._device) for k, n in DEVICE_ATTRIBUTES.items()
        }
        return found | {"driver": self._integer("cuDriverGetVersion")}

    def load(self, ptx: bytes) -> c_void_p:
        module = c_void_p()
        log = ctypes.create_string_buffer(4096)
        options = (c_int * 2)(JIT_ERROR_LOG, JIT_ERROR_LOG_BYTES)
        values = (c_void_p * 2)(ctypes.addressof(log), len(log))
        try:
            self._call("cuModuleLoadDataEx", byref(module), ptx, 2, options, values)
        except DriverError as error:
            raise DriverError(f"{error}: {log.value.decode(errors='replace')}") from error
        return module

    def unload(self, module: c_void_p) -> None:
        self._call("cuModuleUnload", module)

    def function(self, module: c_void_p, name: str) -> c_void_p:
        function = c_void_p()
        self._call("cuModuleGetFunction", byref(function), module, name.encode())
        return function

    def allow_shared(self, function: c_void_p, size: int) -> None:
        self._call("cuFuncSetAttribute", function, FUNCTION_MAX_DYNAMIC_SHARED_BYTES, size)

    def registers(self, function: c_void_p) -> int:
        return self._integer("cuFuncGetAttribute", FUNCTION_REGISTERS, function)

    def variable(self, module: c_void_p, name: str) -> tuple[int, int]:
        """Its address and its size."""
        address, size = c_uint64(), c_size_t()
        self._call("cuModuleGetGlobal_v2", byref(address), byref(size), module, name.encode())
        return address.value, size.value

    def allocate(self, size: int) -> int:
        address = c_uint64()
        self._call("cuMemAlloc_v2", byref(address), c_size_t(max(size, 1)))
        return address.value

    def free(self, address: int) -> None:
        self._call("cuMemFree_v2", c_uint64(address))

    def write(self, address: int, data: bytes) -> None:
        self._call("cuMemcpyHtoD_v2", c_uint64(address), data, c_size_t(len(data)))
        self.synchronize()

    def read(self, address: int, size: int) -> bytes:
        self.synchronize()
        data = ctypes.create_string_buffer(size)
        self._call("cuMemcpyDtoH_v2", data, c_uint64(address), c_size_t(size))
        return data.raw

    def copy(self, target: int, source: int, size: int) -> None:
        self._call("cuMemcpyDtoDAsync_v2", c_uint64(target), c_uint64(source), c_size_t(size), self._stream)

    def launch(self, kernel: Kernel) -> None:
        self._call("cuLaunchKernel", kernel.function, *kernel.shape, self._stream, kernel.pointers, None)

    def mark(self) -> c_void_p:
        """An event at this point of the stream."""
        event = c_void_p()
        self._call("cuEventCreate", byref(event), 0)
        self._call("cuEventRecord", event, self._stream)
        return event

    def microseconds(self, marks: list[c_void_p]) -> list[float]:
        """Between each event and the next. Destroys the events."""
        self.synchronize()
        spans = []
        for start, end in zip(marks, marks[1:], strict=False):
            milliseconds = c_float()
            self._call("cuEventElapsedTime", byref(milliseconds), start, end)
            spans.append(1000 * milliseconds.value)
        for event in marks:
            self._call("cuEventDestroy_v2", event)
        return spans

    def synchronize(self) -> None:
        self._call("cuCtxSynchronize")
