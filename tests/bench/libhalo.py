"""As much of halo.h as it takes to filter NumPy arrays on the CPU, one frame at a time."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from ctypes import byref, c_bool, c_char, c_char_p, c_double, c_int, c_ssize_t, c_void_p
from typing import Any

from numpy.typing import NDArray

Planes = Sequence[NDArray[Any]]


class HaloError(Exception):
    pass


class DeviceParams(ctypes.Structure):
    _fields_ = (("backend", c_char_p), ("index", c_int), ("threads", c_int), ("isa", c_char_p))


class DeviceInfo(ctypes.Structure):
    _fields_ = (("backend", c_char_p), ("index", c_int), ("name", c_char * 128))


class Format(ctypes.Structure):
    _fields_ = (
        ("pixel_format", c_char_p),
        ("width", c_int),
        ("height", c_int),
        ("full_range", c_bool),
        ("interlaced", c_bool),
        ("matrix", c_char_p),
    )


class ChainParams(ctypes.Structure):
    _fields_ = (
        ("device", c_void_p),
        ("filters", c_void_p),
        ("format", Format),
        ("output_pixel_format", c_char_p),
        ("frames_in_flight", c_int),
        ("region_width", c_int),
        ("region_height", c_int),
        ("read_mask", c_void_p),
    )


class Frame(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p * 4),
        ("stride", c_ssize_t * 4),
        ("on_device", c_bool),
        ("stream", c_void_p),
    )


class Job(ctypes.Structure):
    _fields_ = (
        ("input", Frame),
        ("output", Frame),
        ("time", c_double),
        ("opaque", c_void_p),
        ("duration", c_double),
    )


def frame_of(planes: Planes) -> Frame:
    frame = Frame()
    for i, plane in enumerate(planes):
        frame.data[i], frame.stride[i] = plane.ctypes.data, plane.strides[0]
    return frame


def job_of(source: Planes, target: Planes) -> Job:
    """The caller keeps the arrays alive."""
    return Job(frame_of(source), frame_of(target))


class Halo:
    def __init__(self, path: str, isa: str | None) -> None:
        self.library = ctypes.CDLL(path)
        self.library.halo_device_info.restype = ctypes.POINTER(DeviceInfo)
        self.error = ctypes.create_string_buffer(512)
        with ExitStack() as stack:
            info = self.library.halo_device_info(self.open_device(stack, 1, isa))
            self.isa: str = info.contents.name.decode().split(",")[0]

    def call(self, function: str, *arguments: object) -> None:
        if getattr(self.library, function)(*arguments, self.error) < 0:
            raise HaloError(self.error.value.decode() or f"{function} would have to wait")

    def create(self, stack: ExitStack, opener: str, closer: str, argument: object) -> c_void_p:
        handle = c_void_p()
        self.call(opener, byref(handle), argument)
        stack.callback(getattr(self.library, closer), byref(handle))
        return handle

    def open_device(self, stack: ExitStack, threads: int, isa: str | None) -> c_void_p:
        params = DeviceParams(b"cpu", 0, threads, isa.encode() if isa else None)
        return self.create(stack, "halo_device_open", "halo_device_close", byref(params))

    @contextmanager
    def chain(self, text: str, form: Format, threads: int) -> Iterator[Callable[[Job], None]]:
        """Gives a function that does one job. The filters must not look ahead in time."""
        with ExitStack() as stack:
            device = self.open_device(stack, threads, self.isa)
            filters = self.create(stack, "halo_filters_parse", "halo_filters_free", text.encode())
            params = ChainParams(device, filters, form)
            chain = self.create(stack, "halo_chain_open", "halo_chain_close", byref(params))
            done = Job()

            def run(job: Job) -> None:
                self.call("halo_chain_send", chain, byref(job))
                self.call("halo_chain_receive", chain, byref(done))

            yield run
