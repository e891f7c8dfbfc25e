"""Sound, subtitles, chapters, tags and the other things that travel with the picture."""

from pathlib import Path

import numpy as np
import pytest
from faithful import check_transcode
from harness import (
    EVERY_FRAME,
    chapters,
    decode,
    ffmpeg,
    ffmpeg_hashes,
    file_tags,
    halo,
    halo_hashes,
    packets,
    pattern,
    streams,
    tags,
    tone,
    video,
)
from pytest import approx

each_container = pytest.mark.parametrize("container", [".mp4", ".mkv", ".webm"])
PICTURE = "-pix_fmt yuv420p"
NOISE = "-f lavfi -i anoisesrc=d=1:c=pink:seed=1"


def make_film():
    Path("in.srt").write_text("1\n00:00:00,200 --> 00:00:00,700\nÇa va? <i>Oui</i>\n")
    Path("in.txt").write_text(
        ";FFMETADATA1\ntitle=Été\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=4\ntitle=One\n"
        "[CHAPTER]\nTIMEBASE=1/10\nSTART=4\nEND=10\ntitle=Two\n"
    )
    Path("font.ttf").write_bytes(b"glyphs")
    ffmpeg(pattern("32x32", 0.04), "cover.png")
    ffmpeg(
        pattern(), pattern("32x24", rate=10), NOISE, tone(), "-i in.srt -i in.txt",
        "-map 0 -map 2 -map 4 -map 1 -map 3 -map_metadata 5", PICTURE,
        "-c:a:0 flac -c:a:1 pcm_s16le -c:s srt -metadata:s:v:1 title=Side",
        "-metadata:s:a:0 language=fra -metadata:s:a:1 language=deu -metadata:s:s language=fra",
        "-disposition:a:0 0 -disposition:a:1 default -disposition:s forced",
        "-attach font.ttf -metadata:s:t:0 mimetype=font/ttf",
        "-attach cover.png -metadata:s:t:1 mimetype=image/png in.mkv",
    )  # fmt: skip


@each_container
def test_everything_in_a_film_is_kept_or_named(container):
    make_film()
    lost = check_transcode("in.mkv", container)
    expected = {".mkv": "", ".mp4": "the attachment font.ttf"}
    named = lost.partition("cannot carry: ")[2].partition("\n")[0]
    assert named == expected.get(container, "the attachment font.ttf, cover art")
    if container == ".mkv":
        assert tags(streams("out.mkv", "attachment")[0])["filename"] == "font.ttf"
        assert b"glyphs" in Path("out.mkv").read_bytes()


def test_every_video_track_is_filtered():
    make_film()
    halo("in.mkv -f gaussian=2 --lossless -o out.mkv")
    ffmpeg("-i in.mkv -map 0:V:1 -c copy second.mkv")
    assert ffmpeg_hashes("out.mkv", stream="V:1") == halo_hashes("second.mkv", "-f gaussian=2")


def test_no_metadata_strips_the_tags():
    make_film()
    halo("in.mkv --no-metadata -o out.mkv")
    assert set(file_tags("out.mkv")) == {"encoder"}
    kept = {key for stream in streams("out.mkv") for key in tags(stream)}
    assert kept == {"duration", "language", "filename", "mimetype"}
    assert len(chapters("out.mkv")) == 2


@each_container
@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("in.mp4", "-c:a aac -ac 6"),
        ("in.ts", "-c:v libx264 -c:a aac"),
        ("in.ts", "-c:v libx264 -c:a ac3 -ac 6"),
        ("in.m2ts", "-c:v libx264 -c:a pcm_bluray -ac 2"),
        ("in.flv", "-c:a nellymoser -ar 22050"),
        ("in.asf", "-c:a wmav2 -q:v 2"),
        ("in.avi", "-c:a adpcm_ms -q:v 2"),
        ("in.mov", "-c:a pcm_s24be -ar 96000"),
        ("in.webm", "-c:a libvorbis"),
    ],
)
def test_sound_is_copied_or_converted(source, options, container):
    ffmpeg(pattern(), NOISE, PICTURE, options, source)
    assert "cannot carry" not in check_transcode(source, container)


@pytest.mark.parametrize(
    ("source", "options", "output"),
    [
        ("in.wmv", "-c:a wmav2", "out.mov"),
        ("in.wmv", "-c:a wmav2", "out.nut"),
        ("in.avi", "-c:a mp2 -ac 2", "out.nut"),
        ("in.avi", "-c:a adpcm_ms", "out.mov"),
        ("in.avi", "-c:a pcm_alaw", "out.flv"),
        ("in.mkv", "-c:a tta", "out.mkv"),
        ("in.mp4", "-c:a aac", "out.mpg"),
        ("in.mp4", "-c:a aac -ac 6", "out.mpg"),
    ],
)
def test_sound_plays_whole_from_a_container_that_would_spoil_it(source, options, output):
    ffmpeg(pattern("96x64", 2), tone(2, 44100), PICTURE, options, source)
    halo(source, "-o", output)
    before, after = (
        np.frombuffer(decode(path, "-ac 1 -ar 8000 -f s16le", stream="a"), np.int16)
        for path in (source, output)
    )
    assert len(after) == approx(len(before), abs=800)
    assert after.std() == approx(before.std(), rel=0.1)


