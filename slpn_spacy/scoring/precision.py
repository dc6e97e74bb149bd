from .promises import check_target

__all__ = ["check_target"]
