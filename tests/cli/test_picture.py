"""Colour, depth, rotation and size, and the encoders that are chosen for them."""

import struct
from pathlib import Path

import numpy as np
import pytest
from faithful import HDR10, check_transcode, side_data
from harness import (
    DEMO,
    MEDIA,
    decode,
    ffmpeg,
    ffmpeg_hashes,
    frame_times,
    frames,
    halo,
    halo_hashes,
    need_encoder,
    pattern,
    pictures,
    psnr,
    refusal,
    video,
    write_clip,
)

CONTAINERS = [".mp4", ".mkv", ".webm"]
HDR_TAGS = "-vf setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084:range=tv"
MASTERING = "G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50)"


@pytest.mark.parametrize(
    ("source", "output", "codec", "pixel_format"),
    [
        ("demo.mp4", "out.mp4", "h264", "yuv420p"),
        ("demo.mp4", "out.MOV", "h264", "yuv420p"),
        ("demo.mp4", "out.mkv", "h264", "yuv420p"),
        ("demo.mp4", "out.webm", "vp9", "yuv420p"),
        ("demo.mp4", "out.mpg", "mpeg1video", "yuv420p"),
        ("demo.mp4", "out.wmv", "msmpeg4v3", "yuv420p"),
        ("demo.mp4", "out.avi", "h264", "yuv420p"),
        ("demo.mp4", "out.gif", "gif", "bgra"),
        ("deep.mkv", "out.mp4", "hevc", "yuv420p10le"),
        ("deep.mkv", "out.webm", "vp9", "yuv420p10le"),
    ],
)
def test_extension_picks_an_encoder_that_looks_like_the_source(source, output, codec, pixel_format):
    halo(MEDIA / source, "--frames 8 -o", output)
    assert (video(output)["codec_name"], video(output)["pix_fmt"]) == (codec, pixel_format)
    before, after = (pictures(path, "rgb24", "-frames 8") for path in (MEDIA / source, output))
    assert psnr(before, after) > (35 if source == "demo.mp4" else 29)


@pytest.mark.parametrize(
    ("encoder", "output"),
    [
        ("prores_ks", "out.mov"),
        ("hevc", "out.mp4"),
        ("mpeg4", "out.mp4"),
        ("mjpeg", "out.avi"),
        ("libaom-av1", "out.mkv"),
        ("mpeg2video", "out.ts"),
        ("libvpx", "out.webm"),
    ],
)
def test_named_encoders(encoder, output):
    if encoder.startswith("lib"):
        need_encoder(encoder)
    halo(DEMO, "--frames 3 -c", encoder, "-o", output)
    assert psnr(pictures(output, "rgb24"), pictures(DEMO, "rgb24", "-frames 3")) > 33


@pytest.mark.parametrize("output", ["out.avi", "out.mov", "out.mkv"])
@pytest.mark.parametrize("layout", ["rgb24", "bgr0", "rgba", "yuv444p", "yuv420p10le", "gray"])
def test_raw_video_is_written_in_a_layout_that_the_container_can_name(layout, output):
    ffmpeg("-i", DEMO, f"-frames 2 -an -s 322x180 -pix_fmt {layout} -c:v rawvideo in.nut")
    halo("in.nut -c rawvideo -o", output)
    assert psnr(pictures(output, "rgb24"), pictures("in.nut", "rgb24")) > 33


def test_quality_options_reach_the_encoder():
    halo(DEMO, "--frames 5 --crf 40 --preset ultrafast -E x264-params=keyint=3 -o out.mp4")
    settings = Path("out.mp4").read_bytes()
    assert all(s in settings for s in (b"crf=40.0", b"subme=0", b"keyint=3 "))


