"""Outputs with no encoder: checksums and --check, raw and Y4M pipes, and both ways in."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import (
    DEMO,
    MEDIA,
    decode,
    ffmpeg,
    ffmpeg_hashes,
    halo,
    halo_hashes,
    hashes,
    pattern,
    pictures,
    psnr,
    refusal,
)

CLIP = MEDIA / "odd.mkv"


@pytest.mark.parametrize("name", ["demo.mp4", "odd.mkv", "deep.mkv", "alpha.mkv", "interlaced.mkv"])
def test_identity_has_the_checksums_of_ffmpeg(name):
    assert halo_hashes(MEDIA / name) == ffmpeg_hashes(MEDIA / name)


def test_checksum_file_is_as_ffmpeg_writes_it():
    halo(DEMO, "-o out.framemd5")
    theirs = ffmpeg("-i", DEMO, "-an -enc_time_base 1:15360 -fflags +bitexact -f framemd5 -")

    def without_duration(text):
        return [line.split(",")[:3] + line.split(",")[4:] for line in text.splitlines()]

    assert without_duration(Path("out.framemd5").read_text()) == without_duration(theirs.decode())


@pytest.mark.parametrize(
    "pixel_format",
    [
        "gray",
        "gray10le",
        "gray16be",
        "grayf32le",
        "ya8",
        "monob",
        "monow",
        "nv12",
        "nv21",
        "p010le",
        "yuv410p",
        "yuv411p",
        "yuv440p",
        "yuyv422",
        "uyvy422",
        "yvyu422",
        "yuv420p12be",
        "yuv444p16le",
        "yuva420p",
        "yuva444p10le",
        "ayuv64le",
        "rgb24",
        "bgr24",
        "argb",
        "bgra",
        "rgb48be",
        "rgba64le",
        "gbrp",
        "gbrp10be",
        "gbrap16le",
        "gbrpf32le",
        "rgb565le",
        "bgr555be",
        "rgb444le",
        "rgb8",
        "x2rgb10le",
    ],
)
def test_identity_returns_every_sample(pixel_format):
    noisy = "-vf scale,format=gbrap16le,noise=alls=60:allf=t,scale"
    raw = ffmpeg(pattern("48x26", 0.12), noisy, "-pix_fmt", pixel_format, "-f rawvideo -")
    if pixel_format == "x2rgb10le":  # two bits are no sample
        raw = (np.frombuffer(raw, "<u4") & 0x3FFFFFFF).tobytes()
    source = f"- --input-format rawvideo --size 48x26 --pixel-format {pixel_format}"
    assert halo(source, "--format rawvideo -o -", input=raw).stdout == raw


def test_palette_pictures_come_out_as_bgra():
    ffmpeg(pattern(seconds=0.04), "-pix_fmt pal8 in.png")
    assert halo_hashes("in.png") == ffmpeg_hashes("in.png", "-pix_fmt bgra")


@pytest.mark.parametrize("size", ["1x1", "2x1", "1x5", "3x3"])
def test_tiny_frames(size):
    ffmpeg(pattern(seconds=0.12), f"-vf scale=s={size} -pix_fmt yuv420p in.y4m")
    assert halo_hashes("in.y4m") == ffmpeg_hashes("in.y4m")
    halo("in.y4m -f gaussian=2 -o out.mp4")
    assert len(pictures("out.mp4")) == 3


@pytest.mark.parametrize("name", ["odd.mkv", "deep.mkv", "interlaced.mkv"])
def test_y4m_through_pipes(name):
    piped = halo(MEDIA / name, "-o -").stdout
    assert halo_hashes("-", input=piped) == ffmpeg_hashes(MEDIA / name)
    assert (b" It " in piped[:80]) == (name == "interlaced.mkv")


def test_deep_y4m_of_odd_width_is_whole():
    ffmpeg(pattern("33x17", 0.2), "-pix_fmt yuv420p10le -c:v ffv1 in.mkv")
    halo("in.mkv -o out.y4m")
    assert ffmpeg_hashes("out.y4m") == ffmpeg_hashes("in.mkv")


def test_nut_pipe_keeps_frames_and_sound():
    Path("out.nut").write_bytes(halo(DEMO, "--frames 10 --format nut -o -").stdout)
    assert ffmpeg_hashes("out.nut") == ffmpeg_hashes(DEMO)[:10]
    assert decode("out.nut", "-f s16le", stream="a")


def test_closed_pipe_is_a_failure(spawn):
    process = spawn(DEMO, "-o -", stdout=subprocess.PIPE)
    process.stdout.close()
    assert process.wait(30) == 1
    assert b"Broken pipe" in process.stderr.read()


def test_the_bgr_way_gives_bgr():
    raw = halo(DEMO, "--ingest bgr --frames 3 --format rawvideo -o -").stdout
    bgr = np.frombuffer(raw, np.uint8).reshape(3, 360, 640, 3)
    assert psnr(bgr[..., ::-1], pictures(DEMO, "rgb24", "-frames 3")) > 44


def test_the_bgr_way_keeps_alpha():
    ffmpeg("-i", MEDIA / "alpha.mkv", "-pix_fmt yuva420p -c:v ffv1 in.mkv")
    raw = np.frombuffer(halo("in.mkv --ingest bgr --format rawvideo -o -").stdout, np.uint8)
    assert np.array_equal(raw[3::4], pictures("in.mkv", "rgba")[..., 3].ravel())


@pytest.fixture
def lines():
    halo(CLIP, "-f gaussian=1 -o good.framemd5")
    return Path("good.framemd5").read_text().splitlines()


def check(lines, status, newline="\n", encoding="utf-8"):
    Path("edited.framemd5").write_bytes(newline.join(lines).encode(encoding))
    return halo(CLIP, "-f gaussian=1 --check edited.framemd5", status=status).stderr


@pytest.mark.parametrize(
    ("newline", "encoding"),
    [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16"), ("  \n\n", "utf-8")],
)
def test_check_passes_however_the_file_was_saved(lines, newline, encoding):
    assert "8 frames checked" in check(lines, 0, newline, encoding)


def test_check_names_the_first_frame_that_differs(lines):
    for index in (-5, -2):
        lines[index] = lines[index][:-32] + "0" * 32
    assert "frame 3 (at 0.100 s) differs" in check(lines, 1)


@pytest.mark.parametrize("first", [0, 30, -2])
def test_check_keeps_order_when_frames_are_hashed_side_by_side(first):
    halo(DEMO, "-o sums.framemd5")
    lines = Path("sums.framemd5").read_text().splitlines()
    frames = [line for line in lines if not line.startswith("#")]
    spoilt = frames[:first] + [line[:-32] + "0" * 32 for line in frames[first:]]
    Path("sums.framemd5").write_text("\n".join(spoilt))
    message = refusal(DEMO, "--check sums.framemd5 --preset ultrafast -o out.mkv", status=1)
    assert f"frame {first % len(frames)} (at" in message


def test_check_notices_a_missing_or_extra_frame(lines):
    assert "frame 7 (at 0.233 s) is extra" in check(lines[:-1], 1)
    assert "frame 8 is missing" in check(lines + lines[-1:], 1)


def test_check_refuses_what_is_no_checksum_file(lines):
    assert "line 1 of" in check(["hello"], 1)
    assert "no checksums" in check(lines[:3], 1)
    assert "missing.framemd5" in refusal(CLIP, "--check missing.framemd5", status=1)


def test_check_reads_the_files_of_ffmpeg():
    ffmpeg("-i", DEMO, "-map 0:a -map 0:v -f framehash theirs.txt")
    assert len(hashes(Path("theirs.txt").read_text())) > 150
    halo(DEMO, "--check theirs.txt")
    halo(DEMO, "--check theirs.txt -f box=3", status=1)


def test_failed_check_leaves_no_output(lines):
    assert "frame 0" in refusal(CLIP, "--check good.framemd5 -o out.mkv", status=1)
