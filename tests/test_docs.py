"""The manual is true: its blocks run, its commands parse, and its links lead somewhere.

The ``sh``, ``console`` and ``python`` blocks of a page run in order, in a folder that holds only
``examples``. A ``console`` block must also print what it shows, where … stands for anything. A
block that is slow or needs something else comes after a line ``<!-- not run: the reason -->``.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import hopfab
from hopfab.cli import main
from hopfab.hdl.registers import manual_table

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("README.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/README.md")]
BLOCK = re.compile(r"^(<!-- not run: .+? -->\n)?```(\w*)\n((?s:.*?))^```$", re.MULTILINE)
COMMAND = re.compile(r"^(?:\$ | *)(hopfab [a-z-].*)|`(hopfab [a-z-][^`]*)`", re.MULTILINE)

each_page = pytest.mark.parametrize("page", sorted(PAGES), ids=lambda p: str(p.relative_to(ROOT)))


def shell(script):
    """What the script prints. Plain hopfab commands share this process, to spare its imports."""
    lines = [shlex.split(line, comments=True) for line in script.replace("\\\n", "").splitlines()]
    if all(words[:1] == ["hopfab"] and plain(words) for words in lines):
        return "".join(invoke(words) for words in lines)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    ran = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert ran.returncode == 0, script + ran.stdout + ran.stderr
    return ran.stdout


def plain(words):
    return words[1] != "tool" and not set("|&;<>$*") & set("".join(words))


def invoke(words):
    ran = CliRunner().invoke(main, words[1:], catch_exceptions=False)
    assert ran.exit_code == 0, f"{shlex.join(words)}\n{ran.output}"
    return ran.stdout


def replay(session):
    for exchange in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, _, shown = exchange.partition("\n")
        printed = shell(command)
        if shown:
            expected = ".*".join(map(re.escape, shown.split("…")))
            assert re.fullmatch(expected, printed, re.DOTALL), f"{command}\n{printed}"


def run(text):
    names = {}
    runners = {"sh": shell, "console": replay, "python": lambda code: exec(code, names)}
    for excuse, language, code in BLOCK.findall(text):
        if language in runners and not excuse:
            runners[language](code)


def parse(line):
    """Holds a command or a synopsis to the real commands, flags and choices. Opens no file."""
    line = re.split(r" [|&>] | && ", re.sub(r"[][…]", "", line))[0]
    _, name, *words = shlex.split(line, comments=True)
    if name in ("--help", "--version", "tool"):
        return
    context = click.Context(main)
    command = main.get_command(context, name)
    assert command, f"no such command: {line}"
    flags = {flag: option for option in command.get_params(context) for flag in option.opts}
    for word, following in zip(words, [*words[1:], None], strict=False):
        if word.startswith("-") and not word[1:2].isdigit():
            assert word in flags, f"no such flag as {word}: {line}"
            if following and isinstance(kind := flags[word].type, click.Choice):
                assert set(re.split(r"\\?\|", following)) <= set(kind.choices), line


def commands(text):
    """Those in fenced and indented blocks, and those quoted in the prose."""
    prose = BLOCK.sub("", text)
    code = [block for _, _, block in BLOCK.findall(text)]
    code += [line for line in prose.splitlines() if line.startswith("    ")]
    code += re.findall(r"`[^`]+`", prose)
    found = COMMAND.findall("\n".join(code).replace("\\\n", ""))
    return [line or quoted for line, quoted in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_the_blocks_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(ROOT / "examples")
    run(page.read_text())


@each_page
def test_the_commands_parse(page):
    for line in commands(page.read_text()):
        parse(line)


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@pytest.mark.parametrize(
    "text",
    [
        "```sh\nhopfab census 99\n```",
        "```sh\nfalse\ntrue\n```",
        "```console\n$ echo one\ntwo…\n```",
        "```python\nassert False\n```",
        "<!-- not run: slow -->\n```sh\nhopfab fit net.npz --part up5k\n```",
        "    hopfab recall NET PROBES [--on golden|fpga]",
        "See `hopfab remember`.",
    ],
)
def test_a_wrong_page_fails(text):
    with pytest.raises(AssertionError):
        run(text)
        for line in commands(text):
            parse(line)


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


def test_the_python_page_has_every_public_name():
    page = (ROOT / "docs" / "python.md").read_text()
    assert [name for name in dir(hopfab) if not re.search(rf"`(hopfab\.)?{name}\b", page)] == []


def test_the_manual_has_the_registers_as_they_are_described():
    assert manual_table() in (ROOT / "docs" / "core.md").read_text()