@pytest.mark.parametrize("encoder", ["mpeg4", "flv", "libxvid", "libtheora", "snow"])
def test_a_named_bit_rate_is_spent(encoder):
    need_encoder(encoder)
    ffmpeg("-f lavfi -i testsrc2=size=352x288:duration=8 -preset ultrafast -qp 0 in.mp4")
    halo("in.mp4 -E b=500k -o out.nut -c", encoder)
    assert Path("out.nut").stat().st_size == pytest.approx(8 * 500_000 / 8, rel=0.35)
    assert frame_times("out.nut") == pytest.approx(frame_times("in.mp4"), abs=0.001)


@pytest.mark.parametrize("encoder", ["vc2", "h261", "libxvid", "snow", "speedhq"])
def test_rare_encoders_look_like_their_source(encoder):
    need_encoder(encoder)
    ffmpeg("-f lavfi -i testsrc2=size=352x288:duration=1 -preset ultrafast -qp 0 in.mp4")
    halo("in.mp4 -o out.nut -c", encoder)
    assert psnr(pictures("out.nut").astype(int), pictures("in.mp4")) > 40


def test_h261_has_no_key_frames_and_is_not_damaged():
    ffmpeg(pattern("176x144"), "in.h261")
    assert halo_hashes("in.h261") == ffmpeg_hashes("in.h261")


@pytest.mark.parametrize("ingest", ["auto", "bgr"])
@pytest.mark.parametrize("color_range", ["tv", "pc"])
@pytest.mark.parametrize("matrix", ["bt709", "smpte170m"])
def test_contrast_and_hue_survive(matrix, color_range, ingest):
    bars = np.array([[30 + 190 * (n >> bit & 1) for bit in range(3)] for n in range(8)]).repeat(
        32, 0
    )
    ramp = np.arange(256)[:, None].repeat(3, 1)
    picture = np.stack([bars] * 16 + [ramp] * 16).astype(np.uint8)
    to_yuv = f"scale=out_color_matrix={matrix}:out_range={color_range}:flags=accurate_rnd"
    labels = f"setparams=colorspace={matrix}:range={color_range}:color_primaries=bt470bg"
    write_clip(
        "in.mkv",
        picture,
        "rgb24",
        "256x32",
        f"-vf {to_yuv},format=yuv420p,{labels}",
        "-color_range",
        color_range,
    )

    halo("in.mkv -f box=1 --crf 1 -o out.mp4 --ingest", ingest)
    stream = video("out.mp4")
    expected = (matrix, color_range) if ingest == "auto" else ("bt709", "tv")
    assert (stream["color_space"], stream["color_range"]) == expected
    assert stream["color_primaries"] == "bt470bg"
    shown = pictures("out.mp4", "rgb24")[0]
    assert abs(shown[6, 16::32] - bars[16::32]).max() <= 3
    assert abs(shown[26] - ramp).max() <= 2


def test_rgb_becomes_tagged_420():
    ffmpeg(pattern("320x240", 0.2), "-c:v png in.mov")
    check_transcode("in.mov", ".mp4")
    stream = video("out.mp4")
    keys = ("color_range", "color_primaries", "color_transfer", "chroma_location")
    assert [stream[key] for key in keys] == ["tv", "bt709", "bt709", "left"]


