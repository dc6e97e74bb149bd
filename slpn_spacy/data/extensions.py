from .doc_scores import span_scores, was_predicted

__all__ = ["span_scores", "was_predicted"]
