"""The one table of commands and keys. Menus, shortcuts and the key list all come from it."""

from collections.abc import Mapping
from enum import Enum, auto
from itertools import chain, repeat
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from astroclf_core.domain.objects import Kind
from astroclf_gui.widgets.theme import THEMES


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


# Their titles and keys are the project's. A class's letter outranks a command's.
CLASS_COMMANDS = [Command(f"class_{n}", "", (), Needs.REVIEW) for n in range(36)]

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
            Command("merge", "&Merge another reviewer's labels…"),
            Command("watch", "&Watch a folder…"),
            Command("relink", "&Find moved files…", kind=Kind.IMAGE),
        ],
        [
            Command("export", "&Export the catalogue…", ("Ctrl+E",)),
            Command("report", "Write a &report…"),
            Command("pack", "&Pack for travel…"),
            Command("send_object", "Send the object to &DS9", ("Ctrl+D",), Needs.REVIEW),
            Command(
                "send_selection", "Send the selection to TOPC&AT", ("Ctrl+Shift+D",), Needs.REVIEW
            ),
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
            Command("go_to", "&Go to an id, position or row…", ("Ctrl+G",)),
            Command("similar", "More like &this", ("T",), Needs.REVIEW),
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
            Command("note", "&Note…", ("N",), Needs.REVIEW),
            Command("skip", "&Skip", ("Space",), Needs.REVIEW),
        ],
        [
            Command("add_classes", "A&dd classes…"),
            Command("edit_classes", "Rename, &merge or rekey classes…"),
            Command("rules", "Label by &rules…"),
            Command("draw_audit", "Draw the aud&it sample…"),
            Command("reviewer", "&Your name…"),
        ],
    ],
    "&Model": [
        [
            Command("retrain", "&Train on the current labels", ("Ctrl+R",), Needs.IDLE_PROJECT),
            Command("predict", "&Predict with the current run", ("Ctrl+P",), Needs.IDLE_PROJECT),
            Command("predict_file", "Predict with a model &file…", (), Needs.IDLE_PROJECT),
            Command("export_model", "&Export the current model…"),
        ]
    ],
    "&View": [
        [
            Command("tab_review", "&Review", ("Ctrl+1",)),
            Command("tab_evaluate", "&Evaluate", ("Ctrl+2",)),
            Command("tab_explore", "E&xplore", ("Ctrl+3",)),
            Command("tab_train", "&Train", ("Ctrl+4",)),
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
    ("A class's digit or letter", "Label with that class, and advance"),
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


def give_class_keys(actions: Mapping[str, QAction], class_keys: Mapping[str, str]) -> None:
    keyed = [(name, key) for name, key in class_keys.items() if key]
    for command in COMMANDS.values():
        if len(command.keys) == 1 and len(command.keys[0]) == 1:
            is_taken = command.keys[0] in class_keys.values()
            actions[command.name].setShortcut(QKeySequence("" if is_taken else command.keys[0]))
    for command, (name, key) in zip(CLASS_COMMANDS, chain(keyed, repeat(("", ""))), strict=False):
        action = actions[command.name]
        action.setData(name)
        action.setText(name.replace("&", "&&"))
        action.setShortcuts(
            [QKeySequence(each) for each in (key, f"Num+{key}")[: bool(key) + key.isdigit()]]
        )
        action.setVisible(bool(name))


def key_reference() -> list[tuple[str, str]]:
    titled = (command for command in COMMANDS.values() if command.keys and command.title)
    in_order = sorted(titled, key=lambda command: command.needs is not Needs.REVIEW)
    return _GRID_KEYS + [
        (each.keys[0].replace("Return", "Enter"), each.title.replace("&", "").rstrip("…"))
        for each in in_order
    ]
