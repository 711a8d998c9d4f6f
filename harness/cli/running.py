"""The commands that play games."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from harness.cli.tools import GameName

commands = typer.Typer()

ConfigFile = Annotated[Path, Argument(metavar="CONFIG", help="A YAML file; `harness init` writes one.")]
Engine = Annotated[str, Argument(help="A command, or a bundled engine such as 'alphabeta --depth 4'.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="Where the results go. [default: results/NAME]")]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", min=1, max=4096, metavar="N", help="How many games at once.")
]
Fresh = Annotated[bool, Option("--fresh", help="Set the stored games aside and start over.")]
Retry = Annotated[bool, Option("--retry-forfeits", help="Play the forfeited games again.")]
Log = Annotated[bool, Option("--log", help="Keep a timed transcript of each game in DIR/logs.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Play on the Dask scheduler at this address.")]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]


@commands.command()
def run(
    config: ConfigFile,
    out: Out = None,
    jobs: Jobs = None,
    fresh: Fresh = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would be played, and why.")] = False,
    until_best: Annotated[
        bool, Option("--until-best", help="Drop entrants as they fall clearly behind.")
    ] = False,
    retry_forfeits: Retry = False,
    log: Log = False,
    cluster: Cluster = None,
) -> None:
    """Play a tournament's missing games, and print the tables."""
    from harness.cli import sittings

    options = sittings.options(jobs, fresh, retry_forfeits, log, cluster)
    sittings.run(config, out, options, dry_run, until_best)


@commands.command()
def match(
    game: GameName,
    a: Engine,
    b: Engine,
    games: Annotated[int, Option(min=1, metavar="N", help="An even number.")] = 20,
    move_ms: Annotated[int, Option(min=1, metavar="N", help="What a move may take.")] = 1000,
    out: Out = None,
    jobs: Jobs = None,
    fresh: Fresh = False,
    log: Log = False,
) -> None:
    """Play two engines against each other, with no config."""
    from harness.cli import sittings

    sittings.match(game, [a, b], games, move_ms, out, sittings.options(jobs, fresh, log=log))


@commands.command()
def compare(
    config: ConfigFile,
    out: Out = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
    fresh: Fresh = False,
    retry_forfeits: Retry = False,
    log: Log = False,
) -> None:
    """Test whether one engine is better than another."""
    from harness.cli import sittings

    sittings.compare(config, out, sittings.options(jobs, fresh, retry_forfeits, log, cluster), as_json)


@commands.command()
def tune(
    config: ConfigFile,
    out: Out = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
    fresh: Fresh = False,
    retry_forfeits: Retry = False,
    log: Log = False,
) -> None:
    """Find better values for an engine's options, and check the gain."""
    from harness.cli import sittings

    sittings.tune(config, out, sittings.options(jobs, fresh, retry_forfeits, log, cluster), as_json)


@commands.command()
def book(
    game: GameName,
    count: Annotated[int, Option(min=1, metavar="N", help="How many openings to find.")] = 200,
    out: Annotated[Path | None, Option(metavar="FILE", help="Where the book goes. [default: stdout]")] = None,
    engine: Annotated[
        list[str] | None, Option(metavar="ENGINE", help="A judge, as for `match`; may be repeated.")
    ] = None,
    panel: Annotated[
        Path | None, Option(metavar="CONFIG", help="A config whose engines are the judges.")
    ] = None,
    plies: Annotated[
        int | None, Option(min=1, max=1000, metavar="N", help="The length of an opening.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Another seed gives another book.")] = 1,
    results: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where its games are kept, to resume. [default: results/book-GAME]"),
    ] = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Build balanced openings, on which the better engine wins."""
    from harness.cli import books, sittings

    if engine and panel:
        raise typer.BadParameter("give --engine or --panel, not both")
    options = sittings.options(jobs, cluster=cluster)
    books.build(game, panel or engine or [], count, plies, seed, out, results, options)
