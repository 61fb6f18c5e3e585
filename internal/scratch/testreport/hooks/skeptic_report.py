"""Writes what pytest and unittest report of each test, an event a line. PYTEST_DONT_REWRITE"""

import os
import sys
from importlib.machinery import PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any, Sequence

VARIABLE = "SKEPTIC_REPORTS"
FOLDER = os.environ.get(VARIABLE, "")
depth = 0  # how many runs are open; a run inside a test is that test's own business
report: "Any" = None  # opened up front, since tests replace what opens and writes files


def write(outcome: str, suite: str = "", name: str = "", doctest: bool = False, message: str = "") -> None:
    if depth == 1:
        report.write(encode({"suite": suite, "name": name, "outcome": outcome, "doctest": doctest, "message": message[-16000:]}).encode() + b"\n")


def begin() -> None:
    global depth, report, encode
    depth += 1
    if depth == 1:
        from json import JSONEncoder

        encode = JSONEncoder().encode
        os.environ.pop(VARIABLE, None)
        report = open(os.path.join(FOLDER, "events." + os.urandom(8).hex()), "ab", buffering=0)
        write("unfinished")


def end() -> None:
    global depth
    write("passed")
    depth -= 1
    if depth == 0:
        report.close()
        os.environ[VARIABLE] = FOLDER


def pytest_sessionstart(session: "Any") -> None:
    begin()


def pytest_sessionfinish(session: "Any") -> None:
    end()


def pytest_collectreport(report: "Any") -> None:
    if not report.passed:
        write(report.outcome, report.nodeid.partition("::")[0], message=str(report.longrepr))


def pytest_runtest_logstart(nodeid: str, location: "Any") -> None:
    suite, _, name = nodeid.partition("::")
    write("unfinished", suite, name or suite, "[doctest]" in str(location[2]))


def pytest_runtest_logreport(report: "Any") -> None:
    if report.failed or report.skipped or report.passed and report.when == "call":
        suite, _, name = report.nodeid.partition("::")
        write(report.outcome, suite, name or suite, message=str(report.longrepr) if report.failed else "")


def watch_pytest(config: "Any") -> None:
    config.default_plugins = (*config.default_plugins, __name__)


def describe(error: "Any" = None) -> str:
    """Returns an exception's message, and then the places of its stack."""
    if not isinstance(error, tuple):
        return ""
    import traceback

    places = ["at %s:%d\n" % (frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error[2])]
    return "".join(traceback.format_exception_only(*error[:2]) + places)


def write_case(outcome: str, test: "Any", message: str) -> None:
    test = getattr(test, "test_case", test)  # a subtest speaks for its test
    suite, name = type(test).__module__, test.id()
    if suite == "unittest.loader":  # stands in for a module that did not load
        module, error = name.split(".", 3)[3], getattr(test, "_exception", None)
        if outcome != "unfinished" and not isinstance(error, AttributeError) and not str(error).rstrip().endswith(module + "'"):
            write(outcome, module, message=message)
    elif suite == "unittest.suite":  # stands in for a set-up, as in "setUpClass (module.Class)"
        owner = name.partition("(")[2].rstrip(")")
        write(outcome, owner.rpartition(".")[0] if "Class (" in name else owner, message=message)
    else:
        write(outcome, suite, name[len(suite) + 1 :] if name.startswith(suite + ".") else name, suite == "doctest", message)


def watch_unittest(result: "Any") -> None:
    def after(method: str, action: "Any") -> None:
        original = getattr(result.TestResult, method)

        def watched(self: "Any", *args: "Any", **named: "Any") -> "Any":
            action(self, *args)
            return original(self, *args, **named)

        setattr(result.TestResult, method, watched)

    def start(self: "Any") -> None:
        self._skeptic_watched = True
        begin()

    def case(outcome: str) -> "Any":
        return lambda self, test, *error: hasattr(self, "_skeptic_watched") and write_case(outcome, test, describe(*error[:1]))

    after("startTestRun", start)
    after("stopTestRun", lambda self: hasattr(self, "_skeptic_watched") and end())
    after("addSubTest", lambda self, test, _, error: error and case("failed")(self, test, error))
    for outcome, methods in {
        "unfinished": "startTest",
        "passed": "addSuccess",
        "failed": "addFailure addError addUnexpectedSuccess",
        "skipped": "addSkip addExpectedFailure",
    }.items():
        for method in methods.split():
            after(method, case(outcome))


class Watcher:
    """Hooks each runner when it is imported, so that other programs load nothing more."""

    @staticmethod
    def find_spec(name: str, path: "Sequence[str] | None", target: "ModuleType | None" = None) -> "ModuleSpec | None":
        watch = {"_pytest.config": watch_pytest, "unittest.result": watch_unittest}.get(name)
        spec: "Any" = watch and PathFinder.find_spec(name, path)
        if spec:
            load = spec.loader.exec_module
            spec.loader.exec_module = lambda module: load(module) or watch(module)
        return spec


if FOLDER:
    sys.meta_path.insert(0, Watcher)
