"""What it means for a transcode to lose nothing, checked through ffprobe."""

from fractions import Fraction
from pathlib import Path

import numpy as np
from harness import chapters, decode, ffmpeg, file_tags, frames, halo, packets, psnr, streams, tags
from pytest import approx

MILLISECOND = 0.00101
UNTAGGED = (None, "unknown", "unspecified", "reserved")
HDR10 = ("Mastering display metadata", "Content light level metadata")
REWRITTEN_TAGS = [
    "encoder",
    "major_brand",
    "minor_version",
    "compatible_brands",
    "duration",
    "vendor_id",
    "alpha_mode",
    "bps",
    "number_of_",
    "_statistics_",
    "handler_name",
    "creation_time",
    "software",
    "language",
]
FAST = {".webm": "-E deadline=realtime -E cpu-used=8", ".mp4": "--preset ultrafast"}


def is_video(stream):
    return stream["codec_type"] == "video" and not stream["disposition"]["attached_pic"]


def side_data(item, kind):
    wanted = [s for s in item.get("side_data_list", []) if s.get("side_data_type") == kind]
    return wanted[0] if wanted else None


def hdr10(stream, frame, kind):
    found = side_data(frame, kind) or side_data(stream, kind) or {}
    return {k: float(Fraction(v)) for k, v in found.items() if k != "side_data_type"}


def aspect(stream):
    ratio = stream.get("sample_aspect_ratio", "1:1").replace(":", "/")
    return float(Fraction(ratio)) or 1


def times(decoded):
    """A raw stream has no times, so its frames are counted off at its rate."""
    if any("best_effort_timestamp_time" not in frame for frame in decoded):
        return np.arange(len(decoded)) * duration(decoded[0])
    return np.array([float(frame["best_effort_timestamp_time"]) for frame in decoded])


def duration(frame):
    return float(frame.get("duration_time") or frame.get("pkt_duration_time") or 0)


def thumbnails(path, index, decoder=None):
    scale = "-vf scale=32:32:flags=area+accurate_rnd+full_chroma_int,format=rgb24 -f rawvideo"
    return np.frombuffer(decode(path, scale, stream=index, decoder=decoder), np.uint8).astype(int)


def check_picture(old, first, new, made, lost):
    size, ratio = [first["width"], first["height"]], aspect(old)
    if (side_data(old, "Display Matrix") or {}).get("rotation", 0) % 180:
        size, ratio = size[::-1], 1 / ratio
    assert not side_data(new, "Display Matrix")
    if [new["width"], new["height"]] != size:
        assert [new["width"], new["height"]] == [n + n % 2 for n in size]
        assert "odd size" in lost
    assert aspect(new) == approx(ratio, rel=0.002)

    if first["pix_fmt"] in ("bgra", "rgba", "rgb24", "bgr24"):
        assert (made["pix_fmt"], made["color_space"]) == ("yuv420p", "bt709")
    else:
        assert made["pix_fmt"].replace("j", "") == first["pix_fmt"].replace("j", "")
        for key in ("color_range", "color_space", "color_primaries", "color_transfer"):
            # H.264 states limited range only beside other colour tags.
            assert first.get(key) in (*UNTAGGED, made.get(key, "tv"), new.get(key)), key
        if "420" in first["pix_fmt"]:
            siting = (made.get("chroma_location"), new.get("chroma_location"))
            assert first.get("chroma_location") in (*UNTAGGED, *siting)

    if first["interlaced_frame"] and "the field order" not in lost:
        order = ("bb", "tt")[made["top_field_first"]] if made["interlaced_frame"] else None
        assert (order or new["field_order"]) == ("bb", "tt")[first["top_field_first"]]
    for kind in HDR10:
        assert hdr10(new, made, kind) == approx(hdr10(old, first, kind), abs=1e-4)
    if side_data(old, "DOVI configuration record"):
        assert "Dolby Vision" in lost and not side_data(new, "DOVI configuration record")
    if tags(old).get("alpha_mode") == "1":
        assert tags(new).get("alpha_mode") == "1" or "alpha" in lost


def check_video(source, output, old, new, lost):
    """Returns how far the output's clock is from the source's."""
    before, after = frames(source, old["index"]), frames(output, new["index"])
    assert len(after) == len(before)
    shifts = times(after) - times(before)
    assert np.ptp(shifts) <= MILLISECOND
    if output.suffix == ".mp4" and duration(before[-1]) and not before[0]["interlaced_frame"]:
        end = float(new["start_time"]) + float(new["duration"])
        assert end - times(after)[-1] == approx(duration(before[-1]), abs=2 * MILLISECOND)
    check_picture(old, before[0], new, after[0], lost)
    assert psnr(thumbnails(source, old["index"]), thumbnails(output, new["index"])) > 27
    return shifts[0]


