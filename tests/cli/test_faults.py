"""When memory, the disk or the device fails: one clear line, no hang, and no harmed file.

Under the sanitizers these also show that nothing leaks.
"""

import itertools
import os
import subprocess
from pathlib import Path

import pytest
from harness import (
    DEMO,
    HALO,
    TIMEOUT,
    ffmpeg,
    halo,
    halo_hashes,
    hashes,
    pattern,
    preloading,
    wait_for,
    words,
)

CHAIN = "-f gaussian=1,temporal"


def counts():
    """0 to 7, and then ever more sparsely."""
    yield from range(8)
    yield from (round(8 * 1.4**step) for step in itertools.count())


def runs_with_fault(kind, *arguments, once=False):
    """Lets ever more calls succeed before the fault, and yields each run that met it."""
    witness = Path("witness").absolute()
    for after in counts():
        settings = {"once": 1} if once else {}
        environment = preloading("faults", kind=kind, after=after, witness=witness, **settings)
        result = subprocess.run(
            [HALO, *words(arguments)],
            env=environment,
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
        )
        if not witness.exists():
            assert result.returncode == 0, result.stderr
            assert after, f"halo made no {kind} call"
            return
        witness.unlink()
        yield result


def assert_fails_cleanly(kind, job, output, causes, once=False):
    """A run may also get round the fault, but then its output must be right."""
    halo(job, "-q -o", f"right.{output}")
    right, target = halo_hashes(f"right.{output}"), Path(f"out.{output}")
    target.write_text("precious")
    files, failures = set(os.listdir()), 0
    for result in runs_with_fault(kind, job, "-q -y -o", target, once=once):
        assert set(os.listdir()) == files
        if result.returncode == 0:
            assert halo_hashes(target) == right
            target.write_text("precious")
            continue
        failures += 1
        assert (result.returncode, target.read_text()) == (1, "precious"), result.stderr
        (line,) = result.stderr.splitlines()
        assert any(cause in line for cause in causes), line
    assert failures


@pytest.mark.parametrize("once", [False, True])
@pytest.mark.parametrize("options", ["--decoders 1", "--decoders 3", "--ingest bgr"])
def test_memory_runs_out(options, once):
    job = [DEMO, *words([f"{CHAIN} {options} --backend cpu --frames 70 --no-metadata -c rawvideo"])]
    assert_fails_cleanly("memory", job, "nut", ["memory"], once)


@pytest.mark.parametrize("once", [False, True])
@pytest.mark.parametrize("output", ["mp4", "mkv", "y4m"])
def test_writes_fail(output, once):
    job = [DEMO, "--backend", "cpu", "--lossless", "--frames", 30]
    assert_fails_cleanly("write", job, output, ["No space left"], once)


@pytest.mark.parametrize("container", ["mkv", "mp4", "nut", "avi", "y4m"])
def test_a_loop_may_end_while_the_next_pass_is_being_opened(container, spawn):
    """The job waits at a full pipe until its reader has come to the second pass."""
    ffmpeg(pattern("320x240", seconds=4), f"-g 5 -pix_fmt yuv420p in.{container}")
    job = f"in.{container} --frames 40 --backend cpu --decoders 1 --format rawvideo -o -"
    environment = preloading("faults", kind="reopen", after=0, witness="witness")
    process = spawn(job, "--loop", env=environment, stdout=subprocess.PIPE)
    wait_for(Path("witness").exists)
    frames, messages = process.communicate(timeout=TIMEOUT)
    assert process.returncode == 0, messages
    assert frames == halo(job).stdout


def need_opencl():
    if b"\nopencl  0" not in halo("--list-devices").stdout:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no OpenCL device")


OPENING = ["clCreateContext", "clCreateCommandQueue", "clCreateBuffer", "clCreateKernel"]
RUNNING = ["clSetKernelArg", "clFlush", "clWaitForEvents"]


@pytest.mark.parametrize("call", OPENING + RUNNING)
def test_device_calls_fail(call):
    need_opencl()
    job = [DEMO, *words([f"{CHAIN} --backend opencl --frames 4"])]
    assert_fails_cleanly(call, job, "y4m", [f"{call} failed", "cannot pin"])


@pytest.mark.parametrize("call", OPENING)
def test_a_gpu_that_cannot_start_or_has_no_room_gives_way(call, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")  # which hides NVIDIA's OpenCL as well
    need_opencl()
    job = f"{CHAIN} --live --frames 3 --format framemd5 -o -"  # live, so that auto wants a GPU
    result = next(runs_with_fault(call, DEMO, job))
    assert result.returncode == 0, result.stderr
    assert hashes(result.stdout) == halo_hashes(DEMO, f"{CHAIN} --frames 3 --backend cpu")
    notice, summary = result.stderr.splitlines()
    assert "using the cpu back end instead" in notice and call in notice
    assert "on cpu" in summary