@pytest.mark.parametrize("container", CONTAINERS)
def test_hdr_ramp_and_metadata_survive(container):
    ramp = np.concatenate([np.arange(1024).repeat(32), np.full(1024 * 16, 512)]).astype("<u2")
    settings = f"lossless=1:log-level=none:master-display={MASTERING}:max-cll=1000,400"
    write_clip(
        "in.mp4",
        ramp,
        "yuv420p10le",
        "256x128",
        "-c:v libx265",
        HDR_TAGS,
        ["-x265-params", settings],
    )
    assert all(side_data(frames("in.mp4")[0], kind) for kind in HDR10)
    check_transcode("in.mp4", container)

    halo("in.mp4 -y --lossless -o out" + container)
    assert decode("out" + container, "-f rawvideo") == ramp.tobytes()
    # By now the metadata may be in the container alone.
    Path("out" + container).rename("second" + container)
    check_transcode("second" + container, ".mp4" if container != ".mp4" else ".mkv")


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("in.mov", "-c:v mpeg2video -vf setfield=bff,setsar=4/3 -flags +ildct -q 2"),
        (
            "in.mkv",
            "-pix_fmt yuv420p -vf setfield=tff -flags +ildct -chroma_sample_location topleft",
        ),
        ("in.mov", "-c:v prores_ks -vf setfield=tff -flags +ildct"),
        ("in.avi", "-c:v mjpeg -pix_fmt yuvj422p -q 2"),
        ("in.mkv", f"-pix_fmt yuv420p10le {HDR_TAGS.replace('smpte2084', 'arib-std-b67')}"),
        ("in.webm", "-pix_fmt yuva420p"),
        ("in.webm", "-pix_fmt yuv420p -s 161x121"),
        ("in.dv", "-s 720x576 -pix_fmt yuv420p -frames 3"),
    ],
)
def test_kinds_of_picture(source, options, container):
    ffmpeg(pattern("160x120", 0.4), options, source)
    check_transcode(source, container)


def test_alpha_is_kept_or_named():
    source = MEDIA / "alpha.mkv"
    assert "cannot carry: alpha" in halo(source, "-o out.mp4").stderr
    assert "cannot carry" not in halo(source, "-o out.webm").stderr
    halo("out.webm --lossless -o again.mkv")
    assert psnr(pictures("again.mkv", "rgba")[..., 3], pictures(source, "rgba")[..., 3]) > 40


def set_matrix(path, a, b, c, d):
    data = bytearray(Path(path).read_bytes())
    at = data.rindex(b"tkhd") + 44
    data[at : at + 20] = struct.pack(">5i", a << 16, b << 16, 0, c << 16, d << 16)
    Path(path).write_bytes(data)


TURNS = {
    "90": ((0, 1, -1, 0), lambda p: np.rot90(p, -1, (1, 2))),
    "180": ((-1, 0, 0, -1), lambda p: np.rot90(p, 2, (1, 2))),
    "270": ((0, -1, 1, 0), lambda p: np.rot90(p, 1, (1, 2))),
    "mirrored": ((-1, 0, 0, 1), lambda p: p[:, :, ::-1]),
    "transposed": ((0, 1, 1, 0), lambda p: p.transpose(0, 2, 1, 3)),
}


@pytest.mark.parametrize(
    ("turn", "pixel_format"),
    [*((turn, "yuv420p") for turn in TURNS), ("90", "yuv420p10le"), ("270", "yuv422p")],
)
def test_rotated_video_is_upright(turn, pixel_format):
    ffmpeg(pattern("80x48", 0.2), "-pix_fmt", pixel_format, "in.mp4")
    matrix, apply = TURNS[turn]
    upright = apply(pictures("in.mp4"))
    set_matrix("in.mp4", *matrix)
    assert halo_hashes("in.mp4") == ffmpeg_hashes("in.mp4") or pixel_format == "yuv422p"
    for output in ("out.mp4", "out.mkv", "out.y4m"):
        halo("in.mp4 -o", output)
        assert not side_data(video(output), "Display Matrix")
        assert psnr(pictures(output), upright) > 35


@pytest.mark.parametrize("pixel_format", ["gray", "gray16be", "rgb24", "rgba"])
def test_every_pixel_size_turns_exactly(pixel_format):
    ffmpeg(pattern("83x45", 0.04), "-pix_fmt", pixel_format, "-c:v png in.mp4")
    for matrix, _ in TURNS.values():
        set_matrix("in.mp4", *matrix)
        assert halo_hashes("in.mp4") == ffmpeg_hashes("in.mp4", "-pix_fmt", pixel_format)


