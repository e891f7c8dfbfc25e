"""Every test runs in an empty folder of its own, with no display and no sound device."""

import glob
import os
import subprocess

import pytest

pytest.register_assert_rewrite("faithful", "harness", "parts")

from harness import SANITIZED, halo_command, need_tools, words  # noqa: E402


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "http_proxy", "https_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")


@pytest.fixture
def spawn():
    """Starts halo, or another program, in the background, and ends it with the test."""
    started = []

    def start(*arguments, program=None, **options):
        options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("stderr", subprocess.PIPE)
        command = [program, *words(arguments)] if program else halo_command(arguments)
        started.append(subprocess.Popen(command, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def x_server():
    need_tools("Xvfb", "xdotool", "xwd")
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1024x768x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield f":{int(server.stdout.readline())}"
        server.terminate()


@pytest.fixture
def display(x_server, isolated, monkeypatch):
    monkeypatch.setenv("DISPLAY", x_server)
    # Mesa's driver leaks, and a suppression can name it only if it is still loaded at the end.
    if SANITIZED and (drivers := glob.glob("/usr/lib/*/dri/swrast_dri.so")):
        monkeypatch.setenv("LD_PRELOAD", drivers[0])
        monkeypatch.setenv("ASAN_OPTIONS", os.environ["ASAN_OPTIONS"] + ":verify_asan_link_order=0")
