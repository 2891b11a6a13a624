"""Drives the real window as a person would: by keys, clicks and drops."""

import gc
import threading

import pytest
from PySide6.QtCore import QEvent, QMimeData, QPointF, QSettings, Qt, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from astroclf_gui.bridge.loader import Loader
from astroclf_gui.window import MainWindow

PATIENCE_MS = 300_000


class User:
    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.start()

    def start(self):
        self.window = MainWindow()
        self.window.resize(1366, 740)
        self.window.show()
        self.wait()

    def quit(self):
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    @property
    def page(self):
        return self.window.page

    @property
    def project(self):
        return self.page.workspace.project

    @property
    def place(self):
        return self.page.workspace.listing.place

    @property
    def dialog(self):
        return next((d for d in self.window.findChildren(QDialog) if d.isVisible()), None)

    def wait(self, for_jobs=True):
        def is_idle():
            QApplication.processEvents()
            return (
                not (for_jobs and self.window.jobs.is_busy)
                and not any(loader.is_busy for loader in self.window.findChildren(Loader))
                and (self.page is None or self.page.workspace.is_settled)
            )

        self.qtbot.waitUntil(is_idle, timeout=PATIENCE_MS)
        # With no window manager, nothing else hands the keyboard back after a dialog.
        (self.dialog or self.window).activateWindow()
        self.qtbot.waitUntil((self.dialog or self.window).isActiveWindow)

    def open(self, project):
        self.window.open_project(project.folder)
        self.wait()

    def press(self, *keys, wait=True):
        for key in keys:
            target = QApplication.focusWidget() or self.window
            combination = QKeySequence(key)[0]
            QTest.keyClick(target, combination.key(), combination.keyboardModifiers())
        if wait:
            self.wait()

    def type(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)

    def click(self, widget, where=None, modifier=Qt.KeyboardModifier.NoModifier, wait=True):
        assert widget.isVisible()
        QTest.mouseClick(
            widget, Qt.MouseButton.LeftButton, modifier, where or widget.rect().center()
        )
        if wait:
            self.wait()

    def click_item(self, view, item):
        self.click(view.viewport(), view.visualItemRect(item).center())

    def click_tile(self, index, modifier=Qt.KeyboardModifier.NoModifier):
        grid = self.page.review.grid
        self.click(grid.viewport(), grid.tile_area(index).center().toPoint(), modifier)

    def choose(self, query):
        self.click_item(self.page.sidebar.tree, self.page.sidebar.items[query])

    def evaluate(self, page_type):
        self.press("Ctrl+2")
        panel = self.page.panel("evaluate")
        bar = panel.tabs.tabBar()
        self.click(bar, bar.tabRect(panel.tabs.indexOf(panel.pages[page_type])).center())
        return panel.tabs.currentWidget()

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        self.window.dropEvent(
            QDropEvent(
                QPointF(300, 300),
                Qt.DropAction.CopyAction,
                data,
                Qt.MouseButton.LeftButton,
                Qt.KeyboardModifier.NoModifier,
            )
        )
        self.wait()

    def labels(self, *rows):
        keys = [self.place.keys[row] for row in rows]
        return [record.label.text for record in self.project.records(keys)]


@pytest.fixture
def user(qtbot, tmp_path):
    """Fails a test that leaves a thread or a window behind."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    gc.disable()  # as in the program: a worker thread must not collect widgets
    driver = User(qtbot)
    yield driver
    driver.quit()
    gc.collect()
    gc.enable()
    assert not [each.name for each in threading.enumerate() if each.name.startswith("astroclf")]
    assert not [each for each in QApplication.topLevelWidgets() if each.isVisible()]
