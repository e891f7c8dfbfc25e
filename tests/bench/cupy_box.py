"""cupy_box.py SIDE FRAMES SIZE...

Prints the microseconds that CuPy takes for each size of 3-D box over a volume of floats on the
device, one to a line. Without CuPy it prints nothing.
"""

import importlib
import statistics
import sys
import time

BATCHES, TURNS = 7, 8


def time_box(shape: tuple[int, int, int], size: int) -> float:
    cupy = importlib.import_module("cupy")
    ndimage = importlib.import_module("cupyx.scipy.ndimage")
    volume = cupy.random.default_rng(1).random(shape, dtype=cupy.float32)
    output = cupy.zeros_like(volume)

    def time_batch() -> float:
        start = time.perf_counter()
        for _ in range(TURNS):
            ndimage.uniform_filter(volume, size, output=output, mode="nearest")
        cupy.cuda.Device().synchronize()
        return (time.perf_counter() - start) / TURNS * 1e6

    time_batch()
    median = statistics.median(time_batch() for _ in range(BATCHES))
    centre = size // 2
    if abs(output[centre, centre, centre].get() - volume[:size, :size, :size].get().mean()) > 1e-5:
        sys.exit("cupy_box.py: the volume is not the reference's")
    return median


def main() -> None:
    side, frames, *sizes = map(int, sys.argv[1:])
    try:
        for size in sizes:
            print(time_box((frames, side, side), size))
    except ModuleNotFoundError:
        pass


if __name__ == "__main__":
    main()
