"""Runs halo, and makes and inspects video with ffmpeg and ffprobe."""

import functools
import json
import os
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
MEDIA = ROOT / "media"
DEMO = MEDIA / "demo.mp4"
CLIPS = ROOT.parent / "shared" / "clips"
HALO = os.path.abspath(os.environ.get("HALO", ROOT / "build" / "halo"))
TIMEOUT = 180
PATIENCE = float(os.environ.get("HALO_TEST_PATIENCE", 1))  # stretches deadlines, for sanitizers
SANITIZED = "HALO_TEST_SANITIZED" in os.environ  # then memory is not halo's alone to manage


def preloading(name, **settings):
    """The environment in which halo loads one of the tests' stand-ins first."""
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    own = {f"{name}_{key}".upper(): str(value) for key, value in settings.items()}
    library = Path(HALO).with_name(f"{name}.so")
    return {**os.environ, "LD_PRELOAD": str(library), "ASAN_OPTIONS": sanitizer, **own}


def words(arguments):
    """Splits strings as a shell would. Paths and numbers stay whole, and so do a list's items."""
    for argument in arguments:
        if isinstance(argument, list):
            yield from map(str, argument)
        else:
            yield from shlex.split(argument) if isinstance(argument, str) else [str(argument)]


def halo_command(arguments):
    """`auto` keeps short clips on the CPU, so HALO_TEST_BACKEND names one where a test does not."""
    given, backend = list(words(arguments)), os.environ.get("HALO_TEST_BACKEND")
    is_free = backend and given and not {"--backend", "--join", "--isa"} & set(given)
    return [HALO, *(["--backend", backend] if is_free else []), *given]


def halo(*arguments, status=0, **options):
    """Runs halo and checks its exit status. The result has bytes in stdout and text in stderr."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("stdout", subprocess.PIPE)
    result = subprocess.run(
        halo_command(arguments), stderr=subprocess.PIPE, timeout=TIMEOUT, **options
    )
    result.stderr = result.stderr.decode(errors="replace")
    assert result.returncode == status, result.stderr
    return result


def refusal(*arguments, status, **options):
    """Runs halo, which must fail with one line and leave no file behind. Returns the line."""
    before = set(Path().rglob("*"))
    lines = halo(*arguments, status=status, **options).stderr.splitlines()
    assert len(lines) == 1, lines
    assert set(Path().rglob("*")) == before
    return lines[0]


def ffmpeg(*arguments, input=None):
    command = ["ffmpeg", "-v", "error", "-y", *words(arguments)]
    result = subprocess.run(command, input=input or b"", capture_output=True, timeout=TIMEOUT)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout


@functools.lru_cache(64)
def probe_version(path, _version, *arguments):
    command = ["ffprobe", "-v", "error", "-of", "json", *arguments, f"file:{path}"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def probe(path, *arguments):
    """Starting ffprobe takes most of a test's time, so each answer is kept while the file lasts."""
    file = os.stat(path)
    version = (file.st_ino, file.st_size, file.st_mtime_ns)
    return probe_version(os.path.abspath(path), version, *words(arguments))


@functools.cache
def full_help():
    return ffmpeg("-h long")


@functools.cache
def has_encoder(name):
    return f" {name} ".encode() in ffmpeg("-encoders")


def need_encoder(name):
    if not has_encoder(name):
        pytest.skip(f"this ffmpeg has no {name}")


def need_tools(*names):
    """A user may lack a tool, but CI may not."""
    if missing := [name for name in names if not shutil.which(name)]:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"this test needs {', '.join(missing)}")


def pattern(size="64x48", seconds=1, rate=25):
    """The ffmpeg arguments for a moving test picture."""
    return f"-f lavfi -i testsrc=size={size}:rate={rate}:duration={seconds}"


def tone(seconds=1, rate=48000):
    return f"-f lavfi -i sine=duration={seconds}:sample_rate={rate}"


def overview(path):
    return probe(path, "-show_streams -show_format -show_chapters")


def chapters(path):
    return overview(path)["chapters"]


def streams(path, kind=None):
    found = overview(path)["streams"]
    return [stream for stream in found if kind in (None, stream.get("codec_type"))]


def video(path):
    return streams(path, "video")[0]


def tags(item):
    return {key.lower(): value for key, value in item.get("tags", {}).items()}


def file_tags(path):
    return tags(overview(path)["format"])


def frames(path, stream="V:0"):
    return probe(path, "-select_streams", stream, "-show_frames")["frames"]


def frame_times(path, stream="V:0"):
    return np.array([float(frame["best_effort_timestamp_time"]) for frame in frames(path, stream)])


def packets(path, stream):
    return probe(path, "-select_streams", stream, "-show_packets -show_data_hash MD5")["packets"]


def hashes(framemd5):
    lines = (framemd5 if isinstance(framemd5, str) else framemd5.decode()).splitlines()
    return [line.split(",")[5].strip() for line in lines if not line.startswith("#")]


def halo_hashes(source, *arguments, **options):
    return hashes(halo([source], *arguments, "--format framemd5 -o -", **options).stdout)


EVERY_FRAME = "-fps_mode passthrough -enc_time_base 1:1000000"


def decode(path, *arguments, stream="V:0", decoder=None):
    """Runs ffmpeg on every frame of one video track, as it is."""
    choice = f"-c:v {decoder} " if decoder else ""
    if b"-apply_cropping" in full_help():  # halo leaves a container's crop to the player
        choice += "-apply_cropping codec"
    return ffmpeg(choice, "-i", [f"file:{path}"], f"-map 0:{stream}", EVERY_FRAME, *arguments, "-")


def ffmpeg_hashes(path, *arguments, **options):
    return hashes(decode(path, *arguments, "-noautoscale -f framemd5", **options))


def pictures(path, pixel_format="gray", *arguments, **options):
    """All frames, upright, as an array of frame, row, column and channel."""
    stream = video(path)
    size = [stream["height"], stream["width"]]
    if any(side.get("rotation", 0) % 180 for side in stream.get("side_data_list", [])):
        size.reverse()
    flags = "-sws_flags accurate_rnd+full_chroma_int"
    raw = decode(path, *arguments, flags, "-f rawvideo -pix_fmt", pixel_format, **options)
    channels = {"gray": 1, "rgb24": 3, "rgba": 4}[pixel_format]
    return np.frombuffer(raw, np.uint8).reshape(-1, *size, channels).astype(int)


def write_clip(path, samples, pixel_format, size, *arguments, rate=25):
    """Encodes raw samples, losslessly unless the arguments name another codec."""
    source = f"-f rawvideo -pixel_format {pixel_format} -video_size {size} -framerate {rate} -i -"
    ffmpeg(source, "-c:v ffv1", *arguments, [path], input=np.ascontiguousarray(samples).tobytes())


def psnr(a, b):
    return 10 * np.log10(255**2 / max(np.mean((a - b) ** 2.0), 1e-9))


def wait_for(condition, seconds=15):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return value


def interrupt(process, status=0):
    """Sends Ctrl-C, which must work within half a second. Returns what halo said."""
    assert process.poll() is None, process.stderr.read().decode()
    process.send_signal(signal.SIGINT)
    assert process.wait(0.5 * PATIENCE) == status
    return process.stderr.read().decode()


def has_grown(path, size):
    return lambda: os.path.exists(path) and os.path.getsize(path) > size
