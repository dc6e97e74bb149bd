"""The drift check on the text that was served last."""

import math
import threading
from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from ..scoring.drift import Tally

WINDOW_WORDS = 10_000


class RecentDrift(Collector):
    """It reads a full window and the one that is filling, so old traffic hides no change."""

    def __init__(self) -> None:
        self._windows: list[Tally] = []
        self._lock = threading.Lock()

    def add(self, tally: Tally) -> None:
        with self._lock:
            if self._windows and self._windows[-1].words < WINDOW_WORDS:
                self._windows = [*self._windows[:-1], self._windows[-1] + tally]
            else:
                self._windows = [*self._windows[-1:], tally]

    def collect(self) -> Iterator[GaugeMetricFamily]:
        windows = self._windows
        signals = sum(windows[1:], windows[0]).signals() if windows else None
        yield GaugeMetricFamily(
            "slpn_drift",
            "1 if recent text is unlike the calibration data. NaN until there is enough to tell.",
            math.nan if signals is None else any(signal.excess > 1 for signal in signals),
        )
        moves = GaugeMetricFamily(
            "slpn_drift_signal", "Each signal's move. Above 1 is drift.", labels=["signal"]
        )
        for signal in signals or ():
            moves.add_metric([signal.name], signal.excess)
        yield moves
