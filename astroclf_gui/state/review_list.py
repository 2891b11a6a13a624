"""The objects under review, and the selection among them. The list holds still until replaced."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from astroclf_core.domain.query import Query


@dataclass(frozen=True)
class Place:
    """All that is needed to come back to where the reviewer was."""

    query: Query
    keys: Sequence[int] = ()
    current: int = 0
    selected: frozenset[int] = frozenset({0})
    anchor: int = 0
    """Where a range begins."""
    stretch: tuple[int, ...] = ()
    """The keys of a region's frames, in the list or not, selected in place of its rows."""


class ReviewList(QObject):
    replaced = Signal()
    lengthened = Signal()
    selection_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.place = Place(Query())

    def __len__(self) -> int:
        return len(self.place.keys)

    def __bool__(self) -> bool:
        return True  # PySide asks, and an empty list is still a list

    @property
    def current_key(self) -> int | None:
        return self.place.keys[self.place.current] if len(self) else None

    @property
    def selected_keys(self) -> list[int]:
        if self.place.stretch:
            return list(self.place.stretch)
        return [self.place.keys[row] for row in sorted(self.place.selected)] if len(self) else []

    def go_to(self, place: Place) -> None:
        is_other_list, self.place = place.keys is not self.place.keys, place
        if is_other_list:
            self.replaced.emit()
        self.selection_changed.emit()

    def show(self, query: Query, keys: Sequence[int], current_key: int | None) -> None:
        row = keys.index(current_key) if current_key in keys else 0
        self.go_to(Place(query, keys, row, frozenset({row}), row))

    def lengthen(self, keys: list[int], rest: list[int]) -> None:
        """Complete a list that was shown early. In place, since steps to undo may hold it too."""
        keys += rest
        if keys is self.place.keys:
            self.lengthened.emit()

    def move(self, row: int) -> None:
        self.go_to(
            replace(self.place, current=row, selected=frozenset({row}), anchor=row, stretch=())
        )

    def extend(self, row: int) -> None:
        low, high = sorted((self.place.anchor, row))
        self.go_to(
            replace(self.place, current=row, selected=frozenset(range(low, high + 1)), stretch=())
        )

    def toggle(self, row: int) -> None:
        if selected := self.place.selected ^ {row}:
            current = row if row in selected else max(selected)
            self.go_to(
                replace(self.place, current=current, selected=selected, anchor=current, stretch=())
            )

    def select_stretch(self, keys: Sequence[int]) -> None:
        self.go_to(replace(self.place, stretch=tuple(keys)))

    def select_all(self) -> None:
        if len(self):
            self.go_to(replace(self.place, selected=frozenset(range(len(self))), stretch=()))

    def advance(self) -> bool:
        """Move past the selection. False at the end of the list."""
        following = max(self.place.selected) + 1
        self.move(max(min(following, len(self) - 1), 0))
        return following < len(self)
