"""Streams and pipes: dropping, reconnecting, recording, secrets and stream outputs."""

import functools
import math
import re
import shutil
import signal
import socket
import ssl
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from harness import (
    DEMO,
    PATIENCE,
    ffmpeg,
    ffmpeg_hashes,
    frame_times,
    frames,
    halo,
    halo_hashes,
    interrupt,
    packets,
    pattern,
    refusal,
    streams,
    tone,
    wait_for,
)
from pytest import approx
from servers import Server, free_port, http, rtsp, sending, stalling

LOW_DELAY = "-c:v libx264 -pix_fmt yuv420p -tune zerolatency -g 5"
Y4M_HEADER = b"YUV4MPEG2 W64 H48 F30:1 Ip C420jpeg\n"


@functools.cache
def broadcast(size="160x120"):
    """Two seconds of picture and sound, at a steady bit rate."""
    return ffmpeg(pattern(size, 2), tone(2), LOW_DELAY, "-muxrate 600k -f mpegts -")


def y4m_frame(number):
    return b"FRAME\n" + bytes([number]) * (64 * 48 * 3 // 2)


def test_tcp_and_http_are_not_live_unless_asked():
    Path("in.ts").write_bytes(broadcast())
    whole = ffmpeg_hashes("in.ts")
    assert halo_hashes(f"tcp://{Server(sending(broadcast())).address}") == whole
    assert halo_hashes(f"http://{Server(http(broadcast())).address}/a.ts") == whole


def test_download_that_breaks_off_is_damaged():
    server = Server(http(broadcast()[: 188 * 400], length=len(broadcast())))
    assert 10 < len(halo_hashes(f"http://{server.address}/a.ts", status=3)) < 50


@pytest.mark.parametrize("scheme", ["udp", "srt"])
def test_live_protocols(spawn, scheme):
    if f" {scheme}\n".encode() not in ffmpeg("-protocols"):
        pytest.skip(f"this ffmpeg has no {scheme}")
    url = f"{scheme}://127.0.0.1:{free_port(socket.SOCK_DGRAM)}"
    receiver = spawn(url + "?mode=listener" * (scheme == "srt"), "--duration 1 -o out.mkv")
    time.sleep(0.5)
    sender = spawn(
        "-v error -re",
        pattern(seconds=30),
        tone(30),
        LOW_DELAY,
        "-f mpegts",
        url + "?pkt_size=1316",
        program="ffmpeg",
    )
    receiver.wait(20)
    if sender.poll() == -signal.SIGABRT:
        pytest.skip(f"this ffmpeg aborts when it sends {scheme}")
    assert receiver.returncode == 0, receiver.stderr.read()
    assert frame_times("out.mkv") - frame_times("out.mkv")[0] == approx(
        np.arange(25) / 25, abs=0.002
    )
    assert len(packets("out.mkv", "a")) == approx(42, abs=3)


def test_rtsp_camera_and_its_password(spawn):
    server = Server(*[rtsp(broadcast(), 2, "admin:hunter22")] * 2)
    process = spawn(
        f"rtsp://admin:hunter22@{server.address}/key9876?token=abcd5432 -v --backend cpu -o out.mkv"
    )
    assert server.finished.wait(20)
    said = interrupt(process)
    assert f"rtsp://{server.address} has dropped" in said and "is back" in said
    assert len(frames("out.mkv")) > 85
    for secret in ("hunter22", "key9876", "abcd5432"):
        assert secret not in said and secret.encode() not in Path("out.mkv").read_bytes()


@pytest.mark.parametrize(
    "url",
    [
        "rtsp://me:hunter22@{}/live",
        "rtsp://me:hunter22@x/y@{}/live",
        "rtmp://{}/app/hunter22",
        "http://{}/a.ts?key=hunter22",
        "tcp://{}?passphrase=hunter22",
    ],
)
def test_failures_keep_secrets(url):
    address = f"127.0.0.1:{free_port()}"
    url = url.format(address).replace("@x/y@", "%40x@")
    for arguments in ([url, "-o", "out.mp4"], [DEMO, "--format", "flv", "-o", url]):
        said = halo(arguments, "-v", status=1).stderr
        assert "hunter22" not in said and address in said.splitlines()[-1]


def test_stream_that_stalls_closes_and_comes_back(spawn):
    server = Server(
        stalling(sending(broadcast(), 2)),
        *[lambda connection: None] * 3,
        sending(broadcast("96x72"), 2),
    )
    process = spawn(f"tcp://{server.address} --live --backend cpu -o out.mp4")
    assert server.finished.wait(30)
    time.sleep(0.3)
    said = interrupt(process)
    assert "has stalled" in said and "is back" in said
    pauses = np.diff(server.calls)
    assert 6.5 < pauses[0] < 8 and pauses[1] < pauses[2] < pauses[3]

    times = frame_times("out.mp4")
    assert len(times) > 90 and np.diff(times).min() > 0
    assert times[-1] == approx(server.calls[-1] + 2 - server.calls[0], abs=0.5)
    assert float(packets("out.mp4", "a")[-1]["pts_time"]) == approx(times[-1], abs=0.4)


def test_sound_keeps_its_pace_after_a_reconnection(spawn):
    """A transport stream times only the first of several AAC frames."""
    stream = ffmpeg(pattern(seconds=2), tone(2), LOW_DELAY, "-c:a aac -f mpegts -")
    server = Server(*[sending(stream, 2)] * 2)
    process = spawn(f"tcp://{server.address} --live --backend cpu -o out.mkv")
    assert server.finished.wait(30)
    interrupt(process)
    steps = np.diff([float(packet["pts_time"]) for packet in packets("out.mkv", "a")])
    assert len(steps) > 140
    assert np.count_nonzero(abs(steps - 1024 / 48000) > 0.002) <= 1  # at the outage


@pytest.mark.parametrize("state", ["connecting", "stalled", "waiting to retry", "listening"])
def test_quit_works_in_every_state(spawn, state):
    handler = {"connecting": stalling(), "stalled": stalling(sending(broadcast()))}
    url = f"tcp://{Server(handler.get(state, sending(broadcast()))).address}"
    if state == "listening":
        url = f"tcp://127.0.0.1:{free_port()}?listen"
    process = spawn(url, "--live --backend cpu -o out.mp4")
    time.sleep(2 if state == "waiting to retry" else 1)
    interrupt(process)
    assert Path("out.mp4").exists() == (state in ("stalled", "waiting to retry"))


def test_source_that_never_sends_times_out():
    url = f"udp://127.0.0.1:{free_port(socket.SOCK_DGRAM)}"
    assert "sends nothing" in refusal(url, "-o out.mp4", status=1)


def test_live_pipe_is_timed_by_arrival(spawn):
    process = spawn("- --live --backend cpu -o out.mp4", stdin=subprocess.PIPE, bufsize=0)
    process.stdin.write(Y4M_HEADER + y4m_frame(0))
    wait_for(lambda: Path("out.mp4").exists())
    sent = []
    for number in range(1, 13):
        time.sleep(1 / 11)
        sent.append(time.monotonic())
        process.stdin.write(y4m_frame(number))
    process.stdin.close()
    assert process.wait(10) == 0
    times = frame_times("out.mp4")[1:]
    assert times - times[0] == approx(np.array(sent) - sent[0], abs=0.05)


def test_recording_loses_nothing_of_a_burst():
    burst = Y4M_HEADER + b"".join(map(y4m_frame, range(80)))
    assert "dropped" not in halo("- --live --lossless -o out.mkv", input=burst).stderr
    assert ffmpeg_hashes("out.mkv") == halo_hashes("-", input=burst)
    assert np.diff(frame_times("out.mkv")).min() > 0


def test_slow_filter_drops_frames_and_keeps_delay_bounded():
    np.savetxt("dense.txt", np.random.default_rng(1).random((45, 45)))

    def run(passes, options):
        chain = "-f kernel=file=dense.txt " * passes
        return halo(DEMO, "--backend cpu --threads 1 --format null --stats", chain, options).stderr

    def milliseconds(passes):
        return float(re.search(r"filter .* ([\d.]+) ms", run(passes, "--frames 3"))[1])

    passes = min(math.ceil(100 / milliseconds(1)), 64)
    alone = milliseconds(passes)
    said = run(passes, "--live --frames 90")
    kept, dropped = map(int, re.search(r"(\d+) frames in .* (\d+) dropped", said).groups())
    assert kept + dropped == 90 and dropped > 20
    assert float(re.search(r"worst ([\d.]+) ms", said)[1]) < 3 * alone + 100


@pytest.fixture
def tls():
    if not shutil.which("openssl"):
        pytest.skip("there is no openssl to make a certificate")
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem"
    subprocess.run(["openssl", *request.split()], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")

    def serve(handler):
        server = Server(*[lambda c: handler(context.wrap_socket(c, server_side=True))] * 3)
        return server.address.replace("127.0.0.1", "localhost")

    return serve


def test_certificates_are_verified(tls):
    url = f"https://{tls(http(broadcast()))}/a.ts"
    assert "certificate" in refusal(url, "-o out.mp4", status=1)
    assert len(halo_hashes(url, "-I ca_file=cert.pem")) == 50
    assert "certificate" in refusal(DEMO, "--format flv -o", url, status=1)


def test_certificates_of_a_playlists_segments_are_verified(tls):
    segment = f"https://{tls(http(broadcast()))}/a.ts"
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{segment}\n#EXT-X-ENDLIST\n"
    url = f"http://{Server(*[http(playlist.encode())] * 2).address}/a.m3u8"
    refusal(url, "-o out.mp4", status=1)
    assert len(halo_hashes(url, "-I ca_file=cert.pem")) == 50


def test_rtsp_over_tls_is_verified_or_refused(tls):
    url = f"rtsps://a:hunter22@{tls(rtsp(broadcast(), 2, 'a:hunter22'))}/x"
    assert "certificate" in refusal(url, "-o out.mp4", status=1)
    assert len(halo_hashes(url, "-I tls_verify=0 --frames 5")) == 5


@pytest.mark.parametrize(
    ("url", "listening"),
    [
        ("udp://127.0.0.1:{}", f"-timeout {2e6 * PATIENCE:.0f}"),
        ("tcp://127.0.0.1:{}", "-listen 1"),
        ("rtsp://127.0.0.1:{}/x", "-rtsp_flags listen -listen_timeout 30"),
        ("rtmp://127.0.0.1:{}/app/x", "-listen 1"),
    ],
)
def test_stream_output_is_paced_and_has_low_delay(spawn, url, listening):
    url = url.format(free_port())
    receiver = spawn("-v error", listening, "-i", url, "-c copy got.mkv", program="ffmpeg")
    time.sleep(1)
    began = time.monotonic()
    halo(DEMO, "--duration 1.5 -o", url)
    assert time.monotonic() - began > 1.4
    receiver.wait(20 * PATIENCE)
    kinds = [frame["pict_type"] for frame in frames("got.mkv")]
    assert len(kinds) >= 30 and "B" not in kinds and kinds.count("I") >= 2
    assert streams("got.mkv", "audio")
