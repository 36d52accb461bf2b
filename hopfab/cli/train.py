"""The ``train`` command, and its answer."""

from pathlib import Path
from typing import Any

import click

import hopfab
from hopfab.cli import answers, options
from hopfab.cli.options import PATH, given
from hopfab.cli.running import Answer, answering


def numbers(text: str) -> list[int]:
    """Whole numbers with commas between."""
    return [int(each) for each in text.split(",")]


def batch(text: str) -> int | str:
    """A number of rows, or ``all``."""
    return text if text == "all" else int(text)


@click.command()
@click.argument("data", type=PATH)
@click.option("-o", "--output", required=True, type=PATH, metavar="NET", help="The .npz to write.")
@click.option("--test", type=PATH, metavar="DATA", help="The rows to test on.")
@click.option(
    "--holdout",
    type=options.share,
    help="Or the share of each class to keep for that.  [default: 0.2]",
)
@click.option("--test-every", type=int, metavar="N", help="Or keep rows N, 2N, 3N… of the table.")
@click.option(
    "--rule",
    type=click.Choice(["backprop", "perceptron", "delta", "competitive"]),
    default="backprop",
)
@click.option(
    "--hidden", type=numbers, metavar="N[,N…]", help="The size of each hidden layer.  [default: 32]"
)
@click.option(
    "--unit",
    type=click.Choice(["logistic", "tanh", "threshold"]),
    help="Of those layers.  [default: logistic]",
)
@click.option(
    "--recurrent", type=int, metavar="STEPS", help="Feed them back; so many rows are a sequence."
)
@click.option("--chained", is_flag=True, help="Let each output feed those after it.")
@click.option("--bits", type=int, help="The width of a weight.  [default: 8; 4 for threshold]")
@click.option(
    "--input-bits", type=int, help="The most for an input.  [default: 8; 6 for threshold]"
)
@click.option("--method", type=click.Choice(["adam", "momentum"]), help="[default: adam]")
@click.option("--loss", type=click.Choice(["entropy", "squared"]), help="[default: entropy]")
@click.option(
    "--batch", type=batch, metavar="ROWS|all", help="Between updates.  [default: 32 to 256]"
)
@click.option("--rate", type=float, help="Of learning.  [default: to suit the method]")
@click.option("--momentum", type=float, help="[default: to suit the method]")
@click.option("--epochs", type=int, help="[default: until the loss is small, or stops falling]")
@click.option("--start", type=PATH, metavar="NET", help="Train this network further.")
@click.option(
    "--frozen", type=numbers, metavar="L[,L…]", help="Its layers, from 0, that keep their weights."
)
@options.seed
@answering
def train(data: Path, output: Path, **rest: Any) -> Answer:
    """Train layers of units on a labelled table.

    Each row of DATA is its features and then its label. The accuracy `fixed` is the hardware's.
    """
    from hopfab.golden.network.archive import check_replaceable

    check_replaceable(output)
    network = hopfab.train(data, **given(**rest))
    accuracy = {"float": network.float_accuracy, "fixed": network.accuracy}
    network.save(output)
    facts = {
        "accuracy": accuracy,
        "test_rows": network.test_classes.size,
        "epochs": len(network.curve),
        "loss": network.curve[-1],
    }
    line = (
        "After {epochs:,} epochs, {fixed:.1%} of {test_rows:,} test rows are right in fixed point, "
        "and {float:.1%} unrounded"
    )
    trained = Answer(facts, [line.format(**facts, **accuracy)])
    return answers.together(answers.of_network(network), trained, answers.of_files([output]))
