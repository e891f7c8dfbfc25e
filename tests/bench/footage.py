"""Makes the benchmark's clips from real footage, and times commands on them."""

import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

RATE = 60


@dataclass(frozen=True)
class Clip:
    path: Path
    frames: int


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    messages: str
    status: int


def attempt(*command: str | Path) -> Run:
    start = time.monotonic()
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr
        messages = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    return Run(time.monotonic() - start, usage.ru_maxrss * 1024 / 1e6, messages, status)


def run(*command: str | Path) -> Run:
    result = attempt(*command)
    if result.status:
        sys.exit(result.messages)
    return result


def count_packets(path: Path) -> int:
    query = "-select_streams V:0 -count_packets -show_entries stream=nb_read_packets -of csv=p=0"
    output = subprocess.check_output(["ffprobe", "-v", "error", *query.split(), path], text=True)
    return int(re.findall(r"\d+", output)[0])


class Studio:
    """Makes each clip once, in `folder`."""

    def __init__(self, halo: str, footage: str, folder: str) -> None:
        self.halo = halo
        self.folder = Path(folder)
        self.footage = Clip(Path(footage), count_packets(Path(footage)))
        self.clips: dict[object, Clip] = {}

    def make(self, *arguments: str | Path) -> Clip:
        if arguments not in self.clips:
            path = self.folder / f"{len(self.clips)}.mp4"
            run("ffmpeg", *arguments, "-an", path)
            self.clips[arguments] = Clip(path, count_packets(path))
        return self.clips[arguments]

    def looped(self, frames: int, clip: Clip | None = None) -> Clip:
        """By stream copy, to at least that many frames."""
        clip = clip or self.footage
        return self.make(
            "-stream_loop", str((frames - 1) // clip.frames), "-i", clip.path, "-c", "copy"
        )

    def retimed(self, clip: Clip) -> Clip:
        times = f"setts=ts=N/({RATE}*TB):duration=1/({RATE}*TB)"
        return self.make("-i", clip.path, "-c", "copy", "-bsf:v", times)

    def encoded(self, options: str, clip: Clip | None = None) -> Clip:
        source = (clip or self.footage).path
        return self.make("-i", source, "-fps_mode", "passthrough", *options.split())

    def filter(self, clip: Clip, chain: str, options: str = "") -> Run:
        """Filtered frames end in host memory, and all must be there."""
        result = run(self.halo, clip.path, "-f", chain, "--format", "null", *options.split())
        assert f"halo: {clip.frames} frames in" in result.messages, result.messages
        return result

    def has_cuda(self) -> bool:
        devices = subprocess.check_output([self.halo, "--list-devices"], text=True)
        return bool(re.search(r"^cuda +0 [^:]*$", devices, re.MULTILINE))


def print_heading(title: str, *columns: str) -> None:
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def verdict(target: str, met: bool) -> str:
    return f"{target}, {'met' if met else '**missed**'}"
