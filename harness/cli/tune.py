"""`harness tune`."""

from harness.cli.arguments import AsJson, Cluster, ConfigFile, Fresh, Jobs, Log, Out, Retry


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
    from harness.cli.competing import conclude, played, run_options
    from harness.competitions.formats import load_setup
    from harness.competitions.tuning import plan_tuning

    setup = load_setup(config, out)
    with played(setup, plan_tuning, run_options(jobs, fresh, retry_forfeits, log, cluster)) as tuning:
        result = tuning.result()
        figures = result.model_dump(exclude={"history", "knobs"}) | {"gain_shown": result.gain_shown}
        conclude(setup, figures if as_json else None)
    if not as_json:
        lead = "Add this to `engines`:" if result.gain_shown else "The values that it ended on, unproven:"
        print(f"\n{lead}\n\n{setup.entry_text(result.engine, tuning.entrants[0])}", end="")
