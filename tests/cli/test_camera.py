"""Cameras, through libavdevice's own V4L2 code and the stand-in driver in fake_camera.c."""

import os
import time
from pathlib import Path

import numpy as np
import pytest
from harness import (
    DEMO,
    HALO,
    decode,
    ffmpeg,
    frame_times,
    frames,
    halo,
    has_grown,
    interrupt,
    pattern,
    pictures,
    preloading,
    psnr,
    refusal,
    video,
    wait_for,
)
from pytest import approx

DRIVER = Path(HALO).with_name("fake_camera.so")
RAW = "camera --backend cpu --size 160x120"
pytestmark = pytest.mark.skipif(not DRIVER.exists(), reason="`make test-cli` builds the stand-in")


def camera(**settings):
    """The environment in which halo sees the stand-in."""
    return preloading("fake_camera", **settings)


def test_modes_are_listed():
    listing = " ".join(halo("--list-devices", env=camera(sink="sink")).stdout.decode().split())
    assert "/dev/video1 Stand-in yuyv422 640x480 at 5 yuyv422 160x120 at 30 15 mjpeg" in listing
    assert "/dev/video9 Stand-in (virtual" in listing and "/dev/video0" not in listing
    assert b"there is none" in halo("--list-devices", env=camera(fault="missing")).stdout


def test_left_alone_it_picks_the_best_mode_at_full_rate():
    ffmpeg(pattern("320x240", 0.04), "-pix_fmt yuvj422p -q 2 frame.jpg")
    said = halo("camera --frames 5 -o out.mp4", env=camera(jpeg="frame.jpg")).stderr
    assert "/dev/video1 (Stand-in): 320x240 mjpeg at 30 fps" in said
    assert video("out.mp4")["pix_fmt"] in ("yuv420p", "yuvj420p")
    assert psnr(pictures("out.mp4"), pictures("frame.jpg")) > 35


@pytest.mark.parametrize(
    ("options", "mode"),
    [
        ("--size 160x120", "160x120 yuyv422 at 30"),
        ("--rate 15", "160x120 yuyv422 at 15"),
        ("--pixel-format nv12", "176x144 nv12 at 30"),
        ("--size 640x480", "640x480 yuyv422 at 5"),
    ],
)
def test_raw_modes(options, mode):
    said = halo("/dev/video1 --frames 3 --lossless -o out.mkv", options, env=camera()).stderr
    assert mode in said and "dropped" not in said
    planes = np.frombuffer(decode("out.mkv", "-vf crop=2:2,format=yuv444p -f rawvideo"), np.uint8)
    assert planes[::4].tolist() == [100, 90, 170, 101, 90, 170, 102, 90, 170]
    assert video("out.mkv")["color_space"] == "smpte170m"


@pytest.mark.parametrize(
    ("arguments", "fault", "status", "words"),
    [
        ("camera", "missing", 1, "there is no camera; plug"),
        ("/dev/video5", "none", 1, "no camera at /dev/video5"),
        ("/dev/video0", "none", 1, "is not a camera"),
        ("camera", "forbidden", 1, "no permission"),
        ("/dev/video1", "busy", 1, "is busy"),
        ("camera --size 100x100", "none", 2, "no such mode"),
    ],
)
def test_each_failure_has_its_message(arguments, fault, status, words):
    assert words in refusal(arguments, "-o out.mp4", status=status, env=camera(fault=fault))


@pytest.mark.parametrize(("fault", "words"), [("unplugged", "unplugged"), ("stalled", "stopped")])
def test_recording_survives_the_camera(fault, words):
    assert words in halo(RAW, "-o out.mp4", status=1, env=camera(fault=fault)).stderr
    assert len(frames("out.mp4")) == 20


def test_quitting_a_stalled_camera(spawn):
    process = spawn(RAW, "-o out.mkv", env=camera(fault="stalled"))
    wait_for(has_grown("out.mkv", 0))
    time.sleep(1)
    interrupt(process)
    assert len(frames("out.mkv")) == 20


def test_recording_is_as_long_as_the_capture_took():
    halo(RAW, "--frames 12 -o out.mp4", env=camera(rate=11))
    assert frame_times("out.mp4") == approx(np.arange(12) / 11, abs=0.002)


@pytest.mark.parametrize("output", ["out.mp4", "out.mov", "out.mkv", "out.ts"])
def test_recording_plays_after_kill_9(spawn, output):
    process = spawn(RAW, "-o", output, env=camera())
    wait_for(lambda: os.path.exists(output))
    time.sleep(2.5)
    process.kill()
    process.wait()
    assert np.ptp(frame_times(output)) > 1.5


def test_virtual_camera_is_fed_at_the_pace_of_the_file():
    began = time.monotonic()
    halo(DEMO, "--frames 31 -o /dev/video9", env=camera(sink="sink"))
    assert time.monotonic() - began > 1
    header, _, data = Path("sink").read_bytes().partition(b"\n")
    assert header == b"YU12 640x360" and len(data) == 31 * 640 * 360 * 3 // 2
    # Nothing tags a virtual camera's colours, so ffmpeg here, like a browser, assumes BT.601.
    raw = "-f rawvideo -video_size 640x360 -i - -frames 1 -pix_fmt rgb24 -f rawvideo -"
    seen = np.frombuffer(ffmpeg(raw, input=data[:345600]), np.uint8).astype(int)
    assert psnr(seen, pictures(DEMO, "rgb24", "-frames 1").ravel()) > 35


def test_camera_to_virtual_camera():
    halo(RAW, "-f gaussian=2 --frames 5 -o /dev/video9", env=camera(sink="sink"))
    assert Path("sink").read_bytes().startswith(b"YU12 160x120\n")


@pytest.mark.parametrize("device", ["/dev/video1", "/dev/video9"])
def test_output_that_is_no_virtual_camera(device):
    assert "v4l2loopback" in refusal(DEMO, "-o", device, status=1, env=camera())
