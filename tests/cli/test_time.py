"""Timestamps, sync, and spans."""

import struct
from pathlib import Path

import numpy as np
import pytest
from faithful import MILLISECOND
from harness import (
    DEMO,
    EVERY_FRAME,
    chapters,
    decode,
    ffmpeg,
    ffmpeg_hashes,
    frame_times,
    frames,
    halo,
    halo_hashes,
    packets,
    pattern,
    pictures,
    refusal,
    streams,
    tags,
    tone,
    video,
    write_clip,
)
from pytest import approx

CONTAINERS = ["mp4", "mkv", "webm"]
BEEP = "-f lavfi -i 'aevalsrc=0.5*cos(2*PI*1000*(t-1))*between(t\\,1\\,1.1):s=48000:d=2'"
FLASH = "-f lavfi -i color=s=64x48:r=25:d=2,geq=lum='16+219*between(T\\,0.99\\,1.1)':cb=128:cr=128"


def flash_and_beep(path, options):
    ffmpeg(FLASH.split(), BEEP, options, path)


def beep_after_flash(path):
    flash = frame_times(path)[np.argmax(pictures(path).mean((1, 2, 3)) > 128)]
    sound = np.frombuffer(decode(path, "-ac 1 -ar 48000 -f f32le", stream="a"), "<f4")
    start = float(frames(path, "a")[0]["best_effort_timestamp_time"])
    return start + np.argmax(abs(sound) > 0.2) / 48000 - flash


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("in.mkv", "-c:a pcm_s16le -output_ts_offset 10"),
        ("in.mkv", "-c:a flac -af asetpts=PTS+0.3/TB"),
        ("in.mkv", "-c:a libopus"),
        ("in.mp4", "-c:a aac"),
        ("in.mp4", "-c:a aac -output_ts_offset -0.5"),
        ("in.mov", "-c:a pcm_s24le -vf setpts=PTS+0.2/TB -fps_mode passthrough"),
        ("in.ts", "-c:v libx264 -c:a ac3 -output_ts_offset 10"),
        ("in.avi", "-c:v mpeg4 -c:a pcm_s16le"),
    ],
)
def test_sound_stays_in_sync(source, options, container):
    flash_and_beep(source, options)
    halo(source, f"-o out.{container}")
    assert beep_after_flash(f"out.{container}") == approx(beep_after_flash(source), abs=MILLISECOND)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("codec", ["aac", "pcm_s16le"])
def test_sound_stays_in_sync_across_a_cut(codec, container):
    flash_and_beep("in.mov", f"-c:a {codec}")
    halo(f"in.mov --start 0.5 --duration 1 -o out.{container}")
    assert beep_after_flash(f"out.{container}") == approx(0, abs=MILLISECOND)
    sound = decode(f"out.{container}", "-ac 1 -ar 1000 -f u8", stream="a")
    assert len(sound) == approx(1000, abs=45)


@pytest.mark.parametrize("output", ["out.mp4", "out.mov", "out.webm"])
def test_a_gap_in_the_sound_stays_a_gap(output):
    flash_and_beep("in.mkv", "-c:a pcm_s16le -af 'aselect=not(between(t\\,0.2\\,0.7))'")
    halo("in.mkv -o", output)
    assert beep_after_flash(output) == approx(0, abs=MILLISECOND)


def retimed(path, milliseconds, codec="libx264"):
    """Writes frames at exactly these times, in an order that the muxer would refuse."""
    times = "+".join(f"eq(N\\,{n})*{time}" for n, time in enumerate(milliseconds))
    source = pattern(seconds=len(milliseconds) / 25)
    ffmpeg(source, ["-vf", f"settb=1/1000,setpts={times}"], EVERY_FRAME, f"-c:v {codec}", path)


@pytest.mark.parametrize("container", [*CONTAINERS, "mov", "ts", "flv"])
def test_variable_frame_rate(container):
    times = np.cumsum([0, 17, 33, 100, 17, 17, 100, 33, 500, 17, 100])
    retimed("in.mkv", times)
    halo(f"in.mkv -o out.{container}")
    result = frame_times(f"out.{container}")
    assert result - result[0] == approx(times / 1000, abs=1e-4)


def test_last_frame_keeps_its_duration():
    ffmpeg(pattern(seconds=0.5, rate=10), "-final_delay 200 in.gif")
    halo("in.gif -o out.mp4")
    assert float(video("out.mp4")["duration"]) == approx(2.4)
    halo("in.gif -o out.gif")
    assert float(packets("out.gif", "v")[-1]["duration_time"]) == approx(2)


