"""Compares denoisers by PSNR: quality.py HALO CLIP...

Gaussian noise of sigma 10 is added to the middle of each clip's first frames. halo runs with its
defaults. Each of FFmpeg's filters gets the best of a grid of settings, for luma and chroma apart.
"""

import itertools
import math
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

FRAMES, WIDTH, HEIGHT = 30, 640, 360
NOISE = 10

STRENGTHS = (0.01, 5, 10, 15, 20, 27, 36, 50, 80)
PEERS = {
    "hqdn3d": [f"hqdn3d={s}:{s}:{t}:{t}" for s, t in itertools.product(STRENGTHS, STRENGTHS)],
    "atadenoise": [
        f"atadenoise=0a={a}:1a={a}:2a={a}:0b={b}:1b={b}:2b={b}:s={s}:a={algorithm}"
        for a, b, s, algorithm in itertools.product(
            (0.1, 0.14, 0.2, 0.3), (0.16, 0.3, 0.6, 1.5, 5), (5, 9, 17, 29), "ps"
        )
    ],
    "nlmeans": [f"nlmeans=s={s}:p=7:r=15" for s in (5, 6, 7, 8, 9, 10, 12)],
}


def run(*command: str, data: bytes = b"") -> bytes:
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


@dataclass
class Footage:
    width: int
    height: int
    clean: bytes
    noisy: bytes

    def errors(self, result: bytes) -> tuple[float, float]:
        """The shares of the mean square error that luma and chroma have."""
        luma = self.width * self.height
        difference = np.frombuffer(result, np.uint8).astype(np.int32)
        difference -= np.frombuffer(self.clean, np.uint8)
        squares = np.square(difference).reshape(-1, luma * 3 // 2)
        return squares[:, :luma].sum() / squares.size, squares[:, luma:].sum() / squares.size

    def psnr(self, results: Iterable[bytes]) -> float:
        luma, chroma = zip(*map(self.errors, results), strict=True)
        return 10 * math.log10(255**2 / (min(luma) + min(chroma)))

    def through_ffmpeg(self, graph: str) -> bytes:
        source = f"-f rawvideo -s {self.width}x{self.height} -pix_fmt yuv420p -i -"
        return run("ffmpeg", *source.split(), "-vf", graph, "-f", "rawvideo", "-", data=self.noisy)

    def through_halo(self, halo: str, chain: str) -> bytes:
        source = f"--input-format rawvideo --size {self.width}x{self.height} --pixel-format yuv420p"
        sink = "--format rawvideo -o -"
        return run(halo, "-", *source.split(), "-f", chain, *sink.split(), data=self.noisy)


def load(clip: str) -> Footage:
    crop = f"crop='min(iw,{WIDTH})':'min(ih,{HEIGHT})',crop='2*floor(iw/2)':'2*floor(ih/2)'"
    output = f"-fps_mode passthrough -frames {FRAMES} -pix_fmt yuv420p -f yuv4mpegpipe -"
    stream = run("ffmpeg", "-i", clip, "-vf", crop, *output.split())
    width, height = (int(word[1:]) for word in stream.split(b" ", 3)[1:3])
    clean = run("ffmpeg", "-i", "-", "-f", "rawvideo", "-", data=stream)
    if len(clean) < FRAMES * width * height * 3 // 2:
        sys.exit(f"{clip} has under {FRAMES} frames, and atadenoise would never finish")
    noise = np.random.default_rng(1).normal(0, NOISE, len(clean))
    noisy = np.clip(np.rint(np.frombuffer(clean, np.uint8) + noise), 0, 255).astype(np.uint8)
    return Footage(width, height, clean, noisy.tobytes())


def main(halo: str, *clips: str) -> None:
    print(f"| PSNR, dB | Noisy | {' | '.join(PEERS)} | halo `denoise` | halo `nlmeans` |")
    print("|---|" + "--:|" * (len(PEERS) + 3))
    for clip in clips:
        footage = load(clip)
        scores = [footage.psnr([footage.noisy])]
        scores += [footage.psnr(map(footage.through_ffmpeg, grid)) for grid in PEERS.values()]
        scores += [footage.psnr([footage.through_halo(halo, f)]) for f in ("denoise", "nlmeans")]
        print(f"| {Path(clip).name} | {' | '.join(f'{s:.2f}' for s in scores)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
