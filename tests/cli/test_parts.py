"""--part and --join."""

import contextlib
import os
import re
import shlex
import shutil
import signal
import struct
import subprocess
import threading
import zlib
from pathlib import Path

import numpy as np
import pytest
from harness import (
    HALO,
    TIMEOUT,
    ffmpeg,
    ffmpeg_hashes,
    halo,
    halo_hashes,
    need_encoder,
    need_tools,
    pattern,
    pictures,
    psnr,
    refusal,
    streams,
    tone,
    video,
    wait_for,
)
from parts import check_join, make_parts
from servers import Server, read_request

CHAIN = "-f denoise,temporal=5,fill=red:rect=9x9+3+3:from=1.3:to=2.5"
EXACT = CHAIN + " --lossless"
H264 = "-c:v libx264 -pix_fmt yuv420p -g 12 -bf 3"
BURSTS = "-vf \"setpts='(N/100+floor(N/7)*0.9)/TB'\" -fps_mode passthrough -enc_time_base 1:1000"
SOURCES = {
    "b-frames.mp4": H264,
    "open-gop.mkv": H264 + " -x264-params open-gop=1",
    "open-gop-hevc.mp4": "-pix_fmt yuv420p -c:v libx265 -g 12 -x265-params log-level=none",
    "one-key-frame.mp4": "-pix_fmt yuv420p -g 999",
    "intra-refresh.mp4": H264 + " -intra-refresh 1",
    "bursts.mkv": f"{H264} {BURSTS}",
    "late.ts": H264 + " -output_ts_offset 50",
    "mpeg2.mpg": "-c:v mpeg2video -g 12 -bf 2",
    "b-frames.avi": "-c:v mpeg4 -g 12 -bf 2",
    "no-times.h264": H264,
}


def make_source(name="b-frames.mp4", seconds=4):
    ffmpeg(pattern(seconds=seconds), tone(seconds), SOURCES[name], name)
    return name


@pytest.mark.parametrize("name", SOURCES)
def test_joined_parts_equal_a_single_run(name):
    check_join(make_source(name), EXACT, 4)


@pytest.mark.parametrize("name", ["b-frames.mp4", "bursts.mkv", "late.ts"])
@pytest.mark.parametrize(
    "span", ["--start 0.9", "--start 0.5 --duration 2.3", "--start 1 --frames 31", "--frames 999"]
)
def test_parts_of_a_span(name, span):
    check_join(make_source(name), f"{EXACT} {span}", 3, ".mov")


def test_only_the_end_of_frames_is_found_by_counting():
    ffmpeg(pattern(seconds=8), H264, "in.mp4")
    check_join("in.mp4", EXACT + " --frames 180", 4)
    spoil("in.mp4", 0.4)
    halo("in.mp4 --frames 180 --part 3/4 --format null")
    halo("in.mp4 --frames 180 --part 4/4 --format null", status=3)


def test_an_edit_list():
    ffmpeg("-ss 0.7 -i", make_source(), "-c copy cut.mp4")
    check_join("cut.mp4", EXACT, 3, ".mp4")


def test_a_transport_stream_whose_clock_jumps():
    Path("spliced.ts").write_bytes(Path(make_source("late.ts", 2)).read_bytes() * 2)
    check_join("spliced.ts", EXACT, 3, status=3)


def test_images():
    ffmpeg(pattern(), "%02d.png")
    check_join("%02d.png", EXACT, 3)


def test_more_parts_than_frames():
    check_join(make_source(seconds=0.2), EXACT, 8)


@pytest.mark.parametrize(
    "encoder, container, count",
    [
        ("libx264", ".mp4", 3),
        ("libx264", ".mp4", 17),
        ("libx264", ".ts", 3),
        ("libx264", ".avi", 3),
        ("libx265", ".mp4", 3),
        ("libvpx-vp9", ".webm", 3),
    ],
)
def test_lossy_parts_keep_their_times_and_their_sound(encoder, container, count):
    need_encoder(encoder)
    ffmpeg(pattern(seconds=2), tone(2), "-pix_fmt yuv420p -c:v ffv1 -c:a pcm_s16le in.nut")
    check_join("in.nut", f"-f temporal -c {encoder}", count, container)
    assert psnr(pictures("joined" + container), pictures("single" + container)) > 35


