"""The packages depend on each other in one direction, and all of them ship."""

import ast
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MAY_IMPORT = {
    "toolchain": set(),
    "golden": set(),
    "hdl": {"golden", "toolchain"},
    "analog": {"golden", "toolchain"},
}


def imports(package):
    for file in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_point_one_way(package):
    names = [name.split(".") for name in imports(package)]
    assert {parts[1] for parts in names if parts[0] == "hopfab"} <= MAY_IMPORT[package] | {package}
    assert not {parts[0] for parts in names} & set(MAY_IMPORT)


def test_golden_knows_no_hardware_tool():
    assert not {name.split(".")[0] for name in imports("golden")} & {"amaranth", "PySpice"}


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {
        ".".join(("hopfab", *init.parent.relative_to(ROOT).parts)).replace(
            "hopfab.hopfab", "hopfab"
        )
        for package in ("hopfab", *MAY_IMPORT)
        for init in (ROOT / package).rglob("__init__.py")
    }
    assert found == set(listed)
