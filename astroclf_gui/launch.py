"""Starting Qt. Nothing imports it until a window is wanted."""

import ctypes
import gc
import os
import signal
import sys
from pathlib import Path

import astroclf_core as engine
from astroclf_core.domain.errors import AstroclfError
from astroclf_core.domain.imports import import_without

# Without one of these Qt aborts, and its message does not say what to install.
_QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_X11_LIBRARIES = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def check_display() -> None:
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM")
    if not platform:
        if not os.environ.get("DISPLAY") and not os.environ.get("WAYLAND_DISPLAY"):
            raise AstroclfError("there is no display for a window; --help lists headless commands")
        platform = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    if missing := missing_packages(with_x11=platform == "xcb"):
        raise AstroclfError(
            f"Qt needs system libraries; on Debian or Ubuntu: sudo apt install {' '.join(missing)}"
        )


def missing_packages(with_x11: bool) -> list[str]:
    needed = _QT_LIBRARIES | (_X11_LIBRARIES if with_x11 else {}) if sys.platform == "linux" else {}
    return [package for library, package in needed.items() if not _loads(library)]


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def show_window(folder: Path | None) -> None:
    gc.disable()  # as it stays in the window; during imports it would find nothing, slowly
    if folder is not None:  # a wrong path is the terminal's to report
        engine.Project.open(folder, back_up=False).close()
    check_display()
    import_without("pyqtgraph", "cuda")  # which comes with torch, and serves only OpenGL views
    from PySide6.QtWidgets import QApplication

    from astroclf_gui.bridge.interpreter import share_interpreter
    from astroclf_gui.window import MainWindow

    application = QApplication.instance() or QApplication(sys.argv[:1])
    application.setOrganizationName("astroclf")
    application.setApplicationName("astroclf")
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # safe: every label is already committed
    share_interpreter(application)
    window = MainWindow()
    if folder is not None:
        window.open_project(folder)
    window.show()
    sys.excepthook = window.report_fault
    application.exec()
