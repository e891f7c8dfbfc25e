"""Long runs hold memory and file descriptors flat, and no damaged file crashes or hangs halo."""

import os
import random
import re
import resource
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import DEMO, HALO, MEDIA, PATIENCE, SANITIZED, ffmpeg, interrupt, pattern, tone
from servers import Server, sending, stalling

GROWTH_KB = 1000


def usage(process):
    """Resident kilobytes, open files and threads."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    resident, threads = (
        int(re.search(rf"{key}:\s+(\d+)", status)[1]) for key in ("VmRSS", "Threads")
    )
    return resident, len(os.listdir(f"/proc/{process.pid}/fd")), threads


def assert_flat(early, late):
    assert SANITIZED or late[0] - early[0] < GROWTH_KB, (early, late)
    assert late[1] <= early[1] and late[2] <= early[2], (early, late)


@pytest.mark.parametrize("looping", ["in the file", "by halo"])
def test_a_hundred_thousand_frames(spawn, looping, monkeypatch):
    # With a heap for each thread, glibc takes over 1 MB more before it settles.
    monkeypatch.setenv("MALLOC_ARENA_MAX", "1")
    ffmpeg(pattern(seconds=8), tone(8, 8000), "-pix_fmt yuv420p -g 50 short.mp4")
    ffmpeg("-stream_loop 520 -i short.mp4 -c copy long.mp4")
    source = "long.mp4" if looping == "in the file" else "short.mp4 --loop"
    job = "-f gaussian=1,temporal --backend cpu --decoders 2 --format framemd5 -o -"
    process = spawn(source, job, stdout=subprocess.PIPE)
    samples = []
    for number, _ in enumerate(process.stdout):
        if number in (20_000, 100_000):
            samples.append(usage(process))
        if number == 100_000:
            break
    assert_flat(*samples)


def test_two_hundred_reconnections(spawn):
    low_delay = "-c:v libx264 -pix_fmt yuv420p -tune zerolatency"
    stream = ffmpeg(pattern(seconds=0.2), tone(0.2), low_delay, "-f mpegts -")
    samples, done = [], threading.Event()

    def sample(_connection):
        threading.Event().wait(0.5 * PATIENCE)
        samples.append(usage(process))
        if len(samples) == 2:
            done.set()

    def visit(connection):
        sending(stream)(connection)
        sample(connection)

    server = Server(*[sending(stream)] * 40, visit, *[sending(stream)] * 200, stalling(visit))
    process = spawn(f"tcp://{server.address} --live -q -f gaussian=1 --backend cpu -o out.ts")
    assert done.wait(120 * PATIENCE)
    interrupt(process)
    assert len(server.calls) == 242
    assert_flat(*samples)
    assert os.path.getsize("out.ts") > 100 * len(stream)


def spoil(data, chance):
    if chance.random() < 0.3:
        return data[: chance.randrange(len(data))]
    spoilt = bytearray(data)
    # Headers are a small share of a file, and where a flipped bit does the most harm.
    stretch = chance.choice([range(len(data)), range(2000), range(len(data) - 2000, len(data))])
    for _ in range(chance.choice([1, 3, 30])):
        spoilt[chance.choice(stretch)] ^= 1 << chance.randrange(8)
    return spoilt


def cap_memory(pid):
    if not SANITIZED:
        resource.prlimit(pid, resource.RLIMIT_DATA, (2 << 30, 2 << 30))


def test_damaged_copies_neither_crash_nor_hang():
    ffmpeg("-i", DEMO, "-t 1.5 -c copy demo.ts")
    clips = [*sorted(MEDIA.glob("*.m[pk]*")), Path("demo.ts")]
    outputs = ["--format null", "--format null --start 0.3 --decoders 3", "--lossless -y -o {}.mkv"]

    def status_of_copy(seed):
        chance, clip = random.Random(seed), clips[seed % len(clips)]
        copy = Path(f"{seed}{clip.suffix}")
        copy.write_bytes(spoil(clip.read_bytes(), chance))
        output = chance.choice(outputs).format(copy)
        command = [HALO, copy, "-q", "-f", "unsharp,temporal", "--backend", "cpu", *output.split()]
        with subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, errors="replace"
        ) as process:
            cap_memory(process.pid)
            try:
                said = process.communicate(timeout=30 * PATIENCE)[1]
            finally:
                process.kill()
        assert process.returncode in (0, 1, 3), (seed, said)
        assert process.returncode == 0 or said.startswith("halo: "), (seed, said)
        for file in Path().glob(f"{seed}.*"):
            file.unlink()
        return process.returncode

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        statuses = set(pool.map(status_of_copy, range(200 if SANITIZED else 1000)))
    assert statuses == {0, 1, 3}
