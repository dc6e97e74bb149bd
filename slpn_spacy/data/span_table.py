from .sheets import guard_cell

__all__ = ["guard_cell"]
