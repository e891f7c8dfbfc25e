"""Decoders side by side, in software and on NVDEC, give the frames and status of a lone one."""

import functools
import random
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import (
    DEMO,
    HALO,
    PATIENCE,
    TIMEOUT,
    decode,
    ffmpeg,
    ffmpeg_hashes,
    halo,
    hashes,
    need_encoder,
    packets,
    pictures,
    probe,
    psnr,
    refusal,
    tone,
    words,
)

NOISY = "-f lavfi -i testsrc2=size=192x160:rate=25:duration={},noise=alls=12:allf=t"
X264 = "-c:v libx264 -preset veryfast -g 25 -sc_threshold 0"
X265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=25:scenecut=0"
VP9 = "-c:v libvpx-vp9 -cpu-used 8 -deadline realtime -g 25"
AV1 = "-c:v libaom-av1 -cpu-used 8 -usage realtime -g 25"

WAYS = {
    "software": "--decoder software --decoders 4",
    "mixed": "--backend cuda --decoders 4",
    "nvdec": "--decoder nvdec --decoders 3",
}


@functools.cache
def has_nvdec():
    command = [HALO, DEMO, "--decoder", "nvdec", "--frames", "1", "--format", "null"]
    return subprocess.run(command, capture_output=True).returncode == 0


needs_nvdec = pytest.mark.skipif("not has_nvdec()", reason="no NVDEC")


@pytest.fixture(params=WAYS)
def way(request):
    if request.param != "software" and not has_nvdec():
        pytest.skip("no NVDEC")
    return WAYS[request.param]


@dataclass
class Result:
    hashes: list
    status: int
    text: str  # with times too
    lanes: int = 0
    software: int = 0
    nvdec: int = 0
    again: int = 0


def run(source, *arguments, pause=0, **options):
    """During a pause nothing is read, so the job stalls once the pipe is full."""
    command = [HALO, source, *words([*arguments, "--format framemd5 -o - --stats"])]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes, **options) as process:
        time.sleep(pause)
        try:
            text, messages = process.communicate(timeout=TIMEOUT)
        finally:
            process.kill()
    assert process.returncode in (0, 3), messages
    tally = re.search(r"up to (\d+) decoders took (\d+) .* and (\d+) .*; (\d+) were", messages)
    counts = map(int, tally.groups() if tally else ())
    return Result(hashes(text), process.returncode, text, *counts)


def run_alone(source, *arguments):
    return run(source, *arguments, "--backend cpu --decoder software --decoders 1")


def make(name, encoder, *arguments, seconds=8):
    need_encoder(encoder.split()[1])
    ffmpeg(NOISY.format(seconds), *arguments, "-pix_fmt yuv420p", encoder, name)
    return name


def assert_same(result, other):
    assert (result.text, result.status) == (other.text, other.status)


def assert_same_as_ffmpeg(source, result):
    assert result.status == 0
    assert result.hashes == ffmpeg_hashes(source)
    assert_same(result, run_alone(source))


@pytest.mark.parametrize(
    ("name", "encoder"),
    [
        ("b-frames.mp4", X264),
        ("no-b-frames.mkv", f"{X264} -bf 0"),
        ("start-codes.ts", X264),
        ("full-range.mp4", f"{X264} -pix_fmt yuvj420p"),
        ("cropped.mp4", f"{X264} -s 186x154"),
        ("open-gop.mp4", X265),
        ("open-gop.ts", X265),
        ("leading.mkv", f"{X265}:open-gop=0:radl=2:min-keyint=25"),
        ("deep.mp4", f"{X265} -pix_fmt yuv420p10le"),
        ("vp9.webm", VP9),
        ("av1.mkv", AV1),
    ],
)
def test_pieces_give_the_same_frames(name, encoder, way):
    if "nvdec" in way and "av1" in name:
        pytest.skip("few cards decode AV1")
    result = run(make(name, encoder), way)
    assert_same_as_ffmpeg(name, result)
    assert result.lanes > 1
    assert result.software + result.nvdec >= 7
    assert result.again == 0
    assert "nvdec" not in way or result.software == 0


@pytest.mark.parametrize(
    ("encoder", "is_exact"),
    [
        (X264, True),
        (X265, True),
        (f"{X264} -coder vlc", False),
        (f"{X264} -slices 2", False),
        (VP9, False),
    ],
)
@needs_nvdec
def test_auto_brings_in_nvdec_on_a_long_clip_only_where_it_is_exact(encoder, is_exact):
    short = make("short.mp4", f"{encoder} -s 1280x720", seconds=1)
    ffmpeg("-stream_loop 200 -i", short, "-c copy long.mp4")
    result = run("long.mp4", "--backend cuda")
    assert bool(result.nvdec) == is_exact
    assert result.hashes == 201 * ffmpeg_hashes(short)


