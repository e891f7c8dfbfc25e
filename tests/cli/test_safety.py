"""Nothing is lost: existing files, full disks, interruptions, damaged input and awkward names."""

import os
import resource
import signal
import socket
import stat
import subprocess
import time
from pathlib import Path

import pytest
from harness import (
    DEMO,
    MEDIA,
    ffmpeg,
    ffmpeg_hashes,
    frames,
    halo,
    halo_hashes,
    hashes,
    packets,
    pattern,
    refusal,
    tone,
    wait_for,
)

CLIP = MEDIA / "interlaced.mkv"


@pytest.mark.parametrize(
    ("output", "existing"),
    [
        ("out.mp4",) * 2,
        ("out.framemd5",) * 2,
        ("out.png",) * 2,
        ("f%d.png", "f1.png"),
        ("f%d.png", "f5.png"),
    ],
)
def test_existing_file_is_replaced_only_with_y(output, existing):
    Path(existing).write_text("precious")
    Path(existing).chmod(0o640)
    assert "add -y" in refusal(CLIP, "-o", output, status=1)
    assert Path(existing).read_text() == "precious"
    halo(CLIP, "-y -o", output)
    assert Path(existing).read_bytes() != b"precious"
    assert stat.S_IMODE(Path(existing).stat().st_mode) == 0o640
    assert not list(Path().glob("*partial*"))


@pytest.mark.parametrize("output", ["out.mp4", "out.mkv", "out.y4m", "out.framemd5", "out.png"])
def test_full_disk_leaves_the_old_file(output):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    Path(output).write_text("precious")
    ffmpeg("-i", DEMO, "-an -c copy in.mp4")
    line = refusal("in.mp4 -q --backend cpu -y -o", output, status=1, preexec_fn=limit)
    assert f"cannot write {output}" in line
    assert Path(output).read_text() == "precious"


def test_failure_that_shows_only_at_the_close():
    assert "No space left" in refusal(CLIP, "--frames 1 --format mp4 -o /dev/full", status=1)


def test_output_that_is_the_input_is_refused():
    Path("in.mkv").write_bytes(CLIP.read_bytes())
    os.link("in.mkv", "hard.mkv")
    os.symlink("in.mkv", "soft.mkv")
    for name in ("in.mkv", "./in.mkv", "hard.mkv", "soft.mkv"):
        assert "is the input" in refusal("in.mkv -y -o", name, status=1)
    with open("in.mkv", "rb") as file:
        assert "is the input" in refusal("- -y -o in.mkv", stdin=file, status=1)
    with open("in.mkv", "ab") as file:
        assert "is the input" in refusal("in.mkv -o -", stdout=file, status=1)
    assert Path("in.mkv").read_bytes() == CLIP.read_bytes()

    halo(CLIP, "-o f%d.png")
    for source, output in [("f%d.png", "f%d.png"), ("f%d.png", "f7.png"), ("f7.png", "f%d.png")]:
        assert "is the input" in refusal(source, "-y -o", output, status=1)


def test_symbolic_links_are_followed():
    Path("real").mkdir()
    os.symlink("real/target.mkv", "link.mkv")
    halo(CLIP, "--frames 2 -o link.mkv")
    halo(CLIP, "-y -o link.mkv")
    assert Path("link.mkv").is_symlink() and len(frames("real/target.mkv")) == 8


def test_fifo_is_written_in_place(spawn):
    os.mkfifo("pipe.mp4")
    process = spawn(DEMO, "--frames 20 -o pipe.mp4")
    Path("copy.mp4").write_bytes(Path("pipe.mp4").read_bytes())
    assert process.wait(30) == 0
    assert Path("pipe.mp4").is_fifo() and len(frames("copy.mp4")) == 20