@pytest.mark.parametrize("wrong", [80, 40])
def test_repeated_and_backward_times_are_repaired(wrong):
    retimed("good.mkv", [0, 40, 80, 0x123, 320, 360], "ffv1 -write_crc32 0")
    data = Path("good.mkv").read_bytes()
    at = int(packets("good.mkv", "v")[3]["pos"]) + 1  # the block's time, after its track number
    assert data[at : at + 2] == b"\x01\x23"
    Path("in.mkv").write_bytes(data[:at] + bytes([0, wrong]) + data[at + 2 :])
    halo("in.mkv --lossless -o out.mkv")
    assert ffmpeg_hashes("out.mkv") == ffmpeg_hashes("good.mkv")
    assert frame_times("out.mkv") == approx([0, 0.04, 0.08, 0.1, 0.32, 0.36])


def test_one_wild_time_does_not_move_the_rest():
    ffmpeg(pattern(), "-c:v flv in.flv")
    data = bytearray(Path("in.flv").read_bytes())
    data[int(packets("in.flv", "v")[10]["pos"]) + 4] = 0x40  # the top byte of the tag's time
    Path("in.flv").write_bytes(data)
    halo("in.flv -o out.mp4")
    times = frame_times("out.mp4")
    assert np.delete(times, 10) == approx(np.delete(np.arange(25) / 25, 10), abs=MILLISECOND)
    assert times[9] < times[10] < times[11]


def test_missing_times_are_counted_off():
    ffmpeg(pattern(rate=30), "-pix_fmt yuv420p in.h264")
    halo("in.h264 -o out.mp4")
    assert frame_times("out.mp4") == approx(np.arange(30) / 30, abs=1e-4)


def test_spliced_transport_streams_play_on():
    flash_and_beep("part.ts", "-c:v libx264 -mpegts_flags initial_discontinuity")
    Path("in.ts").write_bytes(Path("part.ts").read_bytes() * 2)
    halo("in.ts -o out.mkv")
    steps = np.diff(frame_times("out.mkv"))
    assert len(steps) == 99 and steps.min() > 0.039 and steps.max() < 0.2
    sound = [float(packet["pts_time"]) for packet in packets("out.mkv", "a")]
    half = len(sound) // 2
    assert sound[half] - sound[0] == approx(steps[:50].sum(), abs=0.0015)


def test_edit_list_hides_the_same_frames():
    ffmpeg("-ss 0.7 -i", DEMO, "-t 1 -c copy in.mp4")
    assert len(packets("in.mp4", "v")) > len(frames("in.mp4"))
    halo("in.mp4 --lossless -o out.mkv")
    assert ffmpeg_hashes("out.mkv") == ffmpeg_hashes("in.mp4")
    assert frame_times("out.mkv")[0] < 0.3


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("in.mp4", "-g 12"),
        ("in.mp4", "-g 1000 -sc_threshold 0"),
        ("in.mkv", "-g 12 -x264-params open-gop=1 -output_ts_offset 7"),
        ("in.mkv", "-g 12 -x264-params open-gop=1 -threads 1"),
        ("in.mkv", "-c:v libx265 -x265-params keyint=12:log-level=none"),
        ("in.ts", "-c:v mpeg2video -bf 2 -g 12"),
        ("in.mpg", "-c:v mpeg2video -bf 2 -g 12"),
        ("in.avi", "-c:v mpeg4 -bf 2"),
        ("in.flv", ""),
        ("in.h264", "-g 12"),
        ("in.gif", ""),
        ("in.y4m", ""),
    ],
)
def test_spans_are_frame_exact(source, options):
    ffmpeg(pattern(seconds=6), "" if "gif" in source else "-pix_fmt yuv420p", options, source)
    whole = halo_hashes(source)
    assert len(whole) == 150
    assert halo_hashes(source, "--frames 7") == whole[:7]
    assert halo_hashes(source, "--start 0.04 --duration 0.2") == whole[1:6]
    assert halo_hashes(source, "--start 3.81 --duration 1") == whole[96:121]
    assert halo_hashes(source, "--start 0:04.72 --frames 3 --duration 9") == whole[118:121]
    assert halo_hashes(source, "--start 5.76") == whole[144:]
    assert halo_hashes(source, "--start 5.96") == whole[149:]
    if source != "in.mp4":
        piped = Path(source).read_bytes()
        assert halo_hashes("-", "--start 3.8 --frames 2", input=piped) == whole[95:97]


