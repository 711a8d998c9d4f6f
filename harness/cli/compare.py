"""`harness compare`."""

from harness.cli.arguments import AsJson, Cluster, ConfigFile, Fresh, Jobs, Log, Out, Retry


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
    from harness.cli.competing import conclude, played, run_options
    from harness.competitions.comparison import plan_comparison
    from harness.competitions.formats import load_setup

    setup = load_setup(config, out)
    with played(setup, plan_comparison, run_options(jobs, fresh, retry_forfeits, log, cluster)) as comparison:
        conclude(setup, comparison.result().model_dump(exclude={"path"}) if as_json else None)
