"""Times whole commands on the CPU beside FFmpeg's: commands.py HALO CLIP

The clip is looped by stream copy. Start-up is included, and filtered frames end in memory.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

LOOPS, RUNS = 10, 3
LIVE_RATE = 60

TAPS = [1 + (3 * i + i // 7 * i) % 5 for i in range(49)]
ROWS = ";".join(" ".join(map(str, TAPS[i : i + 7])) for i in range(0, 49, 7))
MATRIX = " ".join(map(str, TAPS))
CONVOLUTION = ":".join(f"{plane}m={MATRIX}:{plane}rdiv=1/{sum(TAPS)}" for plane in range(3))

# A label, halo's chain, and the nearest thing in FFmpeg.
JOBS = [
    ("no filter", "identity", "null"),
    ("Gaussian, sigma 2", "gaussian=2", "gblur=2"),
    ("box, 15", "box=15", "avgblur=7"),
    ("unsharp", "unsharp", "unsharp"),
    ("Sobel", "sobel", "sobel"),
    ("7x7 kernel", f"kernel={ROWS}", f"convolution={CONVOLUTION}"),
    ("mean of 6 frames", "temporal=6", "tmix=6"),
    ("median, 5", "median=5", "median=2"),
    ("blur, sharpen, 3 frames", "gaussian=2,unsharp,temporal", "gblur=2,unsharp,tmix=3"),
    ("`denoise`, beside `hqdn3d`", "denoise", "hqdn3d"),
]


@dataclass
class Run:
    seconds: float
    megabytes: float
    messages: str


def run(*command: str | Path) -> Run:
    start = time.monotonic()
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr
        messages = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(messages)
    return Run(time.monotonic() - start, usage.ru_maxrss / 1024, messages)


def filter_with(halo: str, clip: Path, chain: str, *options: str) -> Run:
    return run(halo, clip, "-f", chain, "--backend", "cpu", "--format", "null", *options)


def count_frames(result: Run) -> int:
    return int(re.findall(r"(\d+) frames in", result.messages)[0])


def print_rates(halo: str, clip: Path) -> None:
    print("\n| Whole command, frames a second | halo | FFmpeg | Ratio | halo's memory, MB |")
    print("|---|--:|--:|--:|--:|")
    for label, chain, graph in JOBS:
        ours = [filter_with(halo, clip, chain) for _ in range(RUNS)]
        peer = ["-vf", graph, "-fps_mode", "passthrough", "-f", "null", "-"]
        theirs = run("ffmpeg", "-v", "fatal", "-i", clip, *peer).seconds
        seconds, frames = statistics.median(r.seconds for r in ours), count_frames(ours[0])
        cells = f"{frames / seconds:.0f} | {frames / theirs:.0f} | {theirs / seconds:.2f}"
        print(f"| {label} | {cells} | {ours[0].megabytes:.0f} |", flush=True)


def print_delay(halo: str, clip: Path) -> None:
    messages = filter_with(halo, clip, "gaussian=2", "--live", "--stats").messages
    print(f"\nLive at {LIVE_RATE} fps, `gaussian=2`; a frame lasts {1000 / LIVE_RATE:.1f} ms:\n")
    for line in messages.splitlines():
        if "delay" in line or "frames in" in line:
            print(f"- {line.removeprefix('halo: ').strip()}")


def main(halo: str, source: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        looped, clip = Path(folder, "looped.mp4"), Path(folder, "retimed.mp4")
        retime = f"setts=ts=N/({LIVE_RATE}*TB):duration=1/({LIVE_RATE}*TB)"
        run("ffmpeg", "-stream_loop", str(LOOPS - 1), "-i", source, "-an", "-c", "copy", looped)
        run("ffmpeg", "-i", looped, "-c", "copy", "-bsf:v", retime, clip)
        print_delay(halo, clip)
        print_rates(halo, clip)


if __name__ == "__main__":
    main(*sys.argv[1:])