@pytest.mark.parametrize("container", ["mp4", "mkv"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interruption_leaves_a_playable_partial_file(spawn, container, number):
    output, earlier, partial = (Path(f"out{s}.{container}") for s in ("", ".partial", ".partial-2"))
    output.write_text("precious")
    earlier.write_text("earlier")
    process = spawn(DEMO, "--loop -y --preset ultrafast -o", output)
    wait_for(lambda: partial.exists() and partial.stat().st_size > 10000)
    process.send_signal(number)
    assert process.wait(30) == 130
    assert partial.name in process.stderr.read().decode()
    assert (output.read_text(), earlier.read_text()) == ("precious", "earlier")
    assert len(frames(partial)) > 5


@pytest.mark.parametrize("blocked", ["opening", "reading", "writing", "no reader"])
def test_interruption_ends_any_wait(spawn, blocked):
    os.mkfifo("fifo.y4m")
    arguments = {
        "opening": ["fifo.y4m", "-o", "out.mkv"],
        "reading": ["-", "-o", "out.mkv"],
        "writing": [DEMO, "-o", "-"],
        "no reader": [DEMO, "-o", "fifo.y4m"],
    }[blocked]
    process = spawn(arguments, "--backend cpu", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    if blocked == "reading":
        process.stdin.write(ffmpeg(pattern(), "-pix_fmt yuv420p -f yuv4mpegpipe -")[:-100])
        process.stdin.flush()
    time.sleep(0.7)
    process.send_signal(signal.SIGINT)
    assert process.wait(2) == 130
    assert not Path("out.mkv").exists()


def test_span_ends_without_waiting_for_the_pipe(spawn):
    process = spawn("- --frames 3 -o out.mkv", stdin=subprocess.PIPE)
    process.stdin.write(ffmpeg(pattern(seconds=0.4), "-pix_fmt yuv420p -f yuv4mpegpipe -"))
    process.stdin.flush()
    assert process.wait(20) == 0 and len(frames("out.mkv")) == 3


SOURCES = {
    "in.mp4": "-movflags faststart",
    "in.mov": "-movflags empty_moov+frag_keyframe -g 10",
    "in.mkv": "",
    "in.webm": "-deadline realtime",
    "in.avi": "",
    "in.flv": "-ar 44100",
    "in.asf": "",
    "in.ts": "-c:v libx264",
    "in.nut": "",
    "in.y4m": "",
    "in.gif": "",
    "in.h264": "",
}


@pytest.mark.parametrize("name", SOURCES)
def test_input_that_is_cut_short(name):
    ffmpeg("-i", DEMO, "-t 3 -s 320x180", SOURCES[name], name)
    whole = halo_hashes(name)
    middle = [p for p in packets(name, "v") if "pos" in p and int(p["size"]) > 400]
    cut_at = middle[len(middle) // 2]
    os.truncate(name, int(cut_at["pos"]) + int(cut_at["size"]) // 2)
    result = halo(name, "-o out.framemd5", status=3)
    assert "damaged or cut short" in result.stderr
    kept = hashes(Path("out.framemd5").read_text())
    assert len(kept) >= len(ffmpeg_hashes(name)) > 0
    assert kept[:-5] == whole[: len(kept)][:-5]


@pytest.mark.parametrize("name", ["in.mp4", "in.mkv", "in.avi", "in.flv"])
def test_input_that_is_cut_between_two_packets(name):
    ffmpeg("-i", DEMO, "-an -s 160x90", SOURCES[name], name)
    header = {"in.avi": 8, "in.mkv": 3}.get(name, 0)
    os.truncate(name, int(packets(name, "v")[60]["pos"]) - header)
    assert len(halo_hashes(name, status=3)) >= 59


def test_damage_in_the_middle():
    data = bytearray(DEMO.read_bytes())
    at = int(packets(DEMO, "v")[60]["pos"]) + 500
    data[at : at + 2000] = bytes(2000)
    Path("in.mp4").write_bytes(data)
    assert "damaged" in halo("in.mp4 -q --preset ultrafast -o out.mp4", status=3).stderr
    assert len(frames("out.mp4")) == len(frames("in.mp4")) >= 149
    assert halo_hashes("in.mp4", "--frames 20") == halo_hashes(DEMO, "--frames 20")


@pytest.mark.parametrize(
    "codec",
    [
        "libx264",
        "libx264 -x264-params open-gop=1",
        "mpeg2video -bf 2",
        "libx265 -x265-params log-level=none",
    ],
)
def test_capture_that_begins_between_key_frames_is_not_damaged(codec):
    ffmpeg(pattern("160x120", 3), tone(3), "-pix_fmt yuv420p -g 25 -c:v", codec, "whole.ts")
    start = int([p for p in packets("whole.ts", "v") if "pos" in p][9]["pos"])
    Path("in.ts").write_bytes(Path("whole.ts").read_bytes()[start + 100 :])
    halo("in.ts -o out.mp4")
    assert halo_hashes("in.ts")[-48:] == ffmpeg_hashes("whole.ts")[-48:]


@pytest.mark.parametrize(
    "name",
    [
        "a b.mkv",
        "12:30.mkv",
        "http:x.mkv",
        "concat:a|b.mkv",
        "50%d.mkv",
        "été.mkv",
        "-dash.mkv",
        "x" * 251 + ".mkv",
        "100%.png",
        "a*[b].png",
    ],
    ids=lambda name: name[:16],
)
def test_file_names_are_file_names(name):
    halo(MEDIA / "alpha.mkv", "--frames 1 --lossless -o", [name])
    assert os.listdir() == [name]
    halo("-o out.framemd5 --", [name])
    assert len(hashes(Path("out.framemd5").read_text())) == 1


def test_existing_image_with_a_percent_sign_is_one_image():
    halo(CLIP, "-o f%d.png")
    os.rename("f3.png", "f%d.png")
    assert len(halo_hashes("f%d.png")) == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "list.m3u8",
            "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://{}/a.ts\n#EXT-X-ENDLIST\n",
        ),
        ("list.ffconcat", "ffconcat version 1.0\nfile 'http://{}/a.ts'\n"),
    ],
)
def test_local_file_cannot_reach_the_network(name, text):
    with socket.create_server(("127.0.0.1", 0)) as server:
        Path(name).write_text(text.format(f"127.0.0.1:{server.getsockname()[1]}"))
        refusal(name, "-o out.mp4", status=1)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("size", ["W16386 H16", "W20000 H20000"])
def test_frames_above_the_limit_are_refused(size):
    Path("in.y4m").write_text(f"YUV4MPEG2 {size} F25:1 Ip C420jpeg\nFRAME\n")
    assert "16384x16384" in refusal("in.y4m -o out.mp4", status=1)
