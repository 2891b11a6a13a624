"""The real window, driven and timed from inside its own program."""

import os
import time

import numpy as np

from tests.benchmarks.common import timed

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


class DrivenWindow:
    def __init__(self, settings_folder):
        from PySide6.QtCore import QSettings
        from PySide6.QtWidgets import QApplication

        from astroclf_gui.bridge.interpreter import share_interpreter
        from astroclf_gui.window import MainWindow

        self.application = QApplication.instance() or QApplication([])
        QSettings.setPath(
            QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(settings_folder)
        )
        self.window, self.longest_stall = MainWindow(), 0.0
        share_interpreter(self.window)
        self.window.resize(1366, 740)
        self.window.show()

    @property
    def workspace(self):
        return self.window.page.workspace

    def until(self, is_done):
        while True:
            self.longest_stall = max(self.longest_stall, timed(self.application.processEvents)[0])
            if is_done():
                break
            time.sleep(0.0005)
        self.application.processEvents()

    def is_showing(self):
        details = self.window.page.review.inspector.details
        return details and details.record.key == self.workspace.listing.current_key

    def open(self, folder):
        return timed(lambda: self.window.open_project(folder) or self.until(self.is_showing))[0]

    def switch(self, change):
        """Seconds from a change of list to its first object on screen."""
        keys, began = self.workspace.listing.place.keys, time.perf_counter()
        change()
        self.until(lambda: self.workspace.listing.place.keys is not keys and self.is_showing())
        return time.perf_counter() - began

    def press(self, key, pause=0.1):
        """Seconds from the key to the next object painted, with the label committed."""
        from PySide6.QtTest import QTest

        grid = self.window.page.review.grid
        seconds = timed(lambda: QTest.keyClick(grid, key) or self.until(self.is_showing))[0]
        resume = time.monotonic() + pause
        self.until(lambda: time.monotonic() >= resume)
        return seconds

    def key_waits(self, key, count=60, during=None):
        """The 95th percentile. With `during`, only while that job runs; it is then cancelled."""
        waits, jobs = [], self.window.jobs
        while len(waits) < count:
            if during and not jobs.is_busy:
                during()
            waits.append(self.press(key))
        jobs.cancel()
        self.until(lambda: not jobs.is_busy)
        return float(np.percentile(waits, 95))
