"""Times whole commands beside FFmpeg's: commands.py HALO CLIP [cpu] [gpu]

Start-up is included. A row's floor is decoding alone: halo's rate with no filter.
"""

import statistics
import sys
import tempfile
from dataclasses import dataclass, replace

from footage import RATE, Clip, Studio, attempt, print_heading, print_row, verdict

PEER_SECONDS = 45  # a peer that would take longer keeps the rate of its trial
TRIAL_SECONDS = 1


def taps(width: int, height: int) -> list[list[int]]:
    return [[1 + (3 * x + y * y + x * y) % 5 for x in range(width)] for y in range(height)]


def kernel(width: int, height: int) -> str:
    return "kernel=" + ";".join(" ".join(map(str, row)) for row in taps(width, height))


def convolution(size: int) -> str:
    flat = [tap for row in taps(size, size) for tap in row]
    matrix = " ".join(map(str, flat))
    return ":".join(f"{plane}m={matrix}:{plane}rdiv=1/{sum(flat)}" for plane in range(3))


@dataclass(frozen=True)
class Job:
    label: str
    chain: str
    on_cpu: str | None  # the nearest thing in FFmpeg
    on_opencl: str | None = None
    target: float = 1
    frames: int = 15000
    encoding: str | None = None  # of the clip, if it is not the footage as it is
    options: str = ""


BLUR = Job("Gaussian, sigma 2", "gaussian=2", "gblur=2", "avgblur_opencl=7")
SHARPEN = Job("unsharp", "unsharp", "unsharp", "unsharp_opencl")
DENSE = Job(
    "7x7 kernel",
    kernel(7, 7),
    f"convolution={convolution(7)}",
    f"convolution_opencl={convolution(7)}",
)
CHAIN = Job("blur, sharpen, 3 frames", "gaussian=2,unsharp,temporal", "gblur=2,unsharp,tmix=3")
NLMEANS = Job("nlmeans", "nlmeans", "nlmeans=10:7:7:15:15", "nlmeans_opencl=10:7:7:15:15")

CPU_JOBS = [
    BLUR,
    Job("box, 15", "box=15", "avgblur=7"),
    SHARPEN,
    Job("Sobel", "sobel", "sobel"),
    DENSE,
    Job("mean of 6 frames", "temporal=6", "tmix=6"),
    Job("median, 5", "median=5", "median=2"),
    CHAIN,
]
GPU_JOBS = [
    *(replace(job, target=4) for job in (BLUR, SHARPEN, DENSE)),
    replace(CHAIN, target=25),
    replace(NLMEANS, target=50, frames=2460),
]

H264 = "-c:v libx264 -preset veryfast -s"
HEVC = "-c:v libx265 -preset ultrafast -pix_fmt yuv420p10le"
ODD_SIZE = f"{H264} 1366x768"
OTHER_JOBS = [
    replace(BLUR, label="Gaussian, 360p", encoding=f"{H264} 640x360", frames=30000),
    replace(BLUR, label="Gaussian, 4K", encoding=f"{H264} 3840x2160", frames=2000),
    replace(BLUR, label="Gaussian, 10-bit HEVC", encoding=HEVC, frames=6000),
    Job(
        "Gaussian, by way of BGR",
        BLUR.chain,
        "format=bgr24,gblur=2",
        frames=600,
        options="--ingest bgr",
    ),
    replace(
        BLUR,
        label="sigma 3.7, 1366x768",
        chain="gaussian=3.7",
        on_cpu="gblur=3.7",
        encoding=ODD_SIZE,
    ),
    Job("11x6 kernel, 1366x768", kernel(11, 6), None, encoding=ODD_SIZE),
]


def ffmpeg_rate(clip: Clip, frames: int, options: list[str]) -> float:
    """0 if this FFmpeg cannot do it."""
    end = f"-frames:v {frames} -fps_mode passthrough -f null -"
    result = attempt("ffmpeg", "-v", "fatal", "-i", clip.path, *options, *end.split())
    return 0 if result.status else frames / result.seconds


def trial(clip: Clip, options: list[str]) -> float:
    """The rate on enough frames to tell, less the start-up, which would favour one route."""
    frames, rate = 1, ffmpeg_rate(clip, 1, options)
    if not rate:
        return 0
    start_up = 1 / rate
    while frames < clip.frames and frames / rate < start_up + TRIAL_SECONDS:
        frames = min(max(int(3 * TRIAL_SECONDS * rate), 2 * frames), clip.frames)
        rate = ffmpeg_rate(clip, frames, options)
    return (frames - 1) / (frames / rate - start_up)


def peer_rates(job: Job, clip: Clip, on_gpu: bool, seconds: float) -> list[float]:
    """On the CPU and on OpenCL. The faster gets the whole clip, if that is quick enough."""
    routes = [["-vf", job.on_cpu] if job.on_cpu else None]
    if on_gpu:
        layout = "p010le" if job.encoding == HEVC else "yuv420p"
        graph = f"format={layout},hwupload,{job.on_opencl},hwdownload,format={layout}"
        routes.append(["-init_hw_device", "opencl", "-vf", graph] if job.on_opencl else None)
    rates = [trial(clip, route) if route else 0 for route in routes]
    faster = rates.index(max(rates))
    if (route := routes[faster]) and clip.frames < seconds * rates[faster]:
        rates[faster] = ffmpeg_rate(clip, clip.frames, route)
    return rates


