from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from ..errors import SlpnError
from . import options

DRIFTED = 4


def drift(
    model: options.Model,
    annotated: Annotated[Path, Argument(help="What `slpn annotate` wrote.", show_default=False)],
) -> None:
    """Say whether annotated text is still like the calibration data. Exit status 4 if not."""
    from ..bulk import drift_report
    from ..components.loading import drift_profile, load_pipeline
    from ..data.annotated import annotated_rows
    from ..progress import track

    profile = drift_profile(load_pipeline(model))
    if profile is None:
        raise SlpnError(drift_report.no_profile(model))
    tally = profile.tally(row.record() for row in track(annotated_rows(annotated), "Reading"))
    changes = tally.changes()
    if changes is None:
        raise SlpnError(drift_report.drift_summary(tally))
    print(drift_report.drift_summary(tally))
    if changes:
        records = (row.record() for row in annotated_rows(annotated))
        print(drift_report.plainest_passages(profile, changes, records))
        print(drift_report.remedy(model, str(annotated)))
        raise Exit(DRIFTED)
