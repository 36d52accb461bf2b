"""The ``gate`` command, and its answer."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hopfab.cli import answers, options
from hopfab.cli.running import Answer, answering

if TYPE_CHECKING:
    from hopfab.golden.network import LayeredNetwork


@click.command()
@click.argument("table")
@click.option("-o", "--output", type=options.PATH, metavar="NET", help="The network to write.")
@click.option("--outputs", type=int, help="How many of the last columns are outputs.  [default: 1]")
@click.option(
    "--rule",
    type=click.Choice(["program", "perceptron", "delta"]),
    default="program",
    help="What finds the weights. Only the linear program adds a hidden layer.",
)
@answering
def gate(table: str, output: Path | None, **rest: Any) -> Answer:
    """Compute a truth table with threshold units.

    TABLE is the outputs as a word, such as 0110 for XOR, or a file with rows of inputs and then
    outputs. An output of ? may be either.
    """
    from hopfab.api import gating
    from hopfab.golden.network.archive import check_replaceable

    if output:
        check_replaceable(output)
    network = gating.gate(table, **rest)
    if output:
        network.save(output)
    facts = {
        "threshold": len(network.layers) == 1,
        "inputs": network.inputs,
        "hidden": network.units - network.inputs - network.outputs,
        "outputs": network.outputs,
        "layers": [
            {"weights": layer.weights.tolist(), "bias": layer.bias.tolist()}
            for layer in network.layers
        ],
    }
    if facts["threshold"]:
        verdict = "One unit computes " + ("it." if network.outputs == 1 else "each output.")
    else:
        verdict = f"No single layer computes it; {facts['hidden']} hidden units do."
    found = Answer(facts, [verdict, *_equations(network), "Each x is 0 or 1, and each sign ±1."])
    return answers.together(found, answers.of_files([output] if output else []))


def _equations(network: LayeredNetwork) -> Iterator[str]:
    hidden = network.units - network.inputs - network.outputs
    counts = {"x": network.inputs, "h": hidden, "y": network.outputs}
    names = [f"{letter}{place}" for letter, count in counts.items() for place in range(count)]
    for layer, span in zip(network.layers, network.spans, strict=True):
        for name, weights, bias in zip(names[span], layer.weights, layer.bias, strict=True):
            terms = [*zip(weights, names[layer.reads], strict=True), (bias, "")]
            field = " ".join(_term(int(weight), source) for weight, source in terms if weight)
            yield f"  {name} = sign({field.removeprefix('+ ')})"


def _term(weight: int, source: str) -> str:
    size = "" if source and abs(weight) == 1 else abs(weight)
    return f"{'-' if weight < 0 else '+'} {f'{size} {source}'.strip()}"
