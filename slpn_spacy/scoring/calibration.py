"""Everything that is fitted after training, as one object."""

from dataclasses import asdict, dataclass
from typing import Any

import srsly

from ..arrays import Floats
from .calibrator import Calibrator
from .memory import Memory
from .precision import PrecisionCurve


@dataclass(frozen=True)
class Calibration:
    int8: bool
    """Whether the rest was fitted to the int8 encoder, which prediction must then use."""
    memory: Memory | None
    scales: Any
    calibrator: Calibrator
    curve: PrecisionCurve
    dev_vacuity: Floats
    """Evenly spaced quantiles, or nothing under a method with no vacuity."""

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps(
            {
                "int8": self.int8,
                "memory": None if self.memory is None else self.memory.to_bytes(),
                "readout_state": self.scales,
                "calibrator": asdict(self.calibrator),
                "curve": asdict(self.curve),
                "dev_vacuity": self.dev_vacuity,
            }
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "Calibration":
        saved = srsly.msgpack_loads(data)
        return cls(
            saved["int8"],
            None if saved["memory"] is None else Memory.from_bytes(saved["memory"]),
            saved["readout_state"],
            Calibrator(**saved["calibrator"]),
            PrecisionCurve(**saved["curve"]),
            saved["dev_vacuity"],
        )