def test_filters_see_the_upright_picture():
    ffmpeg(pattern("80x48", 0.2), "-vf setsar=2 -pix_fmt yuv420p in.mp4")
    set_matrix("in.mp4", *TURNS["90"][0])
    ffmpeg("-i in.mp4 upright.y4m")
    assert halo_hashes("in.mp4", "-f box=9:height=1") == halo_hashes(
        "upright.y4m", "-f box=9:height=1"
    )
    halo("in.mp4 -o out.mp4")
    assert video("out.mp4")["sample_aspect_ratio"] == "1:2"


def with_captions(stream):
    """Puts a different pair of CEA-608 letters before each frame of raw H.264."""
    delimiter = b"\0\0\0\1\x09"
    units = stream.split(delimiter)[1:]
    payloads = [
        b"\xb5\x001GA94\x03\xc1\xff\xfc" + bytes([65 + n, 66]) + b"\xff" for n in range(len(units))
    ]
    return b"".join(
        delimiter
        + unit[:1]
        + b"\0\0\1\x06\x04"
        + bytes([len(payload)])
        + payload
        + b"\x80"
        + unit[1:]
        for unit, payload in zip(units, payloads, strict=True)
    )


def test_closed_captions_follow_their_frames():
    plain = ffmpeg(pattern(seconds=0.4), "-pix_fmt yuv420p -bf 0 -x264-params aud=1 -f h264 -")
    Path("in.h264").write_bytes(with_captions(plain))
    assert "cannot carry" not in halo("in.h264 -f gaussian=1 -E bf=0 -o out.mp4").stderr
    parts = Path("out.mp4").read_bytes().split(b"GA94")[1:]
    assert [part[3:6] for part in parts] == [bytes([0xFC, 65 + n, 66]) for n in range(10)]
    assert "cannot carry: closed captions" in halo("in.h264 -o out.webm").stderr


def test_a_repeated_frame_does_not_repeat_its_captions():
    source = pattern(seconds=2, rate=7)
    plain = ffmpeg(source, "-pix_fmt yuv420p -bf 0 -x264-params aud=1 -f h264 -")
    Path("in.h264").write_bytes(with_captions(plain))
    halo("in.h264 -o out.m2v")
    assert len(frames("out.m2v")) == 15
    parts = Path("out.m2v").read_bytes().split(b"GA94")[1:]
    assert [part[4] for part in parts] == [65 + n for n in range(14)]


@pytest.mark.parametrize("name", ["demo.mp4", "odd.mkv", "deep.mkv", "alpha.mkv", "interlaced.mkv"])
@pytest.mark.parametrize("container", [*CONTAINERS, ".mov"])
def test_lossless_is_exact_or_refused(name, container):
    arguments = MEDIA / name, "--frames 4 -f unsharp --lossless -o out" + container
    if (name, container) in [("odd.mkv", ".mp4"), ("alpha.mkv", ".mp4"), ("alpha.mkv", ".webm")]:
        assert ".mkv" in refusal(*arguments, status=2)
    else:
        halo(*arguments)
        assert ffmpeg_hashes("out" + container) == halo_hashes(
            MEDIA / name, "--frames 4 -f unsharp"
        )


@pytest.mark.parametrize("container", CONTAINERS)
def test_lossless_rgb(container):
    ffmpeg(pattern(seconds=0.2), "-c:v png in.mov")
    halo("in.mov --lossless -o out" + container)
    assert np.array_equal(pictures("out" + container, "rgb24"), pictures("in.mov", "rgb24"))


