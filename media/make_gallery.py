#!/usr/bin/env python3
"""Has halo apply each filter to half of a frame, and tiles the results as docs/filters.png."""

import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COLUMNS, WIDTH, HEIGHT = 4, 240, 150

NOISY = {"denoise", "median", "bilateral", "nlmeans"}
CHAINS = [
    "gaussian=3",
    "box=9",
    "kernel=0 -1 0;-1 5 -1;0 -1 0",
    "separable=1:column=1 1 1 1 1 1 1 1 1",
    "unsharp=2",
    "sobel",
    "scharr=0.25",
    "prewitt",
    "laplacian=3",
    "emboss",
    "motion=21:angle=30",
    "disc=5",
    "temporal=30",
    "denoise",
    "median",
    "erode",
    "dilate",
    "bilateral",
    "nlmeans",
    "pixelate=10",
    "fill=teal",
    "pixelate=8:ellipse=70x70+120+10",
    "disc=9:rect=60x50+130+70:feather=9",
    "fill:polygon=125 90;180 20;235 130",
]


def ffmpeg(*arguments: str | Path) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-y", *arguments], check=True)


def make_tile(folder: Path, number: int, chain: str) -> None:
    noise = ",noise=alls=17:allf=t" if chain in NOISY else ""
    source, result, label = folder / "source.y4m", folder / "result.y4m", folder / "label.txt"
    crop = f"scale=-2:270,crop={WIDTH}:{HEIGHT}:165:45{noise}"
    ffmpeg("-i", ROOT / "media/demo.mp4", "-vf", crop, "-frames", "40", source)

    has_region = any(shape in chain for shape in ("rect", "ellipse", "polygon"))
    half = "" if has_region else f":rect={WIDTH // 2}x{HEIGHT}+{WIDTH // 2}+0"
    halo = ROOT / "build/halo"
    subprocess.run([halo, source, "-q", "-f", chain + half, "-y", "-o", result], check=True)

    label.write_text(chain)
    caption = f"pad=iw:ih+20:color=white,drawtext=textfile={label}:x=2:y=h-16:fontsize=11"
    graph = f"select=eq(n\\,20),format=rgb24,{caption}"
    ffmpeg("-i", result, "-vf", graph, "-frames", "1", folder / f"{number}.png")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        for number, chain in enumerate(CHAINS):
            make_tile(Path(name), number, chain)
        tile = f"tile={COLUMNS}x{len(CHAINS) // COLUMNS}:padding=4:color=white"
        ffmpeg("-i", f"{name}/%d.png", "-vf", tile, "-pred", "mixed", ROOT / "docs/filters.png")


if __name__ == "__main__":
    main()