def test_span_is_not_misled_by_false_key_frames():
    ffmpeg(pattern(seconds=6), "-c:v mpeg4 -g 50 -f mov in.mov")
    data = bytearray(Path("in.mov").read_bytes())
    table = data.rindex(b"stss") + 12
    assert struct.unpack_from(">3I", data, table) == (1, 51, 101)
    struct.pack_into(">3I", data, table, 1, 51, 90)
    Path("in.mov").write_bytes(data)
    assert halo_hashes("in.mov", "--start 3.8 --frames 2") == halo_hashes("in.mov")[95:97]


def test_start_beyond_the_end():
    assert "ends before --start" in refusal(DEMO, "--start 1:00 -o out.mp4", status=1)


def test_cut_where_the_picture_rests_keeps_the_sound():
    retimed("picture.mkv", [0, 40, 3000, 3040, 9000])
    ffmpeg("-i picture.mkv", tone(10), "-c:v copy -c:a pcm_s16le in.mkv")
    halo("in.mkv --start 1 --duration 4 -o out.mkv")
    assert frame_times("out.mkv") == approx([2, 2.04])
    assert len(decode("out.mkv", "-ar 1000 -f u8", stream="a")) == approx(4000, abs=2)


def test_picture_that_starts_minutes_after_the_sound():
    ffmpeg("-itsoffset 200", pattern(), tone(201), EVERY_FRAME, "-c:a ac3 -b:a 32k in.mkv")
    halo("in.mkv -o out.mkv")
    assert len(packets("out.mkv", "a")) == len(packets("in.mkv", "a"))
    assert frame_times("out.mkv") == approx(frame_times("in.mkv"), abs=0.01)


@pytest.mark.parametrize("container", ["mov", "avi", "flv", "ts", "nut", "m3u8"])
def test_sound_stays_in_sync_in_other_containers(container):
    flash_and_beep("in.mov", "-c:a pcm_s16le")
    halo(f"in.mov -o out.{container}")
    assert beep_after_flash(f"out.{container}") == approx(0, abs=MILLISECOND)


def test_pcm_is_cut_to_the_sample():
    ffmpeg(pattern(seconds=2), tone(2), "-c:a pcm_s16le in.mov")
    halo("in.mov --start 0.52 --frames 20 -o out.mov")
    whole, part = (decode(name, "-f s16le", stream="a") for name in ("in.mov", "out.mov"))
    assert part == whole[2 * 24960 : 2 * 63360]


@pytest.mark.parametrize("container", CONTAINERS)
def test_subtitles_chapters_and_timecode_follow_the_cut(container):
    cues = [(0, 1, "gone"), (1.5, 3, "across"), (3.5, 9, "last")]
    Path("in.srt").write_text(
        "".join(
            f"1\n00:00:{a:06.3f} --> 00:00:{b:06.3f}\n{text}\n\n".replace(".", ",")
            for a, b, text in cues
        )
    )
    chapter = "[CHAPTER]\nTIMEBASE=1/1\nSTART={}\nEND={}\ntitle={}\n"
    marks = [(0, 1, "gone"), (1, 3, "one"), (3, 5, "two"), (5, 6, "gone")]
    Path("in.txt").write_text(";FFMETADATA1\n" + "".join(chapter.format(*m) for m in marks))
    ffmpeg(pattern(seconds=6), "-i in.srt -i in.txt -c:s srt -g 5 -timecode 01:00:00:00 in.mkv")
    output = f"out.{container}"
    halo("in.mkv --start 2 --frames 50 -o", output)

    assert decode(output, "-f srt", stream="s").decode().split() == (
        [
            "1",
            "00:00:00,000",
            "-->",
            "00:00:01,000",
            "across",
            "2",
            "00:00:01,500",
            "-->",
            "00:00:02,000",
            "last",
        ]
    )
    assert [
        (float(c["start_time"]), float(c["end_time"]), tags(c)["title"]) for c in chapters(output)
    ] == [
        (0, 1, "one"),
        (1, 2, "two"),
    ]
    assert tags(video(output))["timecode"] == "01:00:02:00"


def test_a_cut_waits_for_sound_that_trails_untimed_pictures():
    ffmpeg(pattern(seconds=4), tone(4), "-c:v libx264 -pix_fmt yuv420p -c:a mp2 -f vob in.mpg")
    assert any("dts" not in packet for packet in packets("in.mpg", "V"))
    halo("in.mpg --frames 40 -o out.mkv")
    assert float(packets("out.mkv", "a")[-1]["pts_time"]) == approx(1.6, abs=0.04)


