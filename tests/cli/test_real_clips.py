"""Files from real cameras, phones and editors. They belong to others, and may be absent."""

import pytest
from faithful import check_transcode
from harness import CLIPS, ffmpeg_hashes, halo_hashes

FILES = sorted(path for path in CLIPS.glob("*.*") if path.suffix != ".md")
ABSENT = pytest.param(None, marks=pytest.mark.skip(reason=f"there are no clips in {CLIPS}"))
each_clip = pytest.mark.parametrize("clip", FILES or [ABSENT], ids=lambda p: p and p.name)


@each_clip
def test_identity_has_the_checksums_of_ffmpeg(clip):
    decoder = "libvpx-vp9" if "alpha" in clip.name else None
    assert halo_hashes(clip) == ffmpeg_hashes(clip, decoder=decoder)


@each_clip
@pytest.mark.parametrize("container", [".mp4", ".mkv", ".webm"])
def test_transcode_loses_nothing(clip, container):
    check_transcode(clip, container)