def clip_for(studio: Studio, job: Job) -> Clip:
    return studio.looped(job.frames, studio.encoded(job.encoding) if job.encoding else None)


class Table:
    def __init__(self, studio: Studio, title: str, on_gpu: bool) -> None:
        self.studio, self.on_gpu = studio, on_gpu
        self.floors: dict[tuple[Clip, str], float] = {}
        peers = ["FFmpeg", "FFmpeg, OpenCL"][: 1 + on_gpu]
        named = ["NVDEC named", "Its ratio"] if on_gpu else []
        columns = ["halo", *peers, "No filter", "Ratio", "Target", *named]
        print_heading(f"{title}, frames a second", *columns)

    def rate(self, clip: Clip, chain: str, options: str) -> float:
        options += "" if self.on_gpu else " --backend cpu"
        runs = [self.studio.filter(clip, chain, options) for _ in range(1 if self.on_gpu else 3)]
        return clip.frames / statistics.median(run.seconds for run in runs)

    def row(self, job: Job, peer_seconds: float = PEER_SECONDS) -> float:
        """Returns the ratio to the faster peer."""
        clip = clip_for(self.studio, job)
        if (clip, job.options) not in self.floors:
            self.floors[clip, job.options] = self.rate(clip, "identity", job.options)
        ours = self.rate(clip, job.chain, job.options)
        peers = peer_rates(job, clip, self.on_gpu, peer_seconds)
        ratio = ours / max(peers) if any(peers) else 0
        rates = [f"{rate:.{rate < 10:d}f}" if rate else "absent" for rate in (ours, *peers)]
        judged = [f"{ratio:.2f}", verdict(f"{job.target:g}", ratio >= job.target)]
        floor = f"{self.floors[clip, job.options]:.0f}"
        cells = [job.label, *rates, floor, *(judged if ratio else ["", ""])]
        if self.on_gpu:
            named = self.rate(clip, job.chain, f"{job.options} --decoder nvdec")
            cells += [f"{named:.0f}", f"{named / max(peers):.2f}" if ratio else ""]
        print_row(*cells)
        return ratio


def print_delay(studio: Studio) -> None:
    clip = studio.retimed(studio.looped(400))
    job = "-f gaussian=2 --backend cpu --live --stats --format null"
    print(f"\nLive at {RATE} fps, `gaussian=2`; a frame lasts {1000 / RATE:.1f} ms:\n")
    for line in attempt(studio.halo, clip.path, *job.split()).messages.splitlines():
        if "delay" in line or "frames in" in line:
            print(f"- {line.removeprefix('halo: ').strip()}")


def bench_cpu(studio: Studio) -> None:
    table = Table(studio, "On the CPU", on_gpu=False)
    mean = statistics.geometric_mean(table.row(replace(job, frames=400)) for job in CPU_JOBS)
    print_row("**geometric mean**", "", "", "", f"{mean:.2f}", verdict("2", mean >= 2))
    for job in OTHER_JOBS:
        table.row(replace(job, frames=job.frames // 15))
    table.row(Job("`denoise`, beside `hqdn3d`", "denoise", "hqdn3d", frames=400))
    print_delay(studio)


def print_encoding(studio: Studio) -> None:
    clip, x264 = studio.looped(1200), "-c libx264 --preset veryfast"
    filtered, plain = (
        clip.frames / studio.filter(clip, chain, x264).seconds
        for chain in (CHAIN.chain, "identity")
    )
    peer = ffmpeg_rate(clip, clip.frames, ["-an", "-c:v", "libx264", "-preset", "veryfast"])
    share = filtered / max(plain, peer)
    print_heading(
        "Into x264 veryfast, frames a second",
        "halo",
        "No filter",
        "FFmpeg, no filter",
        "Share",
        "Target",
    )
    rates = [f"{rate:.0f}" for rate in (filtered, plain, peer)]
    print_row(CHAIN.label, *rates, f"{share:.2f}", verdict("0.95", share >= 0.95))


def bench_gpu(studio: Studio) -> None:
    if not studio.has_cuda():
        print("\nWhole commands on a GPU: absent; there is no CUDA device.")
        return
    table = Table(studio, "With a GPU", on_gpu=True)
    for job in GPU_JOBS:
        table.row(job)
    for job in OTHER_JOBS:
        table.row(replace(job, target=2), peer_seconds=0)
    print_encoding(studio)


def main(halo: str, footage: str, *sections: str) -> None:
    benches = {"cpu": bench_cpu, "gpu": bench_gpu}
    with tempfile.TemporaryDirectory() as folder:
        studio = Studio(halo, footage, folder)
        for section in sections or benches:
            benches[section](studio)


if __name__ == "__main__":
    main(*sys.argv[1:])