def test_lossless_at_any_size():
    random = np.random.default_rng(4)
    sizes = [
        (1, 1),
        (2, 3),
        (5, 1),
        (7, 7),
        (34, 18),
        (362, 290),
        (35, 19),
        *random.integers(1, 400, (10, 2)),
    ]
    for width, height in sizes:
        samples = random.integers(
            256, size=width * height + 2 * ((width + 1) // 2) * ((height + 1) // 2), dtype=np.uint8
        ).tobytes()
        source = f"- --input-format rawvideo --size {width}x{height}"
        halo(source, "-y --lossless -o out.mkv", input=samples)
        assert decode("out.mkv", "-f rawvideo") == samples, (width, height)


def test_lossless_refuses_a_lossy_encoder():
    assert "--lossless" in refusal(DEMO, "--lossless -c mpeg4 -o out.mp4", status=2)


def test_odd_size_repeats_the_edge():
    assert "113x67" in halo(MEDIA / "odd.mkv", "-E qp=0 -o out.mp4").stderr
    before, after = (
        pictures(p, "gray", "-vf extractplanes=y") for p in (MEDIA / "odd.mkv", "out.mp4")
    )
    assert np.array_equal(after, np.pad(before, [(0, 0), (0, 1), (0, 1), (0, 0)], "edge"))


def test_change_of_size_and_format_in_mid_stream():
    shapes = [("96x64", "yuv420p"), ("48x32", "yuv444p"), ("96x64", "yuv420p10le")]
    parts = [ffmpeg(pattern(size, 0.2), "-pix_fmt", name, "-f h264 -") for size, name in shapes]
    Path("in.h264").write_bytes(b"".join(parts))
    own = [halo_hashes("-", "-f gaussian=1", input=part) for part in parts]
    assert halo_hashes("in.h264", "-f gaussian=1") == sum(own, [])

    assert "shape to 48x32" in halo("in.h264 -o out.mp4").stderr
    assert [(f["width"], f["pix_fmt"]) for f in frames("out.mp4")] == [(96, "yuv420p")] * 15
    result = pictures("out.mp4")
    assert psnr(result[:5], result[10:]) > 35
    assert "shape to 48x32" in refusal("in.h264 --lossless -o out.mkv", status=1)


def test_change_of_proportions_gets_bars():
    white = "-f lavfi -i color=white:d=0.2:s={} -pix_fmt yuv420p -f h264 -"
    Path("in.h264").write_bytes(ffmpeg(white.format("128x64")) + ffmpeg(white.format("32x64")))
    halo("in.h264 --crf 1 -o out.mp4")
    last = pictures("out.mp4")[-1, :, :, 0]
    assert last[:, 48:80].min() > 250 and last[:, :48].max() < 5 and last[:, 80:].max() < 5


def test_gif_to_gif_is_exact():
    ffmpeg(
        "-i",
        MEDIA / "alpha.mkv",
        ["-vf", "split[a][b];[a]palettegen[p];[b][p]paletteuse"],
        "in.gif",
    )
    halo("in.gif -o out.gif")
    assert np.array_equal(pictures("out.gif", "rgba"), pictures("in.gif", "rgba"))
    assert list(frame_times("out.gif")) == list(frame_times("in.gif"))


@pytest.mark.parametrize("extension", ["png", "jpg", "bmp", "tiff"])
def test_single_image(extension):
    output = f"out.{extension}"
    assert "any frame but the first" in halo(DEMO, "--start 1 -o", output).stderr
    assert psnr(pictures(output, "rgb24"), pictures(DEMO, "rgb24", "-ss 1 -frames 1")) > 33
    assert "cannot carry" not in halo(output, "-o again.png").stderr
    assert psnr(pictures("again.png", "rgb24"), pictures(output, "rgb24")) > 40


def test_deep_image_stays_deep():
    write_clip("in.png", np.arange(48 * 64 * 3).astype(">u2") * 7, "rgb48be", "64x48", "-c:v png")
    halo("in.png -o out.png")
    assert ffmpeg_hashes("out.png") == ffmpeg_hashes("in.png")


def test_image_sequences():
    Path("100%d").mkdir()
    halo(MEDIA / "alpha.mkv", "-o 100%d/f%03d.png")
    assert sorted(p.name for p in Path("100%d").iterdir()) == [f"f00{n}.png" for n in range(1, 9)]
    halo("100%d/f%03d.png --rate 10 --lossless -o out.mkv")
    assert np.array_equal(pictures("out.mkv", "rgba"), pictures(MEDIA / "alpha.mkv", "rgba"))
    assert frame_times("out.mkv")[-1] == 0.7
