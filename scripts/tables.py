"""Every generated table of the docs, from the stored results."""

from collections.abc import Sequence

from .adoption import adoption_tables
from .audit_results import audit_tables
from .checks import check_tables
from .drift_results import drift_tables
from .promise_results import promise_tables
from .provenance import older_results
from .readers import reader_tables
from .result_tables import ResultTables
from .review_results import review_tables
from .review_speed import review_speed_tables
from .serving import serving_tables
from .speed_tables import speed_tables

_MAKERS = (
    *(adoption_tables, audit_tables, check_tables, drift_tables, promise_tables, reader_tables),
    *(review_tables, review_speed_tables, serving_tables, speed_tables, older_results),
)


def all_tables(seeds: Sequence[int], encoder: str) -> dict[str, str]:
    others = {name: table for make in _MAKERS for name, table in make().items()}
    return ResultTables(seeds, encoder).all() | others
