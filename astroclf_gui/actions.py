"""The one table of commands and keys. Menus, shortcuts and the key list all come from it."""

from enum import Enum, auto
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from astroclf_core.domain.objects import Kind
from astroclf_gui.widgets.theme import THEMES, class_key


class Needs(Enum):
    NOTHING = auto()
    PROJECT = auto()
    IDLE_PROJECT = auto()
    REVIEW = auto()
    """The keys work only while the Review tab has the keyboard, never in a text box."""


class Command(NamedTuple):
    name: str
    title: str
    keys: tuple[str, ...] = ()
    needs: Needs = Needs.PROJECT
    kind: Kind | None = None
    """Set for a command that only one kind of project has."""


CLASS_COMMANDS = [
    # The second key is the one on the number pad.
    Command(f"class_{n}", "", (class_key(n), f"Num+{class_key(n)}"), Needs.REVIEW)
    for n in range(10)
]

# Each menu's groups of commands.
MENUS: dict[str, list[list[Command]]] = {
    "&File": [
        [
            Command("new", "&New project…", ("Ctrl+N",), Needs.NOTHING),
            Command("open", "&Open project…", ("Ctrl+O",), Needs.NOTHING),
            Command("close", "&Close project", ("Ctrl+W",)),
        ],
        [
            Command("import", "&Import images or light curves…", ("Ctrl+I",)),
            Command("join", "Join a &table of labels…", ("Ctrl+T",)),
            Command("export", "&Export the catalogue…", ("Ctrl+E",)),
            Command("save_plot", "&Save the plot…", ("Ctrl+S",)),
        ],
        [Command("quit", "&Quit", ("Ctrl+Q",), Needs.NOTHING)],
    ],
    "&Edit": [
        [
            Command("undo", "&Undo", ("Ctrl+Z",)),
            Command("redo", "&Redo", ("Ctrl+Shift+Z", "Ctrl+Y")),
        ],
        [
            Command("select_all", "Select &all", ("Ctrl+A",), Needs.REVIEW),
            Command("filter", "&Filter", ("Ctrl+F",)),
            Command("refresh", "Refresh the &list", ("F5",)),
        ],
    ],
    "&Label": [
        CLASS_COMMANDS,
        [
            Command("label_as", "&Label as…", ("L",), Needs.REVIEW),
            Command("accept", "&Accept the prediction", ("Return", "Enter"), Needs.REVIEW),
            Command("unsure", "&Unsure", ("U",), Needs.REVIEW),
            Command("junk", "&Junk", ("J",), Needs.REVIEW),
            Command("clear", "&Clear the label", ("Del", "Backspace"), Needs.REVIEW),
            Command("skip", "&Skip", ("Space",), Needs.REVIEW),
        ],
        [Command("add_classes", "A&dd classes…"), Command("rules", "Label by &rules…")],
    ],
    "&Model": [
        [
            Command("retrain", "&Train on the current labels", ("Ctrl+R",), Needs.IDLE_PROJECT),
            Command("predict", "&Predict with the current run", ("Ctrl+P",), Needs.IDLE_PROJECT),
            Command("predict_file", "Predict with a model &file…", (), Needs.IDLE_PROJECT),
        ]
    ],
    "&View": [
        [
            Command("tab_review", "&Review", ("Ctrl+1",)),
            Command("tab_evaluate", "&Evaluate", ("Ctrl+2",)),
            Command("tab_train", "&Train", ("Ctrl+3",)),
            Command("next_queue", "Next queue", ("Ctrl+Down",)),
            Command("previous_queue", "Previous queue", ("Ctrl+Up",)),
        ],
        [
            Command("stretch", "Next &stretch", ("S",), Needs.REVIEW, Kind.IMAGE),
            Command("band", "Next &band", ("B",), Needs.REVIEW, Kind.IMAGE),
            Command("heat", "&Grad-CAM: where the network looks", ("G",), Needs.REVIEW, Kind.IMAGE),
            Command("maps", "Feature &maps", ("Shift+G",), Needs.REVIEW, Kind.IMAGE),
            Command("contours", "Field &contours on a continuum", ("C",), Needs.REVIEW, Kind.IMAGE),
            Command("earlier", "Select an earlier frame too", ("[",), Needs.REVIEW, Kind.IMAGE),
            Command("later", "Select a later frame too", ("]",), Needs.REVIEW, Kind.IMAGE),
            Command("axis", "Flux or &magnitudes", ("M",), Needs.REVIEW, Kind.LIGHTCURVE),
            Command("kernel", "Overlay the next &kernel", ("K",), Needs.REVIEW, Kind.LIGHTCURVE),
            Command("zoom_in", "Zoom in", ("+", "="), Needs.REVIEW),
            Command("zoom_out", "Zoom out", ("-",), Needs.REVIEW),
            Command("fit", "Reset the &zoom", ("F",), Needs.REVIEW),
            Command("larger_tiles", "Larger tiles", ("Ctrl++", "Ctrl+="), Needs.REVIEW),
            Command("smaller_tiles", "Smaller tiles", ("Ctrl+-",), Needs.REVIEW),
        ],
        [
            Command(f"theme_{name}", each["title"], (), Needs.NOTHING)
            for name, each in THEMES.items()
        ],
    ],
    "&Help": [
        [Command("keys", "&Keys", ("?", "F1"), Needs.NOTHING)],
        [
            Command("demo_galaxies", "&Galaxy demo", (), Needs.NOTHING),
            Command("demo_supernovae", "&Supernova demo", (), Needs.NOTHING),
            Command("demo_sunspots", "S&unspot demo", (), Needs.NOTHING),
        ],
    ],
}
COMMANDS = {each.name: each for groups in MENUS.values() for group in groups for each in group}

_GRID_KEYS = [
    ("1 to 9, 0", "Label with that class, and advance"),
    ("Arrows, Home, End", "Move"),
    ("Shift+arrows or click", "Select a range"),
    ("Ctrl+click", "Add to the selection"),
]


def build_actions(window: QMainWindow) -> dict[str, QAction]:
    actions = {}
    for title, groups in MENUS.items():
        menu = QMenu(title, window)
        window.menuBar().addMenu(menu)
        for group in groups:
            menu.addSeparator()
            for command in group:
                action = actions[command.name] = QAction(command.title, window)
                action.setShortcuts([QKeySequence(key) for key in command.keys])
                if command.needs is Needs.REVIEW:
                    action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
                if title == "&Label":
                    action.setAutoRepeat(False)  # a stuck key must not label a whole queue
                menu.addAction(action)
    return actions


def key_reference() -> list[tuple[str, str]]:
    titled = (command for command in COMMANDS.values() if command.keys and command.title)
    in_order = sorted(titled, key=lambda command: command.needs is not Needs.REVIEW)
    return _GRID_KEYS + [
        (each.keys[0].replace("Return", "Enter"), each.title.replace("&", "").rstrip("…"))
        for each in in_order
    ]