def test_regions_and_the_encoder_go_by_the_first_frame_of_the_job():
    sizes = [ffmpeg(pattern(size), H264, "-f h264 -") for size in ("64x48", "128x96")]
    Path("in.h264").write_bytes(b"".join(sizes))
    check_join("in.h264", "-f fill=white:rect=16x16+8+8", 4)
    assert pictures("joined.mkv")[:, 10:22, 10:22].min() > 240


def make_rich_source():
    Path("a.srt").write_text("1\n00:00:00,200 --> 00:00:03,500\nacross every cut\n")
    Path("tags").write_text(
        ";FFMETADATA1\ntitle=a\\\nb\nlocation=+48.8584+002.2945/\n"
        + "".join(f"[CHAPTER]\nTIMEBASE=1/1\nSTART={n}\nEND={n + 2}\ntitle=c{n}\n" for n in (0, 2))
    )
    Path("font.ttf").write_bytes(b"glyphs")
    ffmpeg(pattern(), "-frames:v 1 cover.png")
    inputs = pattern(seconds=4), tone(5), "-i a.srt -f ffmetadata -i tags"
    tracks = "-map 0 -map 1 -map 1 -map 2 -map_metadata 3 -c:a:0 aac -c:a:1 libopus"
    attached = "-attach font.ttf -attach cover.png -metadata:s:t mimetype=font/ttf"
    labels = "-metadata:s:t:1 mimetype=image/png -metadata:s:a:1 language=fin -timecode 01:00:00:00"
    ffmpeg(*inputs, H264, tracks, attached, labels, "rich.mkv")
    return "rich.mkv"


@pytest.mark.parametrize("container", [".mkv", ".mp4"])
@pytest.mark.parametrize("span", ["", "--start 1 --duration 2"])
def test_the_other_tracks_are_whole(container, span):
    check_join(make_rich_source(), f"-f box --lossless {span}", 3, container)
    kinds = [stream["codec_type"] for stream in streams("joined" + container)]
    assert kinds[:4] == ["video", "audio", "audio", "subtitle"]


def test_parts_may_be_joined_into_another_container():
    names = make_parts(make_source(), "-c hevc", 2)
    halo("--join", names, "-o out.mp4")
    assert video("out.mp4")["codec_tag_string"] == "hvc1"
    assert "cannot hold the parts' hevc" in refusal("--join", names, "-o out.webm", status=2)


def test_parts_hold_no_names_and_nothing_that_a_region_conceals():
    source = Path(make_rich_source()).rename("private-source.mkv").absolute()
    Path("private-taps").write_text("1 2 1")
    private = [b"private", os.getcwd().encode(), b"+48.8584", Path("cover.png").read_bytes()]
    for region, found in ("", private[2:]), (":rect=8x8+0+0", []):
        names = make_parts(source, f"-f kernel=file=private-taps{region}", 2)
        halo("--join", names, "-y -o out.mkv")
        for written in b"".join(Path(n).read_bytes() for n in names), Path("out.mkv").read_bytes():
            assert [secret for secret in private if secret in written] == found


def test_a_part_from_a_url_to_standard_output():
    ffmpeg(pattern(seconds=4), tone(4), H264, "-metadata comment=hunter22 in.mp4")
    body = Path("in.mp4").read_bytes()

    def answer(connection):
        with connection, contextlib.suppress(OSError):
            start = int(read_request(connection.makefile("rb"))[1]["Range"][6:].split("-")[0])
            head = f"Content-Range: bytes {start}-{len(body) - 1}/{len(body)}\r\nConnection: close"
            connection.sendall(f"HTTP/1.1 206 Part\r\n{head}\r\n\r\n".encode() + body[start:])

    server = Server(*[lambda call: threading.Thread(target=answer, args=[call.dup()]).start()] * 99)
    url = f"http://me:hunter22@{server.address}/in.mp4"
    last = halo(url, EXACT, "--part 2/2 -o -").stdout
    assert b"hunter22" not in last and server.address.encode() not in last
    Path("2.part").write_bytes(last)
    halo("in.mp4", EXACT, "--part 1/2 -o 1.part")
    halo("--join 1.part 2.part -o out.mkv")
    assert ffmpeg_hashes("out.mkv") == halo_hashes("in.mp4", CHAIN)


