"""Files from real cameras, phones and editors. They belong to others, and may be absent."""

from fractions import Fraction

import pytest
from faithful import check_transcode
from harness import CLIPS, ffmpeg_hashes, halo, halo_hashes

FILES = sorted(path for path in CLIPS.glob("*.*") if path.suffix != ".md")
ABSENT = pytest.param(None, marks=pytest.mark.skip(reason=f"there are no clips in {CLIPS}"))
each_clip = pytest.mark.parametrize("clip", FILES or [ABSENT], ids=lambda p: p and p.name)


@each_clip
def test_identity_has_the_checksums_of_ffmpeg(clip):
    decoder = "libvpx-vp9" if "alpha" in clip.name else None
    assert halo_hashes(clip) == ffmpeg_hashes(clip, decoder=decoder)


@each_clip
def test_a_span_has_the_frames_of_the_whole(clip):
    lines = halo(clip, "--format framemd5 -o -").stdout.decode().splitlines()
    tick = Fraction(next(line for line in lines if line.startswith("#tb")).split()[-1])
    whole = [line.split(",") for line in lines if not line.startswith("#")]
    middle = len(whole) // 2
    start = float((int(whole[middle][2]) - int(whole[0][2])) * tick)
    expected = [fields[5].strip() for fields in whole[middle : middle + 3]]
    assert halo_hashes(clip, f"--start {start:.3f} --frames 3") == expected


@each_clip
@pytest.mark.parametrize("container", [".mp4", ".mkv", ".webm"])
def test_transcode_loses_nothing(clip, container):
    check_transcode(clip, container)
