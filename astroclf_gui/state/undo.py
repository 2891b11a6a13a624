"""A step on the undo stack. What it stands for is already committed when it is pushed."""

from collections.abc import Callable

from PySide6.QtGui import QUndoCommand


class Step(QUndoCommand):
    """`reverse` commits the opposite of the last thing done, and says whether it could.

    It is told whether that is a redo.
    """

    def __init__(self, summary: str, reverse: Callable[[bool], bool]) -> None:
        super().__init__(summary)
        self._reverse = reverse
        self._is_applied = True

    def undo(self) -> None:
        self._turn()

    def redo(self) -> None:
        if not self._is_applied:  # Qt also calls this on pushing
            self._turn()

    def _turn(self) -> None:
        if self._reverse(not self._is_applied):
            self._is_applied = not self._is_applied
        else:
            self.setObsolete(True)
