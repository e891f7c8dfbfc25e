"""What `make install` and `make dist` give, used after the source is gone."""

import os
import pty
import re
import select
import shlex
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from harness import DEMO, ROOT, TIMEOUT, frames, halo, hashes, need_tools

ODD_NAME = "it's a prefix"


def run(*command, **options):
    """Runs a program free of the variables of any make that runs the tests."""
    inherited = {"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "CFLAGS", "LDFLAGS", "DESTDIR", "LD_PRELOAD"}
    env = {key: value for key, value in os.environ.items() if key not in inherited}
    env |= options.pop("env", {})
    result = subprocess.run(
        command, env=env, capture_output=True, text=True, timeout=4 * TIMEOUT, **options
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def files_under(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir()}


def clone_working_tree(clone):
    """Commits the tree elsewhere first, since it may have changes, or be a tarball's."""
    git = ["git", f"--git-dir={clone}.git", "-c", "user.name=a", "-c", "user.email=a@example.org"]
    run(*git, "init", "--bare")
    run(*git, f"--work-tree={ROOT}", "add", ".", cwd=ROOT)
    # An old date, so that the tarball's files are older than the objects that the clone builds.
    date = {"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"}
    run(*git, f"--work-tree={ROOT}", "commit", "--no-gpg-sign", "-nm", "all", env=date)
    run("git", "clone", f"{clone}.git", clone)


@pytest.fixture(scope="module")
def installs(tmp_path_factory):
    """Builds once, installs in several ways, and deletes the sources and the build."""
    need_tools("git", "make")
    top = tmp_path_factory.mktemp("install")
    clone, build = top / "a clone", top / "build"
    make = ["make", f"-j{os.cpu_count()}", f"BUILD={build}", "CFLAGS=-O0", "LDCONFIG=true"]
    clone_working_tree(clone)
    run(*make, "NVCC=", "install", "dist", f"PREFIX={top / 'from-clone'}", cwd=clone)
    assert not run("git", "status", "--porcelain", "--ignored", cwd=clone)
    shutil.rmtree(clone)

    with tarfile.open(next(build.glob("halo-*.tar.gz"))) as tarball:
        source = top / tarball.getnames()[0]
        run("tar", "-xf", tarball.name, cwd=top)
    (build / "halo").unlink()
    run(*make, "install", f"PREFIX={top / ODD_NAME}", cwd=source)
    for stage, goals in ("staged", ["install"]), ("removed", ["install", "uninstall"]):
        for goal in goals:
            run(*make, goal, "PREFIX=/opt/halo", f"DESTDIR={top / stage} here", cwd=source)
    shutil.rmtree(source)
    shutil.rmtree(build)
    return top


@pytest.fixture(scope="module")
def prefix(installs):
    return installs / ODD_NAME


def compile_with_halo(prefix, *command):
    path = {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "halo", env=path))
    run(*command, "-Wall", "-Wextra", "-pedantic", "-Werror", "-o", "program", *flags)
    return run("./program", env={"LD_LIBRARY_PATH": str(prefix / "lib")})


@pytest.mark.parametrize("name", ["from-clone", ODD_NAME])
def test_the_program_does_its_main_job(installs, name):
    job = [DEMO, "-f", "gaussian=2", "--frames", "5", "-q", "-o"]
    run(installs / name / "bin/halo", *job, "out.mp4")
    assert len(frames("out.mp4")) == 5
    checksums = run(installs / name / "bin/halo", *job, "-", "--format", "framemd5")
    assert hashes(checksums) == hashes(halo(job, "- --format framemd5").stdout)


def test_destdir_stages_the_same_files_and_is_named_in_none(installs, prefix):
    staged = installs / "staged here/opt/halo"
    assert files_under(staged) == files_under(prefix) == files_under(installs / "from-clone")
    assert "libdir=/opt/halo/lib\n" in (staged / "lib/pkgconfig/halo.pc").read_text()
    assert not any(b"staged here" in (staged / path).read_bytes() for path in files_under(staged))


def test_uninstall_leaves_no_file(installs):
    assert (installs / "removed here/opt/halo/bin").is_dir()
    assert not files_under(installs / "removed here")


def test_the_library_exports_its_header_and_nothing_else(prefix):
    header = re.sub(r"/\*.*?\*/", "", (prefix / "include/halo.h").read_text(), flags=re.S)
    symbols = run("nm", "-D", "--defined-only", "-j", prefix / "lib/libhalo.so").split()
    assert set(symbols) == set(re.findall(r"\b(halo_\w+)\(", header))


def test_the_library_needs_only_libavutil_and_libc(prefix):
    dynamic = run("readelf", "-d", prefix / "lib/libhalo.so", env={"LC_ALL": "C"})
    needed = set(re.findall(r"Shared library: \[lib(\w+)", dynamic))
    assert needed - {"c", "m", "dl", "pthread"} == {"avutil"}
    assert "soname: [libhalo.so.0]" in dynamic


def test_an_old_compiler_is_refused_by_name():
    need_tools("make")
    old = "cc -U__GNUC__ -D__GNUC__=15 -U__clang_major__"
    command = ["make", "-C", ROOT, f"BUILD={Path('build').absolute()}", f"CC={old}", "NVCC="]
    result = subprocess.run(
        command, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True
    )
    assert result.returncode and "halo needs GCC 16" in result.stderr
    assert not list(Path().rglob("*.o"))


@pytest.mark.parametrize("compiler", ["cc -std=c99 -xc", "c++ -std=c++11 -xc++"])
def test_the_header_stands_alone(prefix, compiler):
    need_tools(compiler.split()[0])
    Path("main").write_text(
        '#include <halo.h>\nint main(void) { return !halo_pixel_format_supported("nv12"); }\n'
    )
    compile_with_halo(prefix, *compiler.split(), "main")


def test_the_example_in_the_manual_prints_what_the_manual_says(prefix):
    page = (prefix / "share/doc/halo/docs/library.md").read_text()
    example = re.search(r"```c\n(.*?)```\s+It prints `(.*?)`", page, flags=re.S)
    Path("example.c").write_text(example[1])
    assert compile_with_halo(prefix, "cc", "example.c") == example[2] + "\n"


def test_the_man_page_is_clean_and_has_all_of_the_help(prefix):
    need_tools("mandoc")
    page = prefix / "share/man/man1/halo.1"
    assert run("mandoc", "-Tlint", "-Wwarning", page) == ""
    shown = " ".join(re.sub(".\b", "", run("mandoc", "-Tascii", "-Owidth=999", page)).split())
    lines = halo("--help").stdout.decode().splitlines()
    lines = [line for line in lines if line.startswith("  ")]
    for entry in halo("--list-filters").stdout.decode().splitlines():
        own = halo("--help", entry.split()[0]).stdout.decode().splitlines()
        lines += [entry, *(line for line in own if line.startswith("  "))]
    assert [line for line in lines if " ".join(line.split()) not in shown] == []


@pytest.mark.parametrize(
    "typed, completed",
    [
        ("--lossl", "--lossless"),
        ("--backend cu", "--backend cuda"),
        ("--backend=op", "--backend=opencl"),
        ("--help pix", "--help pixelate"),
        ("-f gau", "-f gaussian"),
        ("-f box=3,uns", "-f box=3,unsharp"),
        ("-f unsharp=thr", "-f unsharp=threshold="),
        ("-f box=3:inv", "-f box=3:invert"),
        ("-f box=3:border=cl", "-f box=3:border=clamp"),
        ("-f 'kernel=1 2;3 4:bi", "-f kernel=1 2;3 4:bias="),
        ("-f kernel=file=ta", "-f kernel=file=taps.txt"),
        ("--filter=med", "--filter=median"),
        ("my", "my clip.mp4"),
        ("-f box -o my", "-f box -o my clip.mp4"),
        ("--frames my", "--frames my"),
        ("-f 'box=$(>x)=1:$(>x)=", "-f box=$(>x)=1:$(>x)='"),
    ],
)
def test_bash_completes(prefix, typed, completed):
    for name in "my clip.mp4", "taps.txt":
        Path(name).touch()
    script = shlex.quote(str(prefix / "share/bash-completion/completions/halo"))
    Path("rc").write_text(f'. {script}; halo() {{ echo "<<$*>>"; }}; PS1="ready "; HISTFILE=')
    ours, theirs = pty.openpty()

    def read_until(pattern):
        text = ""
        while not (found := re.search(pattern, text)):
            assert select.select([ours], [], [], 15)[0], text
            text += os.read(ours, 4096).decode()
        return found

    shell = subprocess.Popen(
        ["bash", "--rcfile", "rc", "-i"],
        env={"TERM": "dumb", "INPUTRC": os.devnull},
        start_new_session=True,
        **dict.fromkeys(["stdin", "stdout", "stderr"], theirs),
    )
    try:
        read_until("ready ")
        closing = "'" * completed.endswith("'")  # bash closes a quote only if it completes
        os.write(ours, f"halo {typed}\t{closing}\n".encode())
        assert read_until("<<(.*)>>")[1] == completed.removesuffix("'")
        assert not Path("x").exists()
    finally:
        shell.kill()
        shell.wait()
        os.close(ours)
        os.close(theirs)
