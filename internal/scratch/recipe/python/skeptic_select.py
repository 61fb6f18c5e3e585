"""Makes pytest run only the test of one name, in every class and with every parameter."""


def pytest_addoption(parser):
    parser.addoption("--only-test")


def pytest_collection_modifyitems(config, items):
    coverage = config.pluginmanager.get_plugin("_cov")
    if coverage:  # one test never reaches a threshold
        coverage.options.cov_fail_under = 0
    name = config.getoption("--only-test")
    items[:] = [item for item in items if item.name.partition("[")[0] == name]