def test_every_video_track_is_cut_alike():
    ffmpeg(pattern(seconds=3), pattern("32x24", 3, 50), "-map 0 -map 1 -pix_fmt yuv420p in.mkv")
    halo("in.mkv --start 1 --frames 25 --lossless -o out.mkv")
    assert ffmpeg_hashes("out.mkv", stream="V:1") == ffmpeg_hashes("in.mkv", stream="V:1")[50:100]


@pytest.mark.parametrize(("rate", "output", "kept"), [(60, "out.gif", 50), (120, "out.mpg", 60)])
def test_a_codec_that_is_slower_than_the_source_keeps_its_pace(rate, output, kept):
    ffmpeg(pattern(rate=rate), "-pix_fmt yuv420p in.mp4")
    assert f"cannot carry: more than {kept} frames a second" in halo("in.mp4 -o", output).stderr
    durations = [float(packet["duration_time"]) for packet in packets(output, "V")]
    assert len(durations) == approx(kept, abs=1)
    assert sum(durations) == approx(1, abs=0.03)


@pytest.mark.parametrize(
    ("rate", "output", "shown"), [(15, "out.mpg", 23.976), (48, "out.m1v", 50), (7, "out.mxf", 7.5)]
)
def test_a_codec_that_is_faster_than_the_source_repeats_frames(rate, output, shown):
    ramp = (16 + np.arange(4 * rate)).repeat(64 * 48).astype(np.uint8)
    write_clip("in.mkv", ramp, "gray", "64x48", rate=rate)
    assert "cannot carry" not in halo("in.mkv -o", output).stderr
    levels = pictures(output).mean(axis=(1, 2, 3))
    assert len(levels) == approx(4 * shown, abs=1)
    assert levels == approx(16 + np.arange(len(levels)) * rate / shown, abs=2.5)


def test_loop_repeats_picture_and_sound():
    ffmpeg(pattern(), tone(), "-pix_fmt yuv420p -c:a pcm_s16le in.mkv")
    halo("in.mkv --loop --frames 60 --lossless -o out.mkv")
    assert ffmpeg_hashes("out.mkv") == (ffmpeg_hashes("in.mkv") * 3)[:60]
    assert frame_times("out.mkv") == approx(np.arange(60) / 25, abs=0.003)
    assert tags(streams("out.mkv", "audio")[0])["duration"].startswith("00:00:02.4")
    assert "--loop" in refusal(
        "- --loop --format null", input=Path("in.mkv").read_bytes(), status=2
    )


@pytest.mark.parametrize("container", ["ts", "m3u8", "flv", "mkv"])
def test_sound_is_timed_alike_in_every_pass_of_a_loop(container):
    ffmpeg(pattern(), tone(), f"-pix_fmt yuv420p -c:a aac in.{container}")
    halo(f"in.{container} --loop --frames 100 --lossless -o out.mkv")
    count = len(packets(f"in.{container}", "a"))
    times = np.array([float(packet["pts_time"]) for packet in packets("out.mkv", "a")])
    since_picture = times[: 3 * count].reshape(3, count) - frame_times("out.mkv")[:75:25, None]
    assert since_picture == approx(np.tile(since_picture[0], (3, 1)), abs=0.003)


def test_loop_leaves_room_for_a_last_picture_that_has_no_duration():
    ffmpeg(pattern(), "in.wmv")
    halo("in.wmv --loop --frames 100 --lossless -o out.mkv")
    assert frame_times("out.mkv") == approx(np.arange(100) / 25, abs=0.003)


def test_from_and_to_count_from_the_first_frame_whatever_the_start():
    chain = "-f fill:from=1:to=1.5"
    plain, whole = halo_hashes(DEMO), halo_hashes(DEMO, chain)
    assert [n for n in range(150) if whole[n] != plain[n]] == list(range(30, 45))
    assert halo_hashes(DEMO, chain, "--start 1.2 --frames 20") == whole[36:56]


def test_filters_that_look_ahead_keep_each_frame_and_its_time():
    times = np.cumsum([0, 17, 33, 100, 17, 17, 100, 33, 500, 17, 100])
    retimed("in.mkv", times)
    halo("in.mkv -f box=1:frames=64,temporal=5 -o out.mkv")
    assert frame_times("out.mkv") == approx(times / 1000, abs=1e-4)