def test_lossless_converts_sound_losslessly():
    ffmpeg(pattern(), NOISE, PICTURE, "-c:a pcm_s16le in.mov")
    halo("in.mov --lossless -o out.mp4")
    assert decode("out.mp4", "-f s16le", stream="a") == decode("in.mov", "-f s16le", stream="a")


@each_container
def test_quicktime_subtitles_timecode_and_custom_tags(container):
    Path("in.srt").write_text("1\n00:00:00,200 --> 00:00:00,700\nHello\n")
    ffmpeg(
        pattern(rate="30000/1001"), "-i in.srt -c:s mov_text", PICTURE, "-timecode '00:15:45;28'",
        "-metadata com.example.lens=wide -metadata title=Trip -movflags use_metadata_tags in.mov",
    )  # fmt: skip
    assert "cannot carry" not in check_transcode("in.mov", container)
    assert tags(video("out" + container))["timecode"] == "00:15:45;28"
    assert file_tags("out" + container)["com.example.lens"] == "wide"


def test_subtitles_that_are_not_utf8_are_kept():
    Path("in.srt").write_bytes("1\n00:00:00,200 --> 00:00:00,700\nÇa va\n".encode("latin-1"))
    ffmpeg(pattern(), "-i in.srt -c:s copy in.mkv")
    halo("in.mkv -o out.mp4")
    assert "Ça va" in decode("out.mp4", "-f srt", stream="s").decode()


def test_gopro_telemetry_is_kept_in_mp4_and_named_elsewhere():
    Path("telemetry").write_bytes(b"DEVC" * 64)
    ffmpeg(pattern(), "-f data -i telemetry -map 0 -map 1 -c:d copy -c:v libx264", PICTURE, "in.ts")
    ffmpeg("-i in.ts -map 0 -c copy -tag:d gpmd -bsf:d setts=duration=9000 in.mp4")
    assert "cannot carry" not in halo("in.mp4 -o out.mp4").stderr
    assert streams("out.mp4", "data")[0]["codec_tag_string"] == "gpmd"
    assert packets("out.mp4", "d")[0]["data_hash"] == packets("in.mp4", "d")[0]["data_hash"]
    assert "cannot carry: track 1 (data, gpmd)" in halo("in.mp4 -o out.mkv").stderr


def test_losses_that_show_only_in_the_frames_join_the_same_line():
    gaps = "-vf 'select=not(between(n\\,5\\,15)),setparams=color_trc=smpte2084'"
    ffmpeg(pattern(), tone(), gaps, EVERY_FRAME, "in.mkv")
    lost = halo("in.mkv -o out.y4m").stderr.splitlines()[0]
    assert all(words in lost for words in ("HDR", "(audio", "variable frame rate"))


def test_outputs_without_sound_say_so():
    make_film()
    named = halo("in.mkv -o out.y4m").stderr
    assert named.count("cannot carry") == 1
    assert all(
        word in named for word in ("(audio, flac)", "(video, h264)", "chapters", "cover art")
    )


HIDE = "-f fill=color=black:rect=32x24+32+24"


@pytest.mark.parametrize("container", [".mp4", ".mkv"])
def test_a_region_takes_cover_art_and_location_with_it(container):
    make_film()
    ffmpeg(
        "-i in.mkv -map 0:V:0 -map 0:v:2 -c copy -map_chapters -1",
        "-metadata location=+48.85+002.35/ in.mp4",
    )
    halo("in.mp4 -f gaussian -o plain" + container)
    assert len(streams("plain" + container)) == 2 and "location" in file_tags("plain" + container)
    assert "location tags, cover art" in halo("in.mp4", HIDE, "-o out" + container).stderr
    assert len(streams("out" + container)) == 1
    assert not any("location" in key for key in file_tags("out" + container))


def test_a_region_follows_a_second_track_and_a_change_of_size():
    white = "-f lavfi -i color=white:d=0.2:s={}"
    sizes = ("64x48", "128x96")
    Path("in.h264").write_bytes(b"".join(ffmpeg(white.format(s), "-f h264 -") for s in sizes))
    ffmpeg(*map(white.format, sizes), "-map 0 -map 1 in.mkv")
    halo("in.h264", HIDE, "--crf 1 -o resized.mkv")
    halo("in.mkv", HIDE, "--lossless -o two.mkv")
    for path, track in [("resized.mkv", "V:0"), ("two.mkv", "V:1")]:
        raw = decode(path, "-s 8x6 -sws_flags area -pix_fmt gray -f rawvideo", stream=track)
        last = np.frombuffer(raw[-48:], np.uint8).reshape(6, 8)
        assert last[3:, 4:].max() < 10 and last[:3].min() > 245 and last[:, :4].min() > 245


def test_a_mask_image_reaches_the_chain():
    ffmpeg("-f lavfi -i color=white:s=64x48 -frames 1 mask.png")
    ffmpeg(pattern(seconds=0.2), PICTURE, "in.y4m")
    assert halo_hashes("in.y4m", "-f fill:mask=mask.png") == halo_hashes("in.y4m", "-f fill")
