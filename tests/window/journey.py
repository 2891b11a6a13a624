"""The whole loop through the window, for any data."""

from astroclf_core import Queue
from tests.samples import read_csv


def make_the_journey(user, folder, objects, table):
    """Returns the first run's scores and the exported rows."""
    user.click(user.window.start_page.cards["new"])
    user.type("survey")
    user.dialog.location.setText(str(folder))
    user.press("Return")
    assert user.page.review.empty.title.text() == "Add your data"

    user.drop(objects)
    assert len(user.place.keys) == len(list(objects.iterdir()))
    user.drop(table)
    user.press("Return")
    labelled = sum(bool(row["label"]) for row in read_csv(table))
    assert user.page.workspace.overview.summary.labelled == labelled

    user.press("Ctrl+4")
    user.click(user.page.panel("train").start)
    user.press("Ctrl+2")
    scores = user.project.run(1).scores
    matrix = user.page.panel("evaluate").tabs.currentWidget().matrix
    assert user.page.panel("evaluate").headline["macro-F1"].text() == f"{scores['macro_f1']:.3f}"

    classes = scores["classes"]
    cells = [(r, c) for r in range(len(classes)) for c in range(len(classes)) if r != c]
    row, column = max(cells, key=lambda cell: scores["confusion"][cell[0]][cell[1]])
    user.click_item(matrix, matrix.item(row, column))
    assert user.page.review.isVisible()
    assert len(user.place.keys) == scores["confusion"][row][column] > 1

    digit = str(user.project.classes.index(classes[column]) + 1)
    user.press(digit, digit)
    assert user.labels(0, 1) == [classes[column]] * 2
    user.press("Ctrl+Z")
    assert (user.labels(0, 1), user.place.current) == ([classes[column], classes[row]], 1)
    assert user.window.prompt.count.text() == "1 correction since run 1"

    keys = user.place.keys
    user.press("Ctrl+R")
    assert user.project.run().class_counts[classes[row]] == sum(scores["confusion"][row]) - 1
    assert user.place.keys is keys
    corrected = user.project.records(keys[:1])[0].id

    user.press("Ctrl+E")
    user.press("Return")
    rows = {each["id"]: each for each in read_csv(folder / "survey" / "catalogue.csv")}
    assert (rows[corrected]["label"], rows[corrected]["label_source"]) == (classes[column], "human")
    assert {each["run"] for each in rows.values()} == {"2"}

    user.quit()
    user.start()
    recent = user.window.start_page.recent
    user.click_item(recent, recent.item(0))
    assert (user.place.query.queue, user.place.keys, user.place.current) == (
        Queue.CONFUSION,
        keys,
        1,
    )
    assert user.labels(0, 1) == [classes[column], classes[row]]
    return scores, rows
