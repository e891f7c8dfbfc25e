#!/usr/bin/env python3
"""Draws the sample clips and writes them beside this file. Needs numpy and ffmpeg.

The stored checksums are of these files, so rewrite the checksums after running this.
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

HERE = Path(__file__).parent
RATE = 30
SAMPLE_RATE = 48000
HORIZON = 0.62
BT709 = "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv"


def paint(picture: Array, color: tuple[float, float, float], cover: Array) -> Array:
    share = np.clip(cover, 0, 1)[..., None]
    return np.asarray(picture * (1 - share) + np.array(color) * share)


def sky(x: Array, y: Array, time: float, sharpness: float) -> Array:
    """Dusk, stars, a ringed sun and three ridges. x and y are in picture heights."""
    stops = [(0.04, 0.06, 0.22), (0.36, 0.2, 0.48), (0.96, 0.5, 0.34), (1.0, 0.82, 0.5)]
    picture = np.stack([np.interp(y, [0, 0.25, 0.5, HORIZON], c) for c in np.array(stops).T], -1)
    for star_x, star_y, phase in np.random.default_rng(1).random((90, 3)):
        distance = np.hypot(x - 1.8 * star_x, y - 0.3 * star_y)
        twinkle = 0.7 + 0.3 * np.sin(3 * time + 20 * phase)
        picture = paint(picture, (1, 1, 1), twinkle * ((0.002 - distance) * sharpness + 0.5))
    sun = np.hypot(x - 1.1, y - 0.33 - 0.008 * time)
    picture = paint(picture, (1, 0.85, 0.6), 0.6 * np.exp(-9 * sun))
    picture = paint(picture, (1, 0.97, 0.85), (0.06 - sun) * sharpness + 0.5)
    picture = paint(picture, (1, 0.93, 0.8), 0.7 * ((0.002 - abs(sun - 0.17)) * sharpness + 0.5))
    for depth, color in enumerate([(0.55, 0.3, 0.45), (0.3, 0.18, 0.38), (0.1, 0.1, 0.22)]):
        along = x + 0.012 * (depth + 1) ** 2 * time + 5 * depth
        ridge = (
            0.47
            + 0.055 * depth
            + sum(0.035 / k * np.sin(3.1 * k * along + k * k) for k in (1, 2, 5, 11))
        )
        if depth == 2:  # firs
            ridge -= 0.03 * abs(2 * (along * 55 % 1) - 1) * (1.2 + np.sin(23 * along))
        picture = paint(picture, color, (y - ridge) * sharpness + 0.5)
    return picture


def scene(width: int, height: int, time: float) -> Array:
    """The sky and its reflection in a lake, as RGB from 0 to 1."""
    y, x = (np.mgrid[:height, :width] + 0.5) / height
    below = np.maximum(y - HORIZON, 0)
    ripple = np.sin(9 / (below + 0.06) + 3 * time + 2 * np.sin(5 * x))
    picture = sky(x + 0.03 * below * ripple, y - below * (2.1 + 0.03 * ripple), time, height)
    return paint(picture, (0.03, 0.1, 0.22), (below > 0) * (0.3 + 0.05 * ripple))


def chimes(seconds: int) -> Array:
    time = np.arange(seconds * SAMPLE_RATE) / SAMPLE_RATE
    sound = np.zeros((len(time), 2))
    for beat, semitones in enumerate([0, 7, 12, 16, 14, 7, 9, 12]):
        age = np.maximum(time - 0.5 * beat, 0)
        tone = np.sin(2 * np.pi * 262 * 2 ** (semitones / 12) * age)
        note = 0.12 * tone * np.exp(-2.5 * age) * np.minimum(age * 100, 1)
        sound += np.outer(note, (1, 0.6) if beat % 2 else (0.6, 1))
    return sound


def encode(name: str, frames: list[Array], options: str, *inputs: str) -> None:
    height, width, channels = frames[0].shape
    raw = f"-f rawvideo -pixel_format {'rgb48le' if channels == 3 else 'rgba64le'}"
    command = f"ffmpeg -v error -y {raw} -video_size {width}x{height} -framerate {RATE} -i -"
    samples = np.rint(np.clip(frames, 0, 1) * 65535).astype("<u2")
    subprocess.run(
        [*command.split(), *inputs, *options.split(), "-fflags", "+bitexact", HERE / name],
        input=samples.tobytes(),
        check=True,
    )


def to_yuv(pixel_format: str) -> str:
    return f"-vf scale=out_color_matrix=bt709 -pix_fmt {pixel_format} {BT709}"


def make_demo() -> None:
    seconds = 5
    frames = [scene(640, 360, n / RATE) for n in range(seconds * RATE)]
    with tempfile.NamedTemporaryFile() as sound:
        chimes(seconds).astype("<f4").tofile(sound.name)
        options = f"{to_yuv('yuv420p')} -c:v libx264 -preset slow -crf 21 -g 60 -b:a 96k"
        encode(
            "demo.mp4", frames, options, *f"-f f32le -ar {SAMPLE_RATE} -ac 2 -i".split(), sound.name
        )


def grainy(width: int, height: int) -> list[Array]:
    """Eight fast-moving frames with grain and the extreme colours, so that every filter shows."""
    noise = np.random.default_rng(2)
    frames = [scene(width, height, n) + noise.normal(0, 0.03, (height, width, 3)) for n in range(8)]
    for n, frame in enumerate(frames):
        for corner in range(8):
            left = 3 * n + 5 * corner
            frame[-9:-3, left : left + 5] = [corner >> bit & 1 for bit in range(3)]
    return frames


def make_test_clips() -> None:
    encode("odd.mkv", grainy(113, 67), f"{to_yuv('yuv420p')} -c:v ffv1")
    encode("deep.mkv", grainy(96, 54), f"{to_yuv('yuv420p10le')} -c:v ffv1")

    y, x = np.mgrid[:45, :75]
    discs = [2.2 - np.hypot(x - 30 - 2 * n, y - 22) / 15 for n in range(8)]
    frames = [np.dstack(pair) for pair in zip(grainy(75, 45), discs, strict=True)]
    encode("alpha.mkv", frames, "-pix_fmt bgra -c:v ffv1")

    frames = grainy(96, 64)
    for frame in frames:
        frame[1::2] = np.roll(frame[1::2], 3, axis=1)
    options = to_yuv("yuv420p").replace("scale=", "setfield=tff,scale=interl=1:")
    encode("interlaced.mkv", frames, f"{options} -c:v ffv1 -field_order tt")


if __name__ == "__main__":
    make_demo()
    make_test_clips()