def sound(path, stream):
    """Mono samples at 8 kHz, and the time of the first."""
    mono = "-ac 1 -ar 8000 -f f32le"
    if stream["codec_name"] == "amr_nb":  # ffmpeg 5.1 decodes all of it only as a bare stream
        raw = ffmpeg("-i -", mono, "-", input=decode(path, "-c copy -f amr", stream="a"))
    else:
        raw = decode(path, mono, stream=stream["index"])
    start = float(frames(path, stream["index"])[0]["best_effort_timestamp_time"])
    return np.frombuffer(raw, "<f4"), start


def check_audio(source, output, old, new, shift):
    assert new["channels"] == old["channels"]
    before, after = packets(source, old["index"]), packets(output, new["index"])
    if new["codec_name"] == old["codec_name"]:
        if source.suffix not in (".ts", ".mts") or old["codec_name"] != "aac":  # loses its ADTS
            assert [p["data_hash"] for p in after] == [p["data_hash"] for p in before]
        moved = float(after[-1]["pts_time"]) - float(before[-1]["pts_time"])
        assert moved == approx(shift, abs=1.5 * MILLISECOND)
        return
    (heard, old_start), (made, new_start) = sound(source, old), sound(output, new)
    assert new_start + len(made) / 8000 == approx(old_start + shift + len(heard) / 8000, abs=0.05)
    if heard.any():
        # The sound must match itself best where the picture's shift says that it lies.
        offset = round((old_start + shift - new_start) * 8000)
        match = [
            heard[500:-900] @ made[500 + lag :][: len(heard) - 1400]
            for lag in range(offset - 24, offset + 25)
        ]
        assert max(match[24 - 10 : 24 + 11]) >= 0.98 * max(match) > 0


def cues(path, stream):
    text = decode(path, "-f srt", stream=stream["index"]).decode()
    return [line for line in text.splitlines() if line and "-->" not in line]


def check_subtitles(source, output, old, new, shift):
    if new["codec_name"] != old["codec_name"]:
        assert cues(output, new) == cues(source, old)
    starts = [
        [float(p["pts_time"]) for p in packets(path, stream["index"]) if int(p["size"]) > 2]
        for path, stream in ((source, old), (output, new))
    ]
    expected = np.maximum.accumulate([max(start + shift, 0) for start in starts[0]])
    # Matroska joins the packets that make up one picture subtitle.
    assert np.unique(starts[1]) == approx(np.unique(expected), abs=1.5 * MILLISECOND)


def check_tags(old, new, lost):
    for key, value in old.items():
        if not key.startswith(tuple(REWRITTEN_TAGS)) and f"the tag {key}" not in lost:
            assert new.get(key) == value, key


def check_labels(old, new, container, lost):
    if tags(old).get("language", "und") != "und":
        assert tags(new)["language"] == tags(old)["language"]
    kept = {**tags(new)}
    if container == ".mp4" and "title" in tags(old):
        kept["title"] = kept.get("name", kept["handler_name"])
    check_tags(tags(old), kept, lost)
    for flag in ("default", "forced"):
        assert new["disposition"][flag] or not old["disposition"][flag]


def check_chapters(source, output, shift):
    before, after = chapters(source), chapters(output)
    assert [tags(chapter) for chapter in after] == [tags(chapter) for chapter in before]
    for old, new in list(zip(before, after, strict=True))[1:]:
        assert float(new["start_time"]) == approx(float(old["start_time"]) + shift, abs=0.002)


def check_transcode(source, container):
    source, output = Path(source), Path("out" + container)
    lost = halo(source, "-o", output, FAST.get(container, FAST[".mp4"])).stderr
    assert lost.count("cannot carry") <= 1
    before = [s for s in streams(source) if f"track {s['index']} (" not in lost]
    after = streams(output)

    def pairs(matches):
        return list(zip(filter(matches, before), filter(matches, after), strict=True))

    shift, *other_shifts = [check_video(source, output, *pair, lost) for pair in pairs(is_video)]
    assert other_shifts == approx([shift] * len(other_shifts), abs=MILLISECOND)
    audio = pairs(lambda stream: stream["codec_type"] == "audio")
    assert len(audio) == len(streams(source, "audio"))
    for pair in audio:
        check_audio(source, output, *pair, shift)
    subtitles = pairs(lambda stream: stream["codec_type"] == "subtitle")
    for pair in subtitles:
        check_subtitles(source, output, *pair, shift)
    for pair in pairs(is_video) + audio + subtitles:
        check_labels(*pair, container, lost)
    if "cover art" not in lost:
        for old, new in pairs(lambda stream: stream["disposition"]["attached_pic"]):
            covers = packets(source, old["index"]) + packets(output, new["index"])
            assert len(covers) == 2 and covers[0]["data_hash"] == covers[1]["data_hash"]
    check_chapters(source, output, shift)
    check_tags(file_tags(source), {**tags(after[0]), **file_tags(output)}, lost)
    return lost
