"""The window, under Xvfb: driven by xdotool and judged by its pixels."""

import os
import shlex
import struct
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from harness import (
    DEMO,
    PATIENCE,
    ffmpeg,
    ffmpeg_hashes,
    halo,
    halo_hashes,
    hashes,
    pictures,
    wait_for,
    write_clip,
)
from pytest import approx
from servers import Server, stalling

pytestmark = pytest.mark.usefixtures("display")
BARS = np.array([[40 + 170 * (n >> bit & 1) for bit in range(3)] for n in range(8)])


def xdotool(*arguments):
    command = ["xdotool", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


class Window:
    def __init__(self, process):
        self.process = process
        self.id = wait_for(lambda: xdotool("search", "--onlyvisible", "--name", " - halo$"))
        self.point(0, 0)
        self.until(np.any)

    def pixels(self):
        dump = subprocess.run(
            ["xwd", "-silent", "-id", self.id], capture_output=True, check=True
        ).stdout
        header = struct.unpack(">25I", dump[:100])
        width, height, stride = header[4], header[5], header[12]
        rows = np.frombuffer(dump[-height * stride :], np.uint8).reshape(height, stride)
        return rows[:, : 4 * width].reshape(height, width, 4)[..., 2::-1].astype(int)

    def until(self, condition):
        """Returns the first picture of which the condition holds."""
        return wait_for(lambda: condition(shown := self.pixels()) and [shown])[0]

    def point(self, x, y):
        xdotool("mousemove", "--window", self.id, x, y)

    def press(self, *keys):
        xdotool("key", *keys)

    def quit(self, status=0):
        self.press("q")
        assert self.process.wait(0.5 * PATIENCE) == status
        return self.process.stderr.read().decode()


@pytest.fixture
def show(spawn):
    return lambda *arguments, **options: Window(spawn(*arguments, **options))


def still(path, options="", filters="null"):
    picture = np.stack([BARS.repeat(40, 0)] * 120).astype(np.uint8)
    write_clip(path, picture, "rgb24", "320x120", ["-vf", filters], options)


def bars_in(shown):
    return shown[len(shown) // 2, shown.shape[1] // 16 :: shown.shape[1] // 8]


@pytest.mark.parametrize(
    ("pixel_format", "matrix", "color_range"),
    [
        ("yuv420p", "bt709", "tv"),
        ("yuv420p", "smpte170m", "tv"),
        ("yuv420p", "smpte170m", "pc"),
        ("yuv420p", "bt709", "pc"),
        ("yuv422p10le", "bt2020nc", "tv"),
        ("yuv444p", "bt709", "tv"),
    ],
)
def test_colours(show, pixel_format, matrix, color_range):
    scale = f"scale=flags=accurate_rnd:out_range={color_range}"
    scale += f":out_color_matrix={matrix.removesuffix('nc')}"
    still(
        "in.mkv",
        f"-colorspace {matrix} -color_range {color_range}",
        f"{scale},format={pixel_format}",
    )
    window = show("in.mkv")
    window.until(lambda shown: abs(bars_in(shown) - BARS).max() <= 4)
    window.quit()


@pytest.mark.parametrize("renderer", ["opengl", "software"])
def test_aspect_rotation_and_resizing(show, monkeypatch, renderer):
    monkeypatch.setenv("SDL_RENDER_DRIVER", renderer)
    still("in.mov", "-c:v png", "setsar=2")
    data = bytearray(Path("in.mov").read_bytes())
    at = data.rindex(b"tkhd") + 44
    data[at : at + 20] = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)
    Path("in.mov").write_bytes(data)
    window = show("in.mov")
    window.until(lambda p: p.shape == (640, 120, 3) and abs(p[40::80, 60] - BARS).max() <= 1)

    xdotool("windowsize", window.id, 300, 320)
    shown = window.until(lambda p: p.shape[0] == 320 and abs(p[20::40, 150] - BARS).max() <= 2)
    assert np.flatnonzero(shown[160].any(1))[[0, -1]].tolist() == [120, 179]


def test_hdr_is_tone_mapped(show):
    nits = np.array([0, 2, 20, 50, 100, 203, 1000, 4000])
    power = (nits / 10000) ** (2610 / 16384)
    signal = ((107 / 128 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    luma = np.tile(np.rint(64 + 876 * signal).repeat(40), 120)
    samples = np.concatenate([luma, np.full(len(luma) // 2, 512)]).astype("<u2")
    tags = "-vf setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084"
    write_clip("in.mkv", samples, "yuv420p10le", "320x120", tags)
    levels = bars_in(show("in.mkv").pixels())
    assert np.ptp(levels, axis=1).max() <= 3
    assert levels[:5, 1] == approx(255 * (nits[:5] / 203) ** (1 / 2.4), abs=3)
    assert np.all(np.diff(levels[:, 1]) > 0) and levels[-1, 1] > 250


def counter(path, seconds=20, options=""):
    """A clip at 10 frames a second whose green level is 30 plus the frame's number."""
    levels = np.zeros((10 * seconds, 48, 64, 3), np.uint8) + 30
    levels[..., 1] += np.arange(10 * seconds, dtype=np.uint8)[:, None, None]
    write_clip(path, levels, "rgb24", "64x48", options, "-c:v libx264rgb -qp 0 -g 12", rate=10)


def number(shown):
    return shown[2, 60, 1] - 30


def test_a_file_plays_at_its_own_pace_and_then_ends(show):
    counter("in.mkv", 3)
    window = show("in.mkv")
    seen = [
        number(window.until(lambda p, n=n: number(p) >= n)) / 10 - time.monotonic()
        for n in (5, 15, 25)
    ]
    assert np.ptp(seen) < 0.2
    assert window.process.wait(3) == 0
    assert b"30 frames" in window.process.stderr.read()


def test_pause_step_and_seek(show):
    counter("in.mkv")
    window = show("in.mkv")
    window.press("space")
    time.sleep(0.3)
    paused_at = number(window.pixels())
    time.sleep(0.3)
    assert number(window.pixels()) == paused_at
    for keys, frame in [
        ("period", 1),
        ("period period", 3),
        ("Right", 53),
        ("Right Right", 153),
        ("Left", 103),
    ]:
        window.press(*keys.split())
        window.until(lambda shown, frame=frame: number(shown) == paused_at + frame)
    window.press("Left", "Left", "Left", "Left")
    window.until(lambda shown: number(shown) == 0)
    window.press("space")
    window.until(lambda shown: number(shown) > 3)
    window.quit()


def before_and_after(chain):
    ffmpeg("-i", DEMO, "-frames 1 in.png")
    halo("in.png -y -o after.png -f", [chain])
    return pictures("in.png", "rgb24")[0], pictures("after.png", "rgb24")[0]


def test_bypass_and_split(show):
    before, after = before_and_after("gaussian=8")
    window = show("in.png -f gaussian=8")
    window.until(lambda shown: np.array_equal(shown, after))
    window.press("b")
    window.until(lambda shown: np.array_equal(shown[:340], before[:340]))

    def split_at(x):
        return lambda shown: (
            np.array_equal(shown[:, : x - 2], before[:, : x - 2])
            and np.array_equal(shown[:, x + 2 :], after[:, x + 2 :])
        )

    window.press("s")
    window.until(split_at(320))
    window.point(320, 100)
    xdotool("mousedown", 1, "mousemove", "--window", window.id, 450, 100, "mouseup", 1)
    window.until(split_at(450))

    window.press("b", "p")
    wait_for(Path("halo-0001.png").exists)
    assert np.array_equal(pictures("halo-0001.png", "rgb24")[0], after)


def test_bypass_never_reaches_the_output(show):
    window = show(DEMO, "-f gaussian=8 --duration 3 --preview --lossless -o out.mkv")
    window.press("b")
    window.until(lambda shown: shown[:100].max() > 200)  # a star, which the blur puts out
    window.press("s")
    assert window.process.wait(60) == 0
    assert ffmpeg_hashes("out.mkv") == halo_hashes(DEMO, "-f gaussian=8 --duration 3")


def test_quitting_a_file_job_leaves_a_partial_file(show):
    window = show(DEMO, "--preview --preset ultrafast -o out.mp4")
    assert "out.partial.mp4" in window.quit(130)


def test_keys_overlay_and_pointer(show):
    picture, _ = before_and_after("identity")
    window = show("in.png")

    def covered_rows(shown):
        return np.any(shown != picture, (1, 2)).sum()

    window.press("question")
    window.until(lambda shown: covered_rows(shown) == 13 * 11)
    window.point(123, 45)
    window.press("question", "i")
    first = window.until(lambda shown: covered_rows(shown) == 3 * 11)
    window.point(200, 45)
    moved = window.until(lambda shown: not np.array_equal(shown, first))
    rows, columns = np.nonzero(np.any(moved != first, 2))
    assert rows.min() >= 22 and columns.min() >= 16 and columns.max() < 34  # the digits of x


def test_tuning_while_paused(show):
    _, after = before_and_after("gaussian=3,box=5:border=zero")
    window = show("in.png -f gaussian=sigma=2,box=6:border=zero")
    window.press("Tab", "Up", "Up", "Tab", "Down", "i")
    window.until(lambda shown: np.array_equal(shown, after))
    assert "halo: -f 'gaussian=3,box=5:border=zero'\n" in window.quit()


def test_printed_chain_can_be_pasted(show):
    Path("it's: a,b.txt").write_text("1 2 1\n2 4 2\n")
    chain = "gaussian=1/3:sigma_y=1/3:to=9:rect=90x90+0+0;50x50+300+99:invert:feather=4"
    chain += r",kernel=file=it\'s\: a\,b.txt,kernel=0 -1;2 0:planes=y"
    before_and_after(chain)
    window = show("in.png -f", [chain])
    window.press("Up", "Up", "p")
    wait_for(Path("halo-0001.png").exists)
    printed = next(line for line in window.quit().splitlines() if " -f " in line)
    halo("in.png -o again.png", shlex.split(printed)[1:])
    assert "gaussian=0.5:" in printed
    assert (
        ffmpeg_hashes("again.png") == ffmpeg_hashes("halo-0001.png") != ffmpeg_hashes("after.png")
    )


def test_changed_setting_loses_and_mixes_no_frames(show):
    window = show(DEMO, "-f gaussian=2 --duration 3 --preview -o out.framemd5")
    window.press("Up")
    assert window.process.wait(60) == 0
    got = hashes(Path("out.framemd5").read_text())
    old, new = (halo_hashes(DEMO, f"-f gaussian={sigma} --duration 3") for sigma in (2, 2.5))
    change = next(n for n, checksum in enumerate(got) if checksum != old[n])
    assert change > 0 and got == old[:change] + new[change:]


def test_sound_is_in_sync_and_can_be_muted(show):
    beeps = r"-f lavfi -i 'aevalsrc=0.5*sin(4000*t)*between(mod(t\,1.5)\,1\,1.2):s=44100:d=5'"
    counter("silent.mkv", 5)
    ffmpeg("-i silent.mkv", beeps, "-c:v copy -c:a flac in.mkv")
    os.mkfifo("speaker")
    speaker = os.open("speaker", os.O_RDONLY | os.O_NONBLOCK)
    disk = {"SDL_AUDIODRIVER": "disk", "SDL_DISKAUDIOFILE": "speaker"}
    window = show("in.mkv", env={**os.environ, **disk})

    def hears_a_beep():
        try:
            return any(os.read(speaker, 1 << 20))
        except BlockingIOError:
            return False

    def frame_at_next_beep():
        wait_for(lambda: not hears_a_beep())
        wait_for(hears_a_beep)
        return number(window.pixels())

    assert frame_at_next_beep() in (9, 10, 11)
    time.sleep(0.4)
    hears_a_beep()
    assert frame_at_next_beep() in (24, 25, 26)
    window.press("m")
    time.sleep(0.4)
    hears_a_beep()
    window.until(lambda shown: hears_a_beep() or number(shown) >= 45)
    assert number(window.pixels()) >= 45
    os.close(speaker)


def test_live_window_shows_the_newest_frame_and_hides_secrets(show):
    def send(connection):
        connection.sendall(b"YUV4MPEG2 W64 H48 F30:1 Ip Cmono\n")
        for level in range(30, 231):
            connection.sendall(b"FRAME\n" + bytes([level]) * 64 * 48)

    address = Server(stalling(send)).address
    began = time.monotonic()
    window = show(f"tcp://me:hunter22@{address} --live")
    window.until(lambda shown: shown[2, 2, 0] == 230)
    assert time.monotonic() - began < 3 * PATIENCE  # playing them all would take 6.7 s
    assert xdotool("getwindowname", window.id) == f"tcp://{address} - halo"
    assert "dropped" in window.quit()
