"""Filters and back ends as the command line gives them. tests/unit checks their arithmetic."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import (
    HALO,
    MEDIA,
    ROOT,
    ffmpeg,
    halo,
    halo_hashes,
    pattern,
    pictures,
    refusal,
    write_clip,
)

ODD = MEDIA / "odd.mkv"
SIZE, SHAPE = "64x48", (48, 64)


def white_clip(name="white.mkv", frames=1, rate=25):
    write_clip(name, np.full((frames, *SHAPE), 255, np.uint8), "gray", SIZE, rate=rate)
    return name


def painted(source, chain, *options):
    """Where `fill` turned a white clip black, by frame, row and column."""
    halo(source, ["-f", chain], *options, "--lossless -y -o painted.mkv")
    return pictures("painted.mkv")[..., 0] < 128


def write_image(name, samples, pixel_format):
    size = f"{samples.shape[1]}x{samples.shape[0]}"
    source = f"-f rawvideo -pixel_format {pixel_format} -video_size {size} -i -"
    ffmpeg(source, [name], input=samples.astype(np.uint8).tobytes())


def corner():
    region = np.zeros(SHAPE, bool)
    region[8:24, 16:48] = True
    return region


@pytest.mark.parametrize("form", ["grey", "red", "transparent", "jpeg", "half size"])
def test_a_mask_image_marks_the_region(form):
    region, none = corner() * 255, np.zeros(SHAPE)
    name = "my mask.jpg" if form == "jpeg" else "my mask.png"
    if form == "red":
        write_image(name, np.dstack([region, none, none]), "rgb24")
    elif form == "transparent":
        write_image(name, np.dstack([none, none, none, region]), "rgba")
    else:
        write_image(name, region[::2, ::2] if form == "half size" else region, "gray")
    assert (painted(white_clip(), f"fill:mask={name}")[0] == corner()).all()


def test_a_mask_that_cannot_hide_anything_is_refused():
    source = white_clip()
    write_image("black.png", np.zeros(SHAPE), "gray")
    write_image("whole.png", np.random.default_rng(1).integers(0, 256, SHAPE), "gray")
    Path("cut.png").write_bytes(Path("whole.png").read_bytes()[:1500])
    assert "marks nothing" in refusal(source, "-f fill:mask=black.png -o out.mp4", status=2)
    assert "mask none.png" in refusal(source, "-f fill:mask=none.png -o out.mp4", status=1)
    assert "mask cut.png" in refusal(source, "-f fill:mask=cut.png -o out.mp4", status=1)


def test_a_region_outside_the_picture_is_refused():
    message = refusal(white_clip(), "-f fill:rect=9x9+64+0 -o out.mp4", status=2)
    assert "wholly outside the picture, which is 64x48" in message


def test_from_and_to_count_from_the_first_frame_whatever_the_start():
    source = white_clip(frames=10, rate=10)
    chain = "fill:from=0.4:to=0.7"
    assert painted(source, chain).all((1, 2)).nonzero()[0].tolist() == [4, 5, 6]
    assert painted(source, chain, "--start 0.3").all((1, 2)).nonzero()[0].tolist() == [1, 2, 3]


def test_a_frame_still_on_show_at_from_is_hidden():
    hidden = painted(white_clip(frames=4, rate=1), "fill:from=1.5:to=2.5").all((1, 2))
    assert hidden.tolist() == [False, True, True, False]


@pytest.mark.parametrize("matrix", ["bt709", "smpte170m", "bt2020nc"])
@pytest.mark.parametrize("levels", ["tv", "pc"])
def test_fill_paints_the_colour_in_the_sources_own_terms(matrix, levels):
    tags = f"-colorspace {matrix} -color_range {levels}"
    ffmpeg(pattern(seconds=0.04), "-pix_fmt yuv444p -c:v ffv1", tags, "in.mkv")
    halo("in.mkv -f fill=#e04020 --lossless -o out.mkv")
    assert abs(pictures("out.mkv", "rgb24") - [0xE0, 0x40, 0x20]).max() <= 2


def test_a_kernel_file_is_the_same_as_its_taps():
    Path("scharf ä.csv").write_bytes("\ufeffSchärfe;;\r\n0;-0,5;0\r\n−1;4;-0,5\r\n;;\r\n".encode())
    from_file = halo_hashes(ODD, ["-f", "kernel=file=scharf ä.csv"])
    assert from_file == halo_hashes(ODD, ["-f", "kernel=0 -.5 0;-1 4 -.5"])
    assert from_file != halo_hashes(ODD)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"1 2\n\n3\n", "k.txt: line 3"),
        ("1 2".encode("utf-16"), "UTF-8"),
        (b"1 " * 64, "63x63"),
        (b"1 " * 20000, "16384"),
        (b" " * (2**20 + 1), "1 MiB"),
    ],
    ids=["ragged", "UTF-16", "wide", "long", "large"],
)
def test_a_bad_kernel_file_names_the_cause(contents, cause):
    Path("k.txt").write_bytes(contents)
    assert cause in refusal(ODD, "-f kernel=file=k.txt -o out.mp4", status=2)


def test_the_manual_describes_every_filter_and_option():
    manual = (ROOT / "docs" / "filters.md").read_text()
    for line in halo("--list-filters").stdout.decode().splitlines():
        name = line.split()[0]
        rows = halo("--help", name).stdout.decode().splitlines()
        for word in [name] + [row.split()[0] for row in rows if row.startswith("  ")]:
            assert f"`{word}`" in manual


def devices(**options):
    return halo("--list-devices", **options).stdout.decode()


def need_pocl():
    if "pthread" not in devices() and "cpu-" not in devices():
        assert not os.environ.get("CI"), "PoCL is missing"
        pytest.skip("PoCL is not installed")


def test_auto_never_takes_an_opencl_cpu():
    need_pocl()
    closing_line = halo(ODD, "--format null").stderr
    assert "pthread" not in closing_line and "cpu-" not in closing_line


def test_opencl_fits_its_tiles_to_a_small_device(monkeypatch):
    need_pocl()
    chain = ["-f", "gaussian=3,disc=20,emboss,median,box=70"]
    expected = halo_hashes(ODD, chain, "--backend cpu")
    monkeypatch.setenv("POCL_MAX_WORK_GROUP_SIZE", "64")
    assert halo_hashes(ODD, chain, "--backend opencl") == expected


def test_an_unfit_opencl_device_is_refused_with_the_reason(monkeypatch):
    need_pocl()
    monkeypatch.setenv("POCL_MAX_WORK_GROUP_SIZE", "16")
    assert "under 64 work-items" in refusal(ODD, "--backend opencl -o out.mp4", status=1)
    assert "under 64 work-items" in devices()


def test_without_opencl_drivers_only_opencl_is_refused(monkeypatch, tmp_path):
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path))
    assert "OpenCL" in refusal(ODD, "--backend opencl -o out.mp4", status=1)
    assert halo_hashes(ODD)


@pytest.mark.skipif(not shutil.which("readelf"), reason="needs readelf")
def test_the_program_needs_no_gpu_library_to_start():
    needed = subprocess.run(["readelf", "-d", HALO], capture_output=True, text=True).stdout
    assert "libavcodec" in needed
    assert not any(name in needed for name in ("libOpenCL", "libcuda", "libnpp"))
