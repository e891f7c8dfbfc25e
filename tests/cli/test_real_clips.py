"""Files from real cameras, phones and editors. They belong to others, and may be absent."""

from fractions import Fraction

import pytest
from faithful import check_transcode, is_video
from harness import CLIPS, ffmpeg_hashes, halo, halo_hashes, streams
from parts import check_join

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


@each_clip
def test_parts_have_the_frames_and_tracks_of_the_whole(clip):
    chain = "-f temporal"
    slices = [halo_hashes(clip, chain, f"--part {number}/3") for number in (1, 2, 3)]
    assert sum(slices, []) == halo_hashes(clip, chain)
    if sum(map(is_video, streams(clip))) == 1:
        check_join(clip, f"{chain} --preset ultrafast", 3, ".mp4")
