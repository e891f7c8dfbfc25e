"""Changes of matrix, range and layout on the way to an encoder, judged sample by sample."""

from pathlib import Path

import numpy as np
import pytest
from harness import DEMO, decode, ffmpeg, halo, pictures, psnr

LUMA_SHARES = {"smpte170m": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020nc": (0.2627, 0.0593)}
SUBSAMPLING = {"yuv420p": (2, 2), "yuv422p": (1, 2), "yuv444p": (1, 1)}


def coding(matrix, color_range):
    """Codes are `weights @ rgb + offsets`."""
    red, blue = LUMA_SHARES[matrix]
    luma = np.array([red, 1 - red - blue, blue])
    u, v = ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)
    black, *spans = (16, 219, 224, 224) if color_range == "tv" else (0, 255, 255, 255)
    return np.diag(spans) @ [luma, u, v], np.array([black, 128, 128])


def recoloured(yuv, before, after):
    (old, old_offsets), (new, new_offsets) = coding(*before), coding(*after)
    return np.clip((yuv - old_offsets) @ (new @ np.linalg.inv(old)).T + new_offsets, 0, 255)


@pytest.mark.parametrize(
    ("before", "after", "layout", "width", "fields"),
    [
        (("bt709", "tv"), ("smpte170m", "pc"), "yuv420p", 70, 1),
        (("bt709", "tv"), ("smpte170m", "tv"), "yuv420p", 128, 2),
        (("smpte170m", "pc"), ("bt709", "tv"), "yuv422p", 66, 2),
        (("bt2020nc", "tv"), ("smpte170m", "pc"), "yuv444p", 65, 1),
    ],
)
def test_frames_take_the_matrix_and_range_of_the_first(before, after, layout, width, fields):
    height, (down, across) = 32, SUBSAMPLING[layout]
    random = np.random.default_rng(1)
    y = random.integers(0, 256, (height, width), np.uint8)
    u, v = random.integers(0, 256, (2, height // down, width // across), np.uint8)
    samples = y.tobytes() + u.tobytes() + v.tobytes()

    def encoded(matrix, color_range):
        raw = f"-f rawvideo -pixel_format {layout} -video_size {width}x{height}"
        tags = f"-colorspace {matrix} -color_range {color_range}"
        scan = "-vf setfield=tff -flags +ildct" if fields == 2 else ""
        return ffmpeg(raw, tags, "-i -", tags, scan, "-qp 0 -f h264 -", input=samples)

    Path("in.h264").write_bytes(encoded(*after) + encoded(*before))
    first, second = np.frombuffer(halo("in.h264 --format rawvideo -o -").stdout, np.uint8).reshape(
        2, -1
    )
    assert first.tobytes() == samples

    rows = np.arange(height)
    chroma_rows = rows // fields // down * fields + rows % fields
    under_luma = [plane[chroma_rows].repeat(across, 1) for plane in (u, v)]
    luma = recoloured(np.dstack([y, *under_luma]), before, after)[..., 0]
    chroma = recoloured(np.dstack([u * 0, u, v]), before, after)
    expected = np.concatenate([luma, chroma[..., 1], chroma[..., 2]], axis=None)
    assert np.abs(second - expected).max() < 0.55


@pytest.mark.parametrize("layout", ["yuv420p", "yuv420p10le", "yuv411p", "gray"])
@pytest.mark.parametrize("size", ["1280x720", "1281x721"])
def test_jpeg_of_a_high_definition_picture_keeps_its_colours(layout, size):
    ffmpeg("-i", DEMO, f"-frames 1 -s {size} -pix_fmt {layout} -c:v ffv1 -level 1 in.mkv")
    halo("in.mkv -o out.jpg")
    assert psnr(pictures("out.jpg", "rgb24"), pictures("in.mkv", "rgb24")) > 40


def test_rgb_image_has_libswscales_exact_samples():
    halo(DEMO, "--frames 1 -o out.png")
    exact = "flags=bicubic+bitexact+accurate_rnd+full_chroma_int:in_h_chr_pos=0"
    expected = decode(DEMO, f"-frames 1 -vf scale={exact} -pix_fmt rgb24 -f rawvideo")
    assert decode("out.png", "-f rawvideo") == expected
