"""The labels of a run, as far as its replies have told."""

from __future__ import annotations

from interlock.v1.decision_pb2 import Progress
from interlock.v1.label_pb2 import Label


class KnownLabels:
    def __init__(self) -> None:
        self.by_name: dict[str, Label] = {}

    def learn(self, progress: Progress) -> None:
        """Replies come in any order, but labels only grow, and only one that is in doubt gives way."""
        for label in progress.labels:
            known = self.by_name.setdefault(label.name, label)
            if known.in_doubt and not label.in_doubt:
                self.by_name[label.name] = label
