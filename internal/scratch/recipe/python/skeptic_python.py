"""Builds a Python environment with uv. It runs on Python 3.6 and later.

download UV FOLDER DATE   resolves the lists beside this file, installs the wheels, and
                          unpacks what has no wheel; runs no code of any package
install UV FOLDER         builds what was unpacked
link FOLDER               makes a writable environment beside this file, on top of FOLDER's
build UV FOLDER TAG       installs the project in this folder, and the others in its tree that it needs
"""

import compileall
import configparser
import contextlib
import email
import glob
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
# uv asks an interpreter about itself in isolated mode, and builds in no such mode. So
# this line, which runs before any other, stops every build and says where its source is.
STOP_BUILDS = "import os, sys; sys.flags.isolated or (os.write(2, os.fsencode('source at %s\\n' % os.getcwd())), os._exit(1))\n"
STOPPED = re.compile(r"source at (/.+)")
UNSATISFIABLE = re.compile(r"No solution found|Couldn't parse requirement|Failed to parse")
# What some backends ask for only once they run.
IMPLIED_TOOLS = [("hatchling", "editables"), ("pdm-", "editables"), ("meson", "ninja"), ("scikit-build", "ninja"), ("scikit-build", "cmake")]
OFFLINE = ["pip", "install", "--no-config", "--offline", "--no-deps", "--no-build-isolation"]


class Failed(Exception):
    pass