def test_slices_are_even_and_their_checksums_are_those_of_the_whole():
    source = make_source()
    slices = [halo_hashes(source, CHAIN, f"--part {number}/4") for number in range(1, 5)]
    assert [len(hashes) for hashes in slices] == [25] * 4
    assert sum(slices, []) == halo_hashes(source, CHAIN)


def spoil(path, where):
    data = np.fromfile(path, np.uint8)
    data[int(len(data) * where) :][:200] ^= 0x55
    data.tofile(path)


def test_a_part_decodes_only_its_own_stretch_and_the_join_reports_damage():
    ffmpeg(pattern(seconds=8), H264, "in.mp4")
    spoil("in.mp4", 0.4)
    said = [halo(f"in.mp4 {CHAIN} --part {n}/8 -o {n}.part").stderr for n in range(1, 9)]
    assert 1 <= sum("damaged" in text for text in said) <= 3
    names = [f"{n}.part" for n in range(1, 9)]
    assert "the source is damaged" in halo("--join -q", names, "-o out.mkv", status=3).stderr


def test_a_source_that_is_cut_short():
    whole = Path(make_source("open-gop.mkv")).read_bytes()
    Path("half.mkv").write_bytes(whole[: len(whole) // 2])
    assert "cut short" in check_join("half.mkv", EXACT, 4, status=3)


class TestRefusals:
    JOB = "-f kernel=file=taps:mask=mask.png --crf 30 --preset fast"

    @pytest.fixture(autouse=True)
    def parts(self, isolated):
        Path("taps").write_text("1 2 1")
        ffmpeg(pattern(), "-frames:v 1 mask.png")
        return make_parts(make_source(seconds=1), self.JOB, 3)

    def join(self, *names, status=1):
        return refusal("--join", *names, "-o out.mkv", status=status)

    def test_missing(self):
        assert "parts 1/3, 3/3 are missing" in self.join("2.mkv.part")

    def test_repeated(self, parts):
        shutil.copy(parts[1], "again")
        assert re.search("again.* both part 2/3", self.join(parts, "again"))

    @pytest.mark.parametrize("size", [0, 30, -1])
    def test_cut_short(self, parts, size):
        Path(parts[1]).write_bytes(Path(parts[1]).read_bytes()[:size])
        assert "2.mkv.part is cut short" in self.join(parts)

    @pytest.mark.parametrize("where", [0.05, 0.5, 0.9])
    def test_damaged(self, parts, where):
        spoil(parts[2], where)
        assert "3.mkv.part is damaged" in self.join(parts)

    def test_a_newer_format(self, parts):
        data = Path(parts[0]).read_bytes()
        Path(parts[0]).write_bytes(data[:8] + b"\2" + data[9:])
        assert "1.mkv.part is a part of format 2" in self.join(parts)

    def test_parts_that_do_not_meet(self, parts):
        """Follows the manual's description of the format, to move one part's first frame."""
        data = bytearray(Path(parts[1]).read_bytes())
        (summary,) = struct.unpack("<q8x", data[-16:])
        data[summary + 8 + 3 * 8 + 6 * 32] ^= 1
        struct.pack_into("<I", data, summary + 4, zlib.crc32(data[summary + 8 : -16]))
        Path(parts[1]).write_bytes(data)
        assert "2.mkv.part does not begin where 1.mkv.part ends" in self.join(parts)

    @pytest.mark.parametrize(
        "change, cause",
        [
            ("b-frames.mp4 -f box", "another chain"),
            ("b-frames.mp4 --ingest bgr", "another chain"),
            ("b-frames.mp4 --crf 31", "other encoder"),
            ("b-frames.mp4 --format mpegts", "set up differently"),
            ("b-frames.mp4 --start 0.1", "another --start"),
            ("b-frames.mp4 --part 1/4", "another number of parts"),
            ("other.mp4", "another source"),
        ],
    )
    def test_foreign(self, parts, change, cause):
        last_frame = "-vf negate=enable=floor(n/24)"
        ffmpeg(pattern(), tone(), H264, last_frame, "other.mp4")
        halo(self.JOB, "--part 1/3 -y -o", parts[0], change)
        assert re.match(f"halo: 1.mkv.part does not belong .*{cause}", self.join(parts))

    @pytest.mark.parametrize("name", ["taps", "mask.png"])
    def test_a_file_with_other_contents(self, parts, name):
        Path("taps").write_text("1 2 1" if name == "mask.png" else "1 3 1")
        ffmpeg(pattern(), "-frames:v 1", "-vf hflip" * (name == "mask.png"), "mask.png")
        halo("b-frames.mp4", self.JOB, "--part 2/3 -y -o", parts[1])
        assert "kernel file, mask" in self.join(parts)

    def test_other_names_and_hardware_are_not_foreign(self, parts):
        for name in "taps", "mask.png", "b-frames.mp4":
            os.rename(name, "moved-" + name)
        job = "--preset fast --crf 30 -f kernel=mask=moved-mask.png:file=moved-taps -E threads=1"
        halo("moved-b-frames.mp4", job, "--isa baseline --part 2/3 -y -o", parts[1])
        halo("--join", parts, "-o out.mkv")

    def test_wrong_usage(self, parts):
        assert "is not a part" in self.join(parts, "b-frames.mp4")
        assert "--crf belongs" in self.join(parts, "--crf 1", status=2)
        assert "one of the parts" in refusal("--join", parts, "-y -o", parts[0], status=1)
        assert "--join" in refusal(parts[0], "-o out.mkv", status=2)
        outputs = "1/3", "1/3 -o a.png", "1/3 -o a.gif", "1/3 --loop -o a"
        for rest in "0/3 -o a", "4/3 -o a", "1 -o a", *outputs:
            refusal("b-frames.mp4 --part", rest, status=2)
        piped = ffmpeg(pattern(), "-f nut -")
        assert "needs a file" in refusal("- --part 1/2 -o a", input=piped, status=2)
        assert "ends before" in refusal("b-frames.mp4 --start 9 --part 2/2 -o a", status=1)


def test_several_video_tracks_are_refused():
    ffmpeg(pattern(), "-map 0 -map 0 two.mkv")
    assert "one video track" in refusal("two.mkv --part 1/2 -o 1.part", status=1)


def test_an_interrupted_part_leaves_nothing(spawn):
    process = spawn(make_source(seconds=60), "-f nlmeans=search=31 --part 1/2 -o 1.part")
    wait_for(Path("1.partial.part").exists)
    process.send_signal(signal.SIGTERM)
    assert process.wait(TIMEOUT) == 130
    assert not list(Path().glob("*.part"))


def test_gnu_parallel_retries_a_part_that_was_killed():
    need_tools("parallel")
    source, job = make_source(seconds=8), "-f nlmeans,temporal --lossless"
    # The first try at part 2 is killed as soon as it has begun to write.
    Path("work").write_text(f"""
        {shlex.quote(HALO)} {source} {job} --part $1/3 -o $1.mkv.part &
        if [ $1 = 2 ] && mkdir tried 2>/dev/null; then
            until [ -e 2.mkv.partial.part ]; do sleep 0.001; done
            kill -KILL $!
        fi
        wait $!""")
    command = "parallel --sshlogin 2/: --retries 2 sh work ::: 1 2 3"
    environment = {**os.environ, "PARALLEL_HOME": os.getcwd()}
    subprocess.run(command.split(), env=environment, check=True, timeout=TIMEOUT)
    said = halo("--join", sorted(Path().glob("*.part")), "-o out.mkv").stderr
    assert "2.mkv.partial.part is left over" in said
    assert ffmpeg_hashes("out.mkv") == halo_hashes(source, "-f nlmeans,temporal")
