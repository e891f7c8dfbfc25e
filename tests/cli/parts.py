"""Makes and joins parts, and holds the result against a single run."""

from pathlib import Path

from harness import decode, halo, overview, packets, streams

# These tell of the bit stream or the file, which separate encodings do not share.
UNSHARED = {"filename", "size", "bit_rate", "max_bit_rate", "extradata_size", "avg_frame_rate"}


def make_parts(source, job, count, container=".mkv"):
    names = [f"{number}{container}.part" for number in range(1, count + 1)]
    for number, name in enumerate(names, 1):
        halo([source], job, f"--part {number}/{count} -y -o", name)
    return names


def description(path):
    found = overview(path)
    items = enumerate([found["format"], *found["streams"], *found["chapters"]])
    return {(n, key): item[key] for n, item in items for key in item.keys() - UNSHARED}


def timed_packets(path, stream):
    is_encoded = stream["codec_type"] == "video" and not stream["disposition"]["attached_pic"]
    keys = ["pts", "duration"] + ([] if is_encoded else ["data_hash", "side_data_list"])
    found = [[packet.get(key) for key in keys] for packet in packets(path, stream["index"])]
    return sorted(found, key=lambda packet: packet[0] or 0) if is_encoded else found


def check_join(source, job, count, container=".mkv", status=0):
    """The joined file has the single run's tracks and times, and if lossless its frames."""
    single, joined = Path("single" + container), Path("joined" + container)
    halo([source], job, "-y -o", single, status=status)
    names = make_parts(source, job, count, container)
    said = halo("--join", names[::-1], "-y -o", joined, status=status).stderr
    assert description(joined) == description(single)
    for stream in streams(single):
        assert timed_packets(joined, stream) == timed_packets(single, stream), stream["index"]
    checksums = [decode(path, "-xerror -f framemd5").splitlines() for path in (joined, single)]
    if "--lossless" in job:
        assert checksums[0] == checksums[1]
    assert len(checksums[0]) == len(checksums[1])
    return said
