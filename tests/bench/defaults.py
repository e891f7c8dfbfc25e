"""Checks what the defaults cost, in time and in memory: defaults.py HALO CLIP"""

import statistics
import subprocess
import sys
import tempfile
import threading

from footage import Clip, Studio, print_heading, print_row, verdict

CHAIN = "gaussian=2"
ONE_DECODER = "--backend cpu --decoders 1"
LONG_GOPS = "-c:v libx264 -preset ultrafast -coder cabac -s 3840x2160 -g 250 -frames:v 250"


def print_choices(studio: Studio, has_cuda: bool) -> None:
    forced = {"CPU": "--backend cpu", "CPU, one decoder": ONE_DECODER}
    if has_cuda:
        forced["CUDA, software"] = "--backend cuda --decoder software"
        forced["CUDA, NVDEC"] = "--backend cuda --decoder nvdec"
    print_heading("`auto` and forced choices, seconds", "auto", *forced, "auto / best", "Target")
    for chain, frames in ((CHAIN, 1), (CHAIN, 200), (CHAIN, 800), (CHAIN, 3000), ("nlmeans", 1)):
        clip, runs = studio.looped(frames), 3 if (chain, frames) == (CHAIN, 1) else 1
        auto, *others = (
            statistics.median(studio.filter(clip, chain, options).seconds for _ in range(runs))
            for options in ("", *forced.values())
        )
        ratio = auto / min(others)
        times = [f"{seconds:.2f}" for seconds in (auto, *others)]
        label = f"`{chain}`, {clip.frames} frames"
        print_row(label, *times, f"{ratio:.2f}", verdict("1.1", ratio <= 1.1))


def gpu_megabytes() -> float:
    query = "nvidia-smi --id=0 --query-gpu=memory.used --format=csv,noheader,nounits"
    return int(subprocess.check_output(query.split())) * 2**20 / 1e6


def peak_memory(studio: Studio, clip: Clip, options: str, on_gpu: bool) -> list[str]:
    samples, done = [gpu_megabytes()] if on_gpu else [], threading.Event()

    def sample() -> None:
        while on_gpu and not done.wait(0.2):
            samples.append(gpu_megabytes())

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        result = studio.filter(clip, CHAIN, options)
    finally:
        done.set()
        sampler.join()
    on_device = f"{max(samples) - samples[0]:.0f}" if on_gpu else ""
    return [f"{clip.frames / result.seconds:.0f}", f"{result.megabytes:.0f}", on_device]


def print_memory(studio: Studio, has_cuda: bool) -> None:
    gop = studio.encoded(LONG_GOPS, studio.looped(250))
    usual = 1500 if has_cuda else 400
    cases = [("1080p", studio.looped(usual), ""), ("1080p", studio.looped(10 * usual), "")]
    if not has_cuda:
        cases = [("1080p, one decoder", clip, ONE_DECODER) for _, clip, _ in cases] + cases
    cases.append(("4K, 250-frame GOPs", studio.looped(2500 if has_cuda else 750, gop), ""))
    if has_cuda:
        for options in ("--decode-memory 1G", "--decoders 1"):
            cases.append((f"the same, `{options}`", studio.looped(750, gop), options))
    print_heading(f"Peak memory, `{CHAIN}`", "Frames", "Frames a second", "Host, MB", "GPU, MB")
    for label, clip, options in cases:
        print_row(label, str(clip.frames), *peak_memory(studio, clip, options, has_cuda))


def main(halo: str, footage: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        studio = Studio(halo, footage, folder)
        has_cuda = studio.has_cuda()
        print_choices(studio, has_cuda)
        print_memory(studio, has_cuda)


if __name__ == "__main__":
    main(*sys.argv[1:])
