"""Times the CPU back end beside OpenCV: opencv.py LIBHALO FMA_LIBRARY [avx2]

The two take turns on the same frames, and each time is a median. For each plane, OpenCV gets the
fastest of its calls that do the job, with a kernel as small as halo's is on that plane. With
`avx2`, both are held to that instruction set, and only the rows that have targets run.
"""

import ctypes
import importlib
import itertools
import math
import os
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
from libhalo import Format, Halo, HaloError, Planes, job_of
from numpy.typing import NDArray

FRAMES = 4
ROW_SECONDS, MIN_TURNS = 0.5, 5
ROW_TARGET, MEAN_TARGET = 1, 2

Array = NDArray[Any]
Call = Callable[..., object]  # takes a plane, and another as `dst`


@dataclass(frozen=True)
class Work:
    """A filter on one plane."""

    calls: Callable[[Any], list[Call]]  # given the cv2 module
    multiplications: int = 0  # for each sample
    tolerance: int | None = 1  # in codes; None where OpenCV computes something else


@dataclass(frozen=True)
class Row:
    label: str
    chain: str
    luma: Work
    chroma: Work
    pixel_format: str = "yuv420p"
    size: tuple[int, int] = (1920, 1080)
    threads: int = 1


def fold(taps: Array) -> Array:
    """The kernel that reaches as far on a halved plane, along every axis."""
    for axis, count in enumerate(taps.shape):
        radius = (count // 2 + 1) // 2
        distances = np.arange(count) - count // 2 - 2 * np.arange(-radius, radius + 1)[:, None]
        shares = np.maximum(1 - abs(distances) / 2, 0)
        taps = np.moveaxis(np.tensordot(shares, taps, (1, axis)), 0, axis)
    return taps


def gaussian(sigma: float) -> Row:
    def work(taps: Array, spread: float, tolerance: int) -> Work:
        size, line = (len(taps), len(taps)), taps.astype(np.float32)
        return Work(
            lambda cv: [
                partial(cv.GaussianBlur, ksize=size, sigmaX=spread),
                partial(cv.sepFilter2D, ddepth=-1, kernelX=line, kernelY=line),
            ],
            len(taps) + 1,
            tolerance,
        )

    radius = math.ceil(3 * sigma)
    taps = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    taps /= taps.sum()
    # A folded Gaussian is only nearly a Gaussian.
    chroma = work(fold(taps), math.sqrt(sigma**2 + 0.5) / 2, 2)
    return Row(f"Gaussian, sigma {sigma}", f"gaussian={sigma}", work(taps, sigma, 1), chroma)


def kernel(label: str, taps: Array) -> Row:
    def work(taps: Array) -> Work:
        scaled, used = (taps / taps.sum()).astype(np.float32), int(np.count_nonzero(taps))
        return Work(lambda cv: [partial(cv.filter2D, ddepth=-1, kernel=scaled)], used)

    text = ";".join(" ".join(map(str, line)) for line in taps)
    return Row(label, f"kernel={text}", work(taps), work(fold(taps)))


def dense(width: int, height: int, whole: bool = False) -> Row:
    random = np.random.default_rng(width)
    taps = random.integers(1, 10, (height, width)) if whole else random.random((height, width))
    return kernel(f"dense {width}x{height}{', whole taps' if whole else ''}", taps)


def box(size: int) -> Row:
    def work(side: int, tolerance: int | None) -> Work:
        return Work(lambda cv: [partial(cv.blur, ksize=(side, side))], 0, tolerance)

    # A folded box has lighter ends. OpenCV is spared them, since only a plain box is fast there.
    return Row(f"box {size}", f"box={size}", work(size, 1), work(size // 2 | 1, None))


def rank(name: str, size: int, call: Callable[[Any, int], Call]) -> Row:
    def work(radius: int) -> Work:
        return Work(lambda cv: [call(cv, 2 * radius + 1)], 0, 0)

    chain = f"{name}={size}:border=clamp"
    return Row(f"{name} {size}", chain, work(size // 2), work((size // 2 + 1) // 2))


def median(size: int) -> Row:
    return rank("median", size, lambda cv, side: partial(cv.medianBlur, ksize=side))


def erode(size: int) -> Row:
    return rank(
        "erode", size, lambda cv, side: partial(cv.erode, kernel=np.ones((side, side), np.uint8))
    )


def in_bgr(row: Row, comparable: bool = True) -> Row:
    """OpenCV filters B, G and R, and halo Y, U and V. Only linear filters then agree."""
    luma = row.luma if comparable else replace(row.luma, tolerance=None)
    return replace(row, pixel_format="bgr24", luma=luma)


def bilateral() -> Row:
    # OpenCV leaves out the window's corners, and its weights are true exponentials.
    def work(size: int, sigma: float) -> Work:
        options = {"d": size, "sigmaColor": 20, "sigmaSpace": sigma}
        return Work(lambda cv: [partial(cv.bilateralFilter, **options)], 7 * (size**2 - 1), 5)

    return Row("bilateral 9x9", "bilateral=2:range=20", work(9, 2), work(5, 1))


def target_rows() -> list[Row]:
    return [
        *map(gaussian, (1, 2, 5)),
        replace(gaussian(2), pixel_format="yuv420p10le"),
        *(dense(size, size) for size in (3, 7, 15, 31)),
        box(15),
        *map(median, (3, 5, 9)),
        bilateral(),
    ]


def other_rows() -> list[Row]:
    common = [gaussian(2), dense(7, 7), median(5)]
    deep = [*common[1:], median(3), erode(15), box(15), box(101)]
    return [
        *(dense(size, size, whole=True) for size in (3, 7, 15, 31)),
        *(replace(row, size=size) for size in ((640, 360), (3840, 2160)) for row in common),
        *(replace(row, pixel_format="yuv420p10le") for row in deep),
        *map(in_bgr, (*common[:2], box(5))),
        in_bgr(median(3), comparable=False),
        *(replace(row, threads=len(os.sched_getaffinity(0))) for row in common),
        *(replace(row, size=(1366, 768)) for row in (gaussian(3.7), dense(11, 6), box(21))),
        *map(box, (5, 101, 1023)),
        *map(median, (15, 31)),
        *map(erode, (3, 9, 31)),
        kernel("diagonal 15x15", np.eye(15)),
        dense(63, 63),
    ]


def aligned_copy(plane: Array) -> Array:
    """On a cache line, as FFmpeg's frames and OpenCV's own matrices are, and NumPy's are not."""
    memory = np.empty(plane.nbytes + 64, np.uint8)
    start = -memory.ctypes.data % 64
    copy: Array = memory[start : start + plane.nbytes].view(plane.dtype).reshape(plane.shape)
    copy[...] = plane
    return copy


@cache
def make_frames(pixel_format: str, size: tuple[int, int]) -> list[Planes]:
    """Noisy tiles, since the time of OpenCV's larger medians depends on the picture."""
    random, (width, height) = np.random.default_rng(1), size
    deep = pixel_format.endswith("10le")

    def make_plane(*shape: int) -> Array:
        tiles = random.integers(40, 216, (shape[0] // 32 + 1, shape[1] // 32 + 1, *shape[2:]))
        picture = tiles.repeat(32, 0).repeat(32, 1)[: shape[0], : shape[1]]
        noisy = (picture + random.integers(-16, 17, shape)) * (4 if deep else 1)
        return np.asarray(noisy, np.uint16 if deep else np.uint8)

    shapes: list[tuple[int, ...]] = [(height, width), *[(height // 2, width // 2)] * 2]
    if pixel_format == "bgr24":
        shapes = [(height, width, 3)]
    planes = [make_plane(*shape) for shape in shapes]
    return [[aligned_copy(np.roll(plane, n, 1)) for plane in planes] for n in range(FRAMES)]


def race(
    contenders: Sequence[Callable[[int], object]], seconds: float, threads: int
) -> list[float]:
    """Milliseconds for each. They take turns, so that other work on the machine slows all alike."""
    clock = time.thread_time if threads == 1 else time.perf_counter
    times: list[list[float]] = [[] for _ in contenders]
    deadline, frames = time.monotonic() + seconds, itertools.cycle(range(FRAMES))
    while len(times[0]) <= MIN_TURNS or time.monotonic() < deadline:
        frame = next(frames)
        for place, (record, run) in enumerate(zip(times, contenders, strict=True)):
            # Each takes a different frame, so that none warms the cache for the next.
            start = clock()
            run((frame + 2 * place) % FRAMES)
            record.append(clock() - start)
    return [1000 * statistics.median(record[1:]) for record in times]


def fastest_call(calls: list[Call], source: Array, target: Array, threads: int) -> Call:
    def run(call: Call, _frame: int) -> None:
        call(source, dst=target)

    if len(calls) == 1:
        return calls[0]
    times = race([partial(run, call) for call in calls], 0, threads)
    return calls[times.index(min(times))]


@dataclass
class Bench:
    halo: Halo
    cv: Any
    fmas_a_millisecond: float

    def measure(self, row: Row) -> tuple[float, float, float]:
        """The times of halo, of OpenCV or NaN, and of the floor."""
        frames = make_frames(row.pixel_format, row.size)
        ours, theirs = ([[aligned_copy(p) for p in frame] for frame in frames] for _ in range(2))
        works = [row.luma, row.chroma, row.chroma][: len(frames[0])]
        jobs = list(map(job_of, frames, ours))
        calls: list[Call] = []
        if self.cv:
            self.cv.setNumThreads(row.threads)
            for work, source, target in zip(works, frames[0], theirs[0], strict=True):
                calls.append(fastest_call(work.calls(self.cv), source, target, row.threads))

        def copy(n: int) -> None:
            for source, target in zip(frames[n], ours[n], strict=True):
                np.copyto(target, source)

        def run_opencv(n: int) -> None:
            for call, source, target in zip(calls, frames[n], theirs[n], strict=False):
                call(source, dst=target)

        fmas = sum(w.multiplications * p.size for w, p in zip(works, frames[0], strict=True))
        floor = max(race([copy], 0, 1)[0], fmas / self.fmas_a_millisecond) / row.threads
        form = Format(row.pixel_format.encode(), *row.size)
        with self.halo.chain(row.chain, form, row.threads) as run:
            times = race([lambda n: run(jobs[n]), run_opencv], ROW_SECONDS, row.threads)
        if not self.cv:
            return times[0], math.nan, floor

        for work, a, b in zip(works, ours[0], theirs[0], strict=True):
            difference = np.abs(a.astype(np.int32) - b).max()
            if work.tolerance is not None and difference > work.tolerance * a.itemsize**2:
                sys.exit(f"{row.label}, {row.pixel_format}: the outputs differ by {difference}")
        return times[0], times[1], floor

    def print_table(self, title: str, rows: list[Row], targets: bool) -> None:
        print(f"\n| {title}, ms | Frame | Threads | halo | OpenCV | Floor | Ratio | Target |")
        print("|---|---|--:|--:|--:|--:|--:|---|")
        ratios = []
        for row in rows:
            ours, theirs, floor = self.measure(row)
            ratios.append(theirs / ours)
            frame = f"{row.size[0]}x{row.size[1]} {row.pixel_format}"
            times = " | ".join(map(cell, (ours, theirs, floor)))
            ratio = verdict(ratios[-1], ROW_TARGET if targets else None)
            print(f"| {row.label} | {frame} | {row.threads} | {times} | {ratio} |", flush=True)
        mean = math.prod(ratios) ** (1 / len(ratios))
        print(f"| geometric mean | | | | | | {verdict(mean, MEAN_TARGET if targets else None)} |")


def cell(value: float) -> str:
    return "absent" if math.isnan(value) else f"{value:.{2 if value < 10 else 1}f}"


def verdict(ratio: float, target: int | None) -> str:
    return f"{cell(ratio)} | {target or ''}{', missed' if target and ratio < target else ''}"


def load_opencv(isa: str | None) -> Any:
    if isa == "avx2":
        os.environ.update(OPENCV_CPU_DISABLE="AVX512-SKX,AVX512-CLX", OPENCV_IPP="avx2")
    try:
        cv = importlib.import_module("cv2")
    except ImportError:
        return None
    # A question mark follows each feature that is built in and not used.
    wide = [name for name in cv.getCPUFeaturesLine().split() if "AVX512" in name]
    if isa == "avx2" and not all(name.endswith("?") for name in wide):
        sys.exit(f"cannot hold OpenCV to AVX2: it has {' '.join(wide)}")
    return cv


def measure_fma_rate(library: str, isa: str) -> float:
    run = getattr(ctypes.CDLL(library), f"run_fmas_{isa}")
    run.restype = ctypes.c_double
    rounds = 200_000
    return float(run(rounds)) / race([lambda _: run(rounds)], 0.1, 1)[0]


def main(library: str, fma_library: str, isa: str | None = None) -> None:
    try:
        halo = Halo(library, isa)
    except HaloError as error:
        print(f"\n{isa}: skipped; {error}")
        return
    bench = Bench(halo, load_opencv(isa), measure_fma_rate(fma_library, halo.isa))
    peer = f"OpenCV {bench.cv.__version__}" if bench.cv else "no OpenCV"
    print(f"\n{halo.isa}, {bench.fmas_a_millisecond / 1e6:.0f} G FMA/s a core, beside {peer}")
    bench.print_table("Targets", target_rows(), targets=True)
    if not isa:
        bench.print_table("Other settings", other_rows(), targets=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
