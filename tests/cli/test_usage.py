"""The command line: help, and what happens to bad input."""

import os
import pty
import re
from pathlib import Path

import pytest
from harness import DEMO, MEDIA, ROOT, ffmpeg, halo, halo_hashes, refusal, tone

CLIP = MEDIA / "odd.mkv"


def test_help_and_the_manual_list_the_same_options():
    pattern = re.compile(r"(?<![\w-])--[a-z][a-z-]+")
    in_help = set(pattern.findall(halo("--help").stdout.decode()))
    rows = [
        line for line in (ROOT / "docs/usage.md").read_text().splitlines() if line[:4] == "| `-"
    ]
    assert len(in_help) > 30
    assert {name for row in rows for name in pattern.findall(row.split(" | ")[0])} == in_help


def test_information():
    assert re.match(r"halo \d+\.\d+\.\d+\n", halo("--version").stdout.decode())
    assert b"gaussian" in halo("--list-filters").stdout
    assert b"sigma" in halo("--help gaussian").stdout
    assert re.search(rb"^cpu +0 ", halo("--list-devices").stdout, re.MULTILINE)
    assert "blurr" in refusal("--help blurr", status=2)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--bogus", "no option --bogus"),
        ("-Z", "no option -Z"),
        ("--frames", "--frames needs N"),
        ("--frames 0", "from 1 to"),
        ("--frames 2x", "not '2x'"),
        ("--start 1,5", "such as 2.5"),
        ("--start -1", "such as 2.5"),
        ("--duration 0", "above zero"),
        ("--size 99999x4", "16384x16384"),
        ("--size 64x48", "does not apply"),
        ("--backend metal", "auto|cuda|opencl|cpu"),
        ("--ingest rgb", "auto|bgr"),
        ("--input-format wrong", "no input format 'wrong'"),
        ("-I wrong=1", "-I wrong"),
        ("-f blurr", "blurr"),
        ("-f gaussian=9999", "sigma must be"),
        ("-c wrong", "no video encoder 'wrong'"),
        ("-c aac", "no video encoder 'aac'"),
        ("-E wrong", "KEY=VALUE"),
        ("-E wrong=1", "no option 'wrong'"),
        ("-E x264-params=wrong=1", "wrong"),
        ("--crf high", "refuses crf=high"),
        ("--preset quick", "quick"),
        ("--crf 20 --lossless", "--lossless"),
        ("-c mpeg4 --crf 20", "mpeg4 has no option 'crf'"),
        ("-c prores", "cannot hold"),
        ("--format wrong", "no format 'wrong'"),
        ("-o other.mp4", "-o takes one value"),
        ("second.mp4", "more than one input"),
    ],
)
def test_wrong_usage(arguments, words):
    assert words in refusal(DEMO, "-o out.mp4", arguments, status=2)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("-o out", "--format"),
        ("-o out.wav", "holds no video"),
        ("--format nut", "needs -o"),
        ("--crf 20", "add -o"),
        ("-o out.framemd5 -c libx264", "not encoded"),
    ],
)
def test_wrong_output(arguments, words):
    assert words in refusal(CLIP, arguments, status=2)


def test_no_input():
    assert "--help" in refusal(status=2)


def test_unusable_input():
    ffmpeg(tone(), "sound.wav")
    Path("empty.mp4").touch()
    Path("words.mp4").write_text("not a video\n" * 100)
    Path("folder").mkdir()
    for name, words in [
        ("missing.mp4", "no such file"),
        ("sound.wav", "no video"),
        ("empty.mp4", "is empty"),
        ("words.mp4", "as video"),
        ("folder", "directory"),
    ]:
        line = refusal(name, "-o out.mp4", status=1)
        assert name in line and words in line


def test_raw_input_needs_its_size():
    line = refusal("- --input-format rawvideo -o out.mp4", input=bytes(100), status=2)
    assert "--size" in line


def test_missing_back_end_is_an_error():
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    assert "cuda" in refusal(CLIP, "--backend cuda -o out.mp4", status=1, env=hidden).lower()


def test_no_display():
    line = refusal(CLIP, status=1)
    assert "no display" in line and "-o" in line


def test_missing_folder():
    assert "nowhere/out.mp4" in refusal(DEMO, "-o nowhere/out.mp4", status=1)


def test_control_characters_in_a_name_stay_on_one_line():
    assert "a?b?[2J" in refusal(["a\nb\033[2J"], "-o out.mp4", status=1)


def test_repeated_filters_make_one_chain():
    joined = halo_hashes(CLIP, "-f gaussian=1,unsharp")
    assert halo_hashes(CLIP, "-f gaussian=1 -f unsharp") == joined != halo_hashes(CLIP)


def test_hardware_options_reach_the_device():
    closing = halo(CLIP, "--format null --backend cpu --isa baseline --threads 3").stderr
    assert re.search(r"on cpu \(baseline, 3 threads\)", closing)


def test_one_closing_line_and_no_progress_in_a_pipe():
    assert re.fullmatch(
        r"halo: 150 frames in [\d.]+ s, [\d.]+ fps, on \w+ \(.+\)\n",
        halo(DEMO, "--format null").stderr,
    )
    assert halo(DEMO, "--format null -q").stderr == ""


def test_stats_name_the_bottleneck():
    report = halo(DEMO, "--backend cpu --stats --frames 40 --preset slower -o out.mp4").stderr
    assert all(stage in report for stage in ("read", "decode", "filter"))
    assert "the bottleneck is: encode" in report


def test_progress_on_a_terminal(spawn):
    ours, theirs = pty.openpty()
    spawn(DEMO, "--loop --frames 100000 --format null", stderr=theirs)
    os.close(theirs)
    shown = b""
    with open(ours, "rb", 0) as terminal:
        while b"left" not in shown:
            shown += terminal.read(4096)
    assert re.search(rb"\r\[#* *\] +\d+%  \d+ frames  \d+ fps  [\d:]+ left", shown)


def test_libavdevice_is_loaded_only_for_a_device():
    tracing = {**os.environ, "LD_DEBUG": "files"}
    assert "libavdevice" not in halo(DEMO, "--frames 1 --format y4m -o -", env=tracing).stderr
    said = halo("testsrc=duration=1 --input-format lavfi --format null", env=tracing).stderr
    assert "libavdevice" in said
    assert "25 frames in" in said