def edit_list():
    ffmpeg("-ss 1.3 -i", make("whole.mp4", X264), "-t 5.5 -c copy cut.mp4")
    assert any("D" in packet["flags"] for packet in packets("cut.mp4", "v"))
    return "cut.mp4"


def edit_list_in_open_gop():
    ffmpeg("-ss 1.3 -i", make("whole.mp4", X265), "-c copy cut.mp4")
    return "cut.mp4"


def capture_begun_midway():
    stream = Path(make("whole.ts", X264)).read_bytes()
    Path("late.ts").write_bytes(stream[len(stream) // 188 // 20 * 188 :])
    return "late.ts"


def headers_that_change():
    parts = make("a.mp4", X264, seconds=4), make("b.mp4", f"{X264} -coder vlc", seconds=4)
    Path("list").write_text("".join(f"file {part}\n" for part in parts))
    ffmpeg("-f concat -i list -c copy both.mkv")
    return "both.mkv"


def headers_sent_once():
    make("all.ts", X264)
    ffmpeg("-i all.ts -c copy -bsf:v 'filter_units=remove_types=7|8' bare.mp4")
    return "bare.mp4"


def times_in_decoding_order():
    ffmpeg("-i", make("right.mp4", X264), "-c copy -bsf:v setts=pts=DTS wrong.mkv")
    return "wrong.mkv"


AWKWARD = {
    "one key frame": lambda: make("a.mp4", f"{X264} -g 9999"),
    "one key frame in very many": lambda: make("a.mp4", f"{X264} -g 9999", seconds=44),
    "every frame a key": lambda: make("a.mp4", f"{X264} -g 1"),
    "open H.264": lambda: make("a.mp4", f"{X264} -x264-params open-gop=1"),
    "intra refresh": lambda: make("a.mkv", f"{X264} -intra-refresh 1"),
    "no timestamps": lambda: make("a.avi", X264),
    "raw": lambda: make("a.h264", X264),
    "edit list": edit_list,
    "edit list in an open GOP": edit_list_in_open_gop,
    "begun midway": capture_begun_midway,
    "headers that change": headers_that_change,
    "headers sent once": headers_sent_once,
    "times in decoding order": times_in_decoding_order,
}


@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_streams_give_the_same_frames(kind, way):
    source = AWKWARD[kind]()
    assert_same_as_ffmpeg(source, run(source, way))


@pytest.mark.parametrize(
    "encoder",
    [
        f"{X264} -pix_fmt yuv444p",
        f"{X264} -flags +ildct+ilme",
        f"{X264} -x264-params crop-rect=16,8,0,0",
        f"{X264} -s 32x32",
        f"{X265} -pix_fmt yuv420p12le",
    ],
)
@needs_nvdec
def test_auto_falls_back_quietly(encoder):
    source = make("a.mp4", encoder)
    done = halo(source, WAYS["mixed"], "-q --format rawvideo -o -")
    assert done.stderr == ""
    assert done.stdout == decode(source, "-f rawvideo")


def test_a_named_decoder_that_cannot_work_is_an_error():
    source = make("a.mp4", f"{X264} -pix_fmt yuv422p", seconds=1)
    assert "--decoder auto" in refusal(source, "--decoder nvdec -o out.mkv", status=1)


@pytest.mark.parametrize(
    "arguments",
    [
        "-f temporal=7,denoise",
        "--start 2.1 --duration 3",
        "--frames 60",
        "--loop --frames 450",
        "--ingest bgr -f gaussian=1",
    ],
)
def test_jobs_see_no_cuts(arguments, way):
    source = make("a.mkv", X265)
    assert_same(run(source, way, arguments), run_alone(source, arguments))


def test_filters_see_across_cuts_as_they_do_in_a_pipe(way):
    with (
        open(make("a.mkv", X264), "rb") as pipe,
        subprocess.Popen("cat", stdin=pipe, stdout=subprocess.PIPE) as cat,
    ):
        whole = run("-", "-f temporal=5", stdin=cat.stdout)
    assert whole.lanes == 0
    assert_same(run("a.mkv", "-f temporal=5", way), whole)


def test_rotated_frames_come_out_upright(way):
    ffmpeg("-i", make("a.mp4", X264), "-c copy -metadata:s:v rotate=90 turned.mp4")
    assert_same_as_ffmpeg("turned.mp4", run("turned.mp4", way))


@needs_nvdec
@pytest.mark.parametrize("encoder", ["-c:v mpeg2video -q 3", "-c:v mjpeg -q 3 -color_range pc"])
def test_nvdec_takes_inexact_codecs_only_if_named(encoder):
    source = make("a.mkv", encoder, seconds=2)
    halo(source, "--decoder nvdec -o named.y4m")
    assert psnr(pictures("named.y4m"), pictures(source)) > 40
    assert run(source, WAYS["mixed"]).hashes == ffmpeg_hashes(source)


@needs_nvdec
def test_nvdec_feeds_the_cpu():
    result = run(make("a.mp4", X264), "--decoder nvdec --backend cpu")
    assert result.nvdec
    assert_same_as_ffmpeg("a.mp4", result)


def damage(source, target, seed):
    """Overwrites bytes in the middle of some pictures; for an even seed, in one's header."""
    data, chance = bytearray(Path(source).read_bytes()), random.Random(seed)
    large = [packet for packet in packets(source, "v")[30:] if int(packet["size"]) > 600]
    for packet in chance.sample(large, 3):
        at = int(packet["pos"]) + chance.randrange(200, int(packet["size"]) - 200)
        data[at : at + 16] = chance.randbytes(16)
    if seed % 2 == 0:
        data[int(packet["pos"]) + 6 : int(packet["pos"]) + 10] = b"\x80\0\1\xff"
    Path(target).write_bytes(data)
    return target


@pytest.mark.parametrize("encoder", [X264, X265])
def test_damage_gives_the_same_frames_and_status(encoder, way):
    if "nvdec" in way:
        pytest.skip("NVDEC, once it is named, has its own say on damage")
    make("whole.mp4", encoder)
    results = [run(damage("whole.mp4", f"{seed}.mp4", seed), way) for seed in range(4)]
    for seed, result in enumerate(results):
        alone = run_alone(f"{seed}.mp4")
        assert_same(result, alone)
    assert any(result.status == 3 and result.again for result in results)


@needs_nvdec
def test_damage_that_nvdec_reports_is_decoded_again():
    make("whole.mp4", f"{X264} -s 1280x720", seconds=3)
    result = run(damage("whole.mp4", "a.mp4", seed=1), WAYS["nvdec"])
    assert result.again
    assert_same(result, run_alone("a.mp4"))


@needs_nvdec
@pytest.mark.parametrize(("seed", "name"), [(0, "a.mp4"), (1, "a.mkv"), (2, "a.ts")])
def test_auto_finds_the_damage_that_nvdec_passes_over(seed, name):
    """In pictures this small, NVDEC alone misses one spot in five."""
    make("whole.mp4", X264, seconds=100)
    data, chance = bytearray(Path("whole.mp4").read_bytes()), random.Random(seed)
    for packet in packets("whole.mp4", "v")[1500::25]:
        data[int(packet["pos"]) + chance.randrange(100, int(packet["size"]))] ^= 1
    Path("damaged.mp4").write_bytes(data)
    ffmpeg("-v fatal -i damaged.mp4 -c copy", name)
    result = run(name, WAYS["mixed"], pause=2 * PATIENCE)  # or it ends before NVDEC has started
    assert_same(result, run_alone(name))
    assert result.nvdec


def test_damage_spoils_no_frame_past_the_next_key_frame():
    result = run(damage(make("whole.mp4", X264), "a.mp4", seed=1), WAYS["software"])
    pairs = zip(result.hashes, ffmpeg_hashes("whole.mp4"), strict=True)
    spoilt_pieces = {number // 25 for number, (ours, whole) in enumerate(pairs) if ours != whole}
    assert result.status == 3
    assert 1 <= result.again <= len(spoilt_pieces) <= 3


def test_damage_after_the_span_does_not_count(way):
    stream = Path(make("whole.mkv", X264)).read_bytes()
    Path("short.mkv").write_bytes(stream[: len(stream) * 3 // 4])
    assert run("short.mkv", way).status == 3
    assert run("short.mkv", way, "--frames 100").status == 0


def test_a_small_budget_uses_fewer_decoders():
    source = make("a.mp4", X264)
    tight = run(source, WAYS["software"], "--decode-memory 1M")
    assert tight.lanes == 1
    assert_same(tight, run(source, WAYS["software"]))


def test_sound_stays_beside_its_pictures():
    make("a.mkv", f"{X264} -g 250", tone(60), seconds=60)
    halo("a.mkv --decoders 6 --preset ultrafast -o out.mkv")
    times = [float(p["pts_time"]) for p in probe("out.mkv", "-show_packets")["packets"]]
    assert len(times) > 3000
    assert max(earlier - later for earlier, later in zip(times, times[1:], strict=False)) < 1