def run(*args, stdin="", cwd=None, env=None):
    args = [str(arg) for arg in args]
    done = subprocess.run(args, input=stdin.encode(), cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    output = done.stdout.decode(errors="replace")
    if done.returncode != 0:
        raise Failed(output or "error: %s exited with %d" % (args[0], done.returncode))
    return output


def listed(name):
    return (HERE / name).read_text(encoding="utf-8").splitlines()


def name_of(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]*", requirement).group()).lower()


def packages(venv):
    return next(venv.glob("lib/python*/site-packages"))


def index_options():
    """Returns the user's settings for pip as options for uv, which reads none of them."""
    config = configparser.RawConfigParser(strict=False)
    config.read(["/etc/pip.conf", sys.base_prefix + "/pip.conf"] + [os.path.expanduser(d + "/pip.conf") for d in ("~/.pip", "~/.config/pip")])
    pairs = [pair for section in ("global", "install") if section in config for pair in config[section].items()]
    pairs += [(name[4:], value) for name, value in os.environ.items() if name.startswith("PIP_")]
    settings = {key.lower().replace("_", "-"): value for key, value in pairs}
    options = ["--index-strategy=unsafe-best-match"]
    for key in ("index-url", "extra-index-url", "find-links", "trusted-host"):
        options += ["--%s=%s" % (key, value) for value in settings.get(key, "").split() if key != "find-links" or ":" in value or os.path.exists(value)]
    if settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        options.append("--no-index")
    for bundle in (settings.get("cert", ""), "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/cert.pem"):
        if os.path.exists(bundle):
            os.environ.setdefault("SSL_CERT_FILE", bundle)
    return options


def read_source(source):
    """Returns the name, version, requirements and build requirements of a source distribution."""
    about = email.message_from_bytes((source / "PKG-INFO").read_bytes())
    requires = about.get_all("Requires-Dist", [])
    eggs = [] if requires else sorted(source.glob("*.egg-info/requires.txt")) + sorted(source.glob("*/*.egg-info/requires.txt"))
    markers = []
    for line in eggs[0].read_text(errors="replace").splitlines() if eggs else []:
        if line.startswith("["):
            extra, _, marker = line.strip("[]").partition(":")
            markers = ["(%s)" % marker] * bool(marker) + ["extra == '%s'" % extra] * bool(extra)
        elif line.strip():
            requires.append(line + "; " * bool(markers) + " and ".join(markers))
    build = []
    for name in ("pyproject.toml", "setup.py"):
        text = (source / name).read_text(errors="replace") if (source / name).exists() else ""
        found = re.search(r"""(?s)(?:\[build-system\].*?\brequires|\bsetup_requires)\s*=\s*\[((?:"[^"]*"|'[^']*'|[^]"'])*)""", re.sub(r"(?m)(^|\s)#.*", "", text))
        build += [a + b for a, b in re.findall(r""""([^"]*)"|'([^']*)'""", found.group(1))] if found else []
    from_index = lambda requirements: [r for r in requirements if re.match(r"[A-Za-z0-9][^@/]*$", r)]
    return name_of(about["Name"]), about["Version"], from_index(requires), from_index(build)


class Downloader:
    def __init__(self, uv, folder, date):
        self.uv, self.folder, self.date = uv, folder, date
        self.options = index_options() + ["--no-build-isolation", "--config-file", HERE / "uv.toml"]
        self.sources = {}  # by name and version: the folder, the requirements and the build requirements
        self.builds = []  # what install is to build, in order: a source, its tools, and where it goes
        self.tools = {}
        run(uv, "venv", "--no-config", "--relocatable", "--python", sys.executable, folder / "venv")
        self.options += ["--python", folder / "venv/bin/python"]
        self.stop = packages(folder / "venv") / "0.pth"
        self.stop.write_text(STOP_BUILDS)

    def pip(self, *args, stdin):
        """Runs uv until it wants to build nothing more. Each source that it unpacks is noted."""
        while True:
            entry = "[[dependency-metadata]]\nname = %s\nversion = %s\nrequires-dist = %s\n"
            (HERE / "uv.toml").write_text("".join(entry % tuple(map(json.dumps, key + (source[1],))) for key, source in self.sources.items()))
            try:
                return run(self.uv, "pip", *args, *self.options, stdin="\n".join(stdin()))
            except Failed as failure:
                stopped = STOPPED.search(str(failure))
                if not stopped:
                    raise
                name, version, requires, build = read_source(Path(stopped.group(1)))
                named = re.search(r"build `([\w.-]+)==([^`]+)`", str(failure))
                key = (name_of(named.group(1)), named.group(2)) if named else (name, version)
                if key in self.sources:
                    raise
                self.sources[key] = (stopped.group(1), requires, build)

    def resolve(self, requirements, date, own=(), locked=()):
        """Returns a name and a version for each package, or the reason that there are none."""
        (HERE / "overrides.txt").write_text("".join(name + "; sys_platform == 'none'\n" for name in own))
        (HERE / "resolved.txt").write_text("\n".join(locked))  # uv keeps these versions where it can
        options = ["--exclude-newer", date + "T00:00:00Z"] * bool(date) + ["--overrides", HERE / "overrides.txt"] * bool(own)
        try:
            self.pip("compile", "-", "-q", "--no-header", "--no-annotate", "-o", HERE / "resolved.txt", *options, stdin=lambda: requirements)
        except Failed as failure:
            if not UNSATISFIABLE.search(str(failure)):
                raise
            return None, " ".join(str(failure).split())
        return re.findall(r"(?m)^([\w.-]+)==([^\s;]+)", (HERE / "resolved.txt").read_text()), ""

    def as_locked(self, pins, requirements, own, locked):
        """Returns pins with the locked versions that are newer than the date, which uv passes over."""
        lock = {(name_of(line), line.partition("==")[2]) for line in locked}
        names = {name for name, _ in lock}
        missed = lambda pins: sum(name in names and (name, version) not in lock for name, version in pins)
        if not missed(pins):
            return pins
        undated, _ = self.resolve(requirements, "", own, list(locked) + ["==".join(pin) for pin in pins if pin[0] not in names])
        return undated if undated is not None and missed(undated) < missed(pins) else pins

    def choose(self, needed, wanted, own=(), locked=()):
        """Resolves all that is needed, and as much as it can of what is wanted."""
        pins, _ = self.resolve(needed + wanted, self.date, own, locked)
        if pins is not None:
            return self.as_locked(pins, needed + wanted, own, locked)
        # What has no solution by the date is newer than it, or on an index that gives no dates.
        pins, taken, pending = [], [], needed + wanted
        for date in (self.date, ""):
            failed = {}
            for requirement in pending:
                more, why = self.resolve(taken + [requirement], date, own, locked if date or not pins else map("==".join, pins))
                if more is None:
                    failed[requirement] = why[:1000]
                else:
                    pins, taken = more, taken + [requirement]
            pending = list(failed)
            if date and pending:
                print("Resolved without the date: " + ", ".join(pending))
        for requirement, why in failed.items():
            if requirement in needed:
                raise Failed("error: %s cannot be installed: %s" % (requirement, why))
            leave_out(self.folder, requirement, why)
        return pins

    def get(self, pins, *place):
        """Installs the wheels among pins, and plans a build for each of the others."""
        wheels = lambda: ["==".join(pin) for pin in pins if pin not in self.sources]
        # A wheel can add to what Python runs as it starts, so the real install is the last use of uv.
        self.pip("install", "-q", "--no-deps", "-r", "-", "--target", HERE / "trial", "--link-mode=hardlink", stdin=wheels)
        for pin in pins:
            if pin in self.sources:
                source, _, build = self.sources[pin]
                key = tuple(sorted(build))
                if key not in self.tools:
                    self.tools[key] = HERE / ("tools-%d" % len(self.tools))
                    self.get_tools(build, self.tools[key], pins)
                self.builds.append(["==".join(pin), source, str(self.tools[key]), [str(arg) for arg in place]])
        self.pip("install", "-q", "--no-deps", "-r", "-", *place, stdin=wheels)

    def get_tools(self, requirements, target, pins):
        # Older ones than these cannot be called through the standard interface.
        basic = ["setuptools", "wheel"] if self.date > "2019-06" else ["setuptools==41.0.1", "wheel==0.33.4"]
        implied = [tool for backend, tool in IMPLIED_TOOLS if any(name_of(r).startswith(backend) for r in requirements)]
        self.get(self.choose([], requirements + basic + implied, locked=["==".join(pin) for pin in pins]), "--target", target)


def leave_out(folder, requirement, why):
    line = "error: %s was left out: %s" % (requirement, why)
    print(line)
    with open(str(folder / "left-out.txt"), "a", encoding="utf-8") as file:
        file.write(line + "\n")


def download(uv, folder, date):
    folder = Path(folder)
    downloader = Downloader(uv, folder, date)
    own = listed("own.txt")
    tools = [name for name in ("pytest", "pip", "setuptools") if name not in own]
    pins = downloader.choose(listed("requirements-run.txt"), listed("requirements-test.txt") + tools, own, listed("constraints.txt"))
    print(" ".join(map("==".join, pins)))
    downloader.get_tools(listed("requirements-build.txt"), folder / "build", pins)
    downloader.get(pins)
    downloader.stop.unlink()
    (HERE / "builds.json").write_text(json.dumps(downloader.builds))


def with_tools(tools):
    # Unoptimised code compiles several times faster, and a test or two is all that it runs.
    flags = {name: "-O0 -g0 -w " + os.environ.get(name, "") for name in ("CFLAGS", "CXXFLAGS")}
    return dict(os.environ, PYTHONPATH=str(tools), PATH="%s/bin:%s" % (tools, os.environ["PATH"]), **flags)


def install(uv, folder):
    folder = Path(folder)
    for pin, source, tools, place in json.loads((HERE / "builds.json").read_text()):
        try:
            print(run(uv, *OFFLINE, "--python", folder / "venv/bin/python", *place, source, env=with_tools(tools)))
        except Failed as failure:
            leave_out(folder, pin, " ".join(str(failure).split())[-1000:])
    # No later command can write here, so each would compile what it imports again.
    for top in (packages(folder / "venv"), folder / "build"):
        compileall.compile_dir(str(top), quiet=2, maxlevels=20, rx=re.compile(r"/(tests?|pip)/"))


def link(folder):
    shared, own = Path(folder) / "venv", HERE / "venv"
    site = own / packages(shared).relative_to(shared)
    if site.exists():
        return
    site.mkdir(parents=True)
    (site / "shared.pth").write_text("import site; site.addsitedir(%r)\n" % str(packages(shared)))
    shutil.copy(str(shared / "pyvenv.cfg"), str(own))
    # A script starts the Python that lies beside it.
    shutil.copytree(str(shared / "bin"), str(own / "bin"), symlinks=True, copy_function=lambda a, b: (shutil.copy if os.path.getsize(a) < 1 << 16 else os.symlink)(a, b))
    for other in shared.iterdir():
        if other.is_dir() and not other.is_symlink() and not (own / other.name).exists():
            (own / other.name).symlink_to(other)


def build(uv, folder, tag):
    record = HERE / "built"  # it holds the error, if there was one
    if not record.exists():
        try:
            build_projects(uv, folder, tag)
            record.touch()
        except Failed as failure:
            record.write_bytes(str(failure).encode())
    if record.stat().st_size:
        raise Failed(record.read_bytes().decode())
    print("The project is built.")


def build_projects(uv, folder, tag):
    tree, env = HERE.parent / "tree", with_tools(Path(folder) / "build")
    projects = [tree / name for name in listed("members.txt")] + [Path.cwd()]
    # Every tool that derives a version asks git for the last tag, and an export has no history.
    git = ["git", "-C", tree, "-c", "user.name=skeptic", "-c", "user.email=skeptic@localhost"]
    try:
        if shutil.which("git"):
            manifests = [project / name for project in projects for name in ("pyproject.toml", "setup.py") if (project / name).exists()]
            for args in (["init", "-q"], ["add", "-f"] + manifests, ["commit", "-q", "-m", tag], ["tag", "-a", "-m", tag, tag]):
                run(*git, *args)
        else:
            env["SETUPTOOLS_SCM_PRETEND_VERSION"] = re.search(r"\d+(\.\d+)+", tag).group()
        for project in projects:
            install_project(uv, project, env)
    finally:
        shutil.rmtree(str(tree / ".git"), ignore_errors=True)
    # This compiles the modules that every test will load. Whether it works is for a test to show.
    for name in listed("own.txt"):
        with contextlib.suppress(subprocess.TimeoutExpired):
            load = [str(HERE / "venv/bin/python"), "-c", "import " + name.replace("-", "_")]
            subprocess.run(load, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=30)


def install_project(uv, project, env):
    python = HERE / "venv/bin/python"
    tools = glob.glob(env["PYTHONPATH"] + "/setuptools-*-info")
    editable = not tools or int(re.search(r"setuptools-(\d+)", tools[0]).group(1)) >= 64
    if not editable and (project / "setup.py").exists():
        print(run(python, "setup.py", "-q", "develop", "--no-deps", cwd=str(project), env=env))
    else:  # with a backend from before editable installs, the tree still comes first on the path
        print(run(uv, *OFFLINE, "--python", python, *["-e"] * editable, project, env=env))


if __name__ == "__main__":
    os.environ.update(UV_CACHE_DIR=str(HERE / "uv-cache"), UV_PYTHON_DOWNLOADS="never", UV_HTTP_TIMEOUT="300", UV_LINK_MODE="copy")
    try:
        {"download": download, "install": install, "link": link, "build": build}[sys.argv[1]](*sys.argv[2:])
    except Failed as failure:
        sys.exit(str(failure))
