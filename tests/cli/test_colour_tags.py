"""Outputs that cannot say which matrix or range their samples have."""

import numpy as np
import pytest
from harness import ffmpeg, ffmpeg_hashes, halo, need_encoder, pictures, refusal, video

GREEN = np.array([32, 192, 64])
SMALL, LARGE = "352x288", "1280x720"


def write_green(size, matrix=None, color_range="tv"):
    """Writes in.mkv, in RGB unless it is given a matrix."""
    source = f"-f lavfi -i color=0x{bytes(GREEN.tolist()).hex()}:size={size},format=rgb24 -frames 1"
    to_yuv = f"-vf scale=out_color_matrix={matrix}:out_range={color_range},format=yuv420p"
    tagged = f"{to_yuv} -colorspace {matrix} -color_range {color_range} -c:v ffv1"
    ffmpeg(source, tagged if matrix else "-c:v png", "in.mkv")


def is_green(path, *reading):
    return abs(pictures(path, "rgb24", *reading) - GREEN).max() <= 4


@pytest.mark.parametrize(
    ("source", "output", "encoder", "assumed"),
    [
        ((SMALL,), "out.y4m", "", "bt601"),
        ((LARGE,), "out.y4m", "", "bt709"),
        ((SMALL, "bt709"), "out.rm", "", "bt601"),
        ((LARGE, "smpte170m", "pc"), "out.avi", "-c snow", "bt709"),
        ((SMALL, "smpte170m"), "out.mov", "-c dnxhd -E profile=dnxhr_sq", "bt709"),
    ],
)
def test_colours_are_converted_to_what_readers_assume(source, output, encoder, assumed):
    write_green(*source)
    assert "colour" not in halo("in.mkv -o", output, encoder).stderr
    assert is_green(output, f"-vf scale=in_color_matrix={assumed}:in_range=tv")


@pytest.mark.parametrize(
    ("source", "output", "lost"),
    [
        ((SMALL, "bt709"), "out.y4m", "the colour matrix (bt709)"),
        ((LARGE, "smpte170m"), "out.nut", "the colour matrix (smpte170m)"),
        ((SMALL, "smpte170m", "pc"), "out.avi --lossless", "the colour range (full)"),
        ((SMALL, "smpte170m", "pc"), "out.y4m", None),
        ((LARGE, "bt709"), "out.nut", None),
        ((SMALL, "bt709", "pc"), "out.mkv --lossless", None),
    ],
)
def test_exact_outputs_keep_their_samples_and_name_a_lost_tag(source, output, lost):
    write_green(*source)
    said = halo("in.mkv -o", output).stderr
    assert f"cannot carry: {lost}" in said if lost else "cannot carry" not in said
    assert ffmpeg_hashes(output.split()[0]) == ffmpeg_hashes("in.mkv")


def test_a_tiff_is_rgb():
    write_green(LARGE, "bt709")
    halo("in.mkv -o out.tiff")
    assert video("out.tiff")["pix_fmt"] == "rgb24"
    assert is_green("out.tiff")


def test_lossless_webp_takes_only_rgb():
    need_encoder("libwebp")
    write_green(SMALL, "bt709")
    assert "cannot keep" in refusal("in.mkv --lossless -o out.webp", status=2)
    write_green(SMALL)
    halo("in.mkv --lossless -o out.webp")
    assert (pictures("out.webp", "rgb24") == pictures("in.mkv", "rgb24")).all()


@pytest.mark.parametrize(("encoder", "name"), [("libtheora", "in.ogv"), ("tiff", "in.tiff")])
def test_a_large_picture_in_a_codec_with_one_matrix_is_read_with_it(encoder, name):
    need_encoder(encoder)
    write_green(LARGE, "smpte170m")
    ffmpeg("-i in.mkv -c:v", encoder, name)
    halo(name, "-o out.png")
    assert is_green("out.png")
