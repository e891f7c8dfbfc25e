"""Every back end must give the stored frame checksums. Run as a script, this rewrites them."""

import functools
import os
import subprocess

import pytest
from harness import HALO, MEDIA, ROOT, halo

STORE = ROOT / "tests" / "checksums"

FILTERS = {
    "identity": "identity",
    "gaussian": "gaussian=2:sigma_y=1.3",
    "box": "box=4:height=7:border=wrap",
    "unsharp": "unsharp=1.5:threshold=2",
    "kernel": "kernel=0 -1 0.5;-1 5 -1;0.25 -1 0;0 0.1 0:border=zero",
    "separable": "separable=1 4 6 4 1:column=-1 3 2:border=clamp",
    "wide-gaussian": "gaussian=14:sigma_y=7",
    "wide-box": "box=70:height=75",
    "box-in-time": "box=3:frames=4",
    "kernel-in-time": "kernel=1 2;0 1;3 1;1 2:frames=2",
    "sobel": "sobel=0.5",
    "scharr": "scharr=0.1",
    "prewitt": "prewitt",
    "laplacian": "laplacian=2",
    "emboss": "emboss=0.7",
    "motion": "motion=9:angle=30",
    "disc": "disc=3.5",
    "temporal": "temporal=weights=1 2 4:causal",
    "denoise": "denoise",
    "median": "median,median=5,median=7",
    "erode": "erode=5",
    "dilate": "dilate",
    "bilateral": "bilateral",
    "nlmeans": "nlmeans=search=7",
    "pixelate": "pixelate=7:ellipse=60x40+11+9:feather=5:from=0.05:to=0.2",
    "fill": "fill=teal:polygon=5 5;70 13;31 50:invert",
    "chain": "gaussian=0.8:planes=yuva,unsharp,box=3",
}

# Planes of 8 and 10 bits, and fields; then the BGR way, by default and by request.
SOURCES = {
    "odd": ["odd.mkv"],
    "deep": ["deep.mkv"],
    "interlaced": ["interlaced.mkv"],
    "alpha": ["alpha.mkv"],
    "odd-bgr": ["odd.mkv", "--ingest", "bgr"],
}

TARGETS = {
    "baseline": "--backend cpu --isa baseline --threads 1",
    "avx2": "--backend cpu --isa avx2 --threads 3",
    "avx512": "--backend cpu --isa avx512",
    "cuda": "--backend cuda",
    "opencl": "--backend opencl",
}


def job(name, source):
    clip, *options = SOURCES[source]
    return [MEDIA / clip, *options, "-f", FILTERS[name]]


def stored(name, source):
    return STORE / f"{name}.{source}.framemd5"


@functools.cache
def why_absent(target):
    command = [HALO, MEDIA / "odd.mkv", "--frames", "1", "--format", "null"]
    result = subprocess.run(command + TARGETS[target].split(), capture_output=True, text=True)
    return result.stderr if "cannot use the" in result.stderr else None


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("target", TARGETS)
def test_stored_checksums(target, name):
    if reason := why_absent(target):
        assert target not in os.environ.get("HALO_TEST_REQUIRE", ""), reason
        pytest.skip(reason)
    for source in SOURCES:
        halo(job(name, source), TARGETS[target], "--check", stored(name, source))


def test_every_filter_has_checksums():
    listed = halo("--list-filters").stdout.decode().splitlines()
    assert {line.split()[0] for line in listed} <= set(FILTERS)


if __name__ == "__main__":
    for old in STORE.glob("*.framemd5"):
        old.unlink()
    for name in FILTERS:
        for source in SOURCES:
            halo(job(name, source), "--backend cpu -o", stored(name, source))
